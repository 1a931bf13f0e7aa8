"""The default recogniser: a kernel regression on an excerpt's features. Models of 0.1.0 hold a sum of three."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..storage.keys import Key, stored
from .excerpts import Excerpt
from .features import POSTURE, SIZES, Features, measure

BASELINE_EXCERPTS = 8
"""Fewer say more about what the speaker felt than about their habits."""
_BATCH = 1024


def kernel(rows: Array, centres: Array) -> Array:
    """(n, centres) likeness from 0 to 1, of rows that are scaled to a total variance of 1."""
    distances = (rows * rows).sum(axis=1)[:, None] - 2 * rows @ centres.T + (centres * centres).sum(axis=1)
    return np.asarray(np.exp(-0.5 * np.maximum(distances, 0)))


def strangeness(likeness: Array) -> Array:
    """(n, centres) likeness as (n,) half the squared distance to the nearest centre."""
    return np.asarray(-np.log(likeness.max(axis=1) + 1e-300))


def trust(strange: Array) -> Array:
    """Factors that fade the scores of what is this many times as strange as usual, but keep their order."""
    return np.asarray(np.maximum(np.maximum(strange, 1) ** -4.0, 1e-6))


def batches(excerpts: Sequence[Excerpt], kinemes: int) -> Iterator[Features]:
    """The features of a few excerpts at a time, which bounds the memory."""
    return (measure(excerpts[at : at + _BATCH], kinemes) for at in range(0, len(excerpts), _BATCH))


def habits(features: Features) -> Features:
    """What to take from a speaker's features: all of their mean posture, and half of their mean dynamics.

    The other half stays because the mean is partly the emotions that they happened to show.
    """
    return {name: (1 if name in POSTURE else 0.5) * table.mean(axis=0) for name, table in features.items()}


@stored("Expert")
@dataclass(frozen=True, eq=False)
class Expert:
    """A sum of Gaussian bumps over some groups of features."""

    groups: Annotated[tuple[str, ...], Key("groups")]
    mean: Annotated[Array, Key("mean", "features")]
    scale: Annotated[Array, Key("scale", "features")]
    centres: Annotated[Array, Key("centres", "centres features")]
    weights: Annotated[Array, Key("weights", "centres emotions")]

    @cached_property
    def _exact_centres(self) -> Array:
        return self.centres.astype(float)

    def likeness(self, features: Features) -> Array:
        rows = (np.hstack([features[name] for name in self.groups]) - self.mean) * self.scale
        return kernel(rows, self._exact_centres)


@stored("Ensemble")
@dataclass(frozen=True, eq=False)
class Ensemble:
    """usual: the experts' mean `strangeness` that most of a new speaker's excerpts stay within."""

    kinemes: Annotated[int, Key("kinemes")]
    experts: Annotated[tuple[Expert, ...], Key("experts")]
    bias: Annotated[Array, Key("bias", "emotions")]
    usual: Annotated[float, Key("usual")]

    def __post_init__(self) -> None:
        sizes = SIZES | {"kinemes": self.kinemes}
        if (
            self.usual <= 0
            or not self.experts
            or not all(
                set(expert.groups) <= set(sizes)
                and sum(sizes[name] for name in expert.groups) == len(expert.mean) > 0
                and len(expert.centres)
                and expert.weights.shape[1] == self.emotions
                for expert in self.experts
            )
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
        return np.concatenate([self.judge(features) for features in batches(excerpts, self.kinemes)])

    def judge(self, features: Features) -> Array:
        likenesses = [expert.likeness(features) for expert in self.experts]
        scores = self.bias + sum(alike @ e.weights for alike, e in zip(likenesses, self.experts, strict=True))
        strange = np.mean([strangeness(alike) for alike in likenesses], axis=0)
        return np.asarray(scores * trust(strange / self.usual)[:, None])
