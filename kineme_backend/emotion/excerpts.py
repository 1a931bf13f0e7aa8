"""The few seconds of motion that a recogniser judges at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..cleaning import pieces
from ..core.arrays import Array
from ..kinemes.sequence import KinemeSequence
from ..motion import HeadMotion

RATE_HZ = 30
SHORTEST_S = 1.0
LONGEST_S = 8.0
USUAL_S = 5.0
"""A stretch longer than `LONGEST_S` is cut into excerpts of this length, which overlap by half or a little more."""


@dataclass(frozen=True, eq=False)
class Excerpt:
    """angles: (n, 3) degrees at `RATE_HZ`, with none missing. kinemes: those of the windows that lie inside it.

    start, end: the seconds that it speaks for. Where excerpts overlap, that is the time nearest to its middle.
    """

    angles: Array
    kinemes: Array
    start: float
    end: float


def cut_excerpts(motion: HeadMotion, sequence: KinemeSequence, series_s: float | None = None) -> list[Excerpt]:
    """No excerpt crosses a long gap or lacks a kineme. `series_s` takes the place of the usual and longest length."""
    excerpts = []
    window_s = sequence.settings.window / sequence.settings.rate_hz
    for piece in pieces(motion):
        even = piece.resample(RATE_HZ)
        firsts, length = _layout(len(even), window_s, series_s)
        if not len(firsts):
            continue
        starts = even.times[firsts]
        end = starts[-1] + length / RATE_HZ
        edges = [starts[0], *(starts[:-1] + starts[1:] + length / RATE_HZ) / 2, end]
        # Half a hop of slack gives each excerpt its share of windows, wherever their grid falls.
        slack = sequence.settings.hop / sequence.settings.rate_hz / 2
        lows = sequence.starts.searchsorted(np.maximum(starts - slack, starts[0]) - 1e-6)
        highs = sequence.starts.searchsorted(starts + length / RATE_HZ - window_s + slack - 1e-6)
        for index in np.flatnonzero(sequence.starts.searchsorted(starts + (length - 1) / RATE_HZ) > lows):
            angles = even.angles[firsts[index] : firsts[index] + length]
            kinemes = sequence.ids[lows[index] : max(highs[index], lows[index] + 1)]
            whole_turns = 360 * np.round(angles[0] / 360)
            excerpts.append(Excerpt(angles - whole_turns, kinemes, float(edges[index]), float(edges[index + 1])))
    return excerpts


def _layout(frames: int, window_s: float, series_s: float | None) -> tuple[Array, int]:
    """The first frame of each excerpt, and their length."""
    length = round((series_s or max(USUAL_S, 2 * window_s)) * RATE_HZ)
    if frames <= max(0 if series_s else LONGEST_S * RATE_HZ, length):
        return np.zeros(int(frames >= SHORTEST_S * RATE_HZ), int), frames
    count = int(np.ceil(2 * (frames - length) / length)) + 1
    return np.linspace(0, frames - length, count).round().astype(int), length


def stack(excerpts: Sequence[Excerpt]) -> tuple[Array, Array]:
    """(excerpts, 3, frames) degrees, each holding its last pose until the longest ends, and their true lengths."""
    lengths = np.array([len(excerpt.angles) for excerpt in excerpts])
    frames = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1) + (lengths.cumsum() - lengths)[:, None]
    angles = np.concatenate([excerpt.angles for excerpt in excerpts]).take(frames, axis=0)
    return np.ascontiguousarray(angles.swapaxes(1, 2)), lengths
