import time
from pathlib import Path

import bpy
import pytest
from kineme_blender.child import Child
from kineme_blender.scene.labels import read_labels

from kineme_backend.api.generation import generate
from kineme_backend.formats import write_motion
from kineme_backend.model import load_model
from kineme_backend.synthesis.direction import Direction
from tests.blender_addon.watching import played
from tests.seeds import SEED


def test_a_trained_model_is_saved_chosen_and_used(ops, hero, tmp_path):
    for seed, emotion in enumerate(["calm", "wild"] * 5):
        motion = generate(Direction("sadness" if emotion == "calm" else "anger", 8, seed=SEED + seed)).motion
        write_motion(motion, tmp_path / "my takes" / emotion / f"{seed}.csv")
    (tmp_path / "models").mkdir()
    (tmp_path / "models/Moods.kineme").write_text("earlier work")
    ops.train(corpus=str(tmp_path / "my takes"), name="Moods")
    settings = bpy.context.scene.kineme
    assert Path(settings.model).name == "Moods.001.kineme"
    assert (tmp_path / "models/Moods.kineme").read_text() == "earlier work"
    ops.generate()
    ops.generate(emotion="wild")
    ops.analyze()
    assert set(read_labels(hero).probabilities) == {"calm", "wild"}

    settings.model = "C:\\elsewhere\\Moods.001.kineme"
    ops.generate(emotion="calm")
    settings.model_menu = "0"
    with pytest.raises(RuntimeError, match="wild"):
        ops.generate(emotion="wild")


def test_a_style_takes_after_the_character_s_motion(ops, hero):
    ops.generate(frame_end=1500, amount=(1, 0.2, 0.2), seed=SEED)
    ops.learn_style(name="Nodder")
    ops.generate(frame_end=480, seed=SEED + 1)
    styled = played(hero, range(1, 480, 4)).std(axis=0)
    plain = generate(Direction(seconds=20, seed=SEED + 1), load_model()).motion.angles.std(axis=0)
    assert styled[1] / styled[0] < 0.6 * plain[1] / plain[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({}, "give the corpus"), ({"corpus": "nowhere"}, "nowhere"), ({"corpus": ".", "name": "../x"}, "cannot name")],
)
def test_a_failed_training_says_why_and_keeps_the_model(ops, tmp_path, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        ops.train(**arguments)
    assert not bpy.context.scene.kineme.model and not (tmp_path / "models").exists()


def test_a_child_reports_progress_and_leaves_no_file_when_stopped(tmp_path):
    child = Child("Generating")
    child.start(["generate", "--seconds", 600, "--count", 5000, "--workers", 1, "-o", tmp_path])
    try:
        while not child.finished() and not child.share:
            time.sleep(0.05)
    finally:
        child.close()
    assert 0 < child.share <= 1 and child.task != "Generating" and not child.folder.exists()
    assert not list(tmp_path.glob(".kineme-*/*")) and len(list(tmp_path.glob("*.csv"))) < 5000
