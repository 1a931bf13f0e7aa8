import av
import numpy as np
import pytest

from kineme_backend.formats import read_spans
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from kineme_backend.video.review import AXIS_COLOURS, JERK_COLOUR, write_review
from tests.video.footage import TIMES, encode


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


def test_a_video_goes_to_annotations_and_a_review_in_one_command(kineme, rendered, tmp_path):
    kineme("detect", rendered, "-o", tmp_path / "known.eaf", "--review", tmp_path / "review.mp4")
    last = read_spans(tmp_path / "known.eaf")[-1]
    assert last.label.endswith("nod") and last.extra["repetition"] == "repeated" and last.end > 3.8
    assert rendered.name in (tmp_path / "known.eaf").read_text()
    assert len(decoded(tmp_path / "review.mp4")) == len(TIMES)
    assert "overwrite" in kineme("detect", rendered, "-o", tmp_path / "a.csv", "--review", rendered, fails=True).err
