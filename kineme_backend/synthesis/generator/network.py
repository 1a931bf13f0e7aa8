"""The continuous model: a small network that gives a mixture of Gaussians over the next few velocities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...core.arrays import Array
from ...storage.keys import Key, stored
from .senses import RECENT, SENSES, STEP

SIZE = 3 * STEP
ROWS, COLUMNS = np.tril_indices(SIZE, -1)
MEANS, SPREADS, LINKS = slice(1, 1 + SIZE), slice(1 + SIZE, 1 + 2 * SIZE), slice(1 + 2 * SIZE, None)
OUTPUTS = 1 + 2 * SIZE + len(ROWS)
"""Each Gaussian's logit, mean, log spread, and the lower triangle that links its dimensions."""
PHASES = 3
SENSE_LIMIT = 5.0
"""Standard deviations. A pose or a speed that was never recorded is treated like the nearest that was."""


def phase_weights(phases: Array) -> Array:
    """(n,) shares of a hop as (n, PHASES) weights of its start, middle and end."""
    return np.stack([(1 - phases) ** 2, 2 * phases * (1 - phases), phases**2], axis=1)


@stored("Network")
@dataclass(frozen=True, eq=False)
class Network:
    """The next `STEP` velocities are `recent @ inertia + (draw @ colour) * roughness`, with `draw` from the mixture.

    centre, scale: standardise the senses.
    ceiling: a roughness that few recorded moments pass.
    first: its rows take the senses, the context, and for each of `PHASES` the ending and the beginning kineme.
    hidden, last: the last row of each is its bias.
    gate: from the senses and the context, how much likelier each kineme is to begin now than the HMM alone says.
    """

    centre: Annotated[Array, Key("centre", "senses")]
    scale: Annotated[Array, Key("scale", "senses")]
    ceiling: Annotated[Array, Key("ceiling", "3")]
    inertia: Annotated[Array, Key("inertia", "recent size")]
    colour: Annotated[Array, Key("colour", "size size")]
    first: Annotated[Array, Key("first", "inputs units")]
    hidden: Annotated[Array, Key("hidden", "layers biased units")]
    last: Annotated[Array, Key("last", "biased outputs")]
    gate: Annotated[Array, Key("gate", "known kinemes")]

    def __post_init__(self) -> None:
        (known, kinemes), (biased, outputs) = self.gate.shape, self.last.shape
        if (
            (len(self.centre), *self.inertia.shape) != (SENSES, 3 * RECENT, SIZE)
            or self.first.shape != (known + 2 * PHASES * kinemes, biased - 1)
            or outputs % OUTPUTS
            or not min(outputs, self.scale.min(), self.ceiling.min()) > 0
        ):
            raise ValueError("the performer's layers do not fit together")

    def standardise(self, senses: Array) -> Array:
        return np.asarray(np.minimum(np.maximum((senses - self.centre) / self.scale, -SENSE_LIMIT), SENSE_LIMIT))


def forward(entry: Array, hidden: Sequence[Array], last: Array) -> tuple[list[Array], Array]:
    """From the first layer's (n, units) sums, each layer's activity and the (n, Gaussians * OUTPUTS) mixture."""
    layers = [np.maximum(entry, 0)]
    for weights in hidden:
        layers.append(layers[-1] + np.maximum(layers[-1].dot(weights[:-1]) + weights[-1], 0))
    return layers, layers[-1].dot(last[:-1]) + last[-1]
