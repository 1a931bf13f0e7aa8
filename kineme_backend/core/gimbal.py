"""Angles for a head that looks straight down or up, where yaw and roll turn about the same axis."""

import numpy as np

from .arrays import Array, runs

STEEP_DEG, LOCKED_DEG = 70, 82
"""A stretch of pitch past the first is mended if it reaches the second."""
SWING_DEG = 20
"""Roll that strays further than this within such a stretch comes from the angles, and not from the head."""


def without_gimbal_lock(angles: Array) -> Array:
    """(n, 3) degrees whose pitch goes on past 90, where plain Euler angles would turn yaw and roll by half a turn.

    The rotations are the same, unless the head passes just beside the vertical. There they may lose that sideways
    miss, of a few degrees, which could only be told as a wild swing of yaw and roll.
    """
    if not (np.abs(angles[:, 0]) > LOCKED_DEG).any():
        return angles
    angles = angles.copy()
    stretches = zip(*runs(np.abs(angles[:, 0]) > STEEP_DEG), strict=True)
    locked = [(start, end) for start, end in stretches if np.abs(angles[start:end, 0]).max() > LOCKED_DEG]
    # Between two of them the head is either upright or still beyond the vertical, as its roll there shows.
    edges = [0, *np.ravel(locked), len(angles)]
    for first, last in zip(edges[::2], edges[1::2], strict=True):
        if first < last and abs(_wrapped(angles[first if first else last - 1, 2])) > 90:
            angles[first:last] = _other_form(angles[first:last], np.sign(angles[first - 1 if first else last, 0]))
    for start, end in locked:
        ends = _wrapped(angles[[row for row in (start - 1, end) if 0 <= row < len(angles)], 2])
        before, after = ends[[0, -1]] if len(ends) else (0, 0)
        roll = np.linspace(before, after, end - start + 2)[1:-1]
        angles[start:end] = _near_roll(angles[start:end], roll)
    return np.c_[angles[:, 0], _wrapped(angles[:, 1:])]


def _wrapped(degrees: Array) -> Array:
    return np.asarray((degrees + 180) % 360 - 180)


def _other_form(angles: Array, side: float) -> Array:
    """The same rotations, with the pitch mirrored about `side` times 90."""
    return np.asarray(180 * np.array([side, 1, 1]) + angles * [-1, 1, 1])


def _near_roll(angles: Array, roll: Array) -> Array:
    side = np.sign(angles[0, 0])
    beyond = np.abs(_wrapped(angles[:, 2] - roll)) > 90
    angles = np.where(beyond[:, None], _other_form(angles, side), angles)
    swing = _wrapped(angles[:, 2] - roll)
    if np.abs(swing).max() < SWING_DEG:
        return angles
    from_vertical = (90 - side * angles[:, 0]) * np.cos(np.radians(swing))
    return np.c_[side * (90 - from_vertical), angles[:, 1] + side * swing, roll]
