"""Between the eyes against the head and the gaze against the hips. Both are (n, 2) degrees of pitch and yaw."""

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array

EYE_REACH_DEG = np.array([[32, 40], [38, 48]])
"""Up to the first row a joint moves freely; it then slows, and never passes the second."""


def within(angles: Array, reach: Array) -> Array:
    free, give = reach[0], reach[1] - reach[0]
    inside = np.clip(angles, -free, free)
    return np.asarray(inside + give * np.tanh((angles - inside) / give))


def pointing(directions: Array) -> Array:
    """The pitch and yaw of (n, 3) directions."""
    left, up, forward = directions.T
    return np.degrees(np.column_stack([np.arctan2(up, np.hypot(left, forward)), np.arctan2(left, forward)]))


def without_roll(angles: Array) -> Array:
    """As (n, 3) angles."""
    return np.pad(angles, ((0, 0), (0, 1)))


def carriage(head: Array, chest: Array | None) -> Array:
    """(n, 4) the head's rotation against the hips, from (n, 3) degrees."""
    return quat.product(quat.IDENTITY if chest is None else quat.from_angles(chest), quat.from_angles(head))


def gaze_of(carried: Array, eyes: Array | None = None) -> Array:
    """Where the eyes look from a head with this (n, 4) rotation or, without eyes, where it faces."""
    pitch, yaw = np.zeros((2, len(carried))) if eyes is None else np.radians(eyes.T)
    x, y, z = np.cos(pitch) * np.sin(yaw), np.sin(pitch), np.cos(pitch) * np.cos(yaw)
    w, a, b, c = carried.T
    u, v, t = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
    turned = x + w * u + b * t - c * v, y + w * v + c * u - a * t, z + w * t + a * v - b * u
    return pointing(np.transpose(turned))


def facing(carried: Array) -> Array:
    """Where a head faces over time, without jumps of a whole turn."""
    return np.unwrap(gaze_of(carried), period=360, axis=0)


def eyes_for(carried: Array, gaze: Array) -> Array:
    """The inverse of `gaze_of`, before the eyes' limits."""
    return gaze_of(quat.inverse(carried), gaze)
