"""Whether each kineme is found again when the people are drawn anew (Hennig 2007)."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..motion import HeadMotion
from ..parallel.pool import Pool
from .codebook import Codebook
from .discovery import fit_to_windows
from .settings import CodebookSettings
from .windows import calmest_first, cut_windows, thinned

RESAMPLES = 20
MOST_WINDOWS = 10_000
STABLE, DISSOLVED = 0.75, 0.5
"""The overlap from which a kineme counts as stable, and that up to which it was not found again."""


@dataclass(frozen=True, eq=False)
class Stability:
    """overlaps: (resamples, kinemes) the Jaccard index of each kineme's windows with those of its match.

    agreements: (resamples,) the share of all windows that keep their kineme.
    """

    overlaps: Array
    agreements: Array

    @property
    def verdicts(self) -> list[str]:
        means = self.overlaps.mean(axis=0)
        return ["stable" if mean >= STABLE else "doubtful" if mean > DISSOLVED else "unstable" for mean in means]


def windows_by_person(people: Sequence[Sequence[HeadMotion]], settings: CodebookSettings) -> list[Array]:
    """Each person's (n, window, 3) degrees, thinned evenly to an equal share of `MOST_WINDOWS` if there are more."""
    most = -(-MOST_WINDOWS // len(people))
    return [thinned(calmest_first(cut_windows(motions, settings).angles), most) for motions in people]


def match(first: Array, second: Array, kinemes: int) -> tuple[Array, float]:
    """Each of `first`'s kinemes' overlap with its one match in `second`, and the share of windows that agree."""
    from scipy.optimize import linear_sum_assignment

    both = np.bincount(first * kinemes + second, minlength=kinemes**2).reshape(kinemes, kinemes)
    pairs = linear_sum_assignment(both, maximize=True)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    return (both / np.maximum(either, 1))[pairs], float(both[pairs].sum() / len(first))


def measure_stability(
    people: Sequence[Array], codebook: Codebook, settings: CodebookSettings, resamples: int, pool: Pool
) -> Stability | None:
    """From `windows_by_person`, and the settings that the codebook was asked for. None if it cannot be measured."""
    people = [own for own in people if len(own)]
    if len(people) < 2 or not resamples:
        return None
    windows, ends = np.concatenate(people), np.cumsum([len(own) for own in people])
    rows = np.split(np.arange(len(windows)), ends[:-1])
    draws = np.random.default_rng(settings.seed).integers(len(people), size=(resamples, len(people)))
    calls = [partial(_relabel, windows, np.concatenate([rows[n] for n in draw]), settings) for draw in draws]
    original = codebook.label(windows)
    relabelled = [labels for labels in pool.run(calls, "Resampling people", quick=True) if labels is not None]
    matches = [match(original, labels, settings.kinemes) for labels in relabelled]
    return Stability(*map(np.array, zip(*matches, strict=True))) if matches else None


def _relabel(windows: Array, drawn: Array, settings: CodebookSettings) -> Array | None:
    # A draw from a small corpus may hold too little motion for a codebook.
    with suppress(KinemeError):
        return fit_to_windows(windows[drawn], settings).label(windows)
    return None
