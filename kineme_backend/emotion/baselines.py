"""The paper's two baselines, which work on the raw angles and know nothing of kinemes."""

import logging
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ..core.arrays import Array
from ..kinemes.hmm import forward_step
from ..storage.keys import Key, stored
from .examples import Examples
from .excerpts import Excerpt, stack
from .settings import TrainingSettings

RAW_STATES = 4
RAW_ROUNDS = 10


def _characterise(excerpts: Sequence[Excerpt]) -> Array:
    """The paper's equation 1, of excerpts of one length: the angles, then their absolute derivatives."""
    angles = stack(excerpts)[0]
    return np.concatenate([angles, np.abs(np.gradient(angles, axis=2))], axis=1)


@stored("RawSvm")
@dataclass(frozen=True, eq=False)
class RawSvm:
    """Linear, each emotion against the rest. A kernel would store its support vectors, which are whole recordings."""

    weights: Annotated[Array, Key("weights", "6 frames emotions")]
    bias: Annotated[Array, Key("bias", "emotions")]

    @classmethod
    def fit(cls, examples: Examples, settings: TrainingSettings) -> "RawSvm":
        from sklearn.preprocessing import StandardScaler
        from sklearn.svm import LinearSVC

        described = _characterise(examples.excerpts)
        scaler = StandardScaler()
        rows = scaler.fit_transform(described.reshape(len(described), -1))
        # This is the usual C of 1, on rows of unit length.
        svm = LinearSVC(C=1 / rows.shape[1], dual=False).fit(rows, examples.labels)
        outputs = np.eye(len(svm.classes_))[-len(svm.coef_) :]
        weights = (svm.coef_ / scaler.scale_).T @ outputs
        return cls(weights.reshape(*described.shape[1:], -1), svm.intercept_ @ outputs - scaler.mean_ @ weights)

    @property
    def emotions(self) -> int:
        return len(self.bias)

    @property
    def frames(self) -> int:
        return int(self.weights.shape[1])

    def scores(self, excerpts: Sequence[Excerpt]) -> Array:
        return np.asarray(np.tensordot(_characterise(excerpts), self.weights, 2) + self.bias)


@stored("RawHmms")
@dataclass(frozen=True, eq=False)
class RawHmms:
    """For each emotion, an HMM whose states are Gaussians over pitch, yaw and roll."""

    start: Annotated[Array, Key("start", "emotions states")]
    transitions: Annotated[Array, Key("transitions", "emotions states states")]
    means: Annotated[Array, Key("means", "emotions states 3")]
    variances: Annotated[Array, Key("variances", "emotions states 3")]

    def __post_init__(self) -> None:
        if min(self.start.min(), self.transitions.min(), self.variances.min()) <= 0:
            raise ValueError("an HMM's probabilities and variances must be positive")

    @classmethod
    def fit(cls, examples: Examples, settings: TrainingSettings) -> "RawHmms":
        from hmmlearn.hmm import GaussianHMM

        hmms = []
        for label in np.unique(examples.labels):
            series = [excerpt.angles for excerpt in examples[examples.labels == label].excerpts]
            frames = np.concatenate(series)
            hmm = GaussianHMM(
                settings.states or RAW_STATES,
                startprob_prior=1.1,
                transmat_prior=1.1,
                means_prior=frames.mean(axis=0),
                means_weight=1e-3,
                covars_weight=2,
                n_iter=RAW_ROUNDS,
                random_state=settings.codebook.seed,
            )
            # With priors the likelihood may dip, and a still head gives fewer clusters than states. Neither is a fault.
            logging.getLogger("hmmlearn").setLevel(logging.ERROR)
            with warnings.catch_warnings(action="ignore"):
                hmms.append(hmm.fit(frames, [len(angles) for angles in series]))
        return cls.from_hmmlearn(hmms)

    @classmethod
    def from_hmmlearn(cls, hmms: Sequence[Any]) -> "RawHmms":
        """From a `GaussianHMM` with diagonal covariances for each emotion."""
        tables = ((h.startprob_, h.transmat_, h.means_, h.covars_.diagonal(axis1=1, axis2=2)) for h in hmms)
        return cls(*map(np.array, zip(*tables, strict=True)))

    @property
    def emotions(self) -> int:
        return len(self.start)

    def scores(self, excerpts: Sequence[Excerpt]) -> Array:
        """(n, emotions) log-likelihoods, by the forward algorithm on all excerpts and emotions at once."""
        angles, lengths = stack(excerpts)
        constant = np.log(2 * np.pi * self.variances).sum(axis=2)
        expected, total = self.start[None], np.zeros((len(lengths), self.emotions))
        for frame, poses in enumerate(np.moveaxis(angles, 2, 0)):
            logs = -0.5 * (((poses[:, None, None] - self.means) ** 2 / self.variances).sum(axis=3) + constant)
            peak = logs.max(axis=2)
            expected, chance = forward_step(expected, np.exp(logs - peak[..., None]), self.transitions)
            total += (np.log(chance) + peak) * (frame < lengths)[:, None]
        return total
