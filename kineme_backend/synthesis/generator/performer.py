"""The fitted part of a model that performs kinemes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...core.arrays import Array
from ...storage.keys import Key, stored
from .manner import MANNER
from .network import Network
from .senses import SENSES

MANNER_LIMIT = 2.5
"""How far a manner may be from the usual one: the network knows nothing beyond."""


@stored("Performer")
@dataclass(frozen=True, eq=False)
class Performer:
    """How kinemes are performed. A persona is one speaker's way of moving, or its mirror image.

    postures: the degrees to add to each emotion's motion, so that neutral's is centred on 0.
    manners: each emotion's mean manner.
    casting: how often each persona performs each emotion.
    habits, spreads: a persona's manners are its emotion's plus `habits[p] + spreads[p] @ z`, for a standard normal `z`.
    corrections, gains: the network performs the manners that are wanted if they are shifted and spread by these.
    usual_manner: what the network's manner is measured from.
    style: the name of the style that the model was adapted to, if any.
    """

    network: Annotated[Network, Key("network")]
    emotions: Annotated[tuple[str, ...], Key("emotions")]
    postures: Annotated[Array, Key("postures", "emotions 3")]
    manners: Annotated[Array, Key("manners", "emotions manner")]
    casting: Annotated[Array, Key("casting", "emotions personas")]
    habits: Annotated[Array, Key("habits", "personas manner")]
    spreads: Annotated[Array, Key("spreads", "personas manner manner")]
    corrections: Annotated[Array, Key("corrections", "emotions manner")]
    gains: Annotated[Array, Key("gains", "manner")]
    usual_manner: Annotated[Array, Key("usual_manner", "manner")]
    style: Annotated[str, Key("style")] = ""

    def __post_init__(self) -> None:
        emotions, personas = self.casting.shape
        sizes = len(self.emotions), len(self.gains), len(self.network.gate)
        if not emotions * personas or sizes != (emotions, MANNER, SENSES + MANNER + emotions + personas):
            raise ValueError("the performer's arrays do not fit together")

    def contexts(
        self, mixes: Array, normals: Array, uniforms: Array, shifts: Array | float = 0.0, variety: Array | float = 1.0
    ) -> Array:
        """The network's (hops, MANNER + emotions + personas) context.

        mixes: (hops, emotions) shares. normals, uniforms: as from `manner.luck`. shifts: (hops, MANNER) to add.
        variety: (hops, 1), from 0 for the emotion's average persona and manner to 1 for all that was recorded.
        """
        casting = mixes @ self.casting
        personas = (casting.cumsum(axis=1)[:, :-1] < uniforms[:, None]).sum(axis=1)
        varied = self.habits[personas] + np.einsum("nij,nj->ni", self.spreads[personas], normals)
        manners = mixes @ (self.manners + self.corrections) - self.usual_manner + shifts + variety * self.gains * varied
        casting += variety * ((personas[:, None] == np.arange(len(self.habits))) - casting)
        return np.hstack([np.clip(manners, -MANNER_LIMIT, MANNER_LIMIT), mixes, casting])
