import struct

import av
import numpy as np
import pytest
import soundfile

from kineme_backend.core.errors import KinemeError
from kineme_backend.media.frames import read_frames
from kineme_backend.media.sound import read_sound
from kineme_backend.media.writer import check_sound, write_video
from kineme_backend.synthesis.speech import loudness
from tests.media.clips import CUE_S, beeps, onsets, write_clip

BLACK = [np.zeros((16, 16, 3), np.uint8)] * 20
READERS = {
    "pictures": lambda path: list(read_frames(path, "test")),
    "speech": loudness,
    "sound track": lambda path: check_sound(path, "out.mp4"),
}


def heard(path, start_s=0.0):
    return np.hstack(list(read_sound(path, 8000, "mono", start_s)))[0]


@pytest.mark.parametrize("suffix", [".mkv", ".mp4", ".mts"])
@pytest.mark.parametrize(
    "odd",
    [
        {"sound": [(0.6, 2)]},
        {"pictures": (0.6, 2)},
        {"sound": [(0, 0.3), (0.9, 2)]},
        {"sound": [(0.6, 2)], "start_s": 10},
    ],
    ids=["late", "early", "gap", "late on a late clock"],
)
def test_sound_keeps_its_place_against_the_pictures(tmp_path, suffix, odd):
    video = write_clip(tmp_path / f"clip{suffix}", **odd)
    (flash_s,) = (frame.time for frame in read_frames(video, "test") if frame.whole((4, 4)).mean() > 128)
    assert flash_s == pytest.approx(CUE_S, abs=0.03)
    assert onsets(heard(video), 8000) == pytest.approx([flash_s], abs=0.01)
    assert beeps(write_video(BLACK, tmp_path / "out.mp4", 10, sound=video)) == pytest.approx([flash_s], abs=0.01)


def test_what_the_file_lacks_is_missing_and_a_later_start_skips_it(tmp_path):
    video = write_clip(tmp_path / "clip.mkv", sound=[(0.2, 0.4), (1, 2)])
    assert np.flatnonzero(np.diff(np.isnan(heard(video)))) / 8000 == pytest.approx([0.2, 0.4, 1], abs=0.002)
    for start_s, beep_s in (None, CUE_S - 0.2), (0.3, CUE_S - 0.3), (1.1, CUE_S - 1.1):
        assert onsets(heard(video, start_s), 8000) == pytest.approx([beep_s], abs=0.002)


def test_a_gap_of_days_is_refused(tmp_path):
    with av.open(str(tmp_path / "gap.mka"), "w") as container:
        stream = container.add_stream("pcm_s16le", 8000, layout="mono")
        for start in 0, 8000 * 200_000:
            block = av.AudioFrame.from_ndarray(np.ones((1, 800), np.int16), "s16", "mono")
            block.sample_rate, block.pts = 8000, start
            container.mux(stream.encode(block))
    with pytest.raises(KinemeError, match=r"gap\.mka.*over a day"):
        heard(tmp_path / "gap.mka")


def test_sound_that_changes_its_format_midway_is_read_whole(tmp_path):
    for name, rate_hz, channels in ("a.mp3", 44_100, 1), ("b.mp3", 22_050, 2):
        times = np.arange(2 * rate_hz) / rate_hz
        beep = 0.8 * np.sin(2 * np.pi * 600 * times) * (abs(times - 1.1) < 0.1)
        soundfile.write(tmp_path / name, np.tile(beep[:, None], channels), rate_hz)
    (tmp_path / "both.mp3").write_bytes((tmp_path / "a.mp3").read_bytes() + (tmp_path / "b.mp3").read_bytes())
    assert onsets(heard(tmp_path / "both.mp3"), 8000) == pytest.approx([1, 3.1], abs=0.1)


def test_a_title_in_another_encoding_is_no_obstacle(tmp_path):
    soundfile.write(tmp_path / "plain.wav", np.full(8000, 0.5), 8000)
    title = "Café für 2\0\0".encode("cp1252")
    tags = b"LIST" + struct.pack("<I", 12 + len(title)) + b"INFOINAM" + struct.pack("<I", len(title)) + title
    body = (tmp_path / "plain.wav").read_bytes()[8:].replace(b"data", tags + b"data", 1)
    (tmp_path / "titled.wav").write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    assert heard(tmp_path / "titled.wav") == pytest.approx(np.full(8000, 0.5))


@pytest.mark.parametrize("reader", READERS)
def test_an_older_pyav_is_told_to_put_up_with_any_title(tmp_path, monkeypatch, reader):
    video, real_open, opened = write_clip(tmp_path / "clip.mkv"), av.open, []

    def open_as_pyav_18(*args, metadata_errors="strict", **options):
        opened.append(b"Caf\xe9".decode("utf-8", metadata_errors))
        return real_open(*args, **options)

    monkeypatch.setattr(av, "open", open_as_pyav_18)
    monkeypatch.setattr(av, "__version__", "18.1.0")
    READERS[reader](video)
    assert opened == ["Caf\ufffd"]


@pytest.mark.parametrize("reader", READERS)
def test_a_playlist_cannot_lead_to_another_file(tmp_path, monkeypatch, reader):
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "other.mkv")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mkv\n")
    with av.open("list.mp4") as unguarded:
        assert unguarded.streams.audio
    with pytest.raises(KinemeError, match=r"list\.mp4"):
        READERS[reader]("list.mp4")


def test_any_name_can_be_written_and_read(tmp_path):
    sound = write_clip(tmp_path / "clip.mkv").rename(tmp_path / "声 %03d.mkv")
    video = write_video(BLACK, tmp_path / "Привет" / "首振り %d.mp4", 10, sound=sound)
    assert len(list(read_frames(video, "test"))) == 20
    assert onsets(heard(video), 8000) == pytest.approx([CUE_S], abs=0.01)
