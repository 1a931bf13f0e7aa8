"""A movement detector from a user's own annotations."""

from collections.abc import Sequence

from ..core.errors import KinemeError
from ..corpus import Clip
from ..detectors.detector import Detector
from ..detectors.ensemble import EnsembleDetector
from ..detectors.examples import Examples, annotated
from ..detectors.settings import DetectorSettings
from ..detectors.svm import ScaledSvmDetector, SvmDetector
from ..model import Model


def train_detector(clips: Sequence[Clip], settings: DetectorSettings | None = None, credit: str = "") -> Model:
    """A model for `detect`. It works on angles if every clip has them, and otherwise on the place in the picture."""
    return Model(credit).with_parts(
        detector=fit_detector(Examples.of(annotated(clips)), settings or DetectorSettings())
    )


def fit_detector(examples: Examples, settings: DetectorSettings) -> Detector:
    if settings.method == "untrained":
        raise KinemeError("the untrained detector needs no model: run `kineme detect` without one")
    if settings.method == "svm":
        kind = ScaledSvmDetector if examples.space == "picture" else SvmDetector
        return kind.fit(examples, settings.features, settings.margin, settings.seed)
    return EnsembleDetector.fit(examples, settings.seed)
