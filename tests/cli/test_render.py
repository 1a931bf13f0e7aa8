import av
import numpy as np
import pytest
import soundfile

from kineme_backend.formats import write_motion
from tests.blender_addon.render.pictures import decoded, poses


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, count in ("a", 3), ("b", 5):
        write_motion(poses(*[(0, 2 * n, 0) for n in range(count)]), f"takes/{name}.csv")


def test_a_folder_gives_a_video_each_past_a_bad_file(kineme, tmp_path):
    (tmp_path / "takes/aa.csv").write_text("")
    outcome = kineme("render", "takes", "--size", "32", "--workers", 1, "-o", "out", fails=True)
    assert "aa.csv" in outcome.err
    assert [len(decoded(file)[0]) for file in sorted((tmp_path / "out").iterdir())] == [3, 5]


def test_side_by_side_with_sound(kineme):
    soundfile.write("speech.wav", np.sin(np.arange(16000) / 5), 16000)
    kineme("render", "takes", "--side-by-side", "--size", "48x32", "--audio", "speech.wav", "-o", "both.mp4")
    assert decoded("both.mp4")[0].shape == (5, 32, 96, 3)
    with av.open("both.mp4") as container:
        assert max(abs(frame.to_ndarray()).max() for frame in container.decode(audio=0)) > 0.5


def test_gallery(kineme):
    kineme("gallery", "--size", "32", "--fps", 1, "--per-row", 8, "-o", "all.gif")
    assert decoded("all.gif")[0].shape[1:] == (64, 256, 3)


def test_a_real_take(kineme, shared):
    kineme("render", *shared.glob("samples/bvh/MaMa_*.bvh"), "--size", "96", "--fps", 2, "-o", "take.mp4")
    frames, _ = decoded("take.mp4")
    assert len(frames) == 24
    assert abs(frames[:, :60] - frames[0, :60]).mean() > 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--size", "big"], "size must be written like 512x512"),
        (["--size", "0x10"], "--size must be a whole number from 16"),
        (["--fps", "nan"], "--fps must be a number from 0.01"),
        (["--fps", "0"], "--fps must be a number from 0.01"),
        (["--samples", "-1"], "samples must be"),
        (["--engine", "pov"], "--engine takes preview"),
        (["--rig", "missing.blend"], "no such file"),
        (["--audio", "missing.wav"], "no such file"),
        (["--model", "missing.kineme"], "no such file"),
        (["--head", "nose"], "nose"),
        (["-o", "out.avi"], "end the name in"),
    ],
)
def test_bad_options_get_one_line(kineme, tmp_path, options, message):
    outcome = kineme("render", "takes/a.csv", "-o", "out.mp4", *options, fails=True)
    assert message in outcome.err
    assert outcome.err.count("\n") == 1
    assert [file.name for file in tmp_path.iterdir()] == ["takes"]
