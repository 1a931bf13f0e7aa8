"""When the gaze moves, and the saccades that take it from one fixation to the next."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...core.arrays import Array
from ...core.signals import smooth
from ...retarget.gaze import eyes_for
from ..ticks import RATE_HZ, Ticks, count, highest, latest, widened
from .limits import strain

SACCADE_S, SACCADE_S_PER_DEG = 0.021, 0.0022
"""The main sequence: a saccade lasts longer the further it goes."""
SHORTEST_S = 0.2
"""From one saccade to the next."""
PASSING_S = (1.0, 0.6)
"""In pitch and in yaw, a movement that is back within this time is a nod or a shake, and no turn."""
TURN_DEG, TURN_REACH_S, TURN_SPEED = 7.0, (0.5, 0.7), 0.25
"""A turn goes this far at least. It lasts, up to these times before and after its peak, while it has this share of
that speed."""
AHEAD_S = 0.4
"""Outside a turn, a saccade goes to where the head will face after this time."""
DRIFT_DEG = 6.0
"""The gaze catches up with a head that drifts, in steps of about this size."""
RECENTRING_HZ = 0.8


@dataclass(frozen=True, eq=False)
class Fixations:
    """rows: (k,) the ticks at which the saccades to them begin. targets: (k, 2) degrees of gaze."""

    ticks: Ticks
    rows: Array
    targets: Array

    @cached_property
    def amplitudes(self) -> Array:
        """(k,) degrees."""
        return np.hypot(*np.diff(self.targets, axis=0, prepend=self.targets[:1]).T)

    def stepped(self, values: Array, times: Array) -> Array:
        """(times, n) from (k, n) values, one for each fixation, which change during the saccades."""
        starts = self.ticks.times[self.rows]
        now = np.maximum(starts.searchsorted(times, "right") - 1, 0)
        seconds = np.minimum(SACCADE_S + SACCADE_S_PER_DEG * self.amplitudes, SHORTEST_S)
        left = 1 - np.clip((times - starts[now]) / seconds[now], 0, 1)[:, None]
        return np.asarray(values[now] + left**2 * (3 - 2 * left) * (values[np.maximum(now - 1, 0)] - values[now]))

    def eyes(self, times: Array, carried: Array) -> Array:
        """(times, 2) degrees against a head that has these (times, 4) rotations."""
        eyes = eyes_for(carried, self.stepped(self.targets, times))
        return np.asarray(eyes - strain(eyes))


def without_nods(faced: Array) -> Array:
    """(ticks, 2) where the head faces, less its nods and shakes. A running median leaves a turn as sharp as it is."""
    columns = []
    for column, reach in zip(faced.T, map(count, PASSING_S), strict=True):
        windows = sliding_window_view(np.pad(column, reach, "edge"), 2 * reach + 1)
        blocks = (windows[first : first + 10_000] for first in range(0, len(windows), 10_000))
        columns.append(np.concatenate([np.partition(block, reach)[:, reach].copy() for block in blocks]))
    return np.column_stack(columns)


def saccades(ticks: Ticks, faced: Array, rates_hz: Array | float, due: Array | None = None) -> tuple[Array, Array]:
    """The rows at which saccades begin, and for each the row at which the head faces where it leads.

    There is one as each turn of (ticks, 2) `faced` begins, one at or near each tick that is `due`, and others at these
    rates between the turns.
    """
    faced, rows = smooth(faced, 0.1 * RATE_HZ), np.arange(len(ticks))
    speeds = np.hypot(*np.gradient(faced, axis=0).T) * RATE_HZ
    ties = ticks.draws("ties")[0]
    ends = _turns(faced, speeds + 1e-3 * ties)
    end = np.maximum.accumulate(ends)
    turning = rows < end
    free = ticks.events("saccades", np.maximum(rates_hz, speeds / DRIFT_DEG)) & ~widened(turning, 0.3, 0)
    ranks = np.select([ends > 0, np.zeros_like(free) if due is None else due, free], [3, 2, 1])
    chosen = (ranks > 0) & (ranks + ties == highest(ranks + ties, count(SHORTEST_S)))
    chosen[0] = True
    aims = np.where(turning, end[latest(ends > 0)], np.minimum(rows + count(AHEAD_S), rows[-1]))
    return rows[chosen], aims[chosen]


def _turns(faced: Array, speeds: Array) -> Array:
    """(ticks,) where a turn begins, the row at which it ends, and elsewhere 0."""
    peaks = np.flatnonzero(speeds == highest(speeds, count(0.3)))
    edges = []
    for way, reach_s in zip((-1, 1), TURN_REACH_S, strict=True):
        rows = np.clip(peaks[:, None] + way * np.arange(count(reach_s) + 1), 0, len(speeds) - 1)
        over = speeds[rows] < TURN_SPEED * speeds[peaks, None]
        # One turn ends, and the next begins, where the head has slowed down most.
        over[:, :-1] |= (speeds[rows[:, 1:]] > speeds[rows[:, :-1]]) & (
            speeds[rows[:, :-1]] < 0.7 * speeds[peaks, None]
        )
        over[:, -1] = True
        edges.append(rows[np.arange(len(peaks)), over.argmax(axis=1)])
    first, last = edges
    large = np.hypot(*(faced[last] - faced[first]).T) > TURN_DEG
    ends = np.zeros(len(speeds), int)
    np.maximum.at(ends, first[large], np.minimum(last[large] + count(0.1), len(speeds) - 1))
    return ends


def leading(ticks: Ticks, faced: Array) -> Fixations:
    """The gaze of someone who looks where their head is about to face, and nowhere else."""
    faced = without_nods(faced)
    rows, aims = saccades(ticks, faced, RECENTRING_HZ)
    return Fixations(ticks, rows, faced[aims])
