"""The numbers behind a codebook. The defaults are the paper's, apart from the recipe."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Annotated, Literal

from ..core.errors import KinemeError
from ..core.options import SEED, Option, Settings, check_range
from ..storage.keys import Key, stored

Recipe = Literal["movement", "paper", "paper-multiplicative"]
MIN_WINDOW = 4


@stored("CodebookSettings")
@dataclass(frozen=True)
class CodebookSettings(Settings):
    """How motion is cut into windows, and how many kinemes are found in them.

    repetition_weights: how much repeated pitch, yaw and roll count in the `movement` recipe. A fitted codebook has 0
        for an axis without such a kineme.
    """

    recipe: Annotated[
        Recipe,
        Key("recipe"),
        Option("What kinemes describe. The last also has the paper's NMF updates.", name="codebook"),
    ] = "movement"
    window_s: Annotated[float, Key("window_s"), Option("A kineme's length.", 0.1, 10, name="window_seconds")] = 1.0
    overlap: Annotated[float, Key("overlap"), Option("The share of a window that the next repeats.", 0, 0.95)] = 0.5
    bases: Annotated[int, Key("bases"), Option("How many NMF bases to find.", 1, 200)] = 20
    kinemes: Annotated[int, Key("kinemes"), Option("How many kinemes to discover.", 2, 256)] = 16
    rate_hz: Annotated[
        float,
        Key("rate_hz"),
        Option("Motion of any rate is resampled to this.", 5, 240, unit="Hz", name="codebook_rate"),
    ] = 30.0
    seed: Annotated[int, Key("seed"), SEED] = 0
    repetition_weights: Annotated[tuple[float, ...], Key("repetition_weights")] = (10.0, 10.0, 10.0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.repetition_weights, Sized) or len(self.repetition_weights) != 3:
            raise KinemeError("repetition_weights needs three numbers, for pitch, yaw and roll")
        for weight in self.repetition_weights:
            check_range("repetition_weights", weight, 0, 100)
        if self.window < MIN_WINDOW:
            raise KinemeError(f"a window needs {MIN_WINDOW} frames, not {self.window}: lengthen it or raise the rate")

    @property
    def window(self) -> int:
        """Frames in a window."""
        return round(self.window_s * self.rate_hz)

    @property
    def description(self) -> Literal["movement", "paper"]:
        """How a window is described, whichever way the bases are found."""
        return "movement" if self.recipe == "movement" else "paper"

    @property
    def sees_repetition(self) -> bool:
        """Whether a window's description ends in the repeated movement of pitch, yaw and roll."""
        return self.recipe == "movement" and any(self.repetition_weights)

    @property
    def hop(self) -> int:
        """Frames from one window to the next."""
        return max(1, round(self.window * (1 - self.overlap)))
