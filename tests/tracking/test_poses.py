import logging

import cv2
import numpy as np
import pytest
import soundfile

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.api.rendering import render
from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_motion
from kineme_backend.motion import HeadMotion
from kineme_backend.movement.detection import detect
from kineme_backend.tracking import poses as tracking
from kineme_backend.tracking.jitter import remove_jitter
from kineme_backend.tracking.person import SAMPLE
from kineme_backend.tracking.poses import track
from tests.rotations import to_rotation
from tests.tracking.footage import (
    ANGLES,
    QUICK,
    SIZE,
    STORED_FOR,
    SWEEP,
    TIMES,
    encode,
    mean_errors,
    stage,
    stranger,
    tag_display,
)


def test_known_motion_is_recovered_with_its_signs(tracked):
    assert tracked.times == pytest.approx(TIMES, abs=1e-3)
    assert mean_errors(tracked.angles, ANGLES).max() < 3
    for axis in range(3):
        assert np.polyfit(ANGLES[SWEEP, axis], tracked.angles[SWEEP, axis], 1)[0] == pytest.approx(1, abs=0.2)
    assert abs(np.median(tracked.angles - ANGLES, axis=0)).max() < 10
    assert tracked.confidence.min() > 0.9


def test_the_position_is_the_nose_with_y_down(tracked):
    assert tracked.position[0] == pytest.approx([SIZE / 2, SIZE * 0.45], abs=SIZE / 10)
    assert np.corrcoef(tracked.position[:, 0], ANGLES[:, 1])[0, 1] > 0.7
    assert np.corrcoef(tracked.position[:, 1], ANGLES[:, 0])[0, 1] < -0.7


def test_a_nod_at_3_hz_is_kept(tmp_path):
    render(HeadMotion(TIMES, ANGLES)[QUICK], tmp_path / "quick.mp4", RenderSettings(labels=False))
    tracked = track(tmp_path / "quick.mp4")
    for motion in tracked, remove_jitter(tracked):
        assert 0.9 < np.polyfit(ANGLES[QUICK, 0], motion.angles[:, 0], 1)[0] < 1.2


def test_a_still_head_in_grainy_footage_makes_no_movement(pictures, tmp_path):
    grain = np.random.default_rng(0).normal(0, 6, (200, SIZE, SIZE, 1))
    motion = track(
        encode([np.clip(pictures[0] + one, 0, 255).astype(np.uint8) for one in grain], tmp_path / "still.mp4")
    )
    assert motion.angles.std(axis=0).max() < 0.5
    assert detect(motion) == []


def test_axes_become_angles_as_everywhere_else():
    angles = np.random.default_rng(0).uniform(-70, 70, (20, 3))
    leaning = to_rotation(angles) * to_rotation([tracking.FOREHEAD_LEAN_DEG, 0, 0])
    samples = np.zeros(20, SAMPLE)
    samples["frame"], samples["axes"] = range(20), leaning.as_matrix().transpose(0, 2, 1) * [1, -1, -1]
    assert tracking._to_motion(np.arange(20.0), samples).angles == pytest.approx(angles)


@pytest.mark.parametrize("matrix", list(STORED_FOR)[1:], ids=str)
def test_a_phones_rotation_and_mirror_are_honoured(pictures, tracked, tmp_path, matrix):
    upright = [stage((SIZE + 64, SIZE), (picture, 64, 0)) for picture in pictures[SWEEP]]
    video = encode([STORED_FOR[matrix](picture) for picture in upright], tmp_path / "phone.mp4")
    tag_display(video, *matrix)
    motion = track(video)
    # Under a mirroring tag, the person before the camera did the mirror image of what is shown.
    motion = motion.flipped(["yaw", "roll"]) if np.linalg.det(np.reshape(matrix, (2, 2))) < 0 else motion
    assert mean_errors(motion.angles, ANGLES[SWEEP]).max() < 3
    assert abs(motion.angles - tracked.angles[SWEEP]).mean() < 1
    assert abs(motion.position - [64, 0] - tracked.position[SWEEP]).mean() < 1.5


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_variable_rate_gives_the_true_times(pictures, tmp_path, suffix):
    kept = [*range(20), *range(20, 50, 3), *range(50, 75)]
    motion = track(encode([pictures[n] for n in kept], tmp_path / f"uneven{suffix}", TIMES[kept]))
    assert motion.times == pytest.approx(TIMES[kept], abs=1e-3)
    assert mean_errors(motion.angles, ANGLES[kept]).max() < 3


def test_a_recording_that_was_cut_short_is_tracked_as_far_as_it_goes(pictures, tmp_path, caplog):
    video = encode(pictures, tmp_path / "cut.mkv")
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 3])
    motion = track(video)
    assert 10 < len(motion) < 50 and mean_errors(motion.angles, ANGLES[: len(motion)]).max() < 3
    assert "cut short" in caplog.text


def test_wide_pixels_are_made_square(pictures, tracked, tmp_path):
    squeezed = [cv2.resize(picture, (SIZE // 2, SIZE), interpolation=cv2.INTER_AREA) for picture in pictures[:40]]
    motion = track(encode(squeezed, tmp_path / "anamorphic.mp4", aspect=2))
    assert mean_errors(motion.angles, ANGLES[:40]).max() < 3
    assert abs(motion.position - tracked.position[:40]).mean() < 2


def test_a_small_face_is_found(pictures, tmp_path):
    small = [cv2.resize(picture, (112, 112), interpolation=cv2.INTER_AREA) for picture in pictures[:30]]
    motion = track(encode([stage((1280, 720), (picture, 1000, 90)) for picture in small], tmp_path / "far.mp4"))
    assert motion.present.all()
    assert mean_errors(motion.angles, ANGLES[:30]).max() < 4


def test_a_lost_face_is_a_gap_and_comes_back_as_itself(pictures, tmp_path):
    frames = [stage((512, SIZE), *[(pictures[n], 0 if n < 20 else 256, 0)] * (not 20 <= n < 35)) for n in range(50)]
    motion = track(encode(frames, tmp_path / "gap.mp4"))
    assert np.flatnonzero(~motion.present).tolist() == list(range(20, 35))
    assert not motion.confidence[20:35].any()
    assert motion.source.details["face"] == "1 of 1"


def test_people_keep_their_numbers_and_the_longest_seen_is_the_default(pictures, tmp_path, caplog):
    def frame(n):
        """The first leaves early. The second comes late, and after a cut stands where the first was."""
        first = [(pictures[n], 0, 0)] * (n < 30)
        return stage((512, SIZE), *first, *[(stranger(pictures[n]), 256 if n < 30 else 0, 0)] * (n >= 10))

    video = encode([frame(n) for n in range(70)], tmp_path / "two.mp4")
    with caplog.at_level(logging.INFO, "kineme"):
        second = track(video)
    assert "face 2 of 2 is used" in caplog.text
    assert not second.present[:10].any() and second.present[15:].all()
    assert mean_errors(second.angles[15:], ANGLES[15:70] * [1, -1, -1]).max() < 3
    assert np.flatnonzero(track(video, face=1).present).tolist() == list(range(30))
    with pytest.raises(KinemeError, match=r"no face 3, only 2.*1: 1\.2 s around"):
        track(video, face=3)


def test_people_who_pass_each_other_are_not_swapped(pictures, tmp_path):
    one, other = pictures[0][:200, 64:192], stranger(pictures[0])[:200, 64:192]
    frames = [stage((448, 200), (other, 320 - 8 * n, 0), (one, 8 * n, 0)) for n in range(41)]
    video = encode(frames, tmp_path / "passing.mp4")
    for face, places in (1, [64, 384]), (2, [384, 64]):
        assert track(video, face).position[[0, -1], 0] == pytest.approx(places, abs=10)


def test_the_command_writes_pose_place_and_confidence(kineme, rendered, tracked, tmp_path):
    kineme("track", rendered, "-o", tmp_path / "track.csv")
    assert (tmp_path / "track.csv").read_text().startswith("time,pitch,yaw,roll,x,y,confidence")
    assert read_motion(tmp_path / "track.csv").angles == pytest.approx(tracked.angles, abs=1e-3)
    kineme("track", rendered, "--smooth", "-o", tmp_path / "track.csv")
    assert read_motion(tmp_path / "track.csv").angles == pytest.approx(remove_jitter(tracked).angles, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("wall.mp4", "no face was found"),
        ("text.mp4", "not a video"),
        ("notes.txt", "not a video"),
        ("empty.mp4", "not a video"),
        ("cut.mp4", "not a video"),
        ("sound.wav", "not a video"),
        ("absent.mp4", "no such file"),
    ],
)
def test_what_cannot_be_tracked_gets_a_message(kineme, tmp_path, name, message):
    wall = encode(
        [np.random.default_rng(n).integers(0, 255, (64, 64, 3), np.uint8) for n in range(5)], tmp_path / "wall.mp4"
    )
    (tmp_path / "text.mp4").write_text("time,pitch,yaw,roll\n")
    (tmp_path / "notes.txt").write_text("Take one.\n" * 500)
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "cut.mp4").write_bytes(wall.read_bytes()[:2000])
    soundfile.write(tmp_path / "sound.wav", np.zeros(800), 8000)
    error = kineme("track", tmp_path / name, "-o", tmp_path / "out.csv", fails=True).err
    assert name in error and message in error and error.count("\n") == 1
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("name", "faces", "axis", "reach"),
    [
        ("head-pose-face-detection-female.gif", 1, 1, (60, 100)),
        ("head-pose-face-detection-female-and-male.gif", 2, 2, (20, 45)),
        ("yes.mkv", 1, 0, (10, 30)),
        ("video_01.mp4", 2, 1, (0, 15)),
    ],
)
def test_the_samples(shared, name, faces, axis, reach):
    motion = track(shared / "samples/video" / name)
    assert motion.present.all()
    assert motion.source.details["face"].endswith(f"of {faces}")
    assert reach[0] < np.ptp(motion.angles[:, axis]) < reach[1]
