import av
import numpy as np
import pytest
import soundfile
from PIL import Image

from kineme_backend.core.errors import KinemeError
from kineme_backend.media import writer
from kineme_backend.media.writer import write_video


def colours(count, width=32, height=24):
    return [np.full((height, width, 3), (200 - 5 * i, 60, 20 + 5 * i), np.uint8) for i in range(count)]


def decode(path):
    with av.open(str(path)) as container:
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], int)


@pytest.mark.parametrize("count", [1, 20])
def test_mp4_is_h264_with_the_frames_and_rate(tmp_path, count):
    path = write_video(colours(count), tmp_path / "a.mp4", 30000 / 1001)
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.name, stream.codec_context.pix_fmt) == ("h264", "yuv420p")
        assert float(stream.average_rate) == pytest.approx(29.97, abs=0.001)
    np.testing.assert_allclose(decode(path), colours(count), atol=5)


def test_an_odd_size_gains_a_pixel(tmp_path):
    assert decode(write_video(colours(2, 33, 25), tmp_path / "a.mp4", 25)).shape == (2, 26, 34, 3)


@pytest.mark.parametrize("length", [10000, 32000])
def test_sound_keeps_in_step_and_ends_with_the_picture(tmp_path, length):
    wave = np.zeros(length)
    wave[8000:8800] = 0.8 * np.sin(np.arange(800) / 3)
    soundfile.write(tmp_path / "beep.wav", wave, 16000)
    path = write_video(colours(25), tmp_path / "a.mp4", 25, sound=tmp_path / "beep.wav")
    with av.open(str(path)) as container:
        sound = np.hstack([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
    assert np.argmax(abs(sound) > 0.2) / 48000 == pytest.approx(0.5, abs=0.005)
    assert len(sound) / 48000 == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("fps", "kept"), [(30, 1), (60, 2)])
def test_gif_keeps_colours_and_length_across_palettes(tmp_path, monkeypatch, fps, kept):
    monkeypatch.setattr(writer, "GIF_PALETTE_BYTES", 10_000)
    path = write_video(colours(30), tmp_path / "a.gif", fps)
    frames, length_ms = [], 0
    with Image.open(path) as gif:
        for index in range(gif.n_frames):
            gif.seek(index)
            frames.append(np.array(gif.convert("RGB"), int))
            length_ms += gif.info["duration"]
    np.testing.assert_allclose(frames, colours(30)[::kept], atol=2)
    assert length_ms == pytest.approx(30_000 / fps, abs=15)


def test_pngs_replace_earlier_frames_but_nothing_else(tmp_path):
    write_video(colours(5), tmp_path / "shot.png", 25)
    folder = write_video(colours(2), tmp_path / "shot.png", 25)
    np.testing.assert_array_equal([np.array(Image.open(file)) for file in sorted(folder.iterdir())], colours(2))
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(KinemeError, match="choose another name"):
        write_video(colours(1), tmp_path / "shot.png", 25)
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("name", ["a.mp4", "a.gif", "a.png"])
def test_a_failure_leaves_nothing(tmp_path, name):
    def frames():
        yield from colours(3)
        raise KinemeError("stopped")

    with pytest.raises(KinemeError, match="stopped"):
        write_video(frames(), tmp_path / name, 25)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "sound", "message"),
    [
        ("a.avi", None, "end the name in"),
        ("a.gif", "text.wav", "cannot hold sound"),
        ("a.mp4", "text.wav", "cannot be read as sound"),
        ("a.mp4", "missing.wav", "no such file"),
        ("a.mp4", "silent.mp4", "holds no sound"),
    ],
)
def test_refusals(tmp_path, name, sound, message):
    (tmp_path / "text.wav").write_text("not a sound")
    write_video(colours(1), tmp_path / "silent.mp4", 25)
    with pytest.raises(KinemeError, match=message):
        write_video(colours(1), tmp_path / name, 25, sound=sound and tmp_path / sound)
