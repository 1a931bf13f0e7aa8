"""FBX takes without a skin, whose default pose is that of the frame on which they were exported."""

import bpy
import numpy as np
import pytest
from kineme_blender.scene.exchange import read_take
from mathutils import Matrix, Vector

from kineme_backend.motion import HeadMotion
from tests.blender_addon.scene.rigs import SUBJECT, animate, build_rig, degrees_off, save, skin, turn_bone, turned
from tests.rotations import to_rotation

JOINTS = {
    "Hips": (None, (0, 0, 1)),
    "Spine2": ("Hips", (0, 0, 1.2)),
    "Neck": ("Spine2", (0, 0, 1.5)),
    "Head": ("Neck", (0, 0, 1.6)),
    "LeftArm": ("Spine2", (0.2, 0, 1.45)),
    "LeftHand": ("LeftArm", (0.7, 0, 1.45)),
    "RightArm": ("Spine2", (-0.2, 0, 1.45)),
    "RightHand": ("RightArm", (-0.7, 0, 1.45)),
}
TAKE = HeadMotion.at_rate(np.linspace([-12, 20, 8], [5, 30, -6], 25), 24)


def build_figure(scene, aimed=True, lean=0.0):
    """Its bones aim along the limbs, or else all have the same axes. `lean` tips those of the neck and the head."""
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, place) in JOINTS.items():
        bone, is_arm = rig.data.edit_bones.new(name), bool(place[0])
        direction = (np.sign(place[0]), 0, 0) if aimed and is_arm else (0, -lean * (name in ("Neck", "Head")), 1)
        bone.head, bone.tail = place, Vector(place) + 0.1 * Vector(direction)
        bone.parent = rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def perform(rig, take, neck_share=0.0):
    """The body is turned too, as it would be on any frame of a real clip."""
    turn_bone(rig, "Spine2", (0.05, 0.5, 0.1), 1)
    turn_bone(rig, "LeftArm", (-1, 0, 0), 1)
    for frame, rotation in enumerate(SUBJECT * to_rotation(take.angles) * SUBJECT.inv(), 1):
        for name, share in ("Neck", neck_share), ("Head", 1 - neck_share):
            rest = np.array(rig.data.bones[name].matrix_local)[:3, :3]
            turn_bone(rig, name, rest.T @ rotation.as_rotvec() * share, frame)
    assert degrees_off(turned(rig, "Head", "Spine2"), take) < 0.01


@pytest.mark.parametrize("frame", [1, 17])
@pytest.mark.parametrize(("aimed", "neck_share"), [(True, 0), (False, 0.4)])
def test_the_exported_frame_is_not_taken_for_the_rest_pose(scene, tmp_path, frame, aimed, neck_share):
    perform(build_figure(scene, aimed), TAKE, neck_share)
    scene.frame_set(frame)
    assert degrees_off(to_rotation(read_take(save(tmp_path / "clip.fbx")).angles), TAKE) < 0.05


def test_a_leaning_neck_still_gives_the_turn(scene, tmp_path):
    take = HeadMotion.at_rate(np.linspace([0, 20, 0], [10, 30, 5], 25), 24)
    perform(build_figure(scene, lean=0.4), take, 0.4)
    scene.frame_set(1)
    assert degrees_off(to_rotation(read_take(save(tmp_path / "clip.fbx")).angles), take) < 0.5


def test_joint_orients_give_the_whole_rest_pose(scene, tmp_path, monkeypatch):
    """As Maya and Mixamo write it: PreRotation holds each bone's rest, and Lcl Rotation only what moves it."""
    from io_scene_fbx import export_fbx_bin, fbx_utils

    perform(rig := build_figure(scene, lean=0.4), TAKE, 0.4)
    scene.frame_set(1)
    transform, finalize = fbx_utils.ObjectWrapper.fbx_object_tx, export_fbx_bin.elem_props_template_finalize
    orients = []

    def without_orient(wrapper, scene_data, rest=False, rot_euler_compat=None):
        location, rotation, *others = transform(wrapper, scene_data, rest, rot_euler_compat)
        orients.clear()
        if wrapper.is_bone:
            bone = rig.data.bones[wrapper.bdata.name]
            orient = ((bone.parent.matrix_local.inverted() if bone.parent else Matrix()) @ bone.matrix_local).to_3x3()
            rotation, orients[:] = (orient.inverted() @ rotation.to_matrix()).to_euler(), [orient.to_euler()]
        return location, rotation, *others

    def with_orient(template, properties):
        if orients and b"PreRotation" in template:
            degrees = np.degrees(orients.pop()).tolist()
            fbx_utils.elem_props_template_set(template, properties, "p_vector_3d", b"PreRotation", degrees)
            fbx_utils.elem_props_template_set(template, properties, "p_bool", b"RotationActive", True)
        finalize(template, properties)

    monkeypatch.setattr(fbx_utils.ObjectWrapper, "fbx_object_tx", without_orient)
    monkeypatch.setattr(export_fbx_bin, "elem_props_template_finalize", with_orient)
    assert degrees_off(to_rotation(read_take(save(tmp_path / "clip.fbx")).angles), TAKE) < 0.05


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("skinned", [False, True])
def test_a_take_that_starts_at_rest_keeps_its_rest(scene, tmp_path, seed, skinned):
    rig = build_rig(scene, seed=seed)
    if skinned:
        skin(rig)
    animate(rig, frames=[1], size=0)
    animate(rig, frames=[9, 25])
    wanted = turned(rig)
    scene.frame_set(1)
    assert degrees_off(wanted, read_take(save(tmp_path / "clip.fbx"))) < 0.05


def test_a_leaning_figure_that_starts_at_rest_keeps_its_rest(scene, tmp_path):
    take = HeadMotion.at_rate(np.linspace([0, 0, 0], [10, 30, 5], 25), 24)
    perform(build_figure(scene, lean=0.4), take, 0.4)
    turn_bone(bpy.context.object, "Spine2", (0, 0, 0), 1)
    scene.frame_set(1)
    assert degrees_off(to_rotation(read_take(save(tmp_path / "clip.fbx")).angles), take) < 0.05
