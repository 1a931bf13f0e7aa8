"""Whatever animation a rig has, as a HeadMotion."""

from typing import Any

import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.retarget.channels import to_quaternions
from kineme_backend.retarget.pose import end_rotation

from .armature import read_neck
from .clock import to_seconds
from .evaluation import bone_matrices, rotations


def sample_motion(
    armature: Any, scene: Any, first_frame: int | None = None, last_frame: int | None = None
) -> HeadMotion:
    """The head against the chest on each frame, by default of the scene's range. Time 0 is the first of them."""
    first = scene.frame_start if first_frame is None else first_frame
    last = scene.frame_end if last_frame is None else last_frame
    if last < first:
        raise KinemeError(f"the last frame, {last}, is before the first, {first}")
    return sample_frames(armature, scene, np.arange(first, last + 1.0))


def sample_frames(armature: Any, scene: Any, frames: Array) -> HeadMotion:
    neck, bones = read_neck(armature), armature.pose.bones
    names = [joint.name for joint in neck.joints]
    if neck.plain:
        values = rotations(armature, scene, names, frames)
        turned = end_rotation(neck.joints, {n: to_quaternions(bones[n].rotation_mode, values[n]) for n in names})
    else:
        names_at_ends = [end.name for end in neck.ends]
        turned = neck.against_chest(bone_matrices(armature, scene, names_at_ends, frames))
    details = {"chest": neck.chest.name if neck.chest else "none", "joints": ", ".join(names)}
    source = Source(armature.name, "Blender animation", details)
    return HeadMotion(to_seconds(frames, scene, frames[0]), quat.to_angles(turned), source=source)


def head_now(armature: Any) -> Array:
    """(1, 4): the head against the chest as the viewport shows it, with any posing that has no key."""
    neck = read_neck(armature)
    return neck.against_chest(np.array([[armature.pose.bones[end.name].matrix] for end in neck.ends]))


def head_on(armature: Any, scene: Any, frame: float) -> Array:
    """(1, 4): the same as the animation gives it on a frame."""
    return quat.from_angles(sample_frames(armature, scene, np.array([frame], float)).angles)
