"""Where the head and the eyes look. Angles are (n, 3) degrees of pitch, yaw and roll."""

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..core.signals import smooth
from .timing import smoothstep

HEAD_REACH_DEG = np.array([[40, 70, 1], [55, 85, 2]])
EYE_REACH_DEG = np.array([[20, 30, 30], [30, 40, 40]])
"""Up to the first row a joint moves freely; it then slows, and never passes the second."""
POSTURE_S = 2.0
"""The head's posture is its pitch over this long on either side."""
DOWNCAST_DEG = (-8, -14)
"""As the posture sinks from the first to the second, the gaze sinks to join it."""


def _within(angles: Array, reach: Array) -> Array:
    free, give = reach[0], reach[1] - reach[0]
    inside = np.clip(angles, -free, free)
    return np.asarray(inside + give * np.tanh((angles - inside) / give))


def facing(directions: Array) -> Array:
    """The angles that point along (n, 3) directions in the chest's axes. What passes behind is let go smoothly."""
    left, up, forward = directions.T
    angles = np.degrees([np.arctan2(up, np.hypot(left, forward)), np.arctan2(left, forward), np.zeros_like(up)]).T
    return np.asarray(angles * np.clip((180 - np.abs(angles[:, 1:2])) / 60, 0, 1))


def seen_from_chest(offsets: Array, chest: Array, eye_height: float) -> Array:
    """`facing` for (n, 3) offsets from the head to a target in the subject's axes, once the chest has turned by (n, 4).

    The line of sight starts at the height of the eyes above the head's joint.
    """
    return facing(quat.seen_from(chest, np.c_[np.zeros(len(offsets)), offsets])[:, 1:] - [0, eye_height, 0])


def look_at(target: Array, head: Array, keyed: Array, amount: float) -> tuple[Array, Array]:
    """The angles that turn the head to the `target` angles, and those for the gaze, both from the rotation `head`.

    `keyed` is the part of `head` that the animator keyed on the neck. Its movement stays, around the new direction.
    """
    usual = quat.normalised(quat.continuous(keyed).mean(axis=0))
    aimed = quat.product(quat.from_angles(_within(target, HEAD_REACH_DEG)), quat.inverse(usual), keyed)
    turn, gaze = (quat.to_angles(quat.product(quat.inverse(head), to)) for to in (aimed, quat.from_angles(target)))
    return turn * amount, gaze * amount


def resting_gaze(angles: Array, rate_hz: float) -> Array:
    """Where eyes without a target look: ahead, or down with a head that stays lowered, as they would else glare."""
    pitch, reach = angles[:, 0], round(POSTURE_S * rate_hz)
    steps = np.abs(np.diff(np.r_[angles[-2:], angles[:2]], axis=0)).max(axis=1)
    loops = len(steps) == 3 and steps[1] <= 2 * max(steps[0], steps[2])
    posture = smooth(pitch, np.hanning(2 * reach + 3)[1:-1], "wrap" if loops else "reflect")
    return np.outer(posture * smoothstep(np.interp(-posture, np.negative(DOWNCAST_DEG), (0, 1))), (1, 0, 0))


def hold_gaze(turn: Array, gaze: Array) -> Array:
    """(n, 4): how the eyes turn in a head that turns by the rotation `turn`, so that they look along `gaze`."""
    needed = quat.to_angles(quat.product(quat.inverse(gaze), turn))
    return quat.inverse(quat.from_angles(_within(needed, EYE_REACH_DEG)))
