"""The notes that add a movement to the take: gestures and kinemes. A move's time 0 is its note's start."""

import numpy as np

from ...core.arrays import Array
from ..curves import ease, within_limits
from ..gestures import Move, gesture_move
from ..sequence import EDGE_S, KinemeMove
from .excerpt import Excerpt
from .kinds import REACH_S, GestureNote, KinemeNote, Note

QUICKEST = 1.4
"""The most by which a gesture is sped up, so that it ends within the note's reach."""
SHORTEST_RETURN_S = 0.6
"""The least time in which the head comes back from where a kineme ends."""


def fitted_gesture(note: GestureNote, seed: int) -> Move:
    move = gesture_move(note.gesture, np.random.default_rng(seed))
    tempo = move.end / _room_s(note)
    return Move(move.times / tempo, move.poses) if 1 < tempo <= QUICKEST else move


def gesture_change(note: GestureNote, move: Move, excerpt: Excerpt) -> Array:
    """The (n, 3) degrees to add."""
    change = np.zeros_like(excerpt.angles)
    move.add_to(change, excerpt.times - note.start)
    return _limited(change, excerpt)


def kineme_change(note: KinemeNote, move: KinemeMove, excerpt: Excerpt) -> Array:
    """The (n, 3) degrees to add. The head comes back early if the note's reach calls for that."""
    change, since = np.zeros_like(excerpt.angles), excerpt.times - note.start
    move.add_to(change, since)
    over_s = max(_room_s(note), move.end + SHORTEST_RETURN_S)
    over_s, return_s = (over_s, over_s - move.end) if over_s < move.times[-1] else (move.times[-1], EDGE_S)
    # Left alone, its spline neither starts nor stops quite at rest.
    return _limited(change * (ease(since / EDGE_S) * ease((over_s - since) / return_s))[:, None], excerpt)


def _room_s(note: Note) -> float:
    return note.end - note.start + REACH_S - 1e-6


def _limited(change: Array, excerpt: Excerpt) -> Array:
    """Slowed toward the neck's limits. A take that is beyond them counts as at them, so that it can still turn back."""
    base = within_limits(excerpt.angles)
    return np.asarray(within_limits(base + change) - within_limits(base))
