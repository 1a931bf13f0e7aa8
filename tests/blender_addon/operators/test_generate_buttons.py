"""Generate and Redo Range, pressed in the panel."""

import bpy
import numpy as np
import pytest

import kineme_backend as kineme
from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.watching import nodding_file, played, speech_file


def directed(frames=96, **direction):
    return kineme.generate(kineme.Direction(seconds=frames / 24, fps=24, **direction)).motion.angles


def test_generate_performs_what_the_panel_shows_and_plays_it(hero, tmp_path):
    panel, line = hero.kineme, speech_file(tmp_path / "line.wav", 1)
    panel.emotion, panel.intensity, panel.seed, panel.tempo = "anger", 1.5, 4, 2
    panel.dialogue, panel.audio = "FILE", line
    assert Press("generate").result == {"FINISHED"}
    assert np.allclose(played(hero), directed(emotion="anger", intensity=1.5, seed=4, tempo=2, audio=line), atol=0.1)
    assert bpy.context.screen.is_animation_playing and not panel.custom_range


def test_a_file_that_the_panel_has_switched_off_is_not_used(hero, tmp_path):
    hero.kineme.audio, hero.kineme.timeline_file = speech_file(tmp_path / "line.wav", 1), str(tmp_path / "gone.csv")
    Press("generate")
    assert np.allclose(played(hero), directed(), atol=0.1)


def test_the_button_s_own_values_win_and_are_written_back(hero):
    panel = hero.kineme
    panel.emotion, panel.seed = "joy", 4
    Press("generate", seed=5, frame_start=20, frame_end=67)
    assert np.allclose(played(hero, range(20, 68)), directed(48, emotion="joy", seed=5), atol=0.1)
    assert (panel.emotion, panel.seed) == ("joy", 5)
    assert (panel.custom_range, panel.frame_start, panel.frame_end) == (True, 20, 67)


def test_the_panel_s_frames_count_only_while_custom_range_is_on(hero):
    panel = hero.kineme
    panel.custom_range, panel.frame_start, panel.frame_end = True, 20, 67
    Press("generate")
    assert bpy.context.scene.frame_current == 20
    assert np.allclose(played(hero, range(20, 68)), directed(48), atol=0.1)
    panel.custom_range = False
    Press("generate")
    assert np.allclose(played(hero), directed(), atol=0.1)
    assert (panel.custom_range, panel.frame_start, panel.frame_end) == (False, 20, 67)


def test_a_refusal_is_reported_and_keeps_the_motion_and_the_panel(ops, hero, tmp_path):
    ops.import_motion(filepath=nodding_file(tmp_path / "take.csv", seconds=3), analyze=False)
    before, hero.kineme.dialogue = played(hero), "FILE"
    press = Press("generate", seed=9)
    assert press.result == {"CANCELLED"} and "sound file" in press.said("ERROR")
    assert np.array_equal(played(hero), before) and hero.kineme.seed == 0


@pytest.fixture
def before(ops, hero, tmp_path):
    """The head's angles in an imported take, from frame 1."""
    ops.import_motion(filepath=nodding_file(tmp_path / "take.csv", seconds=4), analyze=False)
    return played(hero)


def test_redo_range_takes_its_frames_and_emotion_from_the_panel_but_not_its_seed(ops, hero, tmp_path, before):
    panel = hero.kineme
    panel.emotion, panel.seed, panel.redo_start, panel.redo_end = "anger", 20_000, 30, 80
    Press("redo_range")
    assert bpy.context.scene.frame_current == 30 and bpy.context.screen.is_animation_playing
    after, seed = played(hero), bpy.context.window_manager.operator_properties_last("kineme.redo_range").seed
    changed = np.flatnonzero(np.abs(after - before).max(axis=1) > 0.01) + 1
    assert changed.min() >= 30 and changed.max() <= 80 and len(changed) > 30
    assert seed != panel.seed == 20_000

    ops.import_motion(filepath=str(tmp_path / "take.csv"), analyze=False)
    ops.redo_range(emotion="anger", seed=seed, frame_start=30, frame_end=80)
    assert np.allclose(played(hero), after, atol=0.01)


def test_redo_range_writes_its_frames_back(hero, before):
    Press("redo_range", frame_start=10, frame_end=40)
    assert (hero.kineme.redo_start, hero.kineme.redo_end) == (10, 40)
    assert np.allclose(played(hero)[40:], before[40:], atol=0.01)


def test_redo_range_refuses_frames_outside_the_layer(hero, before):
    hero.kineme.redo_start, hero.kineme.redo_end = 200, 300
    press = Press("redo_range")
    assert press.result == {"CANCELLED"} and "1 to 97" in press.said("ERROR")
    assert np.array_equal(played(hero), before)
