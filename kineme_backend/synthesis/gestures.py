"""Movements on cue: gestures, the accents of speech, and a listener's nods. Their shapes are authored."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from .curves import ease
from .direction import Gesture
from .speech import Speech

REACH_DEG = {
    "nod": (-11.0, 0.0, 0.0),
    "shake": (0.0, 12.0, 1.5),
    "tilt-left": (-1.0, 2.0, -14.0),
    "tilt-right": (-1.0, -2.0, 14.0),
    "turn-left": (-1.5, 30.0, -2.5),
    "turn-right": (-1.5, -30.0, 2.5),
}
"""Pitch, yaw and roll at size 1."""
PATTERNS = {
    "nod": ((0.27, 1.0), (0.3, -0.1)),
    "shake": ((0.28, 1.0), (0.3, -1.0)),
    "tilt": ((0.5, 1.0), (0.6, 0.92), (0.65, 0.0)),
    "turn": ((0.55, 1.0), (0.7, 0.96), (0.7, 0.0)),
}
"""One repeat, as the seconds that each stroke takes and the share of the reach at which it ends."""
SETTLE_S = 0.3
OVERLAP = 1.45
"""Strokes last this much longer than their turn, so that one flows into the next."""
ACCENT_DEG, ACCENT_S = 3.5, 0.2
AGREEMENT_SIZE, AGREEMENT_GAP_S = 0.55, 1.0


@dataclass(frozen=True, eq=False)
class Move:
    """Strokes from one pose to the next, out from 0 and back to it: (n + 1,) times and (n + 1, 3) degrees."""

    times: Array
    poses: Array

    @property
    def end(self) -> float:
        return float(self.times[-2] + OVERLAP * (self.times[-1] - self.times[-2]))

    def add_to(self, angles: Array, times: Array) -> None:
        """Add to (n, 3) degrees at rising times."""
        own = slice(*times.searchsorted([self.times[0], self.end]))
        done = ease((times[own, None] - self.times[:-1]) / (OVERLAP * np.diff(self.times)))
        angles[own] += done @ np.diff(self.poses, axis=0)


def gesture_move(gesture: Gesture, rng: np.random.Generator, tempo: float = 1.0) -> Move:
    """No two are quite alike, repeats fade, and a larger gesture takes a little longer."""
    strokes = np.tile(PATTERNS[gesture.kind.partition("-")[0]], (gesture.repeats, 1))
    seconds, shares = strokes.T * rng.uniform(0.92, 1.08, strokes.T.shape)
    shares *= np.linspace(1, max(0.65, 0.93 ** len(shares)), len(shares))
    if shares[-1]:
        seconds, shares = np.append(seconds, SETTLE_S), np.append(shares, 0)
    reach = gesture.size * (REACH_DEG[gesture.kind] + rng.normal(0, 0.5, 3))
    seconds *= max(gesture.size, 0.5) ** 0.25 / tempo
    return Move(gesture.time + np.r_[0, seconds.cumsum()], np.outer(np.r_[0, shares], reach))


def accents(speech: Speech, rng: np.random.Generator) -> list[Move]:
    """A small beat that bottoms out on each stress."""
    moves = []
    for time, strength in speech.stresses:
        reach = ACCENT_DEG * strength * rng.normal((-1, 0, 0), (0.2, 0.35, 0.2))
        times = time + ACCENT_S * rng.uniform(0.9, 1.2) * np.array([-2.2, -1.2, -0.2, 1.2])
        moves.append(Move(times, np.outer([0, -0.25, 1, 0], reach)))
    return moves


def agreements(speech: Speech, rng: np.random.Generator) -> list[Move]:
    """A listener's nod as each phrase ends, twice after some of the long ones."""
    moves, free = [], -np.inf
    for start, end in speech.phrases[speech.phrases[:, 1].argsort()].tolist():
        if end >= free:
            repeats = 1 + (end - start > 2 and rng.random() < 0.5)
            moves.append(gesture_move(Gesture("nod", end - 0.05, AGREEMENT_SIZE * rng.uniform(0.8, 1.2), repeats), rng))
            free = end + AGREEMENT_GAP_S
    return moves
