import av
import numpy as np
import pytest

from kineme_backend.formats import read_spans, write_motion
from kineme_backend.motion import HeadMotion
from kineme_backend.movement.review import AXIS_COLOURS, JERK_COLOUR, write_review
from kineme_backend.spans import Span
from tests.media.clips import beeps, flashes, write_clip
from tests.tracking.footage import STORED_FOR, TIMES, encode, tag_display


def decoded(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def where(picture, colour):
    """(n, 2) x and y."""
    return np.argwhere(abs(picture.astype(int) - colour).max(axis=2) < 60)[:, ::-1]


def test_pose_jerk_and_label_are_drawn_when_and_where_they_belong(tmp_path):
    kept = [*range(10), *range(10, 30, 2), *range(30, 50)]
    times = TIMES[kept]
    video = encode([np.zeros((360, 640, 3), np.uint8)] * len(kept), tmp_path / "dark.mp4", times)
    position = np.c_[np.full(len(kept), 300), 200 + 20 * (times - 0.8) ** 3]
    angles = np.tile([0.0, 60, 0], (len(kept), 1))
    angles[-5:] = position[-5:] = np.nan
    write_review(video, HeadMotion(times, angles, position), [Span(0.6, 1, "nik på", 0.9)], tmp_path / "review.mp4")
    frames = decoded(tmp_path / "review.mp4")
    assert len(frames) == 50
    assert where(frames[20], AXIS_COLOURS[2]).max(axis=0) == pytest.approx([352, 200], abs=4)
    assert where(frames[20], AXIS_COLOURS[1]).min(axis=0) == pytest.approx([300, 140], abs=4)
    assert where(frames[20], JERK_COLOUR)[:, 1].mean() > 205
    assert [number for number, frame in enumerate(frames) if frame[-40:].max() > 200] == list(range(16, 26))
    assert frames[-1][60:].max() < 30


def still(start_s, seconds):
    return HeadMotion.at_rate(np.tile([5.0, 10, 15], (round(25 * seconds), 1)), 25, start_s)


@pytest.mark.parametrize("matrix", STORED_FOR, ids=str)
def test_the_footage_is_turned_and_mirrored_as_a_player_shows_it(tmp_path, matrix):
    shown = np.zeros((360, 640, 3), np.uint8)
    shown[220:260, 100:180] = 255, 0, 255
    video = encode([STORED_FOR[matrix](shown)] * 3, tmp_path / "phone.mp4")
    tag_display(video, *matrix)
    write_review(video, still(0, 0.12), [], tmp_path / "review.mp4")
    picture = decoded(tmp_path / "review.mp4")[-1]
    assert picture.shape == shown.shape
    assert where(picture, (255, 0, 255)).mean(axis=0) == pytest.approx([139.5, 239.5], abs=1)


@pytest.mark.parametrize("odd", [{"sound": [(0.6, 2)]}, {"pictures": (0.6, 2)}, {"start_s": 10}], ids=str)
def test_the_sound_keeps_in_step_with_the_footage(tmp_path, odd):
    write_review(write_clip(tmp_path / "clip.mkv", **odd), still(0, 2), [], tmp_path / "review.mp4")
    assert flashes(tmp_path / "review.mp4") == pytest.approx([1.2], abs=0.03)
    assert beeps(tmp_path / "review.mp4") == pytest.approx([1.2], abs=0.03)


@pytest.mark.parametrize("review", [False, True])
@pytest.mark.parametrize(
    ("start_s", "seconds", "message"),
    [
        (0, 2, ""),
        (0.04, 2, ""),
        (1, 0.8, ""),
        (0, 10, "do not fit 2.0 s of video"),
        (1.4, 2, "from 1.4 s, do not fit"),
        (10, 2, "another clock"),
    ],
)
def test_a_track_that_does_not_fit_its_video_is_named(kineme, tmp_path, review, start_s, seconds, message):
    video, refused = write_clip(tmp_path / "clip.mkv", start_s=10), message == "another clock"
    write_motion(still(start_s, seconds), tmp_path / "track.csv")
    outputs = ["-o", tmp_path / "out.eaf", *["--review", tmp_path / "out.mp4"] * review]
    said = kineme("detect", tmp_path / "track.csv", "--video", video, *outputs, fails=refused).err
    assert message in said and ("clip.mkv" in said) == bool(message)
    assert len(list(tmp_path.glob("out.*"))) == (0 if refused else 1 + review)


def test_footage_that_cannot_be_read_is_still_linked(kineme, tmp_path):
    write_motion(still(0, 2), tmp_path / "track.csv")
    (tmp_path / "clip.mov").write_text("unknown")
    said = kineme("detect", tmp_path / "track.csv", "--video", tmp_path / "clip.mov", "-o", tmp_path / "out.eaf").err
    assert "not checked" in said and "clip.mov" in (tmp_path / "out.eaf").read_text()


def test_a_video_goes_to_annotations_and_a_review_in_one_command(kineme, rendered, tmp_path):
    kineme("detect", rendered, "-o", tmp_path / "known.eaf", "--review", tmp_path / "review.mp4")
    last = read_spans(tmp_path / "known.eaf")[-1]
    assert last.label.endswith("nod") and last.extra["repetition"] == "repeated" and last.end > 3.8
    assert rendered.name in (tmp_path / "known.eaf").read_text()
    assert len(decoded(tmp_path / "review.mp4")) == len(TIMES)
    assert "overwrite" in kineme("detect", rendered, "-o", tmp_path / "a.csv", "--review", rendered, fails=True).err
