"""A movement as strokes back and forth, which give its name and say whether it is repeated."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..core.signals import smooth
from ..spans import Span
from .signals import ACROSS, UP, Piece

LEAST_STROKE = 0.2
"""Of the longest stroke. A smaller change of direction is a wobble within a stroke."""
REPEATED_STROKES = 4
NAMES = ("nod", "up-nod", "shake", "turn", "tilt")
REPETITIONS = ("single", "repeated")


@dataclass(frozen=True, eq=False)
class Gesture:
    """The axis along which a movement mostly goes, its share of the movement, and the signed strokes along it."""

    axis: int
    share: float
    strokes: Array

    @classmethod
    def of(cls, piece: Piece, start: int, end: int) -> "Gesture":
        values = smooth(piece.values[max(start - 2, 0) : end + 2], 0.8)
        travel = abs(np.diff(values, axis=0)).sum(axis=0)
        axis = int(travel.argmax())
        return cls(axis, float(travel[axis] / (travel.sum() or 1)), _strokes(values[:, axis]))

    @property
    def name(self) -> str:
        if self.axis == UP:
            return "up-nod" if self.strokes[0] > 0 and not self._winds_up else "nod"
        if self.axis == ACROSS:
            return "shake" if len(self.strokes) > 2 else "turn"
        return "tilt"

    @property
    def _winds_up(self) -> bool:
        """Many nods start with a small lift, and end further below the start than that went above it."""
        return len(self.strokes) > 2 and -self.strokes[:2].sum() > 1.2 * self.strokes[0]

    def span(self, piece: Piece, start: int, end: int, label: str, confidence: float) -> Span:
        repetition = REPETITIONS[len(self.strokes) >= REPEATED_STROKES]
        return Span(
            piece.time_of(start), piece.time_of(end), label, round(float(confidence), 3), {"repetition": repetition}
        )


def _strokes(series: Array) -> Array:
    least = LEAST_STROKE * max(np.ptp(series), 1e-9)
    low = high = series[0]
    turns: list[float] = []
    rising = None
    for value in series.tolist():
        low, high = min(low, value), max(high, value)
        if rising is not True and value - low >= least:
            turns.append(low)
            rising, high = True, value
        elif rising is not False and high - value >= least:
            turns.append(high)
            rising, low = False, value
    return np.diff([*turns, high if rising else low]) if turns else np.zeros(1)
