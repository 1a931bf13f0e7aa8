"""The default recogniser: kernel regressions on three views of an excerpt, weighted by how they do on new speakers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..arrays import Array
from .excerpts import Excerpt
from .features import POSTURE, SIZES, Features, measure

FAMILIAR = 0.1
"""An excerpt that is less like the training data than this, by the kernel, has its scores faded towards no opinion."""
BASELINE_EXCERPTS = 8
"""Fewer say more about what the speaker felt than about their habits."""
_BATCH = 1024


def kernel(rows: Array, centres: Array) -> Array:
    """(n, centres) likeness from 0 to 1, of rows that are scaled to a total variance of 1."""
    distances = (rows * rows).sum(axis=1)[:, None] - 2 * rows @ centres.T + (centres * centres).sum(axis=1)
    return np.asarray(np.exp(-0.5 * np.maximum(distances, 0)))


def against_baseline(features: Features, baseline: Features) -> Features:
    """Posture is measured from the speaker's own. The dynamics go half way, as their mean is partly emotion too."""
    return {name: table - (1 if name in POSTURE else 0.5) * baseline[name] for name, table in features.items()}


def mean_features(features: Features) -> Features:
    return {name: table.mean(axis=0) for name, table in features.items()}


@dataclass(frozen=True, eq=False)
class Expert:
    """A sum of Gaussian bumps over some groups of features."""

    groups: tuple[str, ...]
    mean: Annotated[Array, "features"]
    scale: Annotated[Array, "features"]
    centres: Annotated[Array, "centres features"]
    weights: Annotated[Array, "centres emotions"]

    def likeness(self, features: Features) -> Array:
        rows = (np.hstack([features[name] for name in self.groups]) - self.mean) * self.scale
        return kernel(rows, self.centres.astype(float))


@dataclass(frozen=True, eq=False)
class Panel:
    experts: tuple[Expert, ...]
    bias: Annotated[Array, "emotions"]

    def scores(self, features: Features) -> Array:
        """(n, emotions) logarithms of the probabilities, but for a constant."""
        scores, familiar = self.bias, 0
        for expert in self.experts:
            likeness = expert.likeness(features)
            scores = scores + likeness @ expert.weights
            familiar += likeness.max(axis=1, keepdims=True) / len(self.experts)
        return np.asarray(scores * np.clip(familiar / FAMILIAR, 1e-6, 1))


@dataclass(frozen=True, eq=False)
class Ensemble:
    """One panel for a stranger, and one for a speaker with a baseline if the corpus had enough of each speaker."""

    kinemes: int
    stranger: Panel
    familiar: Panel | None

    def __post_init__(self) -> None:
        sizes = SIZES | {"kinemes": self.kinemes}
        for panel in filter(None, (self.stranger, self.familiar)):
            if not panel.experts or not all(
                set(expert.groups) <= set(sizes)
                and sum(sizes[name] for name in expert.groups) == len(expert.mean) > 0
                and len(expert.centres)
                and expert.weights.shape[1] == len(panel.bias) == self.emotions
                for expert in panel.experts
            ):
                raise ValueError("the recogniser's experts do not fit its features and emotions")

    @property
    def emotions(self) -> int:
        return len(self.stranger.bias)

    def baseline(self, excerpts: Sequence[Excerpt]) -> Features:
        return mean_features(measure(excerpts, self.kinemes))

    def scores(self, excerpts: Sequence[Excerpt], baseline: Features | None = None) -> Array:
        scores = []
        for first in range(0, len(excerpts), _BATCH):
            features = measure(excerpts[first : first + _BATCH], self.kinemes)
            if baseline and self.familiar:
                scores.append(self.familiar.scores(against_baseline(features, baseline)))
            else:
                scores.append(self.stranger.scores(features))
        return np.concatenate(scores)
