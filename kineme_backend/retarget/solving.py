"""What a motion asks of a rig's neck and eyes, wherever the rig is kept. Poses are as in `pose`, by bone."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from . import gaze
from .pose import Joint, end_rotation

Poses = Mapping[str, Array]


def head_and_gaze(
    angles: Array, weights: Array, look: tuple[Array, Array] | None, rate_hz: float
) -> tuple[Array, Array]:
    """(n, 3) degrees for the head and for the gaze, counting by (n,) weights. `look` is from `gaze.look_at`."""
    if look:
        aim, sight = look
        angles = quat.to_angles(quat.product(quat.from_angles(aim), quat.from_angles(angles)))
    else:
        sight = gaze.resting_gaze(angles, rate_hz)
    return angles * weights[:, None], sight * weights[:, None]


def turn_eyes(eyes: Sequence[Joint], under: Poses, angles: Array, sight: Array) -> dict[str, Array]:
    """Rotations that keep the eyes along `sight` in a head that turns by `angles`."""
    if not eyes:
        return {}
    held = gaze.hold_gaze(quat.from_angles(angles), quat.from_angles(sight))
    return {eye.name: quat.product(quat.seen_from(eye.rest, held), under[eye.name]) for eye in eyes}


def degrees_astray(joints: Sequence[Joint], found: Poses, exact: Poses, plain: bool = True) -> Array:
    """(n,) how far the head, or any one bone, is from where it should be.

    Unless these joints are `plain`, and so all that turns the head, their errors are taken to add up.
    """
    own = {name: quat.degrees_between(found[name], exact[name]) for name in exact}
    if plain:
        head = quat.degrees_between(end_rotation(joints, found), end_rotation(joints, exact))
    else:
        head = np.sum([own[joint.name] for joint in joints], axis=0)
    return np.asarray(np.max([head, *own.values()], axis=0))
