"""A token is what begins in a hop: a kineme, at one of a few sizes.

The codebook scales every window alike. Told the size too, the network knows a second ahead whether a large stroke or a
hold is coming, which it could not tell from the last few frames.
"""

import numpy as np

from ...core.arrays import Array

LEVELS = 6
LEVEL_SHARES = (0.3, 0.5, 0.7, 0.87, 0.96)
"""Of the recorded windows, below each edge between two levels."""


def sizes_of(windows: Array) -> Array:
    """(n, window, 3) degrees as (n,) mean degrees a frame."""
    return np.asarray(np.linalg.norm(np.diff(windows, axis=1), axis=2).mean(axis=1))


def token_inputs(kinemes: int) -> Array:
    """For the token `kineme * LEVELS + level`, a row with both of them one-hot. The last row is for no token."""
    kineme, level = np.divmod(np.arange(kinemes * LEVELS), LEVELS)
    return np.pad(np.c_[np.eye(kinemes)[kineme], np.eye(LEVELS)[level]], ((0, 1), (0, 0))).astype(np.float32)
