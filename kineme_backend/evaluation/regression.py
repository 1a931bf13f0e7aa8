"""Cross-validating a regression on a score."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..emotion.examples import Selection
from ..emotion.regressor import Regressor, describe_takes
from ..emotion.settings import Folds, FoldUnit, TrainingSettings
from ..kinemes.discovery import fit_codebook
from ..parallel.pool import Pool
from .folds import Split, split
from .metrics import RESAMPLES, Estimate
from .permutation import SHUFFLES, p_with_fixed_predictions, shuffles

LEAST_PEOPLE = 6


@dataclass(frozen=True, eq=False)
class Regression:
    """As `Evaluation`, for a score. In the figures, each person weighs the same.

    estimates: (n,) of each clip alone. baselines: (n,) the mean score of the people whom its fold learned from.
    """

    settings: TrainingSettings
    by: FoldUnit
    chosen: Selection
    split: Split
    estimates: Array
    baselines: Array
    posture_alone: "Regression | None" = None
    without_posture: "Regression | None" = None
    refits: tuple[int, float] | None = None

    @property
    def truth(self) -> Array:
        return np.asarray(self.chosen.scores)

    @cached_property
    def _people(self) -> Array:
        speakers = self.chosen.speakers
        return np.asarray(
            np.unique(speakers if len(set(speakers)) > 1 else self.chosen.origins, return_inverse=True)[1]
        )

    @cached_property
    def _weights(self) -> Array:
        return np.asarray(1 / np.bincount(self._people)[self._people])

    @cached_property
    def figures(self) -> dict[str, Estimate]:
        """The correlation `r`, `r2` against the baselines, and the mean absolute errors `mae` and `baseline_mae`."""
        count = self._people.max() + 1
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
        weights = self._weights * np.vstack([np.ones(count), draws])[:, self._people] / count
        errors, plain = self.truth - self.estimates, self.truth - self.baselines
        found = {
            "r": self._correlations(self.truth, weights),
            "r2": 1 - (weights @ errors**2) / np.maximum(weights @ plain**2, 1e-12),
            "mae": weights @ np.abs(errors),
            "baseline_mae": weights @ np.abs(plain),
        }
        plain_estimates = {n: Estimate(float(v[0]), *np.percentile(v, [2.5, 97.5]).tolist()) for n, v in found.items()}
        return plain_estimates | {"r": plain_estimates["r"].widened(-1, 1)}

    @property
    def effect(self) -> Estimate:
        return self.figures["r"]

    @cached_property
    def p(self) -> float:
        """Of the correlation, by a permutation test by person."""
        if self.refits:
            return self.refits[1]
        sources = shuffles(self.chosen, SHUFFLES, self.settings.codebook.seed, self.split.folds)
        shuffled = self._correlations(self.truth[sources], self._weights / self._weights.sum())
        return p_with_fixed_predictions(self.effect.value, shuffled)

    def _correlations(self, truth: Array, weights: Array) -> Array:
        """With the estimates less their baselines, which are lowest where the held-out scores are highest."""
        pair = truth, self.estimates - self.baselines
        x, y = (values - (weights * values).sum(axis=-1, keepdims=True) for values in pair)
        spread = np.sqrt((weights * x * x).sum(axis=-1) * (weights * y * y).sum(axis=-1))
        return np.asarray((weights * x * y).sum(axis=-1) / np.maximum(spread, 1e-12))

    def from_poses(self, poses: Array) -> "Regression":
        """The same folds, with a linear regression on (n, 3) degrees."""
        from sklearn.linear_model import Ridge

        estimates = np.zeros(len(poses))
        for known, out in self.split.sides:
            estimates[out] = Ridge().fit(poses[known], self.truth[known], self._weights[known]).predict(poses[out])
        return replace(self, estimates=estimates)


def cross_validate_scores(chosen: Selection, settings: TrainingSettings, folds: Folds, pool: Pool) -> Regression:
    divided = split(folds, chosen, settings.codebook.seed)
    if folds.by == "speaker" and (count := len(set(chosen.speakers))) < LEAST_PEOPLE:
        raise KinemeError(f"evaluating a regression needs {LEAST_PEOPLE} people or more, and the corpus has {count}")
    calls = [partial(_test_fold, chosen, known, out, settings) for known, out in divided.sides]
    estimates, baselines = np.zeros((2, len(chosen.clips)))
    for result, (_, out) in zip(pool.run(calls, "Cross-validating"), divided.sides, strict=True):
        estimates[out], baselines[out] = result
    return Regression(settings, folds.by, chosen, divided, estimates, baselines)


def _test_fold(chosen: Selection, known: Array, out: Array, settings: TrainingSettings) -> tuple[Array, float]:
    motions = [clip.motion for clip in chosen.clips]
    codebook = fit_codebook([motions[index] for index in np.flatnonzero(known)], settings.codebook)
    tables, scores = describe_takes(motions, codebook), np.asarray(chosen.scores)
    learned = [table[known] for table in tables]
    regressor = Regressor.fit(settings.task, learned, scores[known], chosen.speakers[known], settings.posture)
    return regressor.estimates([table[out] for table in tables]), regressor.usual
