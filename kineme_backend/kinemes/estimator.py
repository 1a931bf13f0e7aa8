"""The codebook as a scikit-learn transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..core.arrays import Array
from ..core.options import check_choice
from ..motion import HeadMotion
from .discovery import fit_codebook
from .settings import CodebookSettings, Recipe


@dataclass(eq=False, repr=False)
class KinemeEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """From a list of `HeadMotion` to a (clips, kinemes) histogram, or with `output="sequence"` to their sequences.

    The other parameters are those of `CodebookSettings`. After `fit`, `codebook_` is the `Codebook`.
    """

    recipe: Recipe = CodebookSettings.recipe
    window_s: float = CodebookSettings.window_s
    overlap: float = CodebookSettings.overlap
    bases: int = CodebookSettings.bases
    kinemes: int = CodebookSettings.kinemes
    rate_hz: float = CodebookSettings.rate_hz
    seed: int = CodebookSettings.seed
    output: Literal["histogram", "sequence"] = "histogram"

    def fit(self, X: Sequence[HeadMotion], y: Any = None) -> Self:
        settings = self.get_params()
        check_choice("output", settings.pop("output"), ("histogram", "sequence"))
        self.codebook_ = fit_codebook(X, CodebookSettings(**settings))
        return self

    def transform(self, X: Sequence[HeadMotion]) -> Any:
        check_is_fitted(self)
        sequences = self.codebook_.encode_all(X)
        return sequences if self.output == "sequence" else np.array([sequence.histogram() for sequence in sequences])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(self.codebook_.names, object)
