"""Every recogniser as a scikit-learn classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ..core.arrays import Array
from ..corpus import Clip
from ..kinemes.discovery import fit_codebook
from ..kinemes.settings import CodebookSettings, Recipe
from ..motion import HeadMotion
from .examples import select
from .fitting import fit_recogniser
from .settings import Method, TrainingSettings, usual_recipe


@dataclass(eq=False, repr=False)
class EmotionClassifier(ClassifierMixin, BaseEstimator):
    """From a list of `HeadMotion` to emotions. It fits its own codebook, so cross-validation fits one in each fold.

    The parameters are those of `TrainingSettings` and `CodebookSettings`; `recipe` is by default the method's usual.
    After `fit` it has `classes_`, `codebook_` and `recogniser_`.
    """

    method: Method = "default"
    recipe: Recipe | None = None
    window_s: float = CodebookSettings.window_s
    overlap: float = CodebookSettings.overlap
    bases: int = CodebookSettings.bases
    kinemes: int = CodebookSettings.kinemes
    rate_hz: float = CodebookSettings.rate_hz
    series_s: float | None = None
    states: int | None = None
    posture: bool = True
    seed: int = CodebookSettings.seed

    def fit(self, X: Sequence[HeadMotion], y: ArrayLike, speakers: Sequence[Any] | None = None) -> Self:
        """With `speakers`, the probabilities are calibrated on held-out speakers, and without on held-out clips."""
        check_consistent_length(X, y, speakers)
        numbers = self.get_params()
        own = {name: numbers.pop(name) for name in ("method", "series_s", "states", "posture")}
        numbers["recipe"] = self.recipe or usual_recipe(self.method)
        settings = TrainingSettings(codebook=CodebookSettings(**numbers), **own)
        self.classes_ = np.unique(y)
        names = [None] * len(X) if speakers is None else map(str, speakers)
        chosen = select([Clip(*row) for row in zip(X, map(str, np.asarray(y)), names, strict=True)], settings)
        self.codebook_ = fit_codebook([clip.motion for clip in chosen.clips], settings.codebook)
        self.recogniser_ = fit_recogniser(chosen.clips, self.codebook_, settings, chosen.origins)
        return self

    def predict_proba(self, X: Sequence[HeadMotion]) -> Array:
        """(clips, classes), each clip judged alone."""
        check_is_fitted(self)
        takes = self.recogniser_.excerpts_of_all(X, self.codebook_)
        for motion, take in zip(X, takes, strict=True):
            if not take:
                raise self.recogniser_.too_short(motion, self.codebook_)
        columns = [self.recogniser_.emotions.index(str(label)) for label in self.classes_]
        return self.recogniser_.probabilities(takes)[:, columns]

    def predict(self, X: Sequence[HeadMotion]) -> Array:
        """The most probable class, however uncertain."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])
