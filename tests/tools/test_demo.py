import numpy as np

from kineme_backend.formats import read_motion
from tests.blender_addon.render.pictures import decoded
from tools.demo import EMOTIONS, make_demo


def test_the_video_names_each_emotion_and_the_blend_moves(tmp_path):
    video, blend = make_demo(tmp_path, seconds_each=0.4)
    frames, _ = decoded(video)
    assert len(frames) == len(read_motion(blend)) == 12 * len(EMOTIONS)
    titles = frames[6::12, :30, :170]
    assert (abs(np.diff(titles, axis=0)).mean(axis=(1, 2, 3)) > 3).all()
    assert np.ptp(read_motion(blend).angles, axis=0).max() > 3
