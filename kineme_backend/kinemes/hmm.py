"""One hidden Markov model over kinemes for each emotion.

hmmlearn works through sequences one at a time, which is slow for a corpus of short clips. This works through all of
them together, a step at a time, and the tests check it against hmmlearn.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..arrays import Array
from .sequence import KinemeSequence

Kinemes = KinemeSequence | Array
"""A motion's kinemes, or just their numbers."""


def split_at_gaps(sequence: Kinemes) -> list[Array]:
    return sequence.pieces() if isinstance(sequence, KinemeSequence) else [np.asarray(sequence, int)]


class Packed:
    """Sequences laid out step by step, longest first, so that those still running are always the first few.

    symbols: (total,) every sequence's first kineme, then every second one, and so on.
    owners: (total,) which of the sequences each belongs to.
    steps: for each step, its slice of those two.
    """

    def __init__(self, sequences: Sequence[Array]) -> None:
        lengths = np.array([len(sequence) for sequence in sequences], int)
        owners = np.repeat(np.arange(len(lengths)), lengths)
        positions = np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]
        order = np.lexsort((-lengths[owners], positions))
        self.count = len(lengths)
        self.symbols = np.concatenate([np.empty(0, int), *sequences])[order]
        self.owners = owners[order]
        edges = [0, *np.bincount(positions).cumsum().tolist()]
        self.steps = list(map(slice, edges, edges[1:]))


@dataclass(frozen=True, eq=False)
class Hmm:
    """Probabilities: of the first state, of the next state given this one, and of a kineme given the state."""

    start: Annotated[Array, "states"]
    transitions: Annotated[Array, "states states"]
    emissions: Annotated[Array, "states kinemes"]

    def __post_init__(self) -> None:
        for table in (self.start, self.transitions, self.emissions):
            if table.min() <= 0 or np.abs(table.sum(axis=-1) - 1).max() > 1e-6:
                raise ValueError("an HMM's probabilities must be positive and sum to 1")

    def forward(self, packed: Packed) -> tuple[Array, Array]:
        """The (total, states) beliefs given the kinemes so far, and each kineme's (total,) chance given its past."""
        beliefs, chances = self.emissions.T[packed.symbols], np.empty(len(packed.symbols))
        expected, ones = self.start[None], np.ones(len(self.start))
        for step in packed.steps:
            now = beliefs[step]
            now *= expected[: len(now)]
            chances[step] = now @ ones
            now /= chances[step, None]
            expected = now @ self.transitions
        return beliefs, chances

    def log_likelihood(self, sequence: Kinemes) -> float:
        return float(np.log(self.forward(Packed(split_at_gaps(sequence)))[1]).sum())

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """(count,) kinemes."""
        transitions, draws = self.transitions.cumsum(axis=1)[:, :-1], rng.random((count, 2))
        states, bounds = np.empty(count, int), self.start.cumsum()[:-1]
        for step, draw in enumerate(draws[:, 0]):
            states[step] = bounds.searchsorted(draw)
            bounds = transitions[states[step]]
        return np.asarray((self.emissions.cumsum(axis=1)[states, :-1] < draws[:, 1:]).sum(axis=1))


@dataclass(frozen=True, eq=False)
class EmotionHmms:
    by_emotion: dict[str, Hmm]

    def __post_init__(self) -> None:
        if len({hmm.emissions.shape[1] for hmm in self.by_emotion.values()}) != 1:
            raise ValueError("there must be HMMs, all over the same kinemes")

    @property
    def emotions(self) -> tuple[str, ...]:
        return tuple(self.by_emotion)

    def log_likelihoods(self, sequences: Iterable[Kinemes]) -> Array:
        """(sequences, emotions). The chain starts afresh after a long gap, and an empty sequence scores 0."""
        split = [split_at_gaps(sequence) for sequence in sequences]
        packed = Packed([piece for pieces in split for piece in pieces])
        owners = np.repeat(np.arange(len(split)), [len(pieces) for pieces in split])[packed.owners]
        scores = [np.bincount(owners, np.log(hmm.forward(packed)[1]), len(split)) for hmm in self.by_emotion.values()]
        return np.stack(scores, axis=1).astype(float)
