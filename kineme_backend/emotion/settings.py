"""What can be chosen about a training."""

from dataclasses import dataclass
from typing import get_args

from ..errors import KinemeError
from ..kinemes.baum_welch import MAX_STATES
from ..kinemes.settings import CodebookSettings, Recipe
from .choices import Method, Task

SERIES_LIMITS_S = (1, 30)
SVM_SERIES_S = 3.0


def usual_recipe(method: str) -> Recipe:
    return "paper" if method in ("hmm", "lstm") else "movement"


@dataclass(frozen=True)
class TrainingSettings:
    """codebook: by default the paper's numbers, with the method's usual recipe. Its seed serves the whole training.

    series_s: cut the clips into series of this length, and drop what is left over. The SVM always does.
    states: of each HMM; by default chosen for each emotion.
    posture: whether the default method may use the head's mean pose, which needs the same zero in all recordings.
    """

    method: Method = "default"
    task: Task = "categorical"
    codebook: CodebookSettings = None  # type: ignore[assignment]
    series_s: float | None = None
    states: int | None = None
    posture: bool = True

    def __post_init__(self) -> None:
        for name, choices in ("method", get_args(Method)), ("task", get_args(Task)):
            if getattr(self, name) not in choices:
                raise KinemeError(f"unknown {name} {getattr(self, name)!r}: choose from {', '.join(choices)}")
        if self.codebook is None:
            object.__setattr__(self, "codebook", CodebookSettings(usual_recipe(self.method)))
        if self.series_s is None and self.method == "svm-baseline":
            object.__setattr__(self, "series_s", max(SVM_SERIES_S, self.codebook.window_s))
        shortest, longest = max(SERIES_LIMITS_S[0], self.codebook.window_s), SERIES_LIMITS_S[1]
        if self.series_s is not None and not shortest <= self.series_s <= longest:
            raise KinemeError(f"a series must last from {shortest:g} to {longest} s, not {self.series_s:g}")
        if self.states is not None and not 1 <= self.states <= MAX_STATES:
            raise KinemeError(f"an HMM can have 1 to {MAX_STATES} states, not {self.states}")
        if not self.posture and self.method != "default":
            raise KinemeError(f"only the default method can leave out posture, not {self.method}")
