import av
import numpy as np
import pytest

from kineme_backend.api.generation import generate
from kineme_backend.formats import read_motion, write_motion
from kineme_backend.synthesis.direction import Direction
from tests.kinemes.planted import wandering


@pytest.fixture
def shots(tmp_path):
    write_motion(wandering(1), tmp_path / "my take.csv")
    return tmp_path / "shots.csv"


def test_a_shot_list_makes_motion_characters_and_video(kineme, shots, tmp_path):
    pytest.importorskip("bpy")
    shots.write_text(
        "output,motion,emotion,seconds,seed,size\n"
        "out/joy.csv,,joy,2,7,\nout/take.blend,my take.csv,,,,\nout/sad.mp4,,sad,0.5,,96x64\n"
    )
    kineme("batch", shots, "--workers", 1)
    expected = generate(Direction("joy", 2, seed=7)).motion
    np.testing.assert_allclose(read_motion(tmp_path / "out/joy.csv").angles, expected.angles, atol=1e-3)
    np.testing.assert_allclose(read_motion(tmp_path / "out/take.blend").angles, wandering(1).angles, atol=0.1)
    with av.open(tmp_path / "out/sad.mp4") as video:
        assert [(frame.width, frame.height) for frame in video.decode(video=0)] == [(96, 64)] * 15


def test_the_eyes_column_reaches_a_character(kineme, shots, tmp_path):
    pytest.importorskip("bpy")
    shots.write_text("output,motion,eyes\nyes.glb,my take.csv,yes\nno.glb,my take.csv,no\n")
    kineme("batch", shots, "--workers", 1)
    kineme("apply", tmp_path / "my take.csv", "--no-eyes", "-o", tmp_path / "applied.glb")
    yes, no, applied = ((tmp_path / f"{name}.glb").read_bytes() for name in ("yes", "no", "applied"))
    assert yes != no == applied


def test_eyes_and_body_mean_the_same_beside_a_take_and_a_direction(kineme, shots, tmp_path):
    write_motion(generate(Direction(seconds=1, eyes=True, body=True)).motion, tmp_path / "full.csv")
    sources = {"take": "my take.csv,,", "made": ",joy,1", "full": "full.csv,,"}
    rows = [
        f"{name}-{cell}.csv,{source},{cell},{cell}" for name, source in sources.items() for cell in ("yes", "no", "")
    ]
    shots.write_text("\n".join(["output,motion,emotion,seconds,eyes,body", *rows]))
    kineme("batch", shots, "--workers", 1)
    for name in sources:
        for cell, expected in {"yes": True, "no": False, "": name == "full"}.items():
            motion = read_motion(tmp_path / f"{name}-{cell}.csv")
            assert [values is not None for values in (motion.eyes, motion.blink, motion.chest)] == [expected] * 3


def test_a_spreadsheets_list_gives_the_clean_lists_shots_whatever_the_workers(kineme, shots, tmp_path):
    shots.write_text("output,emotion,seconds,loop\na/1.csv,joy,1.5,yes\na/2.bvh,anger,2,\n")
    kineme("batch", shots, "--workers", 1)
    saved = (
        "Episode 1\r\n\r\nEmotion;Notes;Seconds;Output;Loop\r\nJoy;é;1,5;b\\1.csv;TRUE\r\n;;;;\r\nanger;;2;b/2.bvh;\r\n"
    )
    shots.write_bytes(saved.encode("utf-8-sig"))
    assert "notes" in kineme("batch", shots, "--workers", 2).err
    for name in ("1.csv", "2.bvh"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_bad_rows_are_listed_and_mending_them_redoes_nothing_else(kineme, shots, tmp_path):
    good = "output,motion,emotion,seconds\na.csv,,joy,1\n"
    shots.write_text(good + "b.csv,,glee!,1\nc.csv,,joy,long\nd.csv,gone.csv,,\ne.doc,,joy,\nshots.csv,,joy,\n")
    listed = kineme("batch", shots, "--workers", 1, fails=True).err.splitlines()
    causes = [
        "5 of 6 failed",
        "glee!",
        "line 4: seconds must be a number",
        "no such file",
        "end the name in",
        "the shot list",
    ]
    assert all(cause in line for cause, line in zip(causes, listed, strict=True))
    made = (tmp_path / "a.csv").stat().st_mtime_ns
    shots.write_text(good + "b.csv,,joy,2\n")
    kineme("batch", shots)
    assert (tmp_path / "a.csv").stat().st_mtime_ns == made
    assert len(read_motion(tmp_path / "b.csv")) == 60


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("output,emotion,intensty\na.csv,joy,1\n", "if that means intensity"),
        ("time,pitch,yaw,roll\n0,0,0,0\n", "is no shot list"),
        ("output,motion,emotion\na.csv,my take.csv,joy\n", "both a motion and a direction"),
        ("output,motion\nmy take.csv,my take.csv\n", "overwrite an input"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(kineme, shots, text, cause):
    shots.write_text(text)
    assert cause in kineme("batch", shots, fails=True).err
