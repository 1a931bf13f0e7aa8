"""Takes: nothing replaces motion silently, and each character has its own."""

import json
from importlib.metadata import version

import bpy
import numpy as np
import pytest
from kineme_blender.scene.labels import read_labels
from kineme_blender.scene.layer import find_layer

from tests.blender_addon.overrides import overridden
from tests.blender_addon.watching import played, reopened, swaying_file


def names(rig):
    return [take.name for take in rig.kineme.takes]


def test_each_new_motion_is_a_take_that_comes_back_as_it_was_left(ops, hero, sway, tmp_path):
    ops.add_kineme()
    ops.add_note(kind="HOLD", frame_start=50)
    find_layer(hero).strip.frame_start_ui += 7
    seen = [(played(hero), read_labels(hero))]
    for make in lambda: ops.generate(emotion="joy", seed=2), ops.play_sequence:
        make()
        seen.append((played(hero), read_labels(hero)))
    hero.kineme.takes[1].name = "The good one"
    hero = reopened(tmp_path / "shot.blend")
    assert names(hero) == ["sway.csv", "The good one", "Sequence"]
    for index in 0, 2, 1:
        ops.switch_take(take=names(hero)[index])
        assert np.array_equal(played(hero), seen[index][0]) and read_labels(hero) == seen[index][1]
    ops.switch_take()
    assert hero.kineme.take.name == "Sequence" and not hero.kineme.take.notes
    bpy.context.scene.kineme.take_index = 0
    assert np.array_equal(played(hero), seen[0][0]) and hero.kineme.take.notes[0].frame_start == 57
    assert [track.name for track in hero.animation_data.nla_tracks] == ["Unkeyed pose", "Kineme"]


def test_a_take_records_what_made_it(ops, hero):
    ops.generate(emotion="joy", seed=2, tempo=1.5)
    take = hero.kineme.take
    assert take.version == version("kineme") and take.model.startswith("shipped ")
    assert json.loads(take.direction).items() >= {"emotion": "joy", "seed": 2, "tempo": 1.5}.items()


def test_removing_the_layer_keeps_the_takes_and_deleting_them_leaves_nothing(ops, hero, sway):
    first = played(hero)
    ops.generate()
    ops.remove_layer()
    assert np.abs(played(hero)).max() < 0.01 and len(names(hero)) == 2
    ops.switch_take()
    ops.remove_take()
    assert names(hero) == ["sway.csv"] and np.array_equal(played(hero), first)
    with pytest.raises(RuntimeError, match=r"no take named 'other'; it has 'sway\.csv'"):
        ops.remove_take(take="other")
    ops.remove_take()
    assert not (names(hero) or bpy.data.actions or hero.animation_data.nla_tracks)


def test_auditions_and_repeats_do_not_pile_up(ops, hero):
    for _ in range(2):
        ops.play_kineme()
    assert not names(hero)
    for _ in range(2):
        ops.generate()
        ops.play_kineme()
        ops.replay()
    ops.remove_stand_in()
    assert names(hero) == ["Neutral, seed 0"] and len(bpy.data.actions) == 2
    ops.add_note(kind="HIT")
    ops.generate()
    assert names(hero) == ["Neutral, seed 0", "Neutral, seed 0 (2)"]


def test_undo_and_another_try_as_in_the_redo_panel_leave_one_take(ops, hero):
    bpy.ops.ed.undo_push()
    for seed in range(3):
        ops.generate("EXEC_DEFAULT", True, seed=seed)
        assert len(names(bpy.data.objects["Hero"])) == 1
        bpy.ops.ed.undo()


def test_renaming_breaks_nothing(ops, hero, tmp_path):
    bpy.context.scene.collection.objects.link(target := bpy.data.objects.new("Target", None))
    target.location = (10, -10, 1.6)
    ops.import_motion(filepath=swaying_file(tmp_path / "sway.csv", 4), look_at="Target")
    before, layer = played(hero), find_layer(hero)
    hero.name, layer.action.name, layer.strip.name, target.name = "Heroine", "Acting", "Head", "Lover"
    hero.data.bones["neck2"].name = "upper_neck"
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Target", None))
    hero = reopened(tmp_path / "shot.blend", "Heroine")
    ops.add_note(kind="HIT", frame_start=90)
    ops.refresh()
    ops.generate()
    assert played(hero)[:, 1].mean() > 20 and hero.kineme.look_at == "Lover"
    ops.switch_take()
    assert np.abs(played(hero) - before)[:70].max() < 0.01 and read_labels(hero)
    assert find_layer(hero).action.name == "Acting" and len(names(hero)) == 2


@pytest.mark.parametrize("how", ["copy", "duplicate", "linked"])
def test_a_duplicate_has_its_own_takes(ops, hero, sway, how):
    ops.add_note(kind="HOLD", frame_start=50)
    first = played(hero)
    ops.generate()
    ops.add_note(kind="HIT", frame_start=50)
    second = played(hero)
    if how == "copy":
        bpy.context.scene.collection.objects.link(twin := hero.copy())
    else:
        hero.select_set(True)
        bpy.ops.object.duplicate(linked=how == "linked")
        twin = bpy.context.object
    twin.kineme.take.notes[0].size = 3
    assert not np.allclose(played(twin), second)
    ops.switch_take(character=twin.name)
    assert np.array_equal(played(twin), first)
    ops.remove_note(character=twin.name)
    for _ in range(2):
        ops.remove_take(character=twin.name)
    assert np.array_equal(played(hero), second) and hero.kineme.take.notes[0].size == 1
    ops.switch_take(character="Hero")
    assert np.array_equal(played(hero), first) and len(hero.kineme.take.notes) == 1


def test_takes_and_notes_are_saved_on_a_library_override(ops, hero, tmp_path):
    hero = overridden(hero, tmp_path)
    bpy.context.scene.collection.objects.link(target := bpy.data.objects.new("Target", None))
    target.location = 1, -9, 1.6
    ops.import_motion(filepath=swaying_file(tmp_path / "sway.csv", 4), look_at="Target")
    plain = played(hero)
    for label, frame in ("hold", 10), ("hit", 70), ("redo joy", 40):
        ops.add_note(label=label, frame_start=frame)
    noted = played(hero)
    ops.generate()
    target.name = "Lover"
    for _ in range(2):
        hero = reopened(tmp_path / "shot.blend")
    assert hero.override_library and names(hero) == ["sway.csv", "Neutral, seed 0"]
    ops.switch_take()
    ops.refresh()
    assert np.abs(played(hero) - noted).max() < 0.01
    hero.kineme.take.notes[1].frame_start = 75
    ops.move_note(index=1, by=-1)
    ops.remove_take(take="Neutral, seed 0")
    hero = reopened(tmp_path / "shot.blend")
    assert [note.frame_start for note in hero.kineme.take.notes] == [75, 10, 40]
    for _ in range(3):
        ops.remove_note()
    assert np.abs(played(hero) - plain).max() < 0.01 and len(bpy.data.actions) == 2


def test_the_layer_that_a_command_adds_is_a_take_beside_the_others(ops, hero, kineme, tmp_path):
    ops.generate(emotion="joy")
    ops.add_note(kind="HIT", frame_start=30)
    generated = played(hero)
    reopened(tmp_path / "shot.blend")
    take = swaying_file(tmp_path / "sway.csv", 3)
    kineme("apply", take, "--rig", tmp_path / "shot.blend", "-o", tmp_path / "out.blend")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "out.blend"))
    hero = bpy.data.objects["Hero"]
    assert names(hero) == ["Joy, seed 0", "sway.csv"] and read_labels(hero) is None
    ops.switch_take()
    assert np.array_equal(played(hero, range(1, 97)), generated) and len(hero.kineme.take.notes) == 1
