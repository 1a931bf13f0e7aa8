"""Looking at objects and at other characters, and the chest."""

import bpy
import numpy as np
import pytest
from kineme_blender.scene.layer import apply_motion, find_layer, refresh_layer
from mathutils import Vector

from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.settings import LayerSettings, Look
from tests.blender_addon.scene.rigs import (
    animate,
    build_rig,
    degrees_off,
    lively,
    poses,
    shape_values,
    skin,
    swaying,
    turned,
)
from tests.rotations import facing, to_angles


def still(frames=25):
    return HeadMotion.at_rate(np.zeros((frames, 3)), 24)


def ball(scene, yaw=0, name="Ball"):
    item = bpy.data.objects.new(name, None)
    item.location = 50 * np.sin(np.radians(yaw)), -50 * np.cos(np.radians(yaw)), 1.65
    scene.collection.objects.link(item)
    return item


def between_eyes(rig):
    return sum((rig.matrix_world @ rig.pose.bones[eye].head for eye in ("eye.L", "eye.R")), Vector()) / 2


def degrees_from_target(rig, target, bone, frames):
    """Between where a bone faces and the target, as seen from the eyes."""
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        line = (between_eyes(target) if target.pose else target.matrix_world.translation) - between_eyes(rig)
        posed = rig.matrix_world @ rig.pose.bones[bone].matrix @ rig.data.bones[bone].matrix_local.inverted()
        found.append(np.degrees(line.angle(-posed.col[1].xyz)))
    return np.array(found)


def test_the_head_faces_a_moving_target_and_the_eyes_stay_on_it(scene):
    rig, target = build_rig(scene, None), ball(scene)
    rig.rotation_euler.z, rig.location.x = 0.3, 0.5
    for frame, target.location in (1, (3, -4, 2.5)), (25, (-1, -4, 1)):
        target.keyframe_insert("location", frame=frame)
    animate(rig, ["hips", "chest"], size=0.15)
    frames, settings = range(1, 26, 4), LayerSettings(look_at="Ball", eyes=True)
    apply_motion(rig, still(), scene, settings)
    assert degrees_from_target(rig, target, "head", frames).max() < 1
    apply_motion(rig, swaying(), scene, settings)
    assert degrees_from_target(rig, target, "head", frames).max() > 20
    assert degrees_from_target(rig, target, "eye.L", frames).max() < 1.5
    apply_motion(rig, swaying(), scene, LayerSettings(look_at="Ball", look_amount=0))
    assert degrees_off(turned(rig), swaying()) < 0.01


def test_two_characters_look_each_other_in_the_eyes(scene):
    one, other = build_rig(scene), build_rig(scene, seed=1, name="Other")
    other.location, other.rotation_euler.z, other.scale = (1.2, -1.6, 0), 3.4, (1.2,) * 3
    apply_motion(one, still(), scene, LayerSettings(look_at=skin(other).name))
    apply_motion(other, still(), scene, LayerSettings(look_at="Rig"))
    assert degrees_from_target(one, other, "head", [1]) < 2.5 and degrees_from_target(other, one, "head", [1]) < 2.5
    before = poses(one, [1])
    refresh_layer(one, scene)
    assert poses(one, [1]) == pytest.approx(before)


@pytest.mark.parametrize(("yaw", "neck"), [(20, 20), (-60, -40), (90, 51)])
def test_a_far_target_turns_the_chest(scene, yaw, neck):
    rig, target = build_rig(scene), ball(scene, yaw)
    apply_motion(rig, still(), scene, LayerSettings(look_at="Ball"))
    assert degrees_from_target(rig, target, "head", [1]) < 0.5
    assert to_angles(turned(rig, frames=[1]))[0, 1] == pytest.approx(neck, abs=1)
    apply_motion(rig, still(), scene, LayerSettings(look_at="Ball", look_chest=False))
    assert np.abs(to_angles(turned(rig, "chest", "hips"))).max() < 0.01


def test_at_a_change_of_target_the_eyes_go_first_with_a_blink_and_the_chest_last(scene):
    rig, scene.frame_end = build_rig(scene), 145
    face, far, _ = skin(rig, ["Blink"]), ball(scene, 50), ball(scene, -10, "Cup")
    take = HeadMotion(still(145).times, np.zeros((145, 3)), eyes=np.zeros((145, 2)), blink=np.zeros(145))
    looks = Look(3, "Ball", 0.5), Look(1, "Ball"), Look(4.5)
    apply_motion(rig, take, scene, LayerSettings(look_at="Cup", looks=looks))
    eyes, head, chest = (facing(turned(rig, bone, "hips"))[:, 1] for bone in ("eye.L", "head", "chest"))
    assert head[[0, 23, 65, 100, 144]] == pytest.approx([-10, -10, 50, 25, 0], abs=0.5)
    assert eyes[[0, 65, 100, 144]] == pytest.approx([-10, 50, 50, 0], abs=0.5)
    halfway = [np.argmax(part > (part[0] + part[65]) / 2) for part in (eyes, head, chest)]
    assert 24 < halfway[0] < halfway[1] < halfway[2]
    assert np.abs(np.diff(head)).max() * 24 < 150
    assert shape_values(face, "Blink", [20, 27, 40]) == pytest.approx([0, 1, 0])
    far.name = "Globe"
    assert [look.target for look in find_layer(rig).settings.looks] == ["Globe", "Globe", ""]


@pytest.mark.parametrize("follows", [True, False])
def test_the_chest_moves_by_its_amount_and_leaves_the_head_against_it_the_same(scene, follows):
    rig = build_rig(scene, None)
    rig.data.bones["neck2"].use_inherit_rotation = follows
    animate(rig)
    apply_motion(rig, lively(), scene, LayerSettings(body=False))
    head, chest = turned(rig), turned(rig, "chest", "hips")
    apply_motion(rig, lively(), scene, LayerSettings(body_amount=0.5))
    assert degrees_off(turned(rig), head) < 0.03
    assert to_angles(chest.inv() * turned(rig, "chest", "hips")) == pytest.approx(lively().chest / 2, abs=0.01)


def test_a_recording_keeps_its_chest_still_until_asked(scene):
    rig = build_rig(scene)
    rig["kineme_character"] = True
    apply_motion(rig, swaying(), scene)
    assert np.abs(to_angles(turned(rig, "chest", "hips"))).max() < 0.01
    refresh_layer(rig, scene, LayerSettings(body=True))
    assert np.ptp(to_angles(turned(rig, "chest", "hips")), axis=0).min() > 0.3
    assert degrees_off(turned(rig), swaying()) < 0.01
