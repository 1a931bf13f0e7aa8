"""Movements on cue: gestures, and a listener's nods. Their shapes are authored."""

from collections.abc import Iterator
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
AGREEMENT_SIZES, AGREEMENT_GAP_S = (0.4, 0.7), (0.3, 1.0)
"""From never nodding to always, by the time until the next phrase ends."""
AGREEMENT_DELAY_S = (-0.25, 0.35)
"""From the end of a phrase. Listeners differ by a nod's length, so that they are not in unison."""
ASIDE_EVERY_S, ASIDE_CHANCE, ASIDE_SIZES = 4.0, 0.65, (0.3, 0.5)
"""Within a long phrase, a listener has this chance of a smaller nod in each such time."""
ASIDE_CLEAR_S = (0.35, 1.2)
"""The phrase goes on for this long before and after such a nod begins."""
DOUBLE_NOD_TEMPO = 1.2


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


def agreements(hearing: Speech, seed: int, speaking: Speech | None = None) -> list[Move]:
    """A listener's nods in order of time, but for those during which it speaks itself."""
    nods = sorted([*_nods_at_ends(hearing, seed), *_nods_within(hearing, seed)], key=lambda nod: nod.times[0])
    starts, ends = speaking.phrases.T if speaking else np.zeros((2, 0))
    return [nod for nod in nods if not ((starts < nod.times[-1]) & (nod.times[0] < ends)).any()]


def _nods_at_ends(speech: Speech, seed: int) -> Iterator[Move]:
    """One as a phrase ends, unless another is about to, and sometimes two before a long pause.

    A nod looks only ahead, by a second. Its own length uses up what may depend on the sound before it, so only one
    that begins early can be double.
    """
    starts, ends = np.sort(speech.phrases, axis=0).T
    # The edges are sorted apart, so where phrases overlap the pause is negative.
    for end, next_start, next_end in np.c_[ends, np.r_[starts, np.inf][1:], np.r_[ends, np.inf][1:]].tolist():
        rng = luck_at(end, seed)
        gap_s, size, delay_s = (rng.uniform(*own) for own in (AGREEMENT_GAP_S, AGREEMENT_SIZES, AGREEMENT_DELAY_S))
        if next_end - end >= gap_s:
            twice = delay_s < -0.05 and next_start - end >= AGREEMENT_GAP_S[1]
            yield gesture_move(Gesture("nod", end + delay_s, size, 1 + twice), rng, DOUBLE_NOD_TEMPO if twice else 1)


def _nods_within(speech: Speech, seed: int) -> Iterator[Move]:
    """Now and then in a long phrase. The times come from the seed alone, so that no phrase's start moves them."""
    before_s, after_s = ASIDE_CLEAR_S
    starts, ends = speech.phrases.T
    slots = {slot for first, last in (speech.phrases // ASIDE_EVERY_S).astype(int) for slot in range(first, last + 1)}
    for slot in sorted(slots):
        rng = luck_at(slot * ASIDE_EVERY_S, seed)
        time = slot * ASIDE_EVERY_S + rng.uniform(0, ASIDE_EVERY_S - after_s)
        if rng.random() < ASIDE_CHANCE and ((starts < time - before_s) & (time + after_s < ends)).any():
            yield gesture_move(Gesture("nod", time, rng.uniform(*ASIDE_SIZES)), rng)


def luck_at(time: float, seed: int) -> np.random.Generator:
    """A stream for the move at that millisecond, which no other move disturbs."""
    return np.random.default_rng([round(time * 1000) % 2**32, seed])
