"""Few Bezier keys in place of one a frame."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array

LONGEST = 256
"""Frames between the keys that the search starts from."""


class Keys(NamedTuple):
    """rows: (m,) which frames have a key. slopes: (m, k) change a frame, for handles a third of the way to the next."""

    rows: Array
    slopes: Array


def reduce_keys(values: Array, error: Callable[[Array], Array], tolerance: float) -> Keys:
    """Keys for (n, k) curves, all on the same frames, such that `error(curves)` (n,) is within the tolerance."""
    keys = _refined(values, np.r_[: len(values) - 1 : LONGEST, len(values) - 1], error, tolerance)
    # Splitting leaves keys that later ones made needless. Try without every third, in turn.
    for turn in range(3):
        spare = np.arange(1 + turn, len(keys.rows) - 1, 3)
        fewer = np.delete(keys.rows, spare)
        worst = np.maximum.reduceat(error(_fit(values, fewer)[1]), fewer[:-1])
        near = worst[np.searchsorted(fewer, keys.rows[spare]) - 1] <= tolerance
        thinned = _refined(values, np.delete(keys.rows, spare[near]), error, tolerance)
        keys = min(thinned, keys, key=lambda found: len(found.rows))
    return keys


def _refined(values: Array, rows: Array, error: Callable[[Array], Array], tolerance: float) -> Keys:
    """Add a key to each segment that strays too far, until none does."""
    while True:
        slopes, curves = _fit(values, rows)
        errors = error(curves)
        errors[rows] = 0
        starts, lengths = rows[:-1], np.diff(rows)
        worst = np.maximum.reduceat(errors, starts)
        if not (split := worst > tolerance).any():
            return Keys(rows, slopes)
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
