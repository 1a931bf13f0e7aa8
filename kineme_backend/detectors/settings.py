"""What can be chosen about training a detector."""

from dataclasses import dataclass
from typing import Annotated, Literal, get_args

from ..core.options import SEED, Option, Settings

FeatureSet = Literal["VAJ", "VA", "V", "A", "J"]
FEATURE_SETS: tuple[FeatureSet, ...] = get_args(FeatureSet)
METHODS = ("ensemble", "svm", "untrained")


@dataclass(frozen=True)
class DetectorSettings(Settings):
    """Which movement detector to train or evaluate."""

    method: Annotated[str, Option("Ours, or the paper's SVM. Only an evaluation takes untrained.", choices=METHODS)] = (
        "ensemble"
    )
    features: Annotated[
        FeatureSet, Option("Which of velocity, acceleration and jerk the SVM sees.", parse=str.upper)
    ] = "VAJ"
    margin: Annotated[int, Option("The longest pause that the SVM fills.", 0, 250, unit="frames of 40 ms")] = 18
    seed: Annotated[int, SEED] = 0
