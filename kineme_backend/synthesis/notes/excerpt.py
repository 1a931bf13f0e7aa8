"""The samples near one note, so that the work does not grow with the take."""

from dataclasses import dataclass
from math import floor

import numpy as np

from ...core.arrays import Array
from .kinds import REACH_S


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Consecutive samples of a take. Those of a loop go on past its ends, into the laps before and after.

    times: (n,) rising seconds.
    angles: (n, 3) degrees, with straight lines across the gaps.
    rows: (n,) where each sample is in the take.
    period_s: the loop's length, or infinity.
    """

    times: Array
    angles: Array
    rows: Array
    period_s: float

    @classmethod
    def cut(cls, times: Array, angles: Array, start: float, end: float, period_s: float) -> "Excerpt":
        """From the last sample before `start` to the first after `end`."""

        def position(time: float) -> int:
            if period_s == np.inf:
                return int(times.searchsorted(time))
            lap = floor((time - times[0]) / period_s)
            return lap * len(times) + int(times.searchsorted(time - lap * period_s))

        first, last = position(start) - 1, position(end) + 1
        if period_s == np.inf:
            rows = np.arange(max(first, 0), min(last, len(times)))
            own = times[rows]
        else:
            laps, rows = np.divmod(np.arange(first, last), len(times))
            own = times[rows] + laps * period_s
        values = angles[rows]
        if not np.isfinite(values).all():
            for axis, known in enumerate(np.isfinite(angles).T):
                values[:, axis] = np.interp(times[rows], times[known], angles[known, axis])
        return cls(own, values, rows, period_s)

    def snapped(self, time: float) -> float:
        """The time of the nearest sample, unless the take has none near."""
        nearest = float(self.times[np.abs(self.times - time).argmin()])
        return nearest if abs(nearest - time) <= REACH_S / 2 else time

    def add_to(self, angles: Array, change: Array) -> None:
        """Add (n, 3) degrees to the take's. Missing samples stay missing, and unchanged ones keep every bit."""
        changed = change.any(axis=1)
        if len(self.rows) > len(angles):
            np.add.at(angles, self.rows[changed], change[changed])
        else:
            angles[self.rows[changed]] += change[changed]
