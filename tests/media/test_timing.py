from types import SimpleNamespace

import numpy as np
import pytest

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.api.rendering import render
from kineme_backend.media import frames
from kineme_backend.media.frames import read_frames
from kineme_backend.media.timing import picture_times
from kineme_backend.motion import HeadMotion
from tests.media.clips import CUE_S, beeps, write_clip
from tests.tracking.footage import TIMES


def times_and_flashes(path):
    times, greys = np.array([(frame.time, frame.whole((4, 4)).mean()) for frame in read_frames(path, "test")]).T
    return times, times[greys > 128]


@pytest.mark.parametrize("start_s", [1.6, 10, 5000])
@pytest.mark.parametrize(
    ("suffix", "codec"),
    [(".webm", "libvpx"), (".mkv", "libx264"), (".mp4", "libx264"), (".mts", "libx264"), (".wmv", "wmv2")],
)
def test_time_counts_from_the_start_wherever_the_files_clock_starts(tmp_path, caplog, suffix, codec, start_s):
    video = write_clip(tmp_path / f"late{suffix}", start_s=start_s, codec=codec, sound=())
    times, _ = times_and_flashes(video)
    assert times == pytest.approx(TIMES[:50], abs=1e-3)
    assert picture_times(video) == pytest.approx((0, 2), abs=1e-3)
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "codec", "dropped"),
    [
        ("h264.avi", "libx264", ()),
        ("mpeg4.avi", "mpeg4", ()),
        ("uneven.avi", "libx264", range(10, 20)),
        ("bare.h264", "libx264", ()),
        ("sparse.mpg", "libx264", ()),
    ],
)
def test_b_frames_without_good_stamps_get_their_true_times(tmp_path, caplog, name, codec, dropped):
    times, flashes = times_and_flashes(write_clip(tmp_path / name, codec=codec, sound=(), dropped=dropped))
    assert times == pytest.approx(np.delete(TIMES[:50], list(dropped)), abs=1e-3)
    assert flashes == pytest.approx([CUE_S], abs=1e-3)
    assert not caplog.text


def test_stamps_that_were_copied_in_the_order_of_decoding_are_put_in_order(tmp_path):
    times, flashes = times_and_flashes(write_clip(tmp_path / "copy.mp4", sound=(), restamped=True))
    assert times == pytest.approx(TIMES[:50], abs=1e-3) and flashes == pytest.approx([CUE_S], abs=1e-3)


@pytest.mark.parametrize("second_start_s", [1, 900])
def test_recordings_that_were_joined_play_one_after_the_other(tmp_path, second_start_s):
    parts = [
        write_clip(tmp_path / "part.mts", start_s=start_s, sound=()).read_bytes() for start_s in (5, second_start_s)
    ]
    (tmp_path / "joined.mts").write_bytes(b"".join(parts))
    assert times_and_flashes(tmp_path / "joined.mts")[0] == pytest.approx(TIMES, abs=1e-3)
    assert picture_times(tmp_path / "joined.mts") == pytest.approx((0, 4), abs=1e-3)


@pytest.mark.parametrize("suffix", [".mkv", ".mp4"])
def test_sound_that_outlasts_the_pictures_is_no_damage(tmp_path, caplog, suffix):
    assert len(times_and_flashes(write_clip(tmp_path / f"clip{suffix}", sound=[(0, 5)]))[0]) == 50
    assert not caplog.text


def test_a_file_that_starts_late_and_was_cut_short_is_still_named(tmp_path, caplog):
    video = write_clip(tmp_path / "cut.mkv", start_s=10, pictures=(0, 5), sound=[(0, 5)])
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 3])
    times_and_flashes(video)
    assert "cut short" in caplog.text


def test_a_rotation_is_honoured_where_pyav_cannot_list_the_side_data():
    class Picture(SimpleNamespace):
        @property
        def side_data(self):
            raise ValueError("29 is not a valid Type")

    # A quarter turn clockwise takes the right of the picture to its bottom.
    assert (frames._orientation(Picture(rotation=-90)) @ [1, 0]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("odd", "first_s", "beep_s"),
    [({"sound": [(0.6, 2)]}, 0, CUE_S), ({"pictures": (0.6, 2)}, 0.6, CUE_S - 0.6), ({}, 0.6, CUE_S)],
    ids=["late sound", "the track of late pictures", "a take on its own clock"],
)
def test_a_render_has_a_videos_sound_in_step(tmp_path, odd, first_s, beep_s):
    motion, settings = HeadMotion.at_rate(np.zeros((15, 3)), 10, first_s), RenderSettings((16, 16), 10, labels=False)
    render(motion, tmp_path / "out.mp4", settings, audio=write_clip(tmp_path / "clip.mkv", **odd))
    assert beeps(tmp_path / "out.mp4") == pytest.approx([beep_s], abs=0.01)
