"""The paper's second method: one-hot kinemes, one LSTM layer and a softmax. PyTorch trains it; numpy runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Annotated, Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..storage.keys import Key, stored
from .examples import Examples
from .excerpts import Excerpt
from .settings import TrainingSettings

UNITS = 32
EPOCHS = 20
LEAST_UPDATES = 100
BATCH = 64
LEARNING_RATE = 0.01
WEIGHT_DECAY = 1e-3


def require_torch() -> None:
    if find_spec("torch") is None:
        raise KinemeError("training an LSTM needs PyTorch: install Kineme's `lstm` extra, or choose another method")


def _padded(excerpts: Sequence[Excerpt]) -> tuple[Array, Array]:
    """(excerpts, steps) kinemes, and the (excerpts,) true lengths."""
    lengths = np.array([len(excerpt.kinemes) for excerpt in excerpts])
    ids = np.zeros((len(lengths), lengths.max()), np.int64)
    ids[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate([excerpt.kinemes for excerpt in excerpts])
    return ids, lengths


@stored("Lstm")
@dataclass(frozen=True, eq=False)
class Lstm:
    """The gates are in PyTorch's order: input, forget, cell, output. `inputs` includes their biases."""

    inputs: Annotated[Array, Key("inputs", "kinemes 4 units")]
    recurrent: Annotated[Array, Key("recurrent", "units 4 units")]
    output: Annotated[Array, Key("output", "units emotions")]
    bias: Annotated[Array, Key("bias", "emotions")]

    @classmethod
    def fit(cls, examples: Examples, settings: TrainingSettings) -> "Lstm":
        require_torch()
        import torch

        ids, lengths = map(torch.from_numpy, _padded(examples.excerpts))
        labels, kinemes = torch.from_numpy(examples.labels).long(), settings.codebook.kinemes
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.codebook.seed)
            layer = torch.nn.LSTM(kinemes, UNITS, batch_first=True)
            head = torch.nn.Linear(UNITS, int(labels.max()) + 1)
            optimiser = torch.optim.Adam(
                [*layer.parameters(), *head.parameters()], LEARNING_RATE, weight_decay=WEIGHT_DECAY
            )
            for _ in range(max(EPOCHS, LEAST_UPDATES * BATCH // max(len(labels), BATCH))):
                for batch in torch.randperm(len(labels)).split(BATCH):
                    states = layer(torch.nn.functional.one_hot(ids[batch], kinemes).float())[0]
                    scores = head(states[torch.arange(len(batch)), lengths[batch] - 1])
                    optimiser.zero_grad()
                    torch.nn.functional.cross_entropy(scores, labels[batch]).backward()
                    optimiser.step()
        return cls.from_torch(layer, head)

    @classmethod
    def from_torch(cls, layer: Any, head: Any) -> "Lstm":
        """From a one-layer `torch.nn.LSTM` and the `torch.nn.Linear` on its last state."""
        inputs = layer.weight_ih_l0.T + layer.bias_ih_l0 + layer.bias_hh_l0
        gates = (weights.reshape(-1, 4, layer.hidden_size) for weights in (inputs, layer.weight_hh_l0.T))
        return cls(*(weights.detach().numpy().copy() for weights in (*gates, head.weight.T, head.bias)))

    @property
    def emotions(self) -> int:
        return len(self.bias)

    @property
    def kinemes(self) -> int:
        return len(self.inputs)

    def scores(self, excerpts: Sequence[Excerpt]) -> Array:
        ids, lengths = _padded(excerpts)
        state, cell = np.zeros((2, len(ids), len(self.recurrent)))
        for step, kinemes in enumerate(ids.T):
            gates = (self.inputs[kinemes] + np.tensordot(state, self.recurrent, 1)).swapaxes(0, 1)
            admit, keep, _, show = 0.5 + 0.5 * np.tanh(gates / 2)
            cell = keep * cell + admit * np.tanh(gates[2])
            state = np.where((step < lengths)[:, None], show * np.tanh(cell), state)
        return np.asarray(state @ self.output + self.bias)
