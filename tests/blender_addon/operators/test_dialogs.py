"""The buttons that open the file browser or a dialog."""

from fnmatch import fnmatch

import bpy
import numpy as np
import pytest

import kineme_backend as kineme
from tests.blender_addon.operators.by_hand import Press
from tests.blender_addon.scene.rigs import animate, degrees_off, swaying, turned
from tests.blender_addon.watching import played

TAKE = swaying(2)


@pytest.fixture
def take(tmp_path):
    kineme.write_motion(TAKE, tmp_path / "take.csv")
    return str(tmp_path / "take.csv")


@pytest.mark.parametrize(("video", "shown"), [(False, ["a.csv", "a.bvh", "a.fbx", "a.mp4"]), (True, ["a.mp4"])])
def test_import_opens_the_browser_on_the_files_that_it_reads(hero, video, shown):
    press = Press("import_motion", video=video)
    assert (press.result, press.opened) == ({"RUNNING_MODAL"}, "browser")
    patterns, files = press.operator.filter_glob.split(";"), ["a.csv", "a.bvh", "a.fbx", "a.mp4", "a.png"]
    assert [file for file in files if any(fnmatch(file, pattern) for pattern in patterns)] == shown
    press.dismiss()
    assert hero.animation_data is None and not press.reports


def test_the_chosen_file_plays_from_the_scene_s_first_frame(hero, take):
    bpy.context.scene.frame_start = 10
    assert Press("import_motion").confirm(filepath=take) == {"FINISHED"}
    assert bpy.context.scene.frame_current == 10 and bpy.context.screen.is_animation_playing
    assert np.allclose(played(hero, range(10, 59)), TAKE.angles, atol=0.05)


def test_a_dropped_file_waits_for_its_dialog(hero, take):
    press = Press("import_motion", filepath=take)
    assert (press.opened, press.title) == ("dialog", "take.csv") and hero.animation_data is None
    press.confirm(flip_yaw=True)
    assert np.allclose(played(hero, range(1, 50)), TAKE.angles * [1, -1, 1], atol=0.05)


def test_import_forgets_the_last_file_s_options(ops, hero, take):
    ops.import_motion("EXEC_DEFAULT", True, filepath=take, flip_yaw=True, rate=12, neutral="MEDIAN", frame_start=30)
    assert bpy.context.window_manager.operator_properties_last("kineme.import_motion").flip_yaw
    Press("import_motion").confirm(filepath=take)
    assert np.allclose(played(hero, range(1, 50)), TAKE.angles, atol=0.05)


def test_export_offers_the_character_s_name_and_its_animated_frames(hero, tmp_path):
    animate(hero, frames=(5, 17, 29))
    hero.name = "My Hero"
    press = Press("export_motion")
    assert press.opened == "browser" and press.operator.filepath == "My_Hero.csv"
    assert press.confirm(filepath=str(tmp_path / "out"), suffix=".bvh") == {"FINISHED"}
    written = kineme.read_motion(tmp_path / "out.bvh")
    assert np.allclose(written.angles, played(hero, range(5, 30)), atol=0.05)


@pytest.mark.parametrize(
    ("name", "chosen", "corrected", "suffix"),
    [
        ("out.csv", ".csv", "out.csv", ".csv"),
        ("out.csv", ".fbx", "out.fbx", ".fbx"),
        ("out.bvh", ".csv", "out.bvh", ".bvh"),
        ("out.GLB", ".csv", "out.GLB", ".glb"),
        ("out", ".csv", "out.csv", ".csv"),
        ("shot.010", ".bvh", "shot.010.bvh", ".bvh"),
        ("", ".bvh", "", ".bvh"),
    ],
)
def test_export_keeps_the_name_and_the_format_in_step(hero, tmp_path, name, chosen, corrected, suffix):
    press = Press("export_motion")
    assert press.edit(filepath=str(tmp_path / name), suffix=chosen) == (name != corrected)
    assert (press.operator.filepath, press.operator.suffix) == (str(tmp_path / corrected), suffix)
    assert not press.edit()


@pytest.mark.parametrize("operator", ["export_motion", "set_chain"])
def test_nothing_opens_for_a_character_that_is_not_there(hero, operator):
    press = Press(operator, character="Nobody")
    assert (press.result, press.opened) == ({"CANCELLED"}, None) and "Nobody" in press.said("ERROR")


def test_the_chain_s_dialog_chooses_the_bones_and_shows_them_next_time(ops, hero, take):
    press = Press("set_chain")
    assert (press.opened, press.operator.head, press.operator.chest) == ("dialog", "", "")
    assert press.confirm(head="neck2", chest="hips") == {"FINISHED"}
    ops.import_motion(filepath=take, analyze=False)
    assert degrees_off(turned(hero, "neck2", "hips", range(1, 50)), TAKE) < 0.05

    press = Press("set_chain")
    assert (press.operator.head, press.operator.chest) == ("neck2", "hips")
    assert press.confirm(head="head", chest="tail") == {"CANCELLED"} and "tail" in press.said("ERROR")
    assert Press("set_chain").operator.head == "neck2"
