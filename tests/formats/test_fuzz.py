"""Whatever a file holds, a reader gives something usable or raises our own error."""

from contextlib import suppress

import numpy as np
import pytest

from kineme_backend.api.info import describe_motion
from kineme_backend.cleaning import clean
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import ReadOptions, read_corpus, read_motion, read_tiers, write_motion, write_spans
from kineme_backend.spans import Span
from tests.formats.fuzzing import damaged
from tests.formats.skeletons import bvh
from tests.formats.writers import ANVIL, EAF, SAVED_AS, iemocap_head, motion_csv, sway, table, write

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
TAKE = sway(6)
ROWS = [(n // 2, n % 2, 0.9, 0.1 * n, 0.2, 0.3) for n in range(6)]
MOTIONS = {
    "bvh": bvh(TAKE.angles[:3], sides=("{}_a", "{}_b"), necks=["b1"], head="b2"),
    "csv": motion_csv(TAKE),
    "semicolons": SAVED_AS["semicolons and decimal commas"](motion_csv(TAKE)),
    "track": table("time,x,y,confidence", np.c_[TAKE.times, TAKE.angles]),
    "quaternions": table("t,w,x,y,z", [(n / 10, 1, 0, 0.1, 0) for n in range(4)]),
    "openface": table("timestamp,face_id,confidence,pose_Rx,pose_Ry,pose_Rz", ROWS),
    "py-feat": table("frame,FaceRectX,FaceScore,Pitch,Roll,Yaw", ROWS),
    "iemocap": iemocap_head(TAKE),
    "live link": table(
        "Timecode,BlendShapeCount,HeadYaw,HeadPitch,HeadRoll",
        [(f"10:00:0{n // 30}:{n % 30:02d}.5", 61, n / 99, 0, 0) for n in range(27, 33)],
    ),
}


@pytest.mark.parametrize("kind", MOTIONS)
def test_motion(tmp_path, kind):
    options = ReadOptions(face=1, rate_hz=30, py_feat="2") if kind == "py-feat" else ReadOptions(face=1)
    path = write(tmp_path / "a", MOTIONS[kind])
    assert read_motion(path, options).present.all()
    for number, data in enumerate(damaged(path.read_bytes(), 120)):
        path.write_bytes(data)
        with suppress(KinemeError):
            motion = read_motion(path, options)
            assert not np.isinf(clean(motion).angles).any()
            describe_motion(motion)
            if number % 10 == 0 and motion.duration_s < 100:
                write_motion(motion, tmp_path / "b.bvh")


@pytest.mark.parametrize("suffix", [".anvil", ".eaf", ".TextGrid", ".csv"])
def test_spans(tmp_path, suffix):
    path, tiers = tmp_path / f"a{suffix}", {"a": [Span(6, 7, "nod", 0.5)], "b": [Span(0, 1, "x")]}
    write_spans(tiers, path)
    for number, data in enumerate(
        damaged({".anvil": ANVIL.encode(), ".eaf": EAF.encode()}.get(suffix, path.read_bytes()), 200)
    ):
        path.write_bytes(data)
        with suppress(KinemeError):
            assert all(span.start <= span.end for spans in read_tiers(path).values() for span in spans)
            if number % 4 == 0:
                write_spans(tiers, tmp_path / f"b{suffix}", add_to=path, media="a.mp4")


def test_manifest(tmp_path):
    write(tmp_path / "a.csv", MOTIONS["csv"])
    write(tmp_path / "b.csv", "start,end,label\n0,1,nod\n")
    for data in damaged(b"path,emotion,labels,speaker,valence\na.csv,joy,b.csv,x,1\na.csv,sad,b.csv,y,2\n", 150):
        (tmp_path / "manifest.csv").write_bytes(data)
        with suppress(KinemeError):
            assert read_corpus(tmp_path)
