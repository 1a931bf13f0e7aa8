"""A movement detector from a user's own annotations."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..corpus import Clip
from ..errors import KinemeError
from ..model import Model
from .detector import Detector
from .ensemble import EnsembleDetector
from .examples import Examples, annotated
from .svm import FEATURE_SETS, FeatureSet, SvmDetector

METHODS = ("ensemble", "svm", "untrained")


@dataclass(frozen=True)
class DetectorSettings:
    """features and margin are the SVM's: which derivatives it sees, and the longest pause to fill, in 40 ms frames."""

    method: str = "ensemble"
    features: FeatureSet = "VAJ"
    margin: int = 18
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in ("method", METHODS), ("features", FEATURE_SETS):
            if getattr(self, name) not in choices:
                raise KinemeError(f"--{name} is one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name, most in ("margin", 250), ("seed", 2**31):
            if not 0 <= getattr(self, name) <= most:
                raise KinemeError(f"--{name} is from 0 to {most}, not {getattr(self, name)}")


def train_detector(clips: Sequence[Clip], settings: DetectorSettings | None = None, credit: str = "") -> Model:
    """A model for `detect`. It works on angles if every clip has them, and otherwise on the place in the picture."""
    return Model(credit).with_parts(
        detector=fit_detector(Examples.of(annotated(clips)), settings or DetectorSettings())
    )


def fit_detector(examples: Examples, settings: DetectorSettings) -> Detector:
    if settings.method == "untrained":
        raise KinemeError("the untrained detector needs no model: run `kineme detect` without one")
    if settings.method == "svm":
        return SvmDetector.fit(examples, settings.features, settings.margin, settings.seed)
    return EnsembleDetector.fit(examples, settings.seed)
