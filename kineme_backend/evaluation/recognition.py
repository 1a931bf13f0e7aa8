"""Cross-validation, with the codebook, the recogniser and its calibration all fitted inside each fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..corpus import Clip
from ..emotion.ensemble import BASELINE_EXCERPTS
from ..emotion.examples import Selection, select
from ..emotion.fitting import fit_recogniser
from ..emotion.lstm import require_torch
from ..emotion.settings import Folds, FoldUnit, TrainingSettings
from ..formats.neutral import centred
from ..kinemes.discovery import fit_codebook
from ..parallel.pool import Pool
from ..progress import log
from .folds import Split, is_between_people, split
from .metrics import Estimate, Scores, figures, score
from .permutation import SHUFFLES, SIGNIFICANT, p_with_fixed_predictions, p_with_refits, shuffles
from .regression import Regression, cross_validate_scores

FoldTest = Callable[[Selection, Array, Array, TrainingSettings, bool], tuple[Array, Array, Array]]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Every array has a row for each of `chosen.clips`, from the fold that held it out.

    probabilities: (n, emotions), of each clip alone and with no speaker given.
    with_baseline: the same given the speaker's unlabelled clips as a baseline, if the method and corpus allow.
    errors: (n,) the root mean square error with which the bases reconstruct the clip's windows.
    posture_alone: the same folds, judged by nothing but each clip's median pose.
    without_posture: the same with every clip centred, if posture may be all that tells people apart.
    refits: the number of shuffles and the p of the exact permutation test, if it was asked for.
    """

    settings: TrainingSettings
    by: FoldUnit
    chosen: Selection
    split: Split
    probabilities: Array
    with_baseline: Array | None
    errors: Array
    posture_alone: "Evaluation | None" = None
    without_posture: "Evaluation | None" = None
    refits: tuple[int, float] | None = None

    @property
    def folds(self) -> Array:
        return self.split.folds

    @property
    def effect(self) -> Estimate:
        return self.scores.kappa

    @cached_property
    def p(self) -> float:
        """Of kappa, by a permutation test by person."""
        if self.refits:
            return self.refits[1]
        sources = shuffles(self.chosen, SHUFFLES, self.settings.codebook.seed, self.folds)
        count = len(self.chosen.emotions)
        cells = count * self.chosen.labels[sources] + self.probabilities.argmax(axis=1)
        tables = np.array([np.bincount(row, minlength=count**2) for row in cells]).reshape(-1, count, count)
        return p_with_fixed_predictions(self.effect.value, figures(tables)["kappa"])

    @cached_property
    def scores(self) -> Scores:
        return self._score(self.probabilities)

    @cached_property
    def baseline_scores(self) -> Scores | None:
        return None if self.with_baseline is None else self._score(self.with_baseline)

    @cached_property
    def largest_class(self) -> Scores:
        """Of always naming the commonest emotion, with the emotions' shares as probabilities."""
        labels = self.chosen.labels
        return self._score(np.tile(np.bincount(labels) / len(labels), (len(labels), 1)))

    @property
    def rmse(self) -> float:
        return float(np.sqrt(np.mean(self.errors**2)))

    def from_poses(self, poses: Array) -> "Evaluation":
        """The same folds, with a logistic regression on (n, 3) degrees."""
        from sklearn.linear_model import LogisticRegression

        labels, probabilities = self.chosen.labels, np.zeros_like(self.probabilities)
        for known, out in self.split.sides:
            cells, fitted = np.ix_(out, np.unique(labels[known])), LogisticRegression(class_weight="balanced")
            several = len(set(labels[known])) > 1
            probabilities[cells] = fitted.fit(poses[known], labels[known]).predict_proba(poses[out]) if several else 1
        return replace(self, probabilities=probabilities, with_baseline=None)

    def _score(self, probabilities: Array) -> Scores:
        scores = score(self.chosen.labels, probabilities, self.chosen.speakers)
        return replace(scores, kappa=scores.kappa.widened(-1, 1)) if is_between_people(self.chosen) else scores


Result = Evaluation | Regression


def evaluate(
    clips: Sequence[Clip],
    settings: TrainingSettings | None = None,
    folds: Folds | None = None,
    pool: Pool | None = None,
) -> Any:
    """An `Evaluation` or, if the task is a score, a `Regression`. By default, on speakers who are held out."""
    settings, folds, pool = settings or TrainingSettings(), folds or Folds(), pool or Pool()
    chosen = select(clips, settings)
    run = partial(cross_validate if chosen.scores is None else cross_validate_scores, folds=folds, pool=pool)
    result: Any = run(chosen, settings)
    poses = np.array([clip.motion.median_pose() for clip in chosen.clips])
    alone, without = result.from_poses((poses - poses.mean(axis=0)) / (poses.std(axis=0) + 1)), None
    result = with_refits(result, folds, run)
    if is_between_people(chosen) and min(result.p, alone.p) <= SIGNIFICANT:
        # A camera that stands differently for one group changes its posture, and mixes its axes too.
        level = [replace(clip, motion=centred(clip.motion, "median")) for clip in chosen.clips]
        without = run(replace(chosen, clips=level), replace(settings, posture=settings.method != "default"))
    return replace(result, posture_alone=alone, without_posture=without)


def with_refits(result: Any, folds: Folds, run: Callable[[Selection, TrainingSettings], Any]) -> Any:
    """With the exact permutation test, if `folds` asks for it. `run` is what gave the result."""
    if not folds.refits:
        return result
    observed, settings = result.effect.value, result.settings
    p = p_with_refits(
        observed, result.chosen, folds.refits, settings.codebook.seed, lambda own: run(own, settings).effect.value
    )
    return replace(result, refits=(folds.refits, p))


def cross_validate(
    chosen: Selection, settings: TrainingSettings, folds: Folds, pool: Pool, test: FoldTest | None = None
) -> Evaluation:
    """`test` takes the place of the usual training and testing of one fold."""
    if settings.method == "lstm":
        require_torch()
    if len(chosen.emotions) < 2:
        raise KinemeError(f"the corpus has only {chosen.emotions[0]}, and an evaluation needs two emotions or more")
    divided = split(folds, chosen, settings.codebook.seed)
    for label, emotion in enumerate(chosen.emotions):
        if len(set(divided.folds[chosen.labels == label])) == 1:
            log.warning("All of %s is in one fold by %s, so it cannot be learned when it is tested", emotion, folds.by)
    calls = [partial(test or _test_fold, chosen, *sides, settings, folds.by == "speaker") for sides in divided.sides]
    alone, relative = np.zeros((2, len(chosen.clips), len(chosen.emotions)))
    errors = np.zeros(len(chosen.clips))
    for result, (_, out) in zip(pool.run(calls, "Cross-validating"), divided.sides, strict=True):
        alone[out], relative[out], errors[out] = result
    return Evaluation(
        settings, folds.by, chosen, divided, alone, relative if (relative != alone).any() else None, errors
    )


def _test_fold(
    chosen: Selection, learned: Array, out: Array, settings: TrainingSettings, baselines: bool
) -> tuple[Array, Array, Array]:
    """The held-out clips' probabilities alone and with their speaker's baseline, and their reconstruction errors."""
    known, tested = ([chosen.clips[index] for index in np.flatnonzero(side)] for side in (learned, out))
    codebook = fit_codebook([clip.motion for clip in known], settings.codebook)
    recogniser = fit_recogniser(known, codebook, settings, np.array(chosen.origins)[learned].tolist())
    sequences = codebook.encode_all([clip.motion for clip in tested])
    takes = [recogniser.excerpts(clip.motion, sequence) for clip, sequence in zip(tested, sequences, strict=True)]
    alone = recogniser.probabilities(takes)
    relative, speakers = alone.copy(), chosen.speakers[out]
    for speaker in np.unique(speakers) if baselines and recogniser.relative else ():
        own = [takes[index] for index in np.flatnonzero(speakers == speaker)]
        if len(excerpts := [excerpt for take in own for excerpt in take]) >= BASELINE_EXCERPTS:
            relative[speakers == speaker] = recogniser.given(recogniser.baseline(excerpts)).probabilities(own)
    # An emotion that the other folds lack gets no probability.
    widen = np.equal.outer(np.array(recogniser.emotions), np.array(chosen.emotions))
    return alone @ widen, relative @ widen, np.array([np.sqrt(np.mean(sequence.errors**2)) for sequence in sequences])
