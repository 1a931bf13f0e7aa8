"""Fitting a recogniser of any method, and calibrating it on speakers that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..corpus import Clip
from ..kinemes.codebook import Codebook
from .baselines import RawHmms, RawSvm
from .calibration import NO_SKILL, Calibration
from .ensemble_fitting import fit_for_baselines, fit_for_strangers
from .examples import Examples
from .features import measure
from .kineme_hmms import KinemeHmms
from .lstm import Lstm
from .recogniser import Classifier, Recogniser
from .settings import TrainingSettings

Fit = Callable[[Examples, TrainingSettings], Classifier]
PAPER_METHODS: dict[str, Fit] = {
    "hmm": KinemeHmms.fit,
    "lstm": Lstm.fit,
    "svm-baseline": RawSvm.fit,
    "hmm-baseline": RawHmms.fit,
}
CALIBRATION_FOLDS = 3


def fit_recogniser(
    clips: Sequence[Clip], codebook: Codebook, settings: TrainingSettings, origins: Sequence[int] | None = None
) -> Recogniser:
    """From clips that `examples.select` chose. Series with the same `origins` were cut from one clip."""
    settings = replace(settings, codebook=codebook.settings)
    emotions = tuple(sorted({str(clip.emotion) for clip in clips}))
    blank = Recogniser(emotions[:1], settings.series_s)
    if len(emotions) == 1:
        return blank
    takes = blank.excerpts_of_all([clip.motion for clip in clips], codebook)
    owners = np.repeat(np.arange(len(clips)), [len(take) for take in takes])
    examples = Examples(
        [excerpt for take in takes for excerpt in take],
        np.array([emotions.index(str(clip.emotion)) for clip in clips])[owners],
        np.array([clip.speaker or "" for clip in clips])[owners],
        owners if origins is None else np.array(origins)[owners],
    )
    if settings.method == "default":
        features, seed = measure(examples.excerpts, settings.codebook.kinemes), settings.codebook.seed
        alone = fit_for_strangers(features, examples, settings.posture, seed)
        return Recogniser(emotions, settings.series_s, *alone, fit_for_baselines(features, examples, seed))
    fit = PAPER_METHODS[settings.method]
    scores, labels = _held_out(fit, examples, settings)
    calibration = Calibration.fit(scores, labels) if len(labels) else NO_SKILL
    return Recogniser(emotions, settings.series_s, fit(examples, settings), calibration)


def _held_out(fit: Fit, examples: Examples, settings: TrainingSettings) -> tuple[Array, Array]:
    """Scores and labels of the folds that leave every emotion to be learned."""
    folds, emotions = examples.folds(CALIBRATION_FOLDS), examples.labels.max() + 1
    scores, labels = [np.empty((0, emotions))], [np.empty(0, int)]
    for fold in np.unique(folds):
        # An emotion that only this fold has stays among what is learned, and is not tested.
        tested = (folds == fold) & np.isin(examples.labels, examples.labels[folds != fold])
        if tested.any():
            scores.append(fit(examples[~tested], settings).scores(examples[tested].excerpts))
            labels.append(examples.labels[tested])
    return np.concatenate(scores), np.concatenate(labels)
