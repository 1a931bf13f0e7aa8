"""When the lids blink, and how."""

import numpy as np

from ...core.arrays import Array
from ...retarget.face import OPENING_S, lid_closure
from ..ticks import Ticks, count, widened
from .fixations import Fixations

RESTING_HZ = 14 / 60
"""Those that come with large shifts of gaze are added to this."""
SHIFT_DEG, SHIFT_CHANCE = (20.0, 33.0), (0.0, 0.97)
"""The chance that a shift of gaze carries a blink, by its size."""
OPENING_FACTORS = (0.8, 1.2)
APART_S = 0.45
DOUBLE_CHANCE, DOUBLE_S = 0.06, 0.5
SHORTEST_LOOP_S = 2.0
"""In a shorter loop, even one blink a lap would be too many."""


def on_shifts(fixations: Fixations) -> Array:
    """(ticks,) whether a blink begins because of a saccade."""
    ticks, rows = fixations.ticks, fixations.rows
    begins = np.zeros(len(ticks), bool)
    begins[rows] = ticks.draws("shift blinks")[0, rows] < np.interp(fixations.amplitudes, SHIFT_DEG, SHIFT_CHANCE)
    return _apart(begins)


def blinks(fixations: Fixations, rates_hz: Array | float = RESTING_HZ) -> Array:
    """(ticks,) whether a blink begins. One that comes with a shift of gaze stands in for any other near it."""
    ticks, evoked = fixations.ticks, on_shifts(fixations)
    pace, twice = ticks.draws("blink pace", 2)
    own = ticks.events("blinks", rates_hz * (0.4 + 1.2 * pace))
    own |= np.roll(own & (twice < DOUBLE_CHANCE), count(DOUBLE_S))
    own &= (ticks.period_s or np.inf) >= SHORTEST_LOOP_S
    return np.asarray(evoked | _apart(own & ~widened(evoked, 1.0, 1.5)))


def _apart(begins: Array) -> Array:
    return np.asarray(begins & ~np.roll(widened(begins, 0, APART_S - 0.05), 1))


def closure(ticks: Ticks, begins: Array, times: Array) -> Array:
    """(times,) from 0 for open lids to 1."""
    starts = np.r_[-np.inf, ticks.times[begins]]
    opening_s = np.interp(np.r_[0, ticks.draws("blink lengths")[0, begins]], (0, 1), OPENING_FACTORS) * OPENING_S
    last = starts.searchsorted(times, "right") - 1
    return lid_closure(times - starts[last], opening_s[last])
