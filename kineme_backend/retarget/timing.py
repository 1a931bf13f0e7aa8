"""A take's angles on a scene's frames."""

import numpy as np

from ..core.arrays import Array
from ..motion import HeadMotion

RATES_HZ = (12, 15, 24000 / 1001, 24, 25, 30000 / 1001, 30, 48, 50, 60000 / 1001, 60, 90, 100, 120)
EASE_S = 0.4
"""How long the head takes to leave a held pose: after a gap, and on either side of a take in a longer scene."""


def usual_rate(rate_hz: float, highest: float = 120) -> float:
    """The frame rate for a scene that has none: the take's own if films and games use it, and otherwise 30."""
    nearest = min(RATES_HZ, key=lambda usual: abs(usual - rate_hz))
    return nearest if abs(nearest - rate_hz) < 0.005 * nearest and nearest <= highest else 30


def smoothstep(fraction: Array) -> Array:
    fraction = np.clip(fraction, 0, 1)
    return np.asarray(fraction**2 * (3 - 2 * fraction))


def angles_at(motion: HeadMotion, times: Array) -> Array:
    """(n, 3) degrees of a cleaned motion. A gap holds the last pose, then eases to the next."""
    return values_at(motion, motion.angles, times)


def values_at(motion: HeadMotion, values: Array, times: Array) -> Array:
    """(n, k) of any of its channels, in the same way."""
    rows = np.flatnonzero(motion.present)
    known, values = motion.times[rows], values.reshape(len(motion), -1)[rows]
    place = np.interp(times, known, np.arange(len(known)))
    before = place.astype(int)
    after = np.minimum(before + 1, len(known) - 1)
    step = known[after] - known[before]
    eased = smoothstep(1 - (known[after] - times) / np.clip(step, 1e-9, EASE_S))
    fraction = np.where(rows[after] - rows[before] > 1, eased, place - before)
    return np.asarray(values[before] + fraction[:, None] * (values[after] - values[before]))


def eased_frames(first: int, last: int, scene_range: tuple[int, int], rate_hz: float) -> tuple[Array, Array]:
    """The frames to key for a take from `first` to `last`, and its weights, which fade where the scene goes on."""
    ease = max(round(EASE_S * rate_hz), 1)
    frames = np.arange(first - ease * (first > scene_range[0]), last + ease * (last < scene_range[1]) + 1)
    return frames, smoothstep(1 - np.abs(frames - np.clip(frames, first, last)) / ease)
