"""Cross-validation, with the codebook, the recogniser and its calibration all fitted inside each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..corpus import Clip
from ..emotion.ensemble import BASELINE_EXCERPTS
from ..emotion.examples import Selection, deal, select
from ..emotion.fitting import fit_recogniser
from ..emotion.lstm import require_torch
from ..emotion.settings import Folds, FoldUnit, TrainingSettings
from ..kinemes.discovery import fit_codebook
from ..parallel.pool import Pool
from ..progress import log
from .metrics import Scores, score

USUAL_FOLDS = 10


def assign_folds(folds: Folds, chosen: Selection, seed: int) -> Array:
    """Each chosen clip's fold."""
    if folds.by == "speaker":
        _check_speakers(chosen.clips)
    units = {"speaker": chosen.speakers, "clip": np.array(chosen.origins), "series": np.arange(len(chosen.clips))}
    groups = units[folds.by]
    most = len(set(groups))
    if folds.count and folds.count > most:
        raise KinemeError(f"{folds.count} folds by {folds.by} are too many: this corpus allows {most}")
    return deal(groups, chosen.labels, folds.count or (most if folds.by == "speaker" else min(USUAL_FOLDS, most)), seed)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Every array has a row for each of `chosen.clips`, from the fold that held it out.

    probabilities: (n, emotions), of each clip alone and with no speaker given.
    with_baseline: the same given the speaker's unlabelled clips as a baseline, if the method and corpus allow.
    errors: (n,) the root mean square error with which the bases reconstruct the clip's windows.
    """

    settings: TrainingSettings
    by: FoldUnit
    chosen: Selection
    folds: Array
    probabilities: Array
    with_baseline: Array | None
    errors: Array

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

    def _score(self, probabilities: Array) -> Scores:
        return score(self.chosen.labels, probabilities, self.chosen.speakers)


def evaluate(
    clips: Sequence[Clip],
    settings: TrainingSettings | None = None,
    folds: Folds | None = None,
    pool: Pool | None = None,
) -> Evaluation:
    """By default, leave out one speaker at a time."""
    settings = settings or TrainingSettings()
    return cross_validate(select(clips, settings), settings, folds or Folds(), pool or Pool())


def cross_validate(chosen: Selection, settings: TrainingSettings, folds: Folds, pool: Pool) -> Evaluation:
    if settings.method == "lstm":
        require_torch()
    if len(chosen.emotions) < 2:
        raise KinemeError(f"the corpus has only {chosen.emotions[0]}, and an evaluation needs two emotions or more")
    fold = assign_folds(folds, chosen, settings.codebook.seed)
    for label, emotion in enumerate(chosen.emotions):
        if len(set(fold[chosen.labels == label])) == 1:
            log.warning("All of %s is in one fold by %s, so it cannot be learned when it is tested", emotion, folds.by)
    held = [fold == index for index in range(fold.max() + 1)]
    calls = [partial(_test_fold, chosen, out, settings, folds.by == "speaker") for out in held]
    alone, relative = np.zeros((2, len(fold), len(chosen.emotions)))
    errors = np.zeros(len(fold))
    for result, out in zip(pool.run(calls, "Cross-validating"), held, strict=True):
        alone[out], relative[out], errors[out] = result
    return Evaluation(settings, folds.by, chosen, fold, alone, relative if (relative != alone).any() else None, errors)


def _test_fold(
    chosen: Selection, out: Array, settings: TrainingSettings, baselines: bool
) -> tuple[Array, Array, Array]:
    """The held-out clips' probabilities alone and with their speaker's baseline, and their reconstruction errors."""
    known, tested = ([chosen.clips[index] for index in np.flatnonzero(side)] for side in (~out, out))
    codebook = fit_codebook([clip.motion for clip in known], settings.codebook)
    recogniser = fit_recogniser(known, codebook, settings, np.array(chosen.origins)[~out].tolist())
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


def _check_speakers(clips: Sequence[Clip]) -> None:
    fix = "or use --by clip, whose figures hold only for people who were trained on"
    nameless = [clip for clip in clips if not clip.speaker]
    if len(nameless) == len(clips):
        raise KinemeError(f"the corpus names no speakers to hold out: give it a manifest with a speaker column, {fix}")
    if nameless:
        raise KinemeError(f"{nameless[0].motion.source.name}: has no speaker: name one in the manifest, {fix}")
    if len({clip.speaker for clip in clips}) == 1:
        raise KinemeError(
            f"the corpus has one speaker, {clips[0].speaker}, so none can be held out: add another, {fix}"
        )
