"""The fitted part of a model that performs kinemes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..arrays import Array
from .network import Network
from .senses import SENSES

MANNER = 5
"""A manner is the log speed of pitch, yaw and roll over a few seconds, and the log of how quickly they change."""
PHRASE_S = 4.5
"""About how long one manner lasts."""


@dataclass(frozen=True, eq=False)
class Performer:
    """How kinemes are performed, and what each emotion's recordings were like.

    postures: mean degrees, from the neutral pose.
    manners, spreads: each emotion's manners are `manners[e] + spreads[e] @ z`, with `z` standard normal.
    usual_manner: what the network's manner is measured from.
    style: the name of the style that the model was adapted to, if any.
    """

    network: Network
    emotions: tuple[str, ...]
    postures: Annotated[Array, "emotions 3"]
    manners: Annotated[Array, "emotions 5"]
    spreads: Annotated[Array, "emotions 5 5"]
    usual_manner: Annotated[Array, "5"]
    style: str = ""

    def __post_init__(self) -> None:
        if not 0 < len(self.emotions) == len(self.postures) == len(self.network.gate) - SENSES - MANNER:
            raise ValueError("the performer's arrays do not fit its emotions")


def manner_of(angles: Array) -> Array:
    """(frames, 3) degrees as a (MANNER,) manner."""
    velocity = np.diff(angles, axis=0)
    speeds, changes = np.abs(velocity).mean(axis=0) + 0.003, np.abs(np.diff(velocity, axis=0)).mean(axis=0) + 0.001
    overall = np.linalg.norm(velocity, axis=1) + 0.01
    unevenness = np.log(overall.mean()) - np.log(overall).mean()
    return np.append(np.log(speeds), [2 * np.log(changes.sum() / speeds.sum()), np.log(unevenness + 0.02)])
