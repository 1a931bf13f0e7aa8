"""How much a head moves from frame to frame, and where that is more than a tracker's jitter."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..core.arrays import Array, runs
from ..core.signals import smooth
from .signals import UP, Piece, Space, highest, slope

LEAST_REACH = {"angles": (2.0, 15), "picture": (2.1, 75)}
"""A movement covers this many degrees or pixels within this many frames. Some trackers flip between whole pixels."""


def energy(piece: Piece) -> Array:
    """(n,) speed and acceleration together, in degrees or pixels a frame."""
    velocity = slope(piece.values, 1)
    velocity[:, UP] *= 1.5  # Heads nod through less than they turn.
    return smooth(np.linalg.norm(velocity, axis=1) + 2 * np.linalg.norm(slope(velocity, 1), axis=1), 3)


def jitter_energy(pieces: Sequence[Piece], energies: Sequence[Array]) -> float:
    """The energy that jitter alone seldom reaches.

    The quietest frames show it, unless the head never rests. Then the part that is too quick for a head does.
    """
    deviation = np.sqrt(np.average([piece.noise for piece in pieces], weights=[len(level) for level in energies]))
    return float(min(2.6 * np.percentile(np.concatenate(energies), 10), 4 * deviation))


def beyond_jitter(piece: Piece, energy: Array, jitter: float, space: Space) -> Array:
    """(n,) whether the head really moves at or near each frame."""
    least, frames = LEAST_REACH[space]
    values = smooth(piece.values, 1)
    reach = (highest(values, frames) + highest(-values, frames)).max(axis=1)
    return np.asarray((reach >= least) & (highest(energy, 12) > 1.5 * jitter))


def bridged(moving: Array, margin: int) -> Array:
    """With each pause of at most `margin` frames between two movements filled."""
    moving = moving.copy()
    starts, ends = runs(moving)
    for end, start in zip(ends[:-1], starts[1:], strict=True):
        moving[end:start] = start - end <= margin
    return moving


def stretches(moving: Array, least: int) -> list[tuple[int, int]]:
    """The first frame, and the one after the last, of each movement of at least `least` frames."""
    return [(int(start), int(end)) for start, end in zip(*runs(moving), strict=True) if end - start >= least]


def parts(scores: Array, least: int) -> list[tuple[int, int]]:
    """One movement, cut where the best of its (n, kinds) scores changes for at least `least` frames."""
    best = scores.argmax(axis=1)
    edges = np.r_[0, np.flatnonzero(np.diff(best)) + 1, len(best)]
    lasting = [(start, end) for start, end in pairwise(edges) if end - start >= least]
    cuts = [int(one[1] + other[0]) // 2 for one, other in pairwise(lasting) if best[one[0]] != best[other[0]]]
    return list(pairwise([0, *cuts, len(best)]))
