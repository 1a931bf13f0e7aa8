"""The chest's movement: a response to the head, a sway of its own, and breathing.

The first two are learnt. Recorded chests do not follow the head: they give way against its quick movements, and
otherwise move when it does, but in directions of their own. The breathing is authored.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..core.signals import filtered, gaussian, smooth
from ..storage.keys import Key, stored
from .curves import ease, overshoot, posture_of
from .ticks import RATE_HZ, Ticks, beginnings, count, latest, widened

BANDS_S = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
"""The sway is a sum of noises that are smoothed by Gaussians of these widths."""
REACH_S = 1.0
"""The chest depends on the head within this time."""
USUAL_DEG_S = 20.0
FREE_DEG, GIVE = 15.0, 0.6
"""However wild the head is, the chest stays within this share more than these degrees."""
BREATH_S, BREATH_DEG = 4.0, 0.8
INHALING_S, EXHALING_S, SPOKEN_BREATH_DEG = 0.5, 2.0, 1.2
MOST_GAIN = 2.0


@stored("Chest")
@dataclass(frozen=True, eq=False)
class Chest:
    """The axes are pitch, yaw and roll.

    response: the chest's degrees on each axis for each degree that the head turns on each, in the ticks around.
    sizes, exponents: each band's spread in degrees at the head's usual speed, and the power of the speed that it has.
    mixing: gives independent noises the correlation of the chest's axes.
    """

    response: Annotated[Array, Key("response", f"3 3 {2 * count(REACH_S) + 1}")]
    sizes: Annotated[Array, Key("sizes", f"{len(BANDS_S)} 3")]
    exponents: Annotated[Array, Key("exponents", f"{len(BANDS_S)}")]
    mixing: Annotated[Array, Key("mixing", "3 3")]

    def __post_init__(self) -> None:
        if (self.exponents < 0).any() or any(np.abs(values).max() > 100 for values in vars(self).values()):
            raise ValueError("the chest's numbers are out of range")

    def responding(self, head: Array) -> Array:
        """(ticks, 3) degrees from the head's. A head that holds any pose leaves the chest upright."""
        steps = steps_of(head).T
        return np.column_stack([sum(map(filtered, steps, weights)) for weights in self.response])

    def spreads(self, head: Array) -> Array:
        """(bands, ticks, 3) degrees of sway that go with the head's."""
        return np.asarray(self.sizes[:, None] * activity(head) ** self.exponents[:, None, None])

    def moved(self, ticks: Ticks, head: Array, speaking: Array | None = None) -> Array:
        """(ticks, 3) degrees from the head's. `speaking` says which ticks are within a phrase."""
        noises = ticks.draws("sway", 3 * len(BANDS_S)).reshape(len(BANDS_S), 3, -1)
        chest = self.responding(head)
        for noise, width_s, spread in zip(noises, BANDS_S, self.spreads(head), strict=True):
            chest += spread * (_smoothed(noise.T, width_s, ticks) @ self.mixing)
        chest[:, 0] += breathing(ticks, np.zeros(len(ticks), bool) if speaking is None else speaking)
        return np.asarray(chest - overshoot(chest, np.array(FREE_DEG), GIVE))

    def change(self, chest: Array, old: Array, new: Array) -> Array:
        """What to add to a chest's (ticks, 3) degrees when the head's change from `old` to `new`."""
        own = chest - self.responding(old)
        # The sway grows or calms about its posture, as the head does under `scale`.
        before, after = (activity(head, BANDS_S[2:3])[0] + 0.02 for head in (old, new))
        gains = np.minimum(after / before, MOST_GAIN) ** np.where(after < before, 1, self.exponents.mean())
        return np.asarray(self.responding(new - old) + (gains - 1) * (own - posture_of(own, RATE_HZ)))


def steps_of(head: Array) -> Array:
    """(ticks, 3) degrees since the tick before."""
    return np.diff(head, axis=0, prepend=head[:1])


def activity(head: Array, bands_s: tuple[float, ...] = BANDS_S) -> Array:
    """(bands, ticks, 3) the head's speed against `USUAL_DEG_S`, over a longer time for a slower band.

    Each axis has a share of the others' speed, because a body moves as a whole.
    """
    # The smoothing keeps a tracker's jitter from counting as movement.
    speeds = np.abs(steps_of(smooth(head, np.hanning(7)))) * RATE_HZ / USUAL_DEG_S
    speeds = speeds + speeds.mean(axis=1, keepdims=True)
    reaches = [count(min(0.1 + 3 * width_s, REACH_S - 0.1)) for width_s in bands_s]
    means = {reach: smooth(speeds, np.hanning(2 * reach + 3)[1:-1]) for reach in set(reaches)}
    return np.array([means[reach] for reach in reaches])


def _smoothed(draws: Array, width_s: float, ticks: Ticks) -> Array:
    """Uniform (ticks, k) draws as smooth noise with a spread of 1."""
    weights = gaussian(width_s * RATE_HZ)
    noise = filtered(draws - 0.5, weights * np.sqrt(12 / (weights @ weights)))
    # What is slower than a short loop would be a lean that never changes.
    return noise * min(1, ticks.period_s / (4 * width_s)) if ticks.period_s else noise


def breathing(ticks: Ticks, speaking: Array) -> Array:
    """(ticks,) degrees of pitch: even at rest, and in speech a quick breath before a phrase that is slowly spent."""
    rate_hz = round(ticks.period_s / BREATH_S) / ticks.period_s if ticks.period_s else 1 / BREATH_S
    wander, depth = _smoothed(ticks.draws("breath", 2).T, BANDS_S[-1], ticks).T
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
