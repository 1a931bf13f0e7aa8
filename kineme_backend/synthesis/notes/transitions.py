"""How a change eases in before a note and out after it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ..curves import ease
from .excerpt import Excerpt
from .kinds import REACH_S, Note

Interval = tuple[float, float]
SHORTEST_S = 0.1
_SLACK_S = 1e-6


@dataclass(frozen=True)
class Extent:
    """A note on an excerpt's samples. It has its full effect from `start` to `end`.

    before, after: the seconds to each place at which the transition on that side should be over, nearest first. The
        last of them is as far as the note may reach.
    """

    start: float
    end: float
    before: tuple[float, ...]
    after: tuple[float, ...]
    period_s: float

    @classmethod
    def of(cls, note: Note, excerpt: Excerpt, kept: Sequence[Interval]) -> "Extent":
        """`kept` holds the times of earlier poses, holds and hits, which a transition leaves alone if it can."""
        start, end = excerpt.snapped(note.start), excerpt.snapped(note.end)
        if note.start < note.end:
            start, end = min(start, note.start), max(end, note.end)
        period = excerpt.period_s
        end = min(end, start + period - _SLACK_S)
        laps = (0.0,) if period == np.inf else (-period, 0.0, period)
        kept = [(first + lap, last + lap) for first, last in kept for lap in laps]

        def stops(reach: float, distances: list[float]) -> tuple[float, ...]:
            reach -= _SLACK_S
            return (*sorted(distance for distance in distances if 0 < distance < reach), reach)

        return cls(
            start,
            end,
            stops(REACH_S - (note.start - start), [start - last for _, last in kept]),
            stops(REACH_S - max(end - note.end, 0), [first - end for first, _ in kept]),
            period,
        )

    def weights(self, times: Array, before_s: float, after_s: float) -> Array:
        """(n, 1), which is 1 in the note and 0 from that many seconds before and after it."""
        return ease(1 - np.maximum((self.start - times) / before_s, (times - self.end) / after_s))[:, None]

    def eased(self, change: Array, times: Array, before_s: float, after_s: float) -> Array:
        """(n, 3) degrees times their weights. In a loop the way out may meet the way in, and hands over to it."""
        weights, free_s = self.weights(times, before_s, after_s), self.period_s - (self.end - self.start)
        if free_s < before_s + after_s:
            late = times > self.end
            outside = late | (times < self.start)
            since = np.where(late, times - self.end, times - self.start + free_s)[outside]
            either = 1 - ease(since / after_s) * ease((free_s - since) / before_s)
            first, last = max(free_s - before_s, 0), min(after_s, free_s)
            handed = ease((since - first) / (last - first))
            weights[outside, 0] = either * np.where(late[outside], 1 - handed, handed)
        return np.asarray(change * weights)


def transition_s(stops: tuple[float, ...], wanted_s: float, degrees: float) -> float:
    """As long as is wanted, or up to the first stop that leaves a neck the time to turn this far."""
    needed_s = max(SHORTEST_S, 0.05 * degrees**0.5)
    return min(wanted_s, next((stop for stop in stops if stop >= needed_s), stops[-1]))
