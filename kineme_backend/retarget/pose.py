"""Head rotation to bone rotations, and back. Rotations are (n, 4) quaternions, each in its own bone's axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array

NECK_LIMIT_DEG = 100
"""The neck shares a turn only up to here, so that a head which spins does not wring it."""


@dataclass(frozen=True, eq=False)
class Joint:
    """
    rest: (4,) the bone's orientation at rest in the subject's axes: X left, Y up, Z forward.
    follows: whether it turns with the joint before it. Rigify's head does not.
    shares: whether it takes a part of the neck's rotation.
    """

    name: str
    rest: Array
    follows: bool = True
    shares: bool = True


def end_rotation(joints: Sequence[Joint], rotations: Mapping[str, Array]) -> Array:
    """How far the last joint has turned from its rest against the chest, in the subject's axes."""
    total = quat.IDENTITY
    for joint in joints:
        own = quat.seen_from(quat.inverse(joint.rest), rotations[joint.name])
        total = quat.product(total, own) if joint.follows else own
    return total


def turn_head(joints: Sequence[Joint], under: Mapping[str, Array], angles: Array, share: float) -> dict[str, Array]:
    """Rotations that turn the head by (n, 3) degrees from where `under` has it, the neck taking `share` of that."""
    *necks, head = joints
    sharing = [neck for neck in necks if neck.shares]
    part = quat.from_angles(np.clip(angles, -NECK_LIMIT_DEG, NECK_LIMIT_DEG) * share / max(len(sharing), 1))
    posed = {neck.name: quat.product(under[neck.name], quat.seen_from(neck.rest, part)) for neck in sharing}
    wanted = quat.product(end_rotation(joints, under), quat.from_angles(angles))
    carried = end_rotation(necks, {**under, **posed}) if head.follows else quat.IDENTITY
    return posed | {head.name: quat.seen_from(head.rest, quat.product(quat.inverse(carried), wanted))}
