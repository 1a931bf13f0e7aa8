"""OpenFace, Live Link Face and py-feat."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from kineme_backend.cleaning import pieces
from kineme_backend.errors import KinemeError
from tests.formats.skeletons import head_matrices
from tests.formats.writers import SAVED_AS, sway, table

TAKE = sway(90)
FACING_THE_CAMERA = np.diag([1, -1, -1])


def openface(faces=(0,), failed=(), unsure=()):
    camera = Rotation.from_matrix(FACING_THE_CAMERA @ head_matrices(TAKE.angles) @ FACING_THE_CAMERA).as_euler("XYZ")
    rows = [
        (n + 1, face, time, 0.5 if n in unsure else 0.98, int(n not in failed), *(pose * (face == faces[-1])))
        for n, (time, pose) in enumerate(zip(TAKE.times, camera, strict=True))
        for face in faces
    ]
    return table("frame,face_id,timestamp,confidence,success,pose_Rx,pose_Ry,pose_Rz", rows)


@pytest.mark.parametrize("way", SAVED_AS)
def test_openface_as_people_save_it(read, way):
    motion = read(SAVED_AS[way](openface()))
    assert_allclose(np.c_[motion.times, motion.angles], np.c_[TAKE.times, TAKE.angles], atol=1e-3)


def test_openface_signs(read):
    """Positive is down, to the subject's right, and toward their left shoulder."""
    motion = read(table("timestamp,pose_Rx,pose_Ry,pose_Rz", np.c_[[0, 0.1, 0.2], np.eye(3) * 0.5]))
    assert_allclose(motion.angles, -np.degrees(np.eye(3) * 0.5), atol=1e-6)


def test_openface_failures_that_hold_numbers_are_missing(read):
    motion = read(openface(failed=range(30, 50), unsure=[70]))
    assert np.flatnonzero(~motion.present).tolist() == [*range(30, 50), 70]
    assert [len(piece) for piece in pieces(motion)] == [30, 40]


def test_openface_faces_are_never_merged(read):
    with pytest.raises(KinemeError, match=r"several faces.*--face among 1 \(90 rows\), 2"):
        read(openface(faces=(1, 2)))
    with pytest.raises(KinemeError, match="no face 0"):
        read(openface(faces=(1, 2)), face=0)
    assert_allclose(read(openface(faces=(1, 2)), face=2).angles, TAKE.angles, atol=1e-3)


def livelink(base, step, start_s=3600, rows=range(90), angles=TAKE.angles, lost=()):
    lines = []
    for row in rows:
        second, frame = divmod(start_s * base + 4 + row * step, base)
        code = f"{second // 3600 % 24:02d}:{second // 60 % 60:02d}:{second % 60:02d}:{frame:02d}.453"
        lines.append((code, 0) if row in lost else (code, 61, 0.1, *np.radians(angles[row])[[1, 0, 2]], 0.2))
    return table("Timecode,BlendShapeCount,JawOpen,HeadYaw,HeadPitch,HeadRoll,LeftEyeYaw", lines)


@pytest.mark.parametrize(("base", "step"), [(30, 1), (60, 2), (60, 1), (24, 1), (25, 1)])
@pytest.mark.parametrize("start_s", [3600, 86_399])
def test_live_link_steps_are_even_and_gaps_keep_their_length(read, base, step, start_s):
    rows = np.r_[:20, 40:90]
    motion = read(livelink(base, step, start_s, rows, lost=[50]))
    assert_allclose(motion.times, rows * step / base, atol=1e-9)
    assert rows[~motion.present].tolist() == [50]
    assert_allclose(motion.angles[:20], TAKE.angles[:20], atol=1e-3)


def test_live_link_with_head_rotation_off(kineme, tmp_path):
    (tmp_path / "off.csv").write_text(livelink(60, 1, angles=np.full((90, 3), 2.0), lost=[3]))
    error = kineme("convert", tmp_path / "off.csv", "-o", tmp_path / "out.csv", fails=True).err
    assert "off.csv" in error
    assert "head rotation was off" in error
    assert not (tmp_path / "out.csv").exists()


def test_live_link_too_short_to_show_its_base(read):
    with pytest.raises(KinemeError, match="--rate"):
        read(livelink(60, 1, rows=range(10)))
    assert read(livelink(60, 1, rows=range(10)), rate_hz=60).rate_hz == pytest.approx(60)


def pyfeat(pitch_roll_yaw, lefts=(100.0,)):
    rows = [(left, *(row * (left == lefts[0])), n, "00:01") for n, row in enumerate(pitch_roll_yaw) for left in lefts]
    return table("FaceRectX,Pitch,Roll,Yaw,frame,approx_time", rows)


def test_py_feat_versions(read):
    pitch, yaw, roll = TAKE.angles.T
    degrees, swapped = np.c_[pitch, roll, -yaw], np.c_[pitch, -yaw, roll]
    for values, version in (degrees, None), (np.radians(swapped), "0.7"), (np.radians(degrees), "2"):
        motion = read(pyfeat(values), rate_hz=30, py_feat=version)
        assert_allclose(np.c_[motion.times, motion.angles], np.c_[TAKE.times, TAKE.angles], atol=1e-3)
    with pytest.raises(KinemeError, match=r"--rate.*--py-feat"):
        read(pyfeat(np.radians(degrees)))


def test_py_feat_faces_are_numbered_from_the_left(read):
    text = pyfeat(TAKE.angles, lefts=(400.0, 100.0))
    with pytest.raises(KinemeError, match="several faces"):
        read(text, rate_hz=30)
    assert_allclose(read(text, rate_hz=30, face=2).angles[:, 0], TAKE.angles[:, 0], atol=1e-3)
