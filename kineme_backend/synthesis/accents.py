"""The head's accents on the stresses of speech. Each is a `hit` note, so that an animator can take them over."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from .curves import SPLINE_REACH, spline
from .direction import Direction
from .gestures import luck_at
from .hmm import MotionHmm
from .notes import edits
from .notes.excerpt import Excerpt
from .notes.kinds import MAX_SIZE, Hit
from .speech import Speech
from .style import SPEEDS

ACCENT_HZ = 30
"""Accents lie on frames at this rate and are worked out there, so that they are the same at every frame rate."""
FULL_SIZE, FULL_SPEED = 1.0, 12.0
"""The size of a hit on the strongest stress, for an emotion whose pitch has this many degrees a second."""
LIVELINESS = (0.4, 1.5)
"""The least and the most by which an emotion scales its accents."""
LUCK = 0.15
"""The share by which a size varies with the seed."""


def liveliness(hmm: MotionHmm, rate_hz: float) -> float:
    """A factor on the accents, which keeps them in proportion to the emotion's own movement."""
    speed = np.exp(hmm.occupancy @ hmm.styles[:, SPEEDS][:, 0]) * rate_hz * hmm.tempo
    return float(np.clip(speed / FULL_SPEED, *LIVELINESS))


def accents(speech: Speech, direction: Direction, factors: Array | float = 1.0) -> list[Hit]:
    """One on each stress, in order of time. `factors` has one for each stress."""
    times, strengths = speech.stresses.T
    luck = [luck_at(time, direction.seed).uniform(1 - LUCK, 1 + LUCK) for time in times.tolist()]
    sizes = (FULL_SIZE * direction.accents * strengths * factors * luck).clip(0, MAX_SIZE).round(2)
    # Of lines that overlap, two may be stressed on one frame.
    largest = dict(sorted(zip(((times * ACCENT_HZ).round() / ACCENT_HZ).tolist(), sizes.tolist(), strict=True)))
    return [Hit(time, time, size) for time, size in largest.items() if size]


class Accents:
    """Hits on a take of that length. `frames` are the times at which they need its angles."""

    def __init__(self, hits: Sequence[Hit], seconds: float, loop: bool) -> None:
        self.period_s = seconds if loop else np.inf
        # One that comes just after the end has begun within the take.
        last_s = seconds if loop else seconds + edits.HIT_REACH_S
        self.hits = [hit for hit in hits if 0 <= hit.start < last_s and self.period_s >= edits.HIT_EASE_S]
        count = round((seconds if loop else last_s + edits.HIT_REACH_S) * ACCENT_HZ) if self.hits else 0
        self.rate_hz = count / seconds if loop else ACCENT_HZ
        self.frames = np.arange(count) / self.rate_hz if count else np.zeros(0)

    def change(self, angles: Array, times: Array) -> Array:
        """The (times, 3) degrees to add to a take that has these angles at `frames`."""
        revised = angles.copy()
        for hit in self.hits:
            reach = hit.start - edits.HIT_REACH_S, hit.start + edits.HIT_REACH_S
            excerpt = Excerpt.cut(self.frames, revised, *reach, self.period_s)
            excerpt.add_to(revised, edits.hit(hit, excerpt))
        change, margin = revised - angles, 2 * SPLINE_REACH * (self.period_s < np.inf)
        return spline(np.pad(change, ((margin, margin), (0, 0)), "wrap"), margin + times * self.rate_hz)
