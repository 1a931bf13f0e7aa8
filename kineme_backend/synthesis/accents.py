"""The head's accents on the stresses of speech. Each is a `hit` note, so that an animator can take them over."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.signals import smooth
from .curves import SPLINE_REACH, spline
from .direction import Direction
from .notes import edits
from .notes.excerpt import Excerpt
from .notes.kinds import MAX_SIZE, Hit

ACCENT_HZ = 30
"""Accents lie on frames at this rate and are worked out there, so that they are the same at every frame rate."""
SIZES = (0, 1, 2, 3), (0.0, 1.0, 1.3, 2.2)
"""`accents`, and the size of a hit on the strongest stress. Beyond 2, the head moves more than the actors did."""
USUAL_SPEED, AROUND_S = 12.0, 0.8
"""Those sizes hold where the pitch moves by this many degrees a second within this time."""
SPEED_POWER, SPEED_FACTORS = 0.65, (0.55, 1.5)
"""An accent grows with the movement around it, so that it is neither lost in anger nor a jolt in sadness."""
CLEAR_S = 0.2
"""No accent comes this long before a movement that takes its place."""


class Accents:
    """Those of one take. `frames` are the times at which they need its motion, and there are none without accents."""

    def __init__(
        self, stresses: Array, direction: Direction, seconds: float, taken: Sequence[tuple[float, float]]
    ) -> None:
        """`stresses` are (n, 2) times and strengths. In the stretches that are `taken`, the head nods on cue."""
        self.loop, self.factor = direction.loop, float(np.interp(direction.accents, *SIZES))
        self.period_s = seconds if self.loop else np.inf
        # One that comes just after the end has begun within the take.
        last_s = seconds if self.loop else seconds + edits.HIT_REACH_S
        count = max(round((last_s if self.loop else last_s + AROUND_S + 0.1) * ACCENT_HZ), 1)
        self.rate_hz = count / seconds if self.loop else ACCENT_HZ
        times = stresses[:, 0]
        wanted = (times >= 0) & (times < last_s) & (self.factor > 0 and self.period_s >= edits.HIT_EASE_S)
        for start, end in taken:
            wanted &= (times < start - CLEAR_S) | (end < times)
        rows = (times[wanted] * self.rate_hz).round().astype(int) % count
        # Of lines that overlap, two may be stressed on one frame.
        self.strengths = dict(sorted(zip(rows.tolist(), stresses[wanted, 1].tolist(), strict=True)))
        self.frames = np.arange(count if self.strengths else 0) / self.rate_hz

    def hits(self, pitch: Array) -> list[Hit]:
        """In order of time, for a take whose pitch moves by these degrees at `frames` before any damping."""
        speeds = np.abs(np.diff(pitch, prepend=pitch[-1 if self.loop else 0])) * self.rate_hz
        around = smooth(speeds, np.hanning(2 * round(AROUND_S * ACCENT_HZ) + 1), "wrap" if self.loop else "reflect")
        sizes = self.factor * ((around / USUAL_SPEED) ** SPEED_POWER).clip(*SPEED_FACTORS)
        found = ((row / self.rate_hz, sizes[row] * own) for row, own in self.strengths.items())
        return [Hit(time, time, round(min(float(size), MAX_SIZE), 2)) for time, size in found]

    def change(self, hits: Sequence[Hit], angles: Array) -> Array:
        """What the hits add to a take that has these (n, 3) degrees at `frames`."""
        revised = angles.copy()
        for hit in hits:
            reach = hit.start - edits.HIT_REACH_S, hit.start + edits.HIT_REACH_S
            excerpt = Excerpt.cut(self.frames, revised, *reach, self.period_s)
            excerpt.add_to(revised, edits.hit(hit, excerpt))
        return np.asarray(revised - angles)

    def at(self, change: Array, times: Array) -> Array:
        """A change at `frames`, at other times within the take."""
        margin = 2 * SPLINE_REACH * self.loop
        return spline(np.pad(change, ((margin, margin), (0, 0)), "wrap"), margin + times * self.rate_hz)
