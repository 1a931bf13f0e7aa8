"""Passing from one motion to another that has nothing to do with it, without a dip in energy or a lurch.

The slow part of the motion takes longer to pass over than the fast part does.
"""

import numpy as np

from ...core.arrays import Array

SLOW_S, FAST_S = 3.0, 1.0


class Crossfade:
    """A weighted sum of equal power: independent motions add up as their squares do."""

    def __init__(self, count: int) -> None:
        self.sums, self.powers = np.zeros((count, 6)), np.zeros((count, 6))

    def add(self, rows: Array | slice, parts: Array, weights: Array) -> None:
        """(n, 6) slow and fast degrees, with (n, 2) weights for the two."""
        weights = weights.repeat(3, axis=1)
        self.sums[rows] += weights * parts
        self.powers[rows] += weights**2

    def result(self) -> Array:
        return np.asarray(self.sums / np.sqrt(self.powers))
