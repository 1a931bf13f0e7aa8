"""The head's rest pose in a take that has no bind pose.

Such an FBX file holds the pose of the frame on which it was exported, and the importer takes that for the rest pose.
Where joints are oriented apart from their rotations, as in Maya, Mixamo and motion capture, the rest is where all
rotations are zero. Otherwise, as in Blender and Unreal, all that is known is that a head at rest faces straight ahead.
"""

from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
from mathutils import Quaternion, Vector

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.motion import HeadMotion
from kineme_backend.progress import log

from .armature import read_neck

SAME = np.radians(0.1)
ALIGNED = np.radians(2)
AXES = [Vector(axis) for axis in (*np.eye(3), *-np.eye(3))]


def from_true_rest(motion: HeadMotion, armature: Any, orients: dict[str, Array]) -> HeadMotion:
    """A take that was measured from the armature's rest pose, measured from the figure's own.

    `orients` is each bone's rotation against its parent when its channels are zero.
    """
    neck, turns = read_neck(armature), quat.from_angles(motion.angles)
    # A pose that the take never passes through was stored on purpose.
    if not neck.chest or quat.degrees_between(turns, quat.IDENTITY).min() > np.degrees(SAME):
        return motion
    chest, head = (armature.data.bones[joint.name] for joint in (neck.chest, neck.head))
    if chest not in head.parent_recursive:
        return motion
    from_subject = Quaternion(neck.chest.rest).inverted()
    left = from_subject @ AXES[0]
    chest_left = _between_twins(chest, left) or _between_twins(armature.data.bones[neck.joints[0].name], left, chest)
    chest_left = chest_left or left
    zeros = {name: Quaternion(orient) for name, orient in orients.items()}
    rest = _rest_against_chest(chest, head, chest_left, zeros)
    if rest is None:
        return motion
    stored = _stored(head, chest)
    # The subject's axes were found on the posed figure too.
    to_chest = left.rotation_difference(chest_left) @ from_subject
    if rest == _zeroed(head, chest, zeros):
        standing, up = _zeroed(chest, None, zeros), to_chest @ AXES[1]
        upright = standing.inverted() @ _nearest_axis(standing @ up)
        if abs(upright.dot(chest_left)) < ALIGNED:
            to_chest = up.rotation_difference(upright) @ to_chest
    before = to_chest.inverted() @ from_subject
    after = from_subject.inverted() @ stored @ rest.inverted() @ to_chest
    return replace(motion, angles=quat.to_angles(quat.product(np.array(before), turns, np.array(after))))


def _rest_against_chest(chest: Any, head: Any, chest_left: Vector, orients: dict[str, Quaternion]) -> Quaternion | None:
    stored, zeroed = _stored(head, chest), _zeroed(head, chest, orients)
    if _stands_when_zeroed(chest, head, chest_left, orients):
        return zeroed
    seen_from_head = stored.inverted() @ chest_left
    head_left = _between_twins(head, seen_from_head)
    if head_left is None:
        if chest_left.angle(_nearest_axis(chest_left)) > ALIGNED:
            return None  # This rig's axes do not follow its body.
        alike = zeroed.inverted() @ chest_left
        head_left = _nearest_axis(alike if alike.angle(seen_from_head) < np.radians(75) else seen_from_head)
    between = head.parent_recursive[: head.parent_recursive.index(chest)]
    straight = between and all(_angle(_stored(bone, chest)) < SAME for bone in between)
    if straight and (zeroed @ head_left).angle(chest_left) < ALIGNED and _angle(stored) < np.radians(75):
        return zeroed
    facing = (stored @ head_left).rotation_difference(chest_left)
    if _angle(facing) < ALIGNED:
        return None
    log.info("the file has no rest pose, so the head's pitch is measured from the pose in which it was saved")
    return facing @ stored


def _stands_when_zeroed(chest: Any, head: Any, chest_left: Vector, orients: dict[str, Quaternion]) -> bool:
    """Whether zero rotations spread the arms to both sides. Where they orient the bones, they stack all in one line."""
    arms = [bone for bone in chest.children_recursive if head not in (bone, *bone.parent_recursive)]
    steps = [_zeroed(bone.parent, chest, orients) @ _offset(bone) for bone in arms if len(bone.parent.children) == 1]
    sideways = [step.dot(chest_left) for step in steps]
    reach = min(sum(step for step in sideways if step > 0), -sum(step for step in sideways if step < 0))
    return bool(reach > 0.2 * sum(step.length for step in steps))


def _stored(bone: Any, ancestor: Any) -> Quaternion:
    return (ancestor.matrix_local.inverted() @ bone.matrix_local).to_quaternion()


def _zeroed(bone: Any, ancestor: Any, orients: dict[str, Quaternion]) -> Quaternion:
    if bone == ancestor:
        return Quaternion()
    return _zeroed(bone.parent, ancestor, orients) @ orients.get(bone.name, Quaternion())


def _offset(bone: Any) -> Vector:
    """Where a bone starts in its parent's axes, which no pose changes."""
    return bone.parent.matrix_local.inverted() @ bone.head_local


def _between_twins(bone: Any, roughly: Vector, seen_from: Any = None) -> Vector | None:
    """The direction from one to the other of two children that mirror each other, such as shoulders or eyes."""
    for one, other in combinations(map(_offset, bone.children), 2):
        across = _stored(bone, seen_from or bone) @ (one - other).normalized()
        if abs(one.length - other.length) < 1e-3 * one.length and abs(across.dot(roughly)) > 0.25:
            return across if across.dot(roughly) > 0 else -across
    return None


def _nearest_axis(direction: Vector) -> Vector:
    return max(AXES, key=direction.dot)


def _angle(rotation: Quaternion) -> float:
    return float(2 * np.arcsin(min(Vector(rotation[1:]).length, 1)))
