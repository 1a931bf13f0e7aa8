"""One hidden Markov model over kinemes for each emotion.

hmmlearn fits them. Using them needs only numpy, and the tests check the likelihoods against hmmlearn's.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..storage.keys import Key, stored
from .sequence import KinemeSequence

Kinemes = KinemeSequence | Array
"""A motion's kinemes, or just their numbers."""


def split_at_gaps(sequence: Kinemes) -> list[Array]:
    return sequence.pieces() if isinstance(sequence, KinemeSequence) else [np.asarray(sequence, int)]


def forward_step(expected: Array, likelihoods: Array, transitions: Array) -> tuple[Array, Array]:
    """One step of the forward algorithm, for any number of HMMs and sequences along the leading axes.

    From the (..., states) chances of each state now and of the observation in each, it gives the chances of each
    state at the next step, and the (...) chance of the observation given all before it.
    """
    beliefs = expected * likelihoods
    chances = beliefs.sum(axis=-1, keepdims=True)
    return ((beliefs / chances)[..., None, :] @ transitions)[..., 0, :], chances[..., 0]


@stored("Hmm")
@dataclass(frozen=True, eq=False)
class Hmm:
    """Probabilities: of the first state, of the next state given this one, and of a kineme given the state."""

    start: Annotated[Array, Key("start", "states")]
    transitions: Annotated[Array, Key("transitions", "states states")]
    emissions: Annotated[Array, Key("emissions", "states kinemes")]

    def __post_init__(self) -> None:
        for table in (self.start, self.transitions, self.emissions):
            if table.min() <= 0 or np.abs(table.sum(axis=-1) - 1).max() > 1e-6:
                raise ValueError("an HMM's probabilities must be positive and sum to 1")


def side_by_side(hmms: Sequence[Hmm]) -> tuple[Array, Array, Array]:
    """Their three tables with a leading axis for the HMM. States that one lacks are never reached."""
    most, kinemes = max(len(hmm.start) for hmm in hmms), hmms[0].emissions.shape[1]
    start, transitions, emissions = (np.zeros((len(hmms), most, *rest)) for rest in ((), (most,), (kinemes,)))
    for row, hmm in enumerate(hmms):
        own = slice(len(hmm.start))
        start[row, own], transitions[row, own, own], emissions[row, own] = hmm.start, hmm.transitions, hmm.emissions
    return start, transitions, emissions


@stored("EmotionHmms")
@dataclass(frozen=True, eq=False)
class EmotionHmms:
    """A model's HMM for each emotion."""

    by_emotion: Annotated[dict[str, Hmm], Key("by_emotion")]

    def __post_init__(self) -> None:
        if len({hmm.emissions.shape[1] for hmm in self.by_emotion.values()}) != 1:
            raise ValueError("there must be HMMs, all over the same kinemes")

    @property
    def emotions(self) -> tuple[str, ...]:
        return tuple(self.by_emotion)

    def log_likelihoods(self, sequences: Iterable[Kinemes]) -> Array:
        """(sequences, emotions). The chain starts afresh after a long gap, and an empty sequence scores 0."""
        split = [split_at_gaps(sequence) for sequence in sequences]
        owners = np.repeat(np.arange(len(split)), [len(pieces) for pieces in split])
        pieces = [piece for pieces in split for piece in pieces]
        lengths = np.array([len(piece) for piece in pieces], int)
        kinemes, firsts = np.concatenate([np.empty(0, int), *pieces]), lengths.cumsum() - lengths
        start, transitions, emissions = side_by_side(list(self.by_emotion.values()))
        expected, scores = np.tile(start, (len(pieces), 1, 1)), np.zeros((len(split), len(start)))
        for step in range(lengths.max(initial=0)):
            running = np.flatnonzero(lengths > step)
            likelihoods = emissions.transpose(2, 0, 1)[kinemes[firsts[running] + step]]
            expected[running], chances = forward_step(expected[running], likelihoods, transitions)
            np.add.at(scores, owners[running], np.log(chances))
        return scores
