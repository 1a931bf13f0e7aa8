"""The numbers behind a codebook. The defaults are the paper's, apart from the recipe."""

from dataclasses import dataclass
from typing import Literal, get_args

from ..errors import KinemeError

Recipe = Literal["movement", "paper"]
LIMITS = {
    "window_s": (0.1, 10),
    "overlap": (0, 0.95),
    "bases": (1, 200),
    "kinemes": (2, 256),
    "rate_hz": (5, 240),
    "seed": (0, 2**32 - 1),
}
MIN_WINDOW = 4


@dataclass(frozen=True)
class CodebookSettings:
    """Motion of any rate is resampled to `rate_hz`. `overlap` is the share of a window that the next one repeats."""

    recipe: Recipe = "movement"
    window_s: float = 1.0
    overlap: float = 0.5
    bases: int = 20
    kinemes: int = 16
    rate_hz: float = 30.0
    seed: int = 0

    def __post_init__(self) -> None:
        if self.recipe not in get_args(Recipe):
            raise KinemeError(f"unknown codebook {self.recipe!r}: choose {' or '.join(get_args(Recipe))}")
        for name, (low, high) in LIMITS.items():
            if not low <= getattr(self, name) <= high:
                raise KinemeError(f"the codebook's {name} must be from {low} to {high}, not {getattr(self, name)}")
        if self.window < MIN_WINDOW:
            raise KinemeError(f"a window needs {MIN_WINDOW} frames, not {self.window}: lengthen it or raise the rate")

    @property
    def window(self) -> int:
        """Frames in a window."""
        return round(self.window_s * self.rate_hz)

    @property
    def hop(self) -> int:
        """Frames from one window to the next."""
        return max(1, round(self.window * (1 - self.overlap)))
