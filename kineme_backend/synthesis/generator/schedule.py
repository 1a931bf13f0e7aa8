"""Which mix of emotions plays when."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, floor

import numpy as np

from ...core.arrays import Array
from ...spans import Span
from ..curves import ease
from ..direction import Direction
from ..traits import EmotionNames

SETTLING_S = 0.3
"""Even a sudden change of emotion takes this long."""
LONG_S, STAGE_S = 3.0, 2.0
"""A longer transition passes through stages of this length, each with a blend of its own."""

Mix = tuple[tuple[float, ...], tuple[float, ...]]
"""For each of the names: its share, of which neutral has the rest below intensity 1; and its intensity above 1."""


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float
    mix: Mix


class Schedule:
    """`stretches` cover all time or, in a loop, one lap from a change of emotion to its return."""

    def __init__(self, direction: Direction, names: EmotionNames, seconds: float) -> None:
        self.names, self.seconds, self.loop = names, seconds, direction.loop
        self.transition_s = max(direction.transition_s, SETTLING_S)
        plain = self._mix(direction.emotion, direction.intensity)
        cues = [
            (c, self._mix(c.emotion, direction.intensity if c.intensity is None else c.intensity))
            for c in direction.timeline
        ]
        # The ends are held, so that a clip neither begins nor ends in a change that was not asked for.
        edges = sorted({0, seconds, *(t for cue, _ in cues for t in (cue.start, cue.end) if 0 < t < seconds - 0.1)})
        mixes = [[mix for cue, mix in cues if cue.start <= start + 1e-9 < cue.end] or [plain] for start in edges[:-1]]
        self.stretches = self._merged(edges, [np.mean(own, axis=0) for own in mixes])

    def _mix(self, emotion: str, intensity: float) -> Array:
        blend = self.names.blend(emotion)
        shares = np.array([blend.get(index, 0) for index in range(len(self.names.names))])
        recorded = shares * min(intensity, 1)
        recorded[self.names.neutral] += 1 - min(intensity, 1)
        return np.array([recorded, shares * max(intensity - 1, 0)])

    def _merged(self, edges: list[float], mixes: list[Array]) -> list[Stretch]:
        stretches: list[Stretch] = []
        for (start, end), values in zip(pairwise(edges), mixes, strict=True):
            recorded, excess = values.round(9).tolist()
            if stretches and stretches[-1].mix == (tuple(recorded), tuple(excess)):
                start = stretches.pop().start
            stretches.append(Stretch(start, end, (tuple(recorded), tuple(excess))))
        return stretches

    def weights(self, stretch: Stretch, times: Array, fade_s: float) -> tuple[Array, Array]:
        """The rows of the rising times at which a stretch is heard, and its share there. All shares sum to 1."""
        start, end = stretch.start, stretch.end
        if not self.loop:
            start, end = start if start > 0 else -np.inf, end if end < self.seconds else np.inf
        reach = ceil(fade_s / 2 / self.seconds) * self.loop
        laps = np.arange(-reach, reach + 1)[:, None] * self.seconds
        bounds = times.searchsorted(laps + np.array([start - fade_s / 2, end + fade_s / 2]))
        rows = np.unique(np.concatenate([np.arange(*own) for own in bounds]))
        since_start, since_end = ((times[rows] - edge - laps) / fade_s + 0.5 for edge in (start, end))
        return rows, (ease(since_start) - ease(since_end)).sum(axis=0)

    def blend(self, values: list[Array], times: Array) -> Array:
        """(times, n) of one value for each stretch, which pass into one another over a transition."""
        blended = np.zeros((len(times), len(values[0])))
        for stretch, value in zip(self.stretches, values, strict=True):
            rows, weights = self.weights(stretch, times, self.transition_s)
            blended[rows] += weights[:, None] * value
        return blended

    def stages(self) -> list[Stretch]:
        """The stretches that are performed. They have the clock's own edges, so that a change moves no others."""
        if self.transition_s <= LONG_S or len(self.stretches) == 1:
            return self.stretches
        edges = [*(np.arange(max(1, floor(self.seconds / STAGE_S + 0.5))) * STAGE_S).tolist(), self.seconds]
        mixes = self.blend([np.ravel(stretch.mix) for stretch in self.stretches], np.mean([*pairwise(edges)], axis=1))
        return self._merged(edges, list(mixes.reshape(len(mixes), 2, -1)))

    def spans(self) -> list[Span]:
        """The leading emotion over the clip."""
        spans: list[Span] = []
        for stretch in self.stretches:
            name = self.names.names[int(np.argmax(stretch.mix[0]))]
            start = spans.pop().start if spans and spans[-1].label == name else stretch.start
            spans.append(Span(round(start, 6), round(stretch.end, 6), name))
        return spans
