"""The even clock on which the eyes and the chest are worked out, whatever the take's own samples are.

Each random number is a hash of its tick, and there is no running state. So what happens at one time does not depend
on the rest of the take, and repeats in every lap of a loop.
"""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor
from zlib import crc32

import numpy as np

from ..core.arrays import Array
from ..core.signals import filtered, gaussian
from .curves import spline

RATE_HZ = 30
MARGIN_S = 6.0
"""The ticks reach this far beyond the samples, so that no filter meets their ends."""


def count(seconds: float) -> int:
    """The ticks in that time."""
    return round(seconds * RATE_HZ)


@dataclass(frozen=True, eq=False)
class Ticks:
    """numbers: (n,) rising, of ticks from time 0. They skip what is far from every sample."""

    numbers: Array
    seed: int = 0
    period_s: float | None = None

    @classmethod
    def around(cls, times: Array, seed: int = 0, period_s: float | None = None, margin_s: float = MARGIN_S) -> "Ticks":
        """For samples at these times, which are one lap if there is a period."""
        rate_hz, times = _rate_hz(period_s), np.sort(times)
        apart = np.flatnonzero(np.diff(times) > 2 * margin_s + 1)
        starts, ends = times[np.r_[0, apart + 1]] - margin_s, times[np.r_[apart, -1]] + margin_s
        edges = zip((starts * rate_hz).tolist(), (ends * rate_hz).tolist(), strict=True)
        return cls(np.concatenate([np.arange(floor(start), ceil(end) + 1) for start, end in edges]), seed, period_s)

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def times(self) -> Array:
        return self.numbers / _rate_hz(self.period_s)

    @cached_property
    def in_lap(self) -> Array:
        """(n,) the numbers, which in a loop start again with each lap."""
        return self.numbers % _lap(self.period_s) if self.period_s else self.numbers

    def own_times(self, seconds: float) -> Array:
        """Those of the ticks within a clip of this length, which starts at 0."""
        return np.asarray(self.times[(self.numbers >= 0) & (self.times < seconds - 1e-9)])

    def holds(self, times: Array) -> Array:
        """(times,) whether each is among the ticks, and not in a stretch that they skip."""
        return np.asarray(np.abs(self.times.take(self.times.searchsorted(times), mode="clip") - times) <= 2 / RATE_HZ)

    def sampled(self, times: Array, values: Array) -> Array:
        """(ticks, k) from (n, k) at rising times. The ends are held, or joined in a loop, and gaps are bridged."""
        columns = []
        for column in values.T:
            known = np.isfinite(column)
            own_times, own = (times[known], column[known]) if known.any() else np.zeros((2, 1))
            columns.append(np.interp(self.times, own_times, own, period=self.period_s))
        return np.column_stack(columns)

    def at(self, values: Array, times: Array) -> Array:
        """(times, k) from (ticks, k), smoothly."""
        return spline(values, np.interp(times, self.times, np.arange(len(self))))

    def draws(self, stream: str, columns: int = 1) -> Array:
        """(columns, ticks) uniform numbers from 0 to 1: SplitMix64 of each tick."""
        keys = np.random.SeedSequence([self.seed, crc32(stream.encode())]).generate_state(columns, np.uint64)
        bits = self.in_lap.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + keys[:, None]
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
        return np.asarray((bits >> np.uint64(11)).astype(np.int64) / 2**53)

    def noise(self, stream: str, width_s: float, columns: int) -> Array:
        """(ticks, columns) with a spread of 1, smoothed by a Gaussian of this width."""
        weights = gaussian(width_s * RATE_HZ)
        noise = filtered(self.draws(stream, columns).T - 0.5, weights * np.sqrt(12 / (weights @ weights)))
        # What is slower than a short loop would be an offset that never changes.
        return noise * min(1, self.period_s / (4 * width_s)) if self.period_s else noise

    def events(self, stream: str, rates_hz: Array | float) -> Array:
        """(ticks,) whether something that has this rate happens.

        It does where a tick's draw is the highest within half the mean interval. That is irregular, but has neither
        the clusters nor the long waits of independent chances.
        """
        draws, kept = self.draws(stream, 2)
        reach_s = 0.5 / np.maximum(rates_hz, 0.5 / (MARGIN_S - 2))
        reach = np.maximum(np.round(reach_s * RATE_HZ - 0.5), 1).astype(int)
        if self.period_s:
            # Each lap has a highest draw, however short it is.
            reach = np.minimum(reach, _lap(self.period_s) // 2)
        return np.asarray((draws == highest(draws, reach)) & (kept * RATE_HZ < rates_hz * (2 * reach + 1)))


def _lap(period_s: float) -> int:
    return max(count(period_s), 1)


def _rate_hz(period_s: float | None) -> float:
    """A loop has a whole number of ticks."""
    return _lap(period_s) / period_s if period_s else RATE_HZ


def highest(values: Array, reach: Array | int) -> Array:
    """(n,) the highest of the values within each one's own reach, in ticks on either side."""
    reach, rows = np.broadcast_to(reach, len(values)), np.arange(len(values))
    furthest = int(reach.max())
    table = np.concatenate([values[:1].repeat(furthest), values, values[-1:].repeat(furthest)])
    result, levels = values.copy(), np.frexp(2 * reach + 1)[1] - 1
    for level in range(1, int(levels.max()) + 1):
        width = 2**level
        table = np.maximum(table[: -width // 2], table[width // 2 :])
        if len(own := rows[levels == level]):
            middle = own + furthest
            result[own] = np.maximum(table[middle - reach[own]], table[middle + reach[own] + 1 - width])
    return result


def widened(mask: Array, before_s: float, after_s: float) -> Array:
    """(ticks,) true from that long before each true tick until that long after it."""
    totals, rows = np.r_[0, mask.cumsum()], np.arange(len(mask))
    return np.asarray(
        totals.take(rows + count(before_s) + 1, mode="clip") > totals.take(rows - count(after_s), mode="clip")
    )


def closed(mask: Array, seconds: float) -> Array:
    """(ticks,) without the gaps that are shorter than this."""
    return ~widened(~widened(mask, seconds / 2, seconds / 2), seconds / 2, seconds / 2)


def steadied(mask: Array, seconds: float) -> Array:
    """(ticks,) without the gaps, and then the runs, that are shorter than this."""
    return ~closed(~closed(mask, seconds), seconds)


def beginnings(mask: Array) -> Array:
    """(ticks,) whether a run of true ticks begins."""
    return np.asarray(mask & ~np.r_[True, mask[:-1]])


def latest(mask: Array) -> Array:
    """(ticks,) the row of the last true tick so far, or 0."""
    return np.maximum.accumulate(np.arange(len(mask)) * mask)
