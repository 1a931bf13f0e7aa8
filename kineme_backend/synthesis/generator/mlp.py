"""A multilayer perceptron with residual layers, as plain arrays."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...core.arrays import Array
from ...storage.keys import Key, stored


@stored("Mlp")
@dataclass(frozen=True, eq=False)
class Mlp:
    """The last row of `last`, and of each of `hidden`, is its bias."""

    first: Annotated[Array, Key("first", "inputs units")]
    hidden: Annotated[Array, Key("hidden", "layers biased units")]
    last: Annotated[Array, Key("last", "biased outputs")]

    def __post_init__(self) -> None:
        if len(self.last) != self.first.shape[1] + 1:
            raise ValueError("the network's layers do not fit together")

    @classmethod
    def random(cls, inputs: int, units: int, layers: int, outputs: int, rng: np.random.Generator) -> "Mlp":
        """With small weights, for training to begin from."""
        shapes = (inputs, units), (layers, units + 1, units), (units + 1, outputs)
        return cls(
            *(
                rng.normal(0, size, shape).astype(np.float32)
                for shape, size in zip(shapes, (0.08, 0.05, 0.005), strict=True)
            )
        )

    @property
    def weights(self) -> list[Array]:
        return [self.first, *self.hidden, self.last]

    def forward(self, entry: Array) -> tuple[list[Array], Array]:
        """From the first layer's (..., units) sums, each layer's activity and the (..., outputs)."""
        layers = [np.maximum(entry, 0)]
        for weights in self.hidden:
            layers.append(layers[-1] + np.maximum(layers[-1] @ weights[:-1] + weights[-1], 0))
        return layers, layers[-1] @ self.last[:-1] + self.last[-1]
