"""The chest's movement: a response to the head, a sway of its own, and breathing.

The first two are learnt. Recorded chests do not follow the head: they give way against it a little, and
otherwise move when it does, but in directions of their own. The breathing is authored.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..core.signals import smooth
from ..storage.keys import Key, stored
from .curves import ease, overshoot, posture_of
from .ticks import RATE_HZ, Ticks, beginnings, count, latest, widened

BANDS_S = (0.05, 0.1, 0.2, 0.4, 0.8)
"""The sway is a sum of noises that are smoothed by Gaussians of these widths."""
REACH_S = 1.0
"""The chest depends on the head within this time."""
USUAL_DEG_S, POWER = 20.0, 0.9
"""The sway grows as this power of the head's speed. At the recordings' 0.6, an idle chest outdoes its head."""
FASTEST = 3.0
"""Times the usual speed. The sway grows no further, so one quick turn does not throw the chest about."""
OTHER_AXES = 0.5
"""Of the mean speed of all axes, which counts for each, because a body moves as a whole."""
BALANCE_DEG = 20.0
"""The chest leans against a head that is away from its posture by up to about this much."""
FREE_DEG, GIVE = 15.0, 0.6
"""However wild the head is, the chest stays within this share more than these degrees."""
BREATH_S, BREATH_DEG, BREATH_VARIES_S = 4.0, 0.8, 1.6
INHALING_S, EXHALING_S, SPOKEN_BREATH_DEG = 0.5, 2.0, 1.2
MOST_GAIN = 1.5


@stored("Chest")
@dataclass(frozen=True, eq=False)
class Chest:
    """The axes are pitch, yaw and roll.

    response: the chest's degrees on each axis for each degree that the head turns on each, in the ticks around.
    balance: its degrees for each degree that the head stays away from its posture on the same axis.
    sizes: each band's spread in degrees at the head's usual speed.
    mixing: gives independent noises the correlation of the chest's axes.
    """

    response: Annotated[Array, Key("response", f"3 3 {2 * count(REACH_S) + 1}")]
    balance: Annotated[Array, Key("balance", "3")]
    sizes: Annotated[Array, Key("sizes", f"{len(BANDS_S)} 3")]
    mixing: Annotated[Array, Key("mixing", "3 3")]

    def __post_init__(self) -> None:
        if any(np.abs(values).max() > 100 for values in vars(self).values()):
            raise ValueError("the chest's numbers are out of range")

    def responding(self, head: Array) -> Array:
        """(ticks, 3) degrees from the head's. They return to 0 while it holds any pose."""
        steps, chest = np.pad(steps_of(head).T, ((0, 0), (count(REACH_S),) * 2)), np.zeros(head.shape)
        # By symmetry, pitch has nothing to do with yaw or roll.
        for axis, source in np.argwhere(np.abs(self.response).max(axis=2) > 1e-9).tolist():
            chest[:, axis] += np.correlate(steps[source], self.response[axis, source], "valid")
        return chest

    def moved(self, ticks: Ticks, head: Array, own: Array | None = None, speaking: Array | None = None) -> Array:
        """(ticks, 3) degrees from the head's.

        own: the head's degrees without its posture and its gestures, if those are known. A gesture has to read, so the
            chest neither sways with it nor leans against it.
        speaking: (ticks,) whether each is within a phrase.
        """
        own = head if own is None else own
        chest = self.responding(head) + self.balance * leaning(own)
        for width_s, sizes in zip(BANDS_S, self.sizes, strict=True):
            chest += sizes * activity(own, width_s) * (ticks.noise(f"sway {width_s}", width_s, 3) @ self.mixing)
        chest[:, 0] += breathing(ticks, np.zeros(len(ticks), bool) if speaking is None else speaking)
        return np.asarray(chest - overshoot(chest, np.array(FREE_DEG), GIVE))

    def change(self, chest: Array, old: Array, new: Array) -> Array:
        """What to add to a chest's (ticks, 3) degrees when the head's change from `old` to `new`."""
        own = chest - self.responding(old)
        # The sway grows or calms about its posture, as the head does under `scale`.
        before, after = (activity(head, BANDS_S[1]) + 0.02 for head in (old, new))
        gains = np.minimum(after / before, MOST_GAIN)
        return np.asarray(self.responding(new - old) + (gains - 1) * (own - posture_of(own, RATE_HZ)))


def steps_of(head: Array) -> Array:
    """(ticks, 3) degrees since the tick before."""
    return np.diff(head, axis=0, prepend=head[:1])


def leaning(head: Array) -> Array:
    """The degrees from the head's posture that the chest balances."""
    return np.asarray(BALANCE_DEG * np.tanh(head / BALANCE_DEG))


def activity(head: Array, width_s: float) -> Array:
    """(ticks, 3) factors on a band of sway. A slower band goes with slower movement, and over a longer time."""
    # Even the least smoothing keeps a tracker's jitter from counting as movement.
    smoothing = min(count(0.1 + width_s), count(REACH_S / 2) - 2)
    around = min(count(0.1 + 3 * width_s), count(REACH_S) - smoothing)
    speeds = np.abs(steps_of(smooth(head, np.hanning(2 * smoothing + 1)))) * RATE_HZ / USUAL_DEG_S
    speeds += OTHER_AXES * speeds.mean(axis=1, keepdims=True)
    return np.asarray(smooth(FASTEST * np.tanh(speeds / FASTEST), np.hanning(2 * around + 3)[1:-1]) ** POWER)


def breathing(ticks: Ticks, speaking: Array) -> Array:
    """(ticks,) degrees of pitch: even at rest, and in speech a quick breath before a phrase that is slowly spent."""
    rate_hz = round(ticks.period_s / BREATH_S) / ticks.period_s if ticks.period_s else 1 / BREATH_S
    wander, depth = ticks.noise("breath", BREATH_VARIES_S, 2).T
    start = Ticks(np.zeros(1, int), ticks.seed).draws("first breath")[0]
    phase = 2 * np.pi * (rate_hz * ticks.times + start + 0.12 * wander)
    # Breathing in takes less time than breathing out.
    resting = BREATH_DEG / 2 * (1 + 0.2 * depth) * np.sin(phase + 0.3 * np.sin(phase))
    if not speaking.any():
        return np.asarray(resting)
    begins = np.roll(beginnings(widened(speaking, 0, 0.25)), -count(INHALING_S))
    since = (np.arange(len(ticks)) - latest(begins)) / RATE_HZ
    spent = 1 - ease((since - INHALING_S) / EXHALING_S)
    spent[: begins.argmax() if begins.any() else None] = 0
    # Each breath fills the lungs from wherever the last one left them.
    left = np.roll(spent, 1)[latest(begins)]
    filled = SPOKEN_BREATH_DEG * spent * (left + (1 - left) * ease(since / INHALING_S))
    talking = smooth(1.0 * widened(speaking, INHALING_S, 0.3), np.hanning(RATE_HZ + 1))
    return np.asarray(resting + smooth(filled, 2.0) - talking * (resting + BREATH_DEG / 2))
