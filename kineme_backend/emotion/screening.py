"""The shipped classifier, which first asks what kind of motion an excerpt is, and abstains on kinds that it lacks.

Plain acting of an emotion is named by a network. Motion capture of subtle acting goes on to the default method.
Anything else, such as another emotion or a noisy track, gets equal probabilities.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..detectors.perceptron import Perceptron
from ..storage.keys import Key, stored
from .calibration import Calibration
from .ensemble import Ensemble, batches, trust
from .excerpts import Excerpt
from .features import POSTURE, SIZES, Features

GROUPS = ("posture", "aside", "reach", "bands", "speed", "bursts", "skew", "coupling", "power", "floor")
DENSITY_GROUPS = ("posture", "bands")
FAMILIAR = 0.97
"""The share of each kind's examples that count in full."""
SIZE_FADE = 3.0
"""The log of how much a kind fades for each standard deviation that an excerpt's size lies below its least."""
PLAIN_WEIGHT = 3.0
"""How much more an example of plain acting counts, because the other kinds have many disturbed copies."""
HIDDEN, PENALTY, BATCH, EPOCHS = (128, 64), 0.3, 256, 30
LAPSE = 0.04
"""The share of every verdict that is withheld. Each emotion keeps a chance, in the default method's order."""


def _table(features: Features, groups: Sequence[str], posture: bool) -> Array:
    return np.hstack([features[name] for name in groups if posture or name not in POSTURE])


def _distances(rows: Array, means: Array, whitenings: Array) -> Array:
    """(n, kinds) squared Mahalanobis distances."""
    return np.asarray((((rows - means[:, None]) @ whitenings) ** 2).sum(axis=2).T)


def log_size(features: Features) -> Array:
    """(n,) the mean log amplitude of the axes' bands."""
    return np.asarray(features["bands"].mean(axis=1))


def _fit_network(rows: Array, kinds: Array, seed: int) -> Perceptron:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, gain = rows.mean(axis=0), 1 / (rows.std(axis=0) + 1e-3)
    network = MLPClassifier(
        HIDDEN, alpha=PENALTY, batch_size=BATCH, learning_rate_init=6e-4, max_iter=EPOCHS, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # Stopping early is meant.
        network.fit((rows - mean) * gain, kinds)
    network.intercepts_[-1][:-2] += np.log(PLAIN_WEIGHT)
    return Perceptron(mean, gain, *chain(*zip(network.coefs_, network.intercepts_, strict=True)))


@stored("Screen")
@dataclass(frozen=True, eq=False)
class Screen:
    """Sorts excerpts into kinds: plain acting of each emotion, and then subtle acting.

    network: has one more class, for all other motion. It is sure of itself far from its examples too, so each kind also
    has a Gaussian density, and fades beyond the squared Mahalanobis distance in `limits`. It also fades below
    the size in `least`, at the rate in `fades`.
    """

    posture: Annotated[bool, Key("posture")]
    network: Annotated[Perceptron, Key("network")]
    means: Annotated[Array, Key("means", "kinds features")]
    whitenings: Annotated[Array, Key("whitenings", "kinds features features")]
    limits: Annotated[Array, Key("limits", "kinds")]
    least: Annotated[Array, Key("least", "kinds")]
    fades: Annotated[Array, Key("fades", "kinds")]

    def __post_init__(self) -> None:
        blank = {name: np.zeros(size) for name, size in SIZES.items()}
        wanted = [len(_table(blank, groups, self.posture)) for groups in (GROUPS, DENSITY_GROUPS)]
        sizes = [len(self.network.mean), self.means.shape[1]]
        if sizes != wanted or len(self.network.last_bias) != len(self.limits) + 1 or (self.limits <= 0).any():
            raise ValueError("the recogniser's screen does not fit its features and kinds")

    @classmethod
    def fit(cls, features: Features, kinds: Array, small: Sequence[float], posture: bool, seed: int = 0) -> "Screen":
        """kinds: (n,) with each number from 0 up among them. The highest stands for all other motion.

        small: for each of the rest, the share of its examples that move too little to count in full.
        """
        network = _fit_network(_table(features, GROUPS, posture).astype(np.float32), kinds, seed)
        rows, known = _table(features, DENSITY_GROUPS, posture), range(kinds.max())
        means = np.array([rows[kinds == kind].mean(axis=0) for kind in known])
        covariances = np.array([np.cov(rows[kinds == kind].T) for kind in known]) + 1e-3 * np.eye(rows.shape[1])
        whitenings = np.linalg.cholesky(np.linalg.inv(covariances))
        distances = _distances(rows, means, whitenings)
        limits = np.array([np.quantile(distances[kinds == kind, kind], FAMILIAR) for kind in known])
        sizes = [log_size(features)[kinds == kind] for kind in known]
        least = np.array([np.quantile(own, share) for own, share in zip(sizes, small, strict=True)])
        fades = SIZE_FADE / np.array([own.std() for own in sizes])
        return cls(posture, network, means, whitenings, limits, least, fades)

    def chances(self, features: Features) -> Array:
        """(n, kinds), which leave the rest of 1 to other motion."""
        chances = self.network.probabilities(_table(features, GROUPS, self.posture))[:, :-1]
        distances = _distances(_table(features, DENSITY_GROUPS, self.posture), self.means, self.whitenings)
        smallness = np.maximum((self.least - log_size(features)[:, None]) * self.fades, 0)
        return np.asarray(chances * trust(distances / self.limits) * np.exp(-smallness))


@stored("Screened")
@dataclass(frozen=True, eq=False)
class Screened:
    """screen: the one in use. spare: one without posture. subtle, calibration: the default method's."""

    screen: Annotated[Screen, Key("screen")]
    spare: Annotated[Screen, Key("spare")]
    subtle: Annotated[Ensemble, Key("subtle")]
    calibration: Annotated[Calibration, Key("calibration")]

    def __post_init__(self) -> None:
        if {len(self.screen.limits), len(self.spare.limits)} != {self.emotions + 1}:
            raise ValueError("the recogniser's screens do not fit its emotions")

    @property
    def emotions(self) -> int:
        return self.subtle.emotions

    @property
    def kinemes(self) -> int:
        return self.subtle.kinemes

    def without_posture(self) -> "Screened":
        return replace(self, screen=self.spare)

    def scores(self, excerpts: Sequence[Excerpt]) -> Array:
        """The logs of the probabilities, which need no further calibration."""
        return np.log(np.concatenate([self._probabilities(features) for features in batches(excerpts, self.kinemes)]))

    def _probabilities(self, features: Features) -> Array:
        plain, subtle = np.split((1 - LAPSE) * self.screen.chances(features), [self.emotions], axis=1)
        # Plain acting that is less likely than not says little about which emotion other motion shows.
        plain *= np.minimum(2 * plain.sum(axis=1, keepdims=True), 1) ** 2
        named = plain + (subtle + LAPSE / 2) * self.calibration.probabilities(self.subtle.judge(features))
        return np.asarray(named + (1 - named.sum(axis=1, keepdims=True)) / self.emotions)
