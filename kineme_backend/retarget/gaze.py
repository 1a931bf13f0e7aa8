"""The eyes' direction in the head. Angles are (n, 3) degrees of pitch, yaw and roll."""

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array

EYE_REACH_DEG = np.array([[30, 40, 1], [38, 48, 2]])
"""Up to the first row a joint moves freely; it then slows, and never passes the second."""


def within(angles: Array, reach: Array) -> Array:
    free, give = reach[0], reach[1] - reach[0]
    inside = np.clip(angles, -free, free)
    return np.asarray(inside + give * np.tanh((angles - inside) / give))


def pointing(directions: Array) -> Array:
    """The angles, without roll, that point along (n, 3) directions."""
    left, up, forward = directions.T
    return np.degrees([np.arctan2(up, np.hypot(left, forward)), np.arctan2(left, forward), np.zeros_like(up)]).T


def eyes_for(head: Array, gaze: Array) -> Array:
    """The eyes' angles in a head with the rotation `head`, with which they look where the rotation `gaze` points."""
    w, x, y, z = quat.product(quat.inverse(head), gaze).T
    forward = np.stack([2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)], axis=1)
    return within(pointing(forward), EYE_REACH_DEG)
