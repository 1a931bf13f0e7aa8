"""OpenFace, Live Link Face and py-feat."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from kineme_backend.cleaning import pieces
from kineme_backend.core.errors import KinemeError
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
    latest = np.radians(np.c_[pitch, roll, -yaw])
    versions = {None: np.c_[pitch, -roll, -yaw], "0.7": np.radians(np.c_[-pitch, -yaw, -roll]), "2": latest}
    for version, values in versions.items():
        motion = read(pyfeat(values), rate_hz=30, py_feat=version)
        assert_allclose(np.c_[motion.times, motion.angles], np.c_[TAKE.times, TAKE.angles], atol=1e-3)
    with pytest.raises(KinemeError, match=r"--rate.*--py-feat"):
        read(pyfeat(latest))


def test_py_feat_faces_are_numbered_from_the_left(read):
    text = pyfeat(TAKE.angles, lefts=(400.0, 100.0))
    with pytest.raises(KinemeError, match="several faces"):
        read(text, rate_hz=30)
    assert_allclose(read(text, rate_hz=30, face=2).angles[:, 0], TAKE.angles[:, 0], atol=1e-3)


@pytest.mark.parametrize("sign", [1, -1])
def test_py_feats_roll_follows_the_line_of_the_eyes(read, sign):
    """With the crown toward the subject's right, their left eye, on the right of the picture, is the higher one."""
    roll = np.radians(TAKE.angles[:, 2])
    eyes = np.c_[np.full((90, 2), 200.0), 200 + 100 * np.cos(roll), 200 - 100 * np.sin(roll)]
    rows = np.c_[eyes, TAKE.angles * [1, -1, sign], np.arange(90), np.ones(90)]
    motion = read(table("x_36,y_36,x_45,y_45,Pitch,Yaw,Roll,frame,FaceScore", rows), rate_hz=30)
    assert_allclose(motion.angles, TAKE.angles, atol=1e-3)


def seated(place_of, faces=(1, 2)):
    """Whoever sits on the picture's left has pose_Ry 0.4, and the other -0.4."""
    rows = [
        (n + 1, face, n / 30, 1, 200 * side + n, 0, 500 + 90 * (n % 2), 0, -0.4 * side, 0)
        for n in range(90)
        for face in faces
        if (side := place_of(face, n))
    ]
    return table("frame,face_id,timestamp,success,pose_Tx,pose_Ty,pose_Tz,pose_Rx,pose_Ry,pose_Rz", rows)


@pytest.mark.parametrize("lost", [(), range(40, 45)])
@pytest.mark.parametrize(("face", "yaw"), [(1, -22.918), (2, 22.918)])
def test_openface_people_who_exchange_ids_are_followed_by_place(read, lost, face, yaw):
    motion = read(seated(lambda face, n: 0 if n in lost else -1 if (face == 1) == (n < 45) else 1), face=face)
    assert len(motion) == 90 - len(lost)
    assert_allclose(motion.angles[:, 1], yaw, atol=1e-3)


def test_openface_is_split_where_its_one_face_becomes_another(read, caplog):
    first, second = pieces(read(seated(lambda _, n: -1 if n < 45 else 1, faces=(0,))))
    assert np.ptp(first.angles[:, 1]) == np.ptp(second.angles[:, 1]) == 0
    assert "first at 1.50 s" in caplog.text


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        (livelink(60, 2), {"pitch": "HeadYaw", "yaw": "HeadPitch"}),
        (livelink(60, 2), {"time": "Timecode", "pitch": "HeadYaw", "yaw": "HeadPitch", "roll": "HeadRoll"}),
        (livelink(60, 2), {"pitch": "4", "yaw": "5"}),
        (openface().replace("Rx,pose_Ry", "Ry,pose_Rx"), {"pitch": "pose_Ry", "yaw": "pose_Rx"}),
    ],
    ids=["two", "all", "numbers", "OpenFace"],
)
def test_exchanged_columns_keep_their_formats_clock_and_unit(read, text, columns):
    motion, axes = read(text, columns=columns), [1, 0, 2] if "Timecode" in text else [0, 1, 2]
    assert_allclose(np.c_[motion.times, motion.angles], np.c_[TAKE.times, TAKE.angles[:, axes]], atol=1e-3)


def test_a_column_that_is_taken_from_another_angle_must_be_replaced(read):
    with pytest.raises(KinemeError, match="takes the column of yaw"):
        read(livelink(60, 2), columns={"pitch": "HeadYaw"})


@pytest.mark.parametrize(("base", "last_kept"), [(30, 17), (60, 17), (60, 36), (60, 43), (60, 50)])
def test_a_short_live_link_take_with_a_drop_at_its_only_new_second(read, base, last_kept):
    rows = np.r_[10 : last_kept + 1, base - 4 : base + 8]
    text = livelink(base, 1, rows=rows)
    if last_kept < 46:
        with pytest.raises(KinemeError, match="--rate"):
            read(text)
    assert_allclose(read(text, rate_hz=base if last_kept < 46 else None).times, (rows - 10) / base, atol=1e-9)


@pytest.mark.parametrize("base", [24, 25, 30, 60])
def test_a_short_live_link_take_without_a_drop(read, base):
    assert read(livelink(base, 1, rows=range(base - 10, base + 5))).rate_hz == pytest.approx(base)
