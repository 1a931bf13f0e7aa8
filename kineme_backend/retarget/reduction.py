"""Few keys in place of one a frame."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array

LONGEST = 256
"""Frames between the keys that the search starts from."""


class Keys(NamedTuple):
    """rows: (m,) which frames have a key. slopes: (m, k) change a frame, for handles a third of the way to the next."""

    rows: Array
    slopes: Array


def reduce_keys(values: Array, error: Callable[[Array], Array], tolerance: float) -> Keys:
    """Bezier keys for (n, k) curves, all on the same frames, such that `error(curves)` (n,) is within the tolerance."""
    rows = reduce_rows(len(values), lambda rows: error(_fit(values, rows)[1]), tolerance)
    return Keys(rows, _fit(values, rows)[0])


def reduce_rows(count: int, error: Callable[[Array], Array], tolerance: float) -> Array:
    """Which of `count` frames to key, however keys are joined, such that `error(rows)` (count,) is within tolerance."""
    rows = _refined(np.r_[: count - 1 : LONGEST, count - 1], error, tolerance)
    # Splitting leaves keys that later ones made needless. Try without every third, in turn.
    for turn in range(3):
        spare = np.arange(1 + turn, len(rows) - 1, 3)
        fewer = np.delete(rows, spare)
        worst = np.maximum.reduceat(error(fewer), fewer[:-1])
        near = worst[np.searchsorted(fewer, rows[spare]) - 1] <= tolerance
        rows = min(_refined(np.delete(rows, spare[near]), error, tolerance), rows, key=len)
    return rows


def _refined(rows: Array, error: Callable[[Array], Array], tolerance: float) -> Array:
    """Add a key to each segment that strays too far, until none does."""
    while True:
        errors = error(rows)
        errors[rows] = 0
        starts, lengths = rows[:-1], np.diff(rows)
        worst = np.maximum.reduceat(errors, starts)
        if not (split := worst > tolerance).any():
            return rows
        peaks = np.flatnonzero(errors[:-1] == np.repeat(worst, lengths))
        # Staying off a segment's ends bounds the number of rounds by the logarithm of the length.
        middles = np.clip(peaks[np.searchsorted(peaks, starts)], starts + lengths // 4, rows[1:] - lengths // 4)
        rows = np.union1d(rows, middles[split])


def _fit(values: Array, rows: Array) -> tuple[Array, Array]:
    """The slopes of the smooth cubic through the keys that is nearest to the values, and that cubic."""
    from scipy.linalg import solveh_banded

    starts, lengths = rows[:-1], np.diff(rows)
    segment = np.repeat(np.arange(len(starts)), lengths)
    length = lengths[segment, None]
    t = (np.arange(len(segment)) - starts[segment])[:, None] / length
    leaving, arriving = length * t * (1 - t) ** 2, length * t**2 * (t - 1)
    level = values[starts][segment] + np.diff(values[rows], axis=0)[segment] * t**2 * (3 - 2 * t)

    def per_key(after: Array, before: Array) -> Array:
        sums = [np.add.reduceat(terms, starts) for terms in (after, before)]
        return np.asarray(np.pad(sums[0], ((0, 1), (0, 0))) + np.pad(sums[1], ((1, 0), (0, 0))))

    # A slight pull toward the motion's own slope settles keys that have no frame between them.
    pull, rest = 0.01, values[:-1] - level
    bands = np.r_[0, np.add.reduceat(leaving * arriving, starts)[:, 0]], per_key(leaving**2, arriving**2)[:, 0] + pull
    slopes = solveh_banded(bands, per_key(leaving * rest, arriving * rest) + pull * np.gradient(values, axis=0)[rows])
    return slopes, np.r_[level + leaving * slopes[segment] + arriving * slopes[segment + 1], values[-1:]]
