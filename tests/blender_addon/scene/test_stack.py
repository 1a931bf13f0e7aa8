"""Nothing of the animator's is lost, whatever their NLA stack holds."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest
from kineme_blender.scene import curves
from kineme_blender.scene.armature import neck_chain, set_chain
from kineme_blender.scene.layer import apply_motion, find_layer, mute_layer, refresh_layer, remove_layer
from kineme_blender.scene.sampling import sample_motion

from kineme_backend.core.errors import KinemeError
from kineme_backend.retarget.settings import LayerSettings
from tests.blender_addon.scene.rigs import (
    animate,
    build_rig,
    degrees_off,
    load,
    poses,
    push_down,
    save,
    swaying,
    turn_bone,
    turned,
)
from tests.rotations import to_rotation

MOTION = to_rotation(swaying().angles)


def unkeyed_pose(rig):
    turn_bone(rig, "head", (0.3, 0.2, -0.1))
    turn_bone(rig, "neck1", (0, 0.2, 0.1))
    turn_bone(rig, "arm.L", (0.5, 0, 0))


def active_action(rig):
    unkeyed_pose(rig)
    animate(rig, ["chest", "head"])
    for frame, rig.pose.bones["hips"].scale.x, rig.location.x in (1, 1, 0), (25, 1, 3):
        rig.pose.bones["hips"].keyframe_insert("scale", frame=frame)
        rig.keyframe_insert("location", frame=frame)


def dormant_settings(rig):
    animate(rig, frames=(5, 20))
    rig.animation_data.action_influence, rig.animation_data.action_extrapolation = 0.3, "NOTHING"


def strip(rig, **settings):
    animate(rig, ["chest", "neck2", "head"], frames=(4, 12, 20))
    return push_down(rig, **settings)


def action_over_strip(rig, **settings):
    strip(rig)
    animate(rig, ["head", "arm.L"], seed=2, frames=(3, 22))
    for name, value in settings.items():
        setattr(rig.animation_data, f"action_{name}", value)


def cycle_over_strip(rig):
    strip(rig)
    animate(rig, ["head"], seed=2, frames=(6, 9, 12))
    for curve in curves.playing(rig.animation_data).values():
        curve.modifiers.new("CYCLES")


def muted_track(rig):
    strip(rig)
    rig.animation_data.nla_tracks[0].mute = True
    active_action(rig)


STACKS = {
    "nothing": lambda rig: None,
    "unkeyed pose": unkeyed_pose,
    "active action": active_action,
    "dormant settings": dormant_settings,
    "strip": strip,
    "moved and stretched strip": lambda rig: strip(rig, scale=0.7, frame_start_ui=7.5),
    "fading strip": lambda rig: strip(rig, blend_in=5, extrapolation="NOTHING"),
    "repeated strip": lambda rig: strip(rig, scale=0.4, repeat=2.5),
    "action replacing a strip": action_over_strip,
    "action combined with a strip": lambda rig: action_over_strip(rig, blend_type="COMBINE"),
    "faint combined action": lambda rig: action_over_strip(rig, blend_type="COMBINE", influence=0.5),
    "action half over a strip": lambda rig: action_over_strip(rig, influence=0.5),
    "action added to a strip": lambda rig: action_over_strip(rig, blend_type="ADD", extrapolation="NOTHING"),
    "cycle over a strip": cycle_over_strip,
    "muted track": muted_track,
}


def layout(rig):
    data = rig.animation_data or rig.animation_data_create()
    tracks = [(t.name, t.mute, [(s.name, s.frame_start, s.frame_end) for s in t.strips]) for t in data.nla_tracks]
    mixing = data.action, data.action_blend_type, data.action_influence, data.action_extrapolation
    return tracks, mixing, list(bpy.data.actions), list(bpy.data.scenes), list(bpy.data.objects), list(rig.keys())


@pytest.mark.parametrize("mode", ["QUATERNION", "XZY"])
@pytest.mark.parametrize("stack", STACKS)
def test_both_show_and_muting_or_removing_gives_the_old_pose_back(scene, stack, mode):
    rig = build_rig(scene, mode)
    STACKS[stack](rig)
    before, head, arrangement = poses(rig), turned(rig), layout(rig)
    assert degrees_off(head, sample_motion(rig, scene)) < 0.01
    for motion in swaying().flipped(["yaw"]), swaying():
        layer = apply_motion(rig, motion, scene, LayerSettings(eyes=True))
    assert degrees_off(turned(rig), head * MOTION) < 0.01
    assert degrees_off(turned(rig), sample_motion(rig, scene)) < 0.01
    layer.track.mute = True
    assert poses(rig) == pytest.approx(before, abs=1e-5)
    mute_layer(rig, False)
    assert degrees_off(turned(rig), head * MOTION) < 0.01
    mute_layer(rig)
    assert poses(rig) == pytest.approx(before, abs=1e-5)
    mute_layer(rig, False)
    scene.frame_set(9)
    remove_layer(rig)
    assert np.array_equal(poses(rig), before)
    assert layout(rig) == arrangement


def test_the_active_action_stays_active(scene):
    rig = build_rig(scene)
    action = animate(rig)
    apply_motion(rig, swaying(), scene)
    assert rig.animation_data.action == action


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
@pytest.mark.parametrize("stack", ["nothing", "unkeyed pose", "active action", "action replacing a strip"])
def test_keys_set_afterwards_keep_both_motions_visible(scene, stack, mode):
    rig = build_rig(scene, mode)
    STACKS[stack](rig)
    apply_motion(rig, swaying(), scene)
    before = turned(rig)
    scene.frame_set(13)
    turn_bone(rig, "head", (0.1, 0.6, 0))
    bpy.context.view_layer.update()
    posed = np.array(rig.pose.bones["head"].matrix)
    turn_bone(rig, "head", (0.1, 0.6, 0), frame=13)
    assert poses(rig, [13])[0, rig.pose.bones.find("head")] == pytest.approx(posed, abs=1e-5)
    both = turned(rig)
    assert degrees_off(both, before) > 15
    mute_layer(rig)
    theirs = turned(rig)
    assert degrees_off(both, theirs) > 20
    assert refresh_layer(rig, scene).muted
    mute_layer(rig, False)
    assert degrees_off(turned(rig), theirs * MOTION) < 0.01
    remove_layer(rig)
    assert degrees_off(turned(rig), theirs) < 0.001


def test_refresh_solves_against_changed_euler_keys_and_climbs_over_a_strip_that_hides_ours(scene):
    rig = build_rig(scene, "XYZ")
    apply_motion(rig, swaying(), scene)
    strip(rig, blend_type="REPLACE")
    refresh_layer(rig, scene)
    mute_layer(rig)
    theirs = turned(rig)
    mute_layer(rig, False)
    assert degrees_off(turned(rig), theirs * MOTION) < 0.01


def test_refresh_follows_a_new_rotation_mode(scene):
    rig = build_rig(scene)
    apply_motion(rig, swaying(), scene)
    scene.frame_set(7)
    rig.pose.bones["head"].rotation_mode = "XYZ"
    refresh_layer(rig, scene)
    assert degrees_off(turned(rig), swaying()) < 0.01


def test_refresh_keeps_the_strip_as_the_animator_left_it(scene):
    rig = build_rig(scene, "XYZ")
    scene.frame_end = 100
    animate(rig, frames=(1, 50, 100))
    theirs = turned(rig, frames=range(41, 66))
    layer = apply_motion(rig, swaying(), scene, LayerSettings(start_frame=21))
    layer.strip.frame_start_ui += 20
    layer.strip.blend_in = 3
    layer = refresh_layer(rig, scene, replace(layer.settings, neck_share=0.2))
    assert (layer.start_frame, layer.end_frame, layer.strip.blend_in, layer.settings.neck_share) == (41, 65, 3, 0.2)
    assert degrees_off(turned(rig, frames=range(41, 66)), theirs * MOTION) < 0.01
    layer.strip.action_frame_end, layer.strip.scale = 40, 2
    ends = layer.strip.frame_start, layer.strip.frame_end
    strip = refresh_layer(rig, scene).strip
    assert (strip.frame_start, strip.frame_end, strip.scale) == (*ends, 2)


def test_generating_again_replaces_only_our_strip(scene):
    rig = build_rig(scene)
    layer = apply_motion(rig, swaying().flipped(["yaw"]), scene)
    wave = animate(rig, ["arm.L"], frames=(30, 40))
    rig.animation_data.action = None
    layer.track.strips.new("wave", 30, wave)
    apply_motion(rig, swaying(), scene)
    assert degrees_off(turned(rig), swaying()) < 0.01
    assert wave in [strip.action for track in rig.animation_data.nla_tracks for strip in track.strips]
    assert len(bpy.data.actions) == 3


def test_edited_keys_of_a_layer_that_is_no_take_are_kept_in_their_own_action(scene):
    rig = build_rig(scene)
    layer = apply_motion(rig, swaying(), scene)
    edited = layer.action
    next(iter(curves.playing(layer.strip).values())).keyframe_points[3].co.y = 0.5
    apply_motion(rig, swaying(), scene)
    assert edited.use_fake_user and edited.name.endswith("edited")
    assert degrees_off(turned(rig), swaying()) < 0.01


def test_a_copy_that_shares_actions_stays_independent(scene):
    rig = build_rig(scene, "XYZ")
    active_action(rig)
    head = turned(rig)
    apply_motion(rig, swaying(), scene)
    twin = rig.copy()
    scene.collection.objects.link(twin)
    apply_motion(twin, swaying().flipped(["yaw"]), scene, LayerSettings(eyes=True))
    assert degrees_off(turned(twin), head * to_rotation(swaying().flipped(["yaw"]).angles)) < 0.01
    remove_layer(twin)
    assert degrees_off(turned(twin), head) < 0.001
    assert degrees_off(turned(rig), head * MOTION) < 0.01


def test_a_solo_track_or_a_silenced_stack_is_refused(scene):
    rig = build_rig(scene)
    strip(rig)
    rig.animation_data.use_nla = False
    with pytest.raises(KinemeError, match="turned off"):
        apply_motion(rig, swaying(), scene)
    rig.animation_data.use_nla = rig.animation_data.nla_tracks[0].is_solo = True
    with pytest.raises(KinemeError, match="plays solo"):
        apply_motion(rig, swaying(), scene)
    assert not find_layer(rig)


def test_sampling_leaves_the_playhead_and_an_unkeyed_pose_alone(scene):
    rig = build_rig(scene)
    strip(rig, blend_in=5)
    scene.frame_set(7)
    turn_bone(rig, "head", (1, 0, 0))
    posed = rig.pose.bones["head"].rotation_quaternion.copy()
    assert len(sample_motion(rig, scene, 3, 12)) == 10
    assert (scene.frame_current, rig.pose.bones["head"].rotation_quaternion) == (7, posed)


def test_a_linked_character_needs_an_override_and_then_keeps_its_layer(scene, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {build_rig(scene, "XYZ")})
    bpy.data.objects.remove(scene.objects[0])
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Rig"]
    scene.collection.objects.link(linked.objects[0])
    with pytest.raises(KinemeError, match="make a library override"):
        apply_motion(linked.objects[0], swaying(), scene)
    rig = linked.objects[0].override_hierarchy_create(scene, bpy.context.view_layer, do_fully_editable=True)
    scene.collection.objects.unlink(linked.objects[0])
    animate(rig)
    head = turned(rig)
    set_chain(rig, chest="neck1")
    apply_motion(rig, swaying(), scene)
    rig = load(save(tmp_path / "shot.blend"))
    assert neck_chain(rig).bones == ("neck2", "head")
    assert degrees_off(turned(rig), head * MOTION) < 0.01
    refresh_layer(rig, bpy.context.scene)
    assert degrees_off(turned(rig), head * MOTION) < 0.01
    remove_layer(rig)
    assert degrees_off(turned(rig), head) < 0.001


def test_a_saved_layer_keeps_its_motion_and_settings(scene, tmp_path):
    motion, settings = swaying().starting_at(3), LayerSettings(4, 0.25, 0.5, True)
    motion.angles[5:20] = np.nan
    apply_motion(build_rig(scene), motion, scene, settings)
    layer = find_layer(load(save(tmp_path / "shot.blend")))
    assert layer.settings == settings
    assert np.array_equal(np.c_[layer.motion.times, layer.motion.angles], np.c_[motion.times, motion.angles], True)


def test_a_file_of_the_first_format_still_opens(scene):
    """It holds `swaying()` over `action_over_strip` and an unkeyed neck, on Euler bones. Never remake it."""
    rig = load(Path(__file__).with_name("layer_format_1.blend"))
    played = turned(rig)
    assert find_layer(rig).motion.angles == pytest.approx(swaying().angles)
    refresh_layer(rig, bpy.context.scene, replace(find_layer(rig).settings, neck_share=0))
    assert degrees_off(turned(rig), played) < 0.01
    remove_layer(rig)
    assert degrees_off(turned(rig) * MOTION, played) < 0.01
    assert (rig.animation_data.action_blend_type, len(rig.animation_data.nla_tracks)) == ("REPLACE", 1)


def test_a_layer_from_a_newer_version_is_refused_by_name(scene):
    rig = build_rig(scene)
    apply_motion(rig, swaying(), scene).action["kineme_layer"]["format"] += 1
    for change in (
        lambda: refresh_layer(rig, scene),
        lambda: apply_motion(rig, swaying(), scene),
        lambda: remove_layer(rig),
    ):
        with pytest.raises(KinemeError, match="Kineme Rig: was made by a newer Kineme"):
            change()
    assert find_layer(rig).action["kineme_layer"]["format"] == 3


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ"])
def test_a_strip_that_is_being_tweaked_keeps_its_keys(scene, mode):
    rig = build_rig(scene, mode)
    tweaked = strip(rig)
    head = turned(rig)
    tweaked.select, rig.animation_data.use_tweak_mode = True, True
    assert rig.animation_data.action == tweaked.action
    assert degrees_off(head, sample_motion(rig, scene)) < 0.01
    apply_motion(rig, swaying(), scene)
    assert degrees_off(turned(rig), head * MOTION) < 0.01
    assert not rig.animation_data.action
