"""Rigs built in code, and the head's rotation as Blender itself evaluates it."""

from dataclasses import replace

import bpy
import numpy as np
from mathutils import Quaternion
from scipy.spatial.transform import Rotation

from kineme_backend.motion import HeadMotion
from tests.rotations import to_rotation

MODES = ("QUATERNION", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "AXIS_ANGLE")
SUBJECT = Rotation.from_euler("x", 90, degrees=True)
"""From the subject's axes to those of a character that faces -Y with Z up."""
SPINE = ("hips", "chest", "neck1", "neck2", "head")


def build_rig(scene, mode="QUATERNION", seed=0, name="Rig", turn=None, further=()):
    """A figure with random rolls and a neck that leans. `mode` None picks one for each bone; `turn` turns its bones.

    `further` has the name, the parent, and the head and tail as seen from the left eye, of bones for both sides.
    """
    rng = np.random.default_rng(seed)
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")

    def add(bone_name, parent, head, tail):
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail = (turn or Rotation.identity()).apply([head, tail])
        bone.roll, bone.parent = rng.uniform(-np.pi, np.pi), rig.data.edit_bones.get(parent)

    joints = [np.array([0, 0, height]) for height in (1.0, 1.2, 1.45)]
    for lean in np.radians(rng.uniform(-20, 61, 3)):
        joints.append(joints[-1] + 0.07 * np.array([0, -np.sin(lean), np.cos(lean)]))
    for index, bone_name in enumerate(SPINE):
        add(bone_name, SPINE[index - 1] if index else "", joints[index], joints[index + 1])
    for side, x in ("L", 1), ("R", -1):
        add(f"eye.{side}", "head", joints[4] + [0.03 * x, -0.08, 0.05], joints[4] + [0.03 * x, -0.1, 0.05])
        for own, parent, *ends in further:
            add(f"{own}.{side}", parent, *(joints[4] + (np.array([0.03, -0.08, 0.05]) + ends) * [x, 1, 1]))
        add(f"arm.{side}", "chest", [0.2 * x, 0, 1.4], [0.6 * x, 0, 1.4])
        add(f"hand.{side}", f"arm.{side}", [0.6 * x, 0, 1.4], [0.7 * x, 0, 1.4])
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in rig.pose.bones:
        bone.rotation_mode = mode or rng.choice(MODES)
    return rig


def skin(rig, shapes=()):
    mesh = bpy.data.meshes.new("Skin")
    mesh.from_pydata([(0, 0, 1.5), (0.1, 0, 1.6), (0, 0.1, 1.7)], [], [(0, 1, 2)])
    item = bpy.data.objects.new("Skin", mesh)
    rig.users_collection[0].objects.link(item)
    item.vertex_groups.new(name="head").add([0, 1, 2], 1, "REPLACE")
    item.parent = item.modifiers.new("Armature", "ARMATURE").object = rig
    for name in ["Basis", *shapes] if shapes else ():
        item.shape_key_add(name=name).value = 0
    return item


def turn_bone(rig, name, vector, frame=None):
    """Pose a bone by a rotation vector in radians, and key it if a frame is given."""
    bone, rotation = rig.pose.bones[name], Quaternion(tuple(vector))
    path = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(bone.rotation_mode)
    if path is None:
        path, bone.rotation_euler = "rotation_euler", rotation.to_euler(bone.rotation_mode)
    else:
        setattr(bone, path, rotation if path == "rotation_quaternion" else (rotation.angle, *rotation.axis))
    if frame is not None:
        bone.keyframe_insert(path, frame=frame)


def animate(rig, names=SPINE, seed=1, frames=(1, 9, 17, 25), size=0.35):
    rng = np.random.default_rng(seed)
    for name in names:
        for frame in frames:
            turn_bone(rig, name, rng.uniform(-size, size, 3), frame)
    return rig.animation_data.action


def push_down(rig, **settings):
    data = rig.animation_data
    strip = data.nla_tracks.new().strips.new(data.action.name, int(data.action.frame_range[0]), data.action)
    data.action = None
    for name, value in settings.items():
        setattr(strip, name, value)
    return strip


def swaying(seconds=1.0, rate_hz=24):
    times = np.arange(round(seconds * rate_hz) + 1) / rate_hz
    return HeadMotion(times, [15, 25, 10] * np.sin(times[:, None] * [5, 3.1, 7] + [0.5, 1, 2]))


def lively(seconds=1.0, rate_hz=24):
    """With eyes and a chest of its own, and one blink that is shut on the 9th sample."""
    motion = swaying(seconds, rate_hz)
    waves = np.sin(motion.times[:, None] * [3, 4, 6] + [1, 2, 3])
    blink = np.interp(np.arange(len(motion)), [6, 8, 9, 13], [0, 1, 1, 0])
    return replace(motion, eyes=waves[:, :2] * [12, 20], blink=blink, chest=waves[:, ::-1] * [6, 8, 4])


def shape_values(item, name, frames=None):
    scene, values = bpy.context.scene, []
    for frame in frames_of(scene) if frames is None else frames:
        scene.frame_set(frame)
        values.append(item.data.shape_keys.key_blocks[name].value)
    return np.array(values)


def frames_of(scene):
    return range(scene.frame_start, scene.frame_end + 1)


def poses(rig, frames=None):
    """(frames, bones, 4, 4) as played."""
    scene, rows = bpy.context.scene, []
    for frame in frames_of(scene) if frames is None else frames:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        rows.append([bone.matrix.copy() for bone in rig.pose.bones])
    return np.array(rows)


def turned(rig, head="head", chest="chest", frames=None, subject=SUBJECT):
    """How far `head` is from its rest against `chest` on each frame, in the subject's axes."""
    played = poses(rig, frames)

    def from_rest(name):
        rest = np.array(rig.data.bones[name].matrix_local)[:3, :3]
        now = played[:, rig.pose.bones.find(name), :3, :3]
        return Rotation.from_matrix(now / np.linalg.norm(now, axis=1, keepdims=True) @ rest.T)

    return subject.inv() * from_rest(chest).inv() * from_rest(head) * subject


def degrees_off(found, wanted):
    wanted = to_rotation(wanted.angles) if isinstance(wanted, HeadMotion) else wanted
    return np.degrees((found.inv() * wanted).magnitude()).max()


def save(path):
    """Write the scene with Blender's own exporters."""
    if path.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    elif path.suffix == ".fbx":
        several = len(bpy.data.actions) > 1
        options = {"bake_anim_use_all_actions": several, "bake_anim_use_nla_strips": False}
        bpy.ops.export_scene.fbx(filepath=str(path), bake_anim_simplify_factor=0, **options)
    else:
        bpy.ops.export_scene.gltf(filepath=str(path))
    return path


def load(path, fps=24):
    """Open a file with Blender's own importers, time 0 on frame 0, and return its armature."""
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)
    else:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.context.scene.render.fps = fps
        if path.suffix == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
        else:
            bpy.ops.import_scene.gltf(filepath=str(path))
    return next(item for item in bpy.context.scene.objects if item.type == "ARMATURE")


def plant_scripts(rig, folder):
    """A registered text and a driver, each of which would create the file that is returned."""
    sign = folder / "ran"
    code = f"open({str(sign)!r}, 'w').close() or 0"
    text = rig["script"] = bpy.data.texts.new("setup.py")
    text.write(code)
    text.use_module = True
    rig.pose.bones["neck1"].driver_add("rotation_quaternion", 1).driver.expression = code
    return sign
