"""An emotion's HMM, which emits all that tells it from another: kinemes, their style, the posture and who performs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..kinemes.hmm import EmotionHmms, Hmm
from ..storage.keys import Key, stored
from .style import STYLE

BEYOND_REACH = 0.35
"""The share by which the head can pass its reach at most."""


@stored("MotionHmm")
@dataclass(frozen=True, eq=False)
class MotionHmm(Hmm):
    """It takes one step a hop. Beside a kineme, each state emits a Gaussian style vector and a posture.

    styles, spreads: a state's style vectors are `styles[s] + spreads[s] @ z`, for a standard normal `z`.
    postures: degrees, measured from neutral's mean.
    reach: the degrees from the mean posture that the head seldom passes.
    pull: how strongly each axis is led back to the posture as it moves. Without it, a long take would wander.
    speakers: how often each of the generator's speakers performs.
    variety: from 0, where the speakers are averaged into one, to 1, where they differ as they were recorded.
    tempo: how fast the motion is played.
    """

    styles: Annotated[Array, Key("styles", f"states {STYLE}")]
    spreads: Annotated[Array, Key("spreads", f"states {STYLE} {STYLE}")]
    postures: Annotated[Array, Key("postures", "states 3")]
    reach: Annotated[Array, Key("reach", "3")]
    pull: Annotated[Array, Key("pull", "3")]
    speakers: Annotated[Array, Key("speakers", "speakers")]
    variety: Annotated[float, Key("variety")] = 1.0
    tempo: Annotated[float, Key("tempo")] = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.speakers.min() < 0 or abs(self.speakers.sum() - 1) > 1e-6:
            raise ValueError("an HMM's speakers must have shares that sum to 1")
        if not (0 < self.variety <= 1 and 0.01 <= self.tempo <= 100 and self.reach.min() > 0 <= self.pull.min()):
            raise ValueError("an HMM's variety, tempo, reach or pull is out of range")

    @cached_property
    def occupancy(self) -> Array:
        """(states,) each one's share of the time in the long run."""
        lazy = (self.transitions + np.eye(len(self.start))) / 2
        shares = self.start @ np.linalg.matrix_power(lazy, 1 << 14)
        return np.asarray(shares / shares.sum())


@stored("MotionHmms")
@dataclass(frozen=True, eq=False)
class MotionHmms(EmotionHmms):
    by_emotion: Annotated[dict[str, MotionHmm], Key("by_emotion")]  # type: ignore[assignment]
