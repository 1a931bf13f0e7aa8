"""How well probabilities name the true emotions, with confidence intervals."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..emotion.calibration import supported
from .permutation import WIDENING

RESAMPLES = 2000
BINS = 10


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:z.2f} [{self.low:z.2f}, {self.high:z.2f}]"

    def widened(self, least: float, most: float) -> "Estimate":
        """For what resampling fixed predictions does not show, as in the permutation test."""
        low, high = (
            float(np.clip(self.value + WIDENING * (end - self.value), least, most)) for end in (self.low, self.high)
        )
        return Estimate(self.value, low, high)


@dataclass(frozen=True)
class Scores:
    """Scored by the top probability. `precision`, `recall` and `f1` are by emotion, and 0 where they are undefined.

    confusion: a row for each true emotion, and a column for each one named.
    labelled: the share that is not called uncertain. labelled_accuracy: among those, if there are any.
    """

    accuracy: Estimate
    macro_f1: Estimate
    kappa: Estimate
    precision: list[Estimate]
    recall: list[Estimate]
    f1: list[Estimate]
    confusion: list[list[int]]
    calibration_error: float
    labelled: float
    labelled_accuracy: float | None


def score(truth: Array, probabilities: Array, speakers: Array) -> Scores:
    """Of (n,) true indices and (n, emotions) probabilities.

    The intervals come from resampling the speakers and then each one's clips, since one speaker's clips err alike.
    """
    named, emotions = probabilities.argmax(axis=1), probabilities.shape[1]
    speaker = np.unique(speakers, return_inverse=True)[1]
    tables = np.zeros((speaker.max() + 1, emotions, emotions), int)
    np.add.at(tables, (speaker, truth, named), 1)
    confusion, sure = tables.sum(axis=0), supported(probabilities)
    exact, drawn = figures(confusion), figures(_resampled(tables))

    def estimates(name: str) -> list[Estimate]:
        # A draw without an emotion says nothing about its recall, nor one that never names it about its precision.
        values, columns = np.nan_to_num(np.atleast_1d(exact[name])), drawn[name].reshape(RESAMPLES, -1).T
        return [
            Estimate(float(value), *np.nanpercentile(np.append(column, value), [2.5, 97.5]).tolist())
            for value, column in zip(values, columns, strict=True)
        ]

    return Scores(
        accuracy=estimates("accuracy")[0],
        macro_f1=estimates("macro_f1")[0],
        kappa=estimates("kappa")[0],
        precision=estimates("precision"),
        recall=estimates("recall"),
        f1=estimates("f1"),
        confusion=confusion.tolist(),
        calibration_error=calibration_error(truth, probabilities),
        labelled=float(sure.mean()),
        labelled_accuracy=float((named == truth)[sure].mean()) if sure.any() else None,
    )


def figures(confusion: Array) -> dict[str, Array]:
    """From (..., true, named) counts. NaN marks what is undefined."""
    hits, true, named = confusion.diagonal(axis1=-2, axis2=-1), confusion.sum(axis=-1), confusion.sum(axis=-2)
    total = true.sum(axis=-1)
    accuracy, chance = hits.sum(axis=-1) / total, (true * named).sum(axis=-1) / total**2
    with np.errstate(invalid="ignore"):
        f1 = 2 * hits / (true + named)
        return {
            "accuracy": accuracy,
            "macro_f1": np.nanmean(f1, axis=-1),
            "kappa": (accuracy - chance) / (1 - chance),
            "precision": hits / named,
            "recall": hits / true,
            "f1": f1,
        }


def reliability(truth: Array, probabilities: Array) -> tuple[Array, Array, Array]:
    """For each tenth of the top probability's range that has clips: their number, mean probability and accuracy."""
    top, hits = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    bins = np.unique(np.minimum(top * BINS, BINS - 1).astype(int), return_inverse=True)[1]
    counts = np.bincount(bins)
    return counts, np.bincount(bins, top) / counts, np.bincount(bins, hits) / counts


def calibration_error(truth: Array, probabilities: Array) -> float:
    """The expected calibration error: how far the top probability is from the chance of being right."""
    counts, claimed, right = reliability(truth, probabilities)
    return float(np.average(np.abs(claimed - right), weights=counts))


def _resampled(tables: Array) -> Array:
    """(speakers, true, named) counts as (RESAMPLES, true, named)."""
    rng = np.random.default_rng(0)
    picks = rng.multinomial(len(tables), np.full(len(tables), 1 / len(tables)), RESAMPLES)
    drawn = np.zeros((RESAMPLES, *tables.shape[1:]), int)
    for table, times in zip(tables, picks.T, strict=True):
        drawn[:, table > 0] += rng.multinomial(times * table.sum(), table[table > 0] / table.sum())
    return drawn
