"""The default recogniser: kernel regressions on three views of an excerpt, weighted by how they do on new speakers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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


def habits(features: Features) -> Features:
    """What to take from a speaker's features: all of their mean posture, and half of their mean dynamics.

    The other half stays because the mean is partly the emotions that they happened to show.
    """
    return {name: (1 if name in POSTURE else 0.5) * table.mean(axis=0) for name, table in features.items()}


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
class Ensemble:
    kinemes: int
    experts: tuple[Expert, ...]
    bias: Annotated[Array, "emotions"]

    def __post_init__(self) -> None:
        sizes = SIZES | {"kinemes": self.kinemes}
        if not self.experts or not all(
            set(expert.groups) <= set(sizes)
            and sum(sizes[name] for name in expert.groups) == len(expert.mean) > 0
            and len(expert.centres)
            and expert.weights.shape[1] == self.emotions
            for expert in self.experts
        ):
            raise ValueError("the recogniser's experts do not fit its features and emotions")

    @property
    def emotions(self) -> int:
        return len(self.bias)

    def less(self, baseline: Features) -> "Ensemble":
        """The same, measuring every feature from a speaker's `habits`."""
        experts = (replace(e, mean=e.mean + np.hstack([baseline[name] for name in e.groups])) for e in self.experts)
        return replace(self, experts=tuple(experts))

    def scores(self, excerpts: Sequence[Excerpt]) -> Array:
        return np.concatenate([self._scores(excerpts[at : at + _BATCH]) for at in range(0, len(excerpts), _BATCH)])

    def _scores(self, excerpts: Sequence[Excerpt]) -> Array:
        features, scores, familiar = measure(excerpts, self.kinemes), self.bias, 0
        for expert in self.experts:
            likeness = expert.likeness(features)
            scores = scores + likeness @ expert.weights
            familiar += likeness.max(axis=1, keepdims=True) / len(self.experts)
        return np.asarray(scores * np.clip(familiar / FAMILIAR, 1e-6, 1))
