"""The notes that add a movement to the take: gestures and kinemes."""

import numpy as np

from ...core.arrays import Array
from ..curves import within_limits
from ..gestures import Move, gesture_move
from ..sequence import KinemeMove
from .excerpt import Excerpt
from .kinds import REACH_S, GestureNote

QUICKEST = 1.4
"""The most by which a gesture is sped up, so that it ends within the note's reach."""


def note_move(note: GestureNote, seed: int) -> Move:
    """From time 0."""
    move = gesture_move(note.gesture, np.random.default_rng(seed))
    tempo = move.end / (note.end - note.start + REACH_S - 1e-6)
    return Move(move.times / tempo, move.poses) if 1 < tempo <= QUICKEST else move


def added(move: Move | KinemeMove, start: float, excerpt: Excerpt) -> Array:
    """The (n, 3) degrees to add for a move whose time 0 is at `start`. It slows down toward the neck's limits."""
    change = np.zeros_like(excerpt.angles)
    move.add_to(change, excerpt.times - start)
    # A take that is beyond the limits counts as being at them, so that it can still turn back.
    base = within_limits(excerpt.angles)
    return np.asarray(within_limits(base + change) - within_limits(base))
