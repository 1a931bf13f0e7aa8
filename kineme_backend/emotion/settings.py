"""What can be chosen about a training."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ..core.errors import KinemeError
from ..core.options import Option, Settings, check_range
from ..kinemes.settings import CodebookSettings, Recipe

Method = Literal["default", "hmm", "lstm", "svm-baseline", "hmm-baseline"]
FoldUnit = Literal["speaker", "clip", "series"]
SERIES_LIMITS_S = (1, 30)
SVM_SERIES_S = 3.0


def usual_recipe(method: str) -> Recipe:
    return "paper" if method in ("hmm", "lstm") else "movement"


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """`codebook` is by default the paper's numbers, with the method's usual recipe. Its seed serves everything."""

    method: Annotated[Method, Option("Ours, or one of the paper's four.")] = "default"
    task: Annotated[
        str, Option("The manifest's column to learn. Categorical is the emotion.", form="COLUMN", parse=str.lower)
    ] = "categorical"
    codebook: CodebookSettings = None  # type: ignore[assignment]
    series_s: Annotated[
        float | None,
        Option(
            "Cut the clips into series of this length, and drop what is left over.",
            *SERIES_LIMITS_S,
            name="series_seconds",
            automatic=f"whole clips, or {SVM_SERIES_S:g} for svm-baseline",
        ),
    ] = None
    states: Annotated[int | None, Option("The states of each HMM.", 1, 64, automatic="chosen for each emotion")] = None
    posture: Annotated[bool, Option("Use the head's mean pose, which needs the same zero in every recording.")] = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.codebook is None:
            object.__setattr__(self, "codebook", CodebookSettings(usual_recipe(self.method)))
        if self.series_s is None and self.method == "svm-baseline":
            object.__setattr__(self, "series_s", max(SVM_SERIES_S, self.codebook.window_s))
        if self.series_s is not None:
            check_range("--series-seconds", self.series_s, self.codebook.window_s, SERIES_LIMITS_S[1])
        if not self.posture and self.method != "default":
            raise KinemeError(f"only the default method can leave out posture, not {self.method}")


@dataclass(frozen=True)
class Folds(Settings):
    """Only folds by speaker tell how a recogniser does on new people. The paper's are by series."""

    by: Annotated[FoldUnit, Option("What a fold keeps whole.")] = "speaker"
    count: Annotated[int | None, Option("How many folds.", 2, name="folds", automatic="one a speaker, or 10")] = None
    refits: Annotated[
        int | None,
        Option("Make the permutation test exact: train again on this many shuffles.", 19, 10_000, automatic="none"),
    ] = None
