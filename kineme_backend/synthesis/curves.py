"""Smoothing, interpolation and limits, all with continuous acceleration, because a viewer sees a kink as a bump."""

import numpy as np

from ..core.arrays import Array
from ..core.signals import smooth

LIMITS_DEG = np.array([[-55.0, -70.0, -40.0], [45.0, 70.0, 40.0]])
"""The lowest and the highest pitch, yaw and roll: inside a healthy neck's range."""
FREE_SHARE = 0.6
"""Of the way to a limit, over which motion is left as it is."""

POSTURE_S = 3.0
"""What is slower than one swing in this time is posture, and not movement."""

SPLINE_REACH = 16
"""Frames on either side that a spline's value depends on."""
_PREFILTER = np.sqrt(3) * (np.sqrt(3) - 2) ** np.abs(np.arange(-SPLINE_REACH, SPLINE_REACH + 1))


def ease(share: Array) -> Array:
    """From 0 at 0 to 1 at 1, along the path of least jerk."""
    x = np.clip(share, 0, 1)
    return np.asarray(x**3 * (10 + x * (6 * x - 15)))


def ramped(values: Array, frames: float) -> Array:
    """Along the first axis, so that a step takes about this many frames. The ends are held."""
    half = round((frames / 3 - 1) / 2)
    for _ in range(3 if half > 0 else 0):
        values = smooth(values, np.ones(2 * half + 1))
    return values


def posture_of(angles: Array, rate_hz: float) -> Array:
    """The slow part of evenly spaced (n, 3) degrees. It depends on nothing more than half of `POSTURE_S` away."""
    return smooth(angles, np.hanning(2 * round(POSTURE_S * rate_hz / 2) + 1) + 1e-12, "reflect")


def spline(values: Array, positions: Array) -> Array:
    """The cubic spline through (n, columns) values, at positions from 0 to n - 1."""
    padded = np.pad(values, ((SPLINE_REACH + 1, SPLINE_REACH + 2), (0, 0)), "reflect", reflect_type="odd")
    knots = np.stack([np.convolve(column, _PREFILTER / _PREFILTER.sum(), "valid") for column in padded.T], axis=1)
    first = positions.astype(int)
    after = (positions - first)[:, None]
    before = 1 - after
    outer = before**3 * knots[first] + after**3 * knots[first + 3]
    inner = (4 - 3 * after**2 * (1 + before)) * knots[first + 1] + (4 - 3 * before**2 * (1 + after)) * knots[first + 2]
    return np.asarray((outer + inner) / 6)


def within_limits(angles: Array) -> Array:
    """(n, 3) degrees, which slow down toward `LIMITS_DEG` and never pass them."""
    return angles - overshoot(
        angles, FREE_SHARE * np.where(angles < 0, -LIMITS_DEG[0], LIMITS_DEG[1]), 1 / FREE_SHARE - 1
    )


def overshoot(angles: Array, free: Array, give: float) -> Array:
    """What to take from degrees to leave them alone up to `free` each way, and never pass it by the share `give`."""
    excess = (angles - np.minimum(np.maximum(angles, -free), free)) / (give * free)
    return np.asarray((excess - np.tanh(excess)) * (give * free))
