"""An object's layered animation as one plain action, for formats that hold nothing else. It cannot be undone."""

from typing import Any

import numpy as np

from kineme_backend.arrays import Array
from kineme_backend.retarget.quaternions import continuous

from . import curves, stack
from .armature import rotation_path
from .evaluation import live_tracks, posed, properties, rotations

FEW_BONES = 16


def flatten(item: Any, scene: Any) -> None:
    """Bake what the NLA plays into the active action, and remove the tracks that played."""
    data, frames = item.animation_data, _frames(scene)
    paths = {path for path, _ in stack.keyed_by(stack.live_strips(data))}
    bones = {bone.name: rotation_path(bone) for bone in _bones(item) if rotation_path(bone) in paths}
    values = {bones[name]: found for name, found in rotations(item, scene, list(bones), frames).items()}
    others = [path for path in sorted(paths - set(values)) if _is_number(item, path)]
    values |= properties(item, scene, others, frames)
    for track in live_tracks(data):
        data.nla_tracks.remove(track)
    sharing = (other.animation_data for other in scene.objects if other != item)
    if not curves.playing(data):
        curves.assign(data, curves.new_action("Kineme", item))
    elif any(other and other.action == data.action for other in sharing):
        curves.assign(data, data.action.copy())
    data.action_blend_type, data.action.use_frame_range = "REPLACE", False
    for path, columns in values.items():
        for index, column in enumerate(columns.T):
            _key(data, (path, index), frames, column)
    _key_pose(item, np.unique(frames[[0, -1]]))


def _bones(item: Any) -> Any:
    return item.pose.bones if item.pose else ()


def _frames(scene: Any) -> Array:
    return np.arange(scene.frame_start, scene.frame_end + 1.0)


def _key(data: Any, channel: curves.Channel, frames: Array, values: Array) -> None:
    curves.set_keys(curves.new_curve(data.action, channel, slot=curves.slot_of(data)), frames, values)


def _transform_paths(bone: Any) -> tuple[str, str, str]:
    return bone.path_from_id("location"), rotation_path(bone), bone.path_from_id("scale")


def _key_pose(armature: Any, frames: Array) -> None:
    """A clip starts from the rest pose, so what is posed but not keyed gets keys."""
    keyed = curves.playing(armature.animation_data)
    moved = (bone for bone in _bones(armature) if not np.allclose(bone.matrix_basis, np.eye(4), atol=1e-6))
    for path in [path for bone in moved for path in _transform_paths(bone)]:
        for index, value in enumerate(armature.path_resolve(path)):
            if (path, index) not in keyed:
                _key(armature.animation_data, (path, index), frames, np.full(len(frames), value))


def _is_number(armature: Any, path: str) -> bool:
    """Actions often hold paths of bones that are gone."""
    try:
        return not isinstance(armature.path_resolve(path), str)
    except ValueError:
        return False


def bake_few_constraints(armature: Any, scene: Any) -> None:
    """Turn the constraints of a few bones, such as eyelids, into keys, so that not every bone has to be sampled."""
    bones = [bone for bone in armature.pose.bones if bone.constraints or bone.is_in_ik_chain]
    if not 0 < len(bones) <= FEW_BONES or armature.animation_data.drivers:
        return

    def local(rig: Any, name: str) -> Any:
        bone = rig.pose.bones[name]
        return rig.convert_space(pose_bone=bone, matrix=bone.matrix, from_space="POSE", to_space="LOCAL").decompose()

    frames = _frames(scene)
    rows = [[local(rig, bone.name) for bone in bones] for (rig,) in posed(armature, scene, frames)]
    for bone, transforms in zip(bones, zip(*rows, strict=True), strict=True):
        bone.rotation_mode = "QUATERNION"
        for constraint in list(bone.constraints):
            bone.constraints.remove(constraint)
        location, rotation, scale = (np.array([part[:] for part in parts]) for parts in zip(*transforms, strict=True))
        for path, columns in zip(_transform_paths(bone), (location, continuous(rotation), scale), strict=True):
            # What only holds still needs no more than its ends.
            kept = slice(None) if np.ptp(columns, axis=0).max() > 1e-5 else np.unique([0, len(frames) - 1])
            for index, column in enumerate(columns.T):
                _key(armature.animation_data, (path, index), frames[kept], column[kept])


def keys_say_all(item: Any) -> bool:
    """Whether an object's keys mean in glTF what they do here. Copying them is several times as fast as sampling."""
    if any(owner.constraints for owner in (item, *_bones(item))):
        return False
    shapes = getattr(item.data, "shape_keys", None)
    for data in filter(None, (item.animation_data, shapes and shapes.animation_data)):
        keyed = curves.playing(data)
        if data.drivers or live_tracks(data) or any(path.endswith(("euler", "axis_angle")) for path, _ in keyed):
            return False
        if not all(map(curves.is_linear, keyed.values())):
            return False
    return True
