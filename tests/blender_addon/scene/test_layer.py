"""Retargeting: the evaluated head is the animator's, turned by the motion."""

import bpy
import numpy as np
import pytest
from kineme_blender.scene import curves
from kineme_blender.scene.armature import neck_chain, set_chain
from kineme_blender.scene.clock import set_frame_rate
from kineme_blender.scene.layer import apply_motion, find_layer, refresh_layer
from scipy.spatial.transform import Rotation

from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.settings import LayerSettings
from tests.blender_addon.scene.rigs import (
    MODES,
    SUBJECT,
    animate,
    build_rig,
    degrees_off,
    swaying,
    turned,
)
from tests.rotations import to_angles, to_rotation


def held(*angles, frames=25):
    return HeadMotion.at_rate(np.tile(angles, (frames, 1)), 24)


@pytest.mark.parametrize(
    ("angles", "part", "toward"),
    [((30, 0, 0), (0, -1, 0), (0, 0, 1)), ((0, 30, 0), (0, -1, 0), (1, 0, 0)), ((0, 0, 30), (0, 0, 1), (-1, 0, 0))],
    ids=["pitch lifts the nose", "yaw turns it to their left", "roll tips the crown to their right"],
)
def test_signs(scene, angles, part, toward):
    rig = build_rig(scene)
    apply_motion(rig, held(*angles), scene)
    moved = turned(rig, frames=[5], subject=Rotation.identity()).apply(part)[0]
    assert moved == pytest.approx(np.cos(np.pi / 6) * np.array(part) + 0.5 * np.array(toward), abs=1e-4)


@pytest.mark.parametrize("body", [False, True])
@pytest.mark.parametrize(("seed", "mode"), list(enumerate([*MODES, None, None, None])))
def test_any_roll_lean_mode_and_object_transform(scene, seed, mode, body):
    rig, motion = build_rig(scene, mode, seed), swaying()
    rig.rotation_euler, rig.scale, rig.location = (1.57, 0.3, seed), (0.01, 0.01, 0.01), (1, 2, 3)
    rest = [bone.matrix_local.copy() for bone in rig.data.bones]
    if body:
        animate(rig, seed=seed, size=0.7)
    before = turned(rig)
    apply_motion(rig, motion, scene)
    assert degrees_off(turned(rig), before * to_rotation(motion.angles)) < 0.01
    assert rest == [bone.matrix_local for bone in rig.data.bones]


@pytest.mark.parametrize("turn", [(-90, 0, 0), (0, 0, 180), (0, 0, 90), (0, 0, 33)])
def test_bones_that_face_another_way(scene, turn):
    turn = Rotation.from_euler("xyz", turn, degrees=True)
    rig = build_rig(scene, turn=turn)
    apply_motion(rig, swaying(), scene)
    assert degrees_off(turned(rig, subject=turn * SUBJECT), swaying()) < 0.01


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_the_neck_takes_its_share(scene, share):
    rig = build_rig(scene, "XYZ")
    apply_motion(rig, held(0, 40, 0), scene, LayerSettings(neck_share=share))
    yaws = [to_angles(turned(rig, bone, frames=[3]))[0, 1] for bone in ("neck1", "neck2", "head")]
    assert yaws == pytest.approx([20 * share, 40 * share, 40], abs=0.01)


@pytest.mark.parametrize("rate_hz", [24000 / 1001, 25])
def test_the_length_holds_at_any_scene_rate(scene, rate_hz):
    rig, motion = build_rig(scene), swaying(200, 29.476).starting_at(1000)
    set_frame_rate(scene, rate_hz)
    rate = scene.render.fps, scene.render.fps_base
    layer = apply_motion(rig, motion, scene, LayerSettings(start_frame=11))
    assert abs(layer.end_frame - 11 - motion.duration_s * rate_hz) <= 0.5
    assert (scene.render.fps, scene.render.fps_base, scene.frame_end) == (*rate, 25)
    frames = np.array([11, 2000, layer.end_frame - 1])
    assert degrees_off(turned(rig, frames=frames), motion.at(1000 + (frames - 11) / rate_hz)) < 0.01


@pytest.mark.parametrize("mode", ["QUATERNION", "XYZ", "YXZ"])
@pytest.mark.parametrize("yaws", [(358, 359, 0, 1, 2), (178, 179, -180, -179, -178), range(0, 720, 10)])
def test_nothing_spins_between_keys(scene, mode, yaws):
    rig, motion = build_rig(scene, mode), HeadMotion.at_rate([(0, yaw % 360, 0) for yaw in yaws], 24)
    apply_motion(rig, motion, scene)
    assert degrees_off(turned(rig, frames=range(1, len(yaws) + 1)), motion) < 0.01
    for bone, largest in ("head", 3.5), ("neck1", 1.5):
        played = turned(rig, bone, frames=np.arange(1, len(yaws), 0.25))
        assert degrees_off(played[1:], played[:-1]) < largest


def test_a_long_gap_holds_and_a_short_one_is_filled(scene):
    angles = np.outer(np.arange(72), [0, 0.5, 0])
    angles[5:7] = angles[20:60] = np.nan
    rig = build_rig(scene)
    apply_motion(rig, HeadMotion.at_rate(angles, 24), scene)
    yaw = to_angles(turned(rig, frames=range(1, 73)))[:, 1]
    assert yaw[[5, 6, 20, 45, 60]] == pytest.approx([2.5, 3, 9.5, 9.5, 30], abs=0.01)
    assert np.diff(yaw).max() < 3.5


def test_a_take_inside_a_longer_scene_eases_in_and_leaves_the_rest(scene):
    rig = build_rig(scene, "XYZ")
    scene.frame_end = 80
    animate(rig, frames=(1, 40, 80))
    before = turned(rig)
    apply_motion(rig, held(0, 30, 0, frames=11), scene, LayerSettings(start_frame=31))
    added = np.degrees((before.inv() * turned(rig)).magnitude())
    assert added[30:41] == pytest.approx(30, abs=0.01)
    assert np.r_[added[:20], added[51:]] == pytest.approx(0, abs=0.01)
    assert np.abs(np.diff(added)).max() < 5


def test_one_sample(scene):
    rig = build_rig(scene)
    scene.frame_end = 1
    apply_motion(rig, held(5, 10, 15, frames=1), scene, LayerSettings(tolerance_deg=1))
    assert to_angles(turned(rig))[0] == pytest.approx([5, 10, 15], abs=0.01)


@pytest.mark.parametrize(("mode", "tolerance"), [("QUATERNION", 0.1), ("ZXY", 0.5), (None, 2)])
def test_few_bezier_keys_stay_within_the_tolerance(scene, mode, tolerance):
    rig, motion = build_rig(scene, mode), swaying(8)
    scene.frame_end = len(motion)
    animate(rig, frames=(1, 90, 190))
    before = turned(rig)
    layer = apply_motion(rig, motion, scene, LayerSettings(tolerance_deg=tolerance))
    assert tolerance / 4 < degrees_off(turned(rig), before * to_rotation(motion.angles)) <= tolerance
    for curve in curves.playing(layer.strip).values():
        assert len(curve.keyframe_points) < len(motion) / 3
        assert {key.interpolation for key in curve.keyframe_points} == {"BEZIER"}
        curve.update()
    assert degrees_off(turned(rig), before * to_rotation(motion.angles)) <= tolerance


def add_constraint(rig, bone, kind, subtarget, **settings):
    constraint = rig.pose.bones[bone].constraints.new(kind)
    constraint.target, constraint.subtarget = rig, subtarget
    for name, value in settings.items():
        setattr(constraint, name, value)
    return constraint


def add_bone(rig, name, like, parent, adopts=None):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bone = bones.new(name)
    bone.head, bone.tail, bone.roll, bone.parent = bones[like].head, bones[like].tail, bones[like].roll, bones[parent]
    if adopts:
        bones[adopts].parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize("freedom", [0, 0.4, 1, "keyed"])
def test_a_head_that_follows_its_neck_in_any_measure(scene, freedom):
    rig, motion = build_rig(scene, None), swaying()
    add_bone(rig, "MCH-head", "head", "neck2", adopts="head")
    hinge = add_constraint(rig, "MCH-head", "COPY_ROTATION", "hips", influence=1 if freedom == "keyed" else freedom)
    animate(rig)
    if freedom == "keyed":
        for frame, hinge.influence in (2, 1), (3, 0), (4, 1):
            hinge.keyframe_insert("influence", frame=frame)
    before = turned(rig)
    apply_motion(rig, motion, scene)
    assert degrees_off(turned(rig), before * to_rotation(motion.angles)) < 0.05


def test_a_head_that_does_not_inherit_rotation(scene):
    rig = build_rig(scene)
    rig.data.bones["head"].use_inherit_rotation = False
    apply_motion(rig, swaying(), scene)
    assert degrees_off(turned(rig), swaying()) < 0.01


def test_the_control_is_keyed_where_the_head_copies_one(scene):
    rig = build_rig(scene)
    add_bone(rig, "knob", "head", "neck2")
    add_constraint(rig, "head", "COPY_TRANSFORMS", "knob")
    apply_motion(rig, swaying(), scene)
    assert neck_chain(rig).head == "knob"
    assert degrees_off(turned(rig), swaying()) < 0.01


def test_arms_that_hang_from_the_neck_stay_still(scene):
    rig = build_rig(scene)
    bpy.ops.object.mode_set(mode="EDIT")
    for arm in "arm.L", "arm.R":
        rig.data.edit_bones[arm].parent = rig.data.edit_bones["neck1"]
    bpy.ops.object.mode_set(mode="OBJECT")
    apply_motion(rig, swaying(), scene)
    assert degrees_off(turned(rig), swaying()) < 0.01
    assert degrees_off(turned(rig, "hand.L"), Rotation.identity()) < 0.01


def test_the_chain_can_be_corrected(scene):
    rig = build_rig(scene)
    set_chain(rig, head="neck2", chest="hips")
    assert neck_chain(rig).bones == ("chest", "neck1", "neck2")
    apply_motion(rig, swaying(), scene)
    assert degrees_off(turned(rig, "neck2", "hips"), swaying()) < 0.01
    with pytest.raises(KinemeError, match="no bone named 'haed'; it has 'head'"):
        set_chain(rig, head="haed")
    set_chain(rig)
    refresh_layer(rig, scene)
    assert degrees_off(turned(rig), swaying()) < 0.01
    assert degrees_off(turned(rig, "chest", "hips"), Rotation.identity()) < 0.01


def bake_rigify(rig):
    rig.data.bones["neck1"].name, rig.data.bones["neck2"].name = "neck", "MCH-ROT-head"
    rig.data.bones["hips"].name = "DEF-spine"


def aim_the_head(rig):
    add_constraint(rig, "head", "DAMPED_TRACK", "hand.L")


@pytest.mark.parametrize(
    ("spoil", "motion", "settings", "message"),
    [
        (bake_rigify, swaying(), {}, "an exported Rigify rig"),
        (aim_the_head, swaying(), {}, "held by the constraint 'Damped Track'"),
        (lambda rig: rig.pose.bones["head"].driver_add("rotation_quaternion"), swaying(), {}, "held by a driver"),
        (lambda rig: bpy.ops.object.mode_set(mode="EDIT"), swaying(), {}, "Edit Mode"),
        (id, held(np.nan, 0, 0), {}, "no head pose"),
        (id, HeadMotion([0, 1e9], np.zeros((2, 3))), {}, "past Blender's last frame"),
        (id, swaying(), {"look_at": "Nobody"}, "no other object named 'Nobody'"),
        (id, swaying(), {"neck_share": np.nan}, "neck-share must be a number from 0 to 1"),
        (id, swaying(), {"tolerance_deg": -1}, "tolerance must be a number from 0 to 45"),
    ],
)
def test_refusals_change_nothing(scene, spoil, motion, settings, message):
    rig = build_rig(scene)
    spoil(rig)
    with pytest.raises(KinemeError, match=message):
        apply_motion(rig, motion, scene, LayerSettings(**settings))
    assert not (find_layer(rig) or bpy.data.actions or rig.keys())
