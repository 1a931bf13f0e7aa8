"""Between the eyes against the head and the gaze against the hips. Both are (n, 2) degrees of pitch and yaw."""

import numpy as np

from ...core import rotations as quat
from ...core.arrays import Array
from ..curves import overshoot

LIMITS_DEG = np.array([[-32.0, -38.0], [26.0, 38.0]])
"""The lowest and the highest pitch and yaw of the eyes. They can turn further, but people turn the head instead."""
FREE_SHARE = 0.72
"""Of the way to a limit, over which the eyes hold the gaze exactly."""


def carriage(head: Array, chest: Array | None) -> Array:
    """(n, 4) the head's rotation against the hips, from (n, 3) degrees."""
    return quat.product(quat.IDENTITY if chest is None else quat.from_angles(chest), quat.from_angles(head))


def gaze_of(carried: Array, eyes: Array | None = None) -> Array:
    """Where the eyes look from a head with this (n, 4) rotation or, without eyes, where it faces."""
    pitch, yaw = np.zeros((2, len(carried))) if eyes is None else np.radians(eyes.T)
    x, y, z = np.cos(pitch) * np.sin(yaw), np.sin(pitch), np.cos(pitch) * np.cos(yaw)
    w, a, b, c = carried.T
    u, v, t = 2 * (b * z - c * y), 2 * (c * x - a * z), 2 * (a * y - b * x)
    x, y, z = x + w * u + b * t - c * v, y + w * v + c * u - a * t, z + w * t + a * v - b * u
    return np.degrees(np.column_stack([np.arctan2(y, np.hypot(x, z)), np.arctan2(x, z)]))


def facing(carried: Array) -> Array:
    """Where a head faces over time, without jumps of a whole turn."""
    return np.unwrap(gaze_of(carried), period=360, axis=0)


def eyes_for(carried: Array, gaze: Array) -> Array:
    """The inverse of `gaze_of`, before the eyes' limits."""
    return gaze_of(quat.inverse(carried), gaze)


def strain(eyes: Array) -> Array:
    """What to take from the eyes so that they slow down toward their limits, and the head carries the gaze on."""
    return overshoot(eyes, FREE_SHARE * np.where(eyes < 0, -LIMITS_DEG[0], LIMITS_DEG[1]), 1 / FREE_SHARE - 1)
