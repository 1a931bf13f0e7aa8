import numpy as np

from kineme_backend.api.shot_list import run_shot_list
from kineme_backend.media.sound import read_sound
from tests.blender_addon.render.pictures import decoded
from tools.demo import VIDEO, write_shot_list


def test_the_video_lasts_about_20_s_and_has_its_lines_and_changing_emotions(tmp_path):
    run_shot_list(write_shot_list(tmp_path, (VIDEO,), size="320x180", fps="1"))
    frames, _ = decoded(tmp_path / VIDEO)
    assert 19 <= len(frames) <= 22
    sound = np.hstack(list(read_sound(tmp_path / VIDEO, 8000, "mono")))[0, : 19 * 8000]
    assert (abs(sound).reshape(19, -1).max(axis=1) > 0.05).mean() > 0.8
    letters = frames[:, -20:].min(axis=-1) > 200
    assert (letters[1] != letters[2]).sum() < 20 < (letters[1] != letters[-1]).sum()
