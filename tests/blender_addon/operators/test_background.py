"""Training, learning a style and tracking, pressed in the panel: each goes on in a child process."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from kineme_blender.child import running

import kineme_backend as kineme
from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.scene.rigs import swaying
from tests.blender_addon.watching import nodding_file, played
from tests.seeds import seeded


def wandering(seconds, size_deg, seed=0):
    """Sines of random rates and phases on each axis."""
    rng, times = seeded(seed), np.arange(seconds * 30) / 30
    waves = np.sin(2 * np.pi * (times[:, None, None] * rng.uniform(0.1, 1.5, (3, 6)) + rng.random((3, 6))))
    return kineme.HeadMotion(times, np.multiply(size_deg, waves.mean(axis=2)))


@pytest.fixture
def panel(ops, tmp_path):
    """The Learn panel, with a folder of takes chosen."""
    for seed, (emotion, size_deg) in enumerate([("calm", 4), ("wild", 16), ("unwanted", 8)] * 4):
        kineme.write_motion(wandering(8, size_deg, seed), tmp_path / "takes" / emotion / f"{seed}.csv")
    bpy.context.scene.kineme.corpus = str(tmp_path / "takes")
    return bpy.context.scene.kineme


def started(press):
    """The child of an operator that has gone modal."""
    assert press.result == {"RUNNING_MODAL"} and press.listening and len(press.timers) == 1
    (child,) = running
    return child


def assert_ended(press, child):
    assert not press.listening and not press.timers and not running
    assert child._process.returncode is not None and not child.folder.exists()


def test_train_learns_what_the_panel_names_and_then_switches_to_it(panel, tmp_path):
    panel.emotions, panel.model_name = "calm,wild", "Moods"
    press = Press("train")
    child = started(press)
    assert not panel.model
    assert press.wait() == {"FINISHED"}
    assert_ended(press, child)
    assert Path(panel.model) == tmp_path / "models/Moods.kineme" and panel.model in press.said("INFO")
    assert set(kineme.analyze(wandering(8, 16), kineme.load_model(panel.model)).probabilities) == {"calm", "wild"}


def test_other_events_pass_through_and_other_learning_has_to_wait(ops, hero, panel):
    assert ops.train.poll() and ops.learn_style.poll() and not ops.stop.poll()
    press = Press("train")
    for event in ("MOUSEMOVE", "NOTHING"), ("LEFTMOUSE", "PRESS"), ("SPACE", "PRESS"), ("ESC", "RELEASE"):
        assert press.send(*event) == {"PASS_THROUGH"}
    assert press.timers and not running[0].stopped
    assert not ops.train.poll() and not ops.learn_style.poll() and ops.stop.poll()


@pytest.mark.parametrize("way", ["Esc", "Stop"])
@pytest.mark.parametrize("work", ["train", "import_motion"])
def test_stopping_changes_nothing(ops, hero, panel, tmp_path, work, way):
    ops.import_motion(filepath=nodding_file(tmp_path / "take.csv", seconds=2), analyze=False)
    before = played(hero)
    press = Press(work)
    if press.opened:
        (tmp_path / "face.mp4").write_text("never read")
        press.confirm(filepath=str(tmp_path / "face.mp4"))
    child = started(press)
    if way == "Stop":
        ops.stop()
    assert press.send("ESC" if way == "Esc" else "TIMER") == {"CANCELLED"}
    assert_ended(press, child)
    assert "nothing was changed" in press.said("WARNING") and not press.said("ERROR")
    assert not panel.model and not list(tmp_path.rglob("*.kineme"))
    assert np.array_equal(played(hero), before) and hero.kineme.imported_from.endswith("take.csv")


def test_a_failed_child_s_reason_is_reported(panel, tmp_path):
    panel.corpus = str(tmp_path / "nowhere")
    press = Press("train")
    child = started(press)
    assert press.wait() == {"CANCELLED"}
    assert_ended(press, child)
    assert "nowhere" in press.said("ERROR") and "Traceback" not in press.said("ERROR") and not panel.model


def test_a_child_that_dies_without_a_word_is_reported(panel):
    press = Press("train")
    child = started(press)
    child._process.kill()
    assert press.wait() == {"CANCELLED"}
    assert_ended(press, child)
    assert "Training stopped with status" in press.said("ERROR") and not panel.model


def test_a_bad_name_starts_no_child(panel):
    panel.model_name = "a/b"
    press = Press("train")
    assert press.result == {"CANCELLED"} and "cannot name" in press.said("ERROR")
    assert not running and not press.timers and not press.listening


def test_learn_style_takes_the_panel_s_file_and_name(hero, panel, tmp_path):
    kineme.write_motion(wandering(60, (15, 2, 2)), tmp_path / "nodder.csv")
    panel.take_file, panel.style_name = str(tmp_path / "nodder.csv"), "Nodder"
    press = Press("learn_style")
    child = started(press)
    assert press.wait() == {"FINISHED"}
    assert_ended(press, child)
    assert Path(panel.model) == tmp_path / "models/Nodder.kineme"

    def yaw_over_pitch(model):
        speeds = np.diff(kineme.generate(kineme.Direction(seconds=30), model).motion.angles, axis=0).std(axis=0)
        return speeds[1] / speeds[0]

    assert yaw_over_pitch(kineme.load_model(panel.model)) < 0.6 * yaw_over_pitch(kineme.load_model())


def test_learn_style_takes_the_motion_that_the_panel_names(ops, hero, panel, tmp_path):
    kineme.write_motion(swaying(2), tmp_path / "take.csv")
    ops.import_motion(filepath=str(tmp_path / "take.csv"), analyze=False)
    panel.source = "OWN"
    press = Press("learn_style")
    assert press.result == {"CANCELLED"} and "does not move" in press.said("ERROR") and not running


def test_a_video_lands_on_the_character_when_tracking_ends(hero, tmp_path):
    nod = kineme.read_motion(nodding_file(tmp_path / "nod.csv", seconds=2, rate_hz=24))
    kineme.render(nod, tmp_path / "nod.mp4", kineme.RenderSettings((256, 256), labels=False))
    press = Press("import_motion", video=True)
    press.confirm(filepath=str(tmp_path / "nod.mp4"))
    child = started(press)
    assert hero.animation_data is None
    assert press.wait() == {"FINISHED"}
    assert_ended(press, child)
    assert np.corrcoef(played(hero, range(1, 49))[:, 0], nod.angles[:48, 0])[0, 1] > 0.95
