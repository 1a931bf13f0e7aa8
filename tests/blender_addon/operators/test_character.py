import bpy
import numpy as np
import pytest

from tests.blender_addon.scene.rigs import animate, build_rig, poses
from tests.blender_addon.watching import played


def test_two_calls_give_a_moving_character_and_a_second_stands_apart(ops):
    ops.add_character()
    ops.generate()
    first, camera = bpy.context.object, bpy.context.scene.camera
    motion = played(first, range(1, 96, 8), "spine01")
    assert np.ptp(motion, axis=0).max() > 1

    ops.add_character()
    second = bpy.context.object
    ops.generate(emotion="anger")
    assert (second.location - first.location).length > 0.5 and bpy.context.scene.camera == camera
    assert np.array_equal(played(first, range(1, 96, 8), "spine01"), motion)
    assert np.abs(played(second, range(1, 96, 8), "spine01") - motion).max() > 1


def test_a_script_names_the_character_among_several(ops, hero):
    other = build_rig(bpy.context.scene, name="Other")
    bpy.context.view_layer.objects.active = None
    with pytest.raises(RuntimeError, match="select the character"):
        ops.generate()
    with pytest.raises(RuntimeError, match="no armature named 'Nobody'"):
        ops.generate(character="Nobody")
    ops.generate(character="Hero")
    assert np.abs(played(other)).max() < 0.01 and np.abs(played(hero)).max() > 1
    with pytest.raises(RuntimeError, match="Other has no Kineme layer"):
        ops.refresh(character="Other")


def test_muting_and_removing_give_the_old_pose_back(ops, hero):
    animate(hero)
    before = poses(hero)
    ops.generate()
    moving = poses(hero)
    ops.mute_layer()
    assert np.allclose(poses(hero), before, atol=1e-5)
    ops.mute_layer()
    assert np.allclose(poses(hero), moving, atol=1e-5)
    ops.remove_layer()
    assert np.allclose(poses(hero), before, atol=1e-5)


def test_a_corrected_chain_is_the_one_that_moves(ops, hero):
    with pytest.raises(RuntimeError, match="nose"):
        ops.set_chain(head="nose")
    ops.set_chain(head="head", chest="neck2")
    ops.generate()
    assert np.allclose(played(hero, chest="neck2"), played(hero), atol=0.01) and np.abs(played(hero)).max() > 1


def test_the_head_turns_to_its_target_and_the_character_keeps_the_setting(ops, hero):
    target = bpy.data.objects.new("Target", None)
    bpy.context.scene.collection.objects.link(target)
    target.location = (10, -10, 1.6)
    ops.generate(amount=(0, 0, 0), look_at="Target")
    assert played(hero, [40], "hips")[0, 1] == pytest.approx(45, abs=2)
    hero.kineme.look_amount = 0.5
    ops.refresh()
    assert played(hero, [40], "hips")[0, 1] == pytest.approx(22.5, abs=2)


def test_a_greyed_out_operator_says_why(ops, hero):
    with pytest.raises(RuntimeError, match="generate or import motion first"):
        ops.redo_range()
    with pytest.raises(RuntimeError, match="press Analyse first"):
        ops.add_markers()
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(RuntimeError, match="is in Edit Mode"):
        ops.generate()
    bpy.ops.object.mode_set(mode="OBJECT")


def test_renaming_leaves_no_markers_behind_and_a_lost_bone_is_named(ops, hero):
    ops.set_chain(head="head")
    ops.generate()
    ops.add_markers()
    hero.name = "Heroine"
    ops.remove_markers()
    assert not bpy.context.scene.timeline_markers
    hero.data.bones["head"].name = "skull"
    with pytest.raises(RuntimeError, match="'head' is gone; correct the neck chain"):
        ops.generate()
