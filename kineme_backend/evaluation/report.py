"""An evaluation as tables, which the text and the HTML report share, and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .metrics import Scores, figures
from .recognition import Evaluation
from .sweeps import SweepPoint

Sweeps = Mapping[str, Sequence[SweepPoint]]


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def __str__(self) -> str:
        lines = [[str(cell) for cell in line] for line in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join([self.title, *("  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)])


def preamble(result: Evaluation) -> list[str]:
    """What was run, in sentences."""
    settings, book, chosen = result.settings, result.settings.codebook, result.chosen
    clips, speakers = len(set(chosen.origins)), len(set(chosen.speakers) - {""})
    series = f"{len(chosen.clips)} series of {settings.series_s:g} s from " if settings.series_s else ""
    caveat = "" if result.by == "speaker" else " Speakers are not held out, so expect less on new people."
    return [
        f"Method {settings.method}, task {settings.task}, codebook {book.recipe} ({book.kinemes} kinemes, "
        f"{book.bases} bases, {book.window_s:g} s windows), seed {book.seed}.",
        f"{series}{clips} clips, {speakers} named speaker{'s' * (speakers != 1)}, "
        f"{result.folds.max() + 1} folds by {result.by}.{caveat}",
        *(f"Dropped {len(names)} of the clips, with {reason}." for reason, names in chosen.dropped.items()),
        "Scored by the top probability. Brackets hold 95% intervals, from resampling speakers and their clips.",
    ]


def overall_table(result: Evaluation) -> Table:
    def row(name: str, scores: Scores, labels: bool = True) -> list[object]:
        right = "" if scores.labelled_accuracy is None else f", {scores.labelled_accuracy:.0%} of them right"
        honesty = [f"{scores.calibration_error:.3f}", f"{scores.labelled:.0%}{right}"] if labels else ["", ""]
        return [name, scores.accuracy, scores.macro_f1, scores.kappa, *honesty]

    largest = result.chosen.emotions[np.bincount(result.chosen.labels).argmax()]
    rows = [row(result.settings.method, result.scores)]
    if result.baseline_scores:
        rows.append(row("with speaker baseline", result.baseline_scores))
    rows.append(row(f"largest class ({largest})", result.largest_class, labels=False))
    return Table("Overall", ["", "accuracy", "macro-F1", "kappa", "calibration error", "not uncertain"], rows)


def emotion_table(result: Evaluation) -> Table:
    scores = result.scores
    rows = zip(
        result.chosen.emotions, map(sum, scores.confusion), scores.precision, scores.recall, scores.f1, strict=True
    )
    return Table("By emotion", ["", "count", "precision", "recall", "F1"], list(rows))


def confusion_table(result: Evaluation) -> Table:
    emotions = result.chosen.emotions
    rows = [[emotion, *counts] for emotion, counts in zip(emotions, result.scores.confusion, strict=True)]
    return Table("Confusion (a row is the true emotion, a column the one named)", ["", *emotions], rows)


def speaker_table(result: Evaluation) -> Table:
    chosen, rows = result.chosen, []
    pairs = np.eye(len(chosen.emotions), dtype=int)
    for speaker in np.unique(chosen.speakers):
        own = chosen.speakers == speaker
        found = figures(pairs[chosen.labels[own]].T @ pairs[result.probabilities[own].argmax(axis=1)])
        kappa = f"{found['kappa']:z.2f}" if len(set(chosen.labels[own])) > 1 else "one emotion"
        rows.append([speaker or "not named", own.sum(), f"{found['accuracy']:.2f}", kappa])
    return Table("By speaker", ["", "count", "accuracy", "kappa"], rows)


def sweep_table(name: str, points: Sequence[SweepPoint]) -> Table:
    rows = [[f"{p.value:g}", p.count, p.accuracy, p.macro_f1, p.kappa, f"{p.rmse:.3g}"] for p in points]
    return Table(f"Sweep of {name}", [name, "count", "accuracy", "macro-F1", "kappa", "reconstruction RMSE"], rows)


def as_text(result: Evaluation, sweeps: Sweeps | None = None) -> str:
    tables = [table(result) for table in (overall_table, emotion_table, confusion_table, speaker_table)]
    tables += [sweep_table(name, points) for name, points in (sweeps or {}).items()]
    return "\n\n".join(["\n".join(preamble(result)), *map(str, tables)])


def as_json(result: Evaluation, sweeps: Sweeps | None = None) -> dict[str, Any]:
    """The figures, and each clip's held-out probabilities, from which they can be worked out again."""
    chosen, emotions = result.chosen, result.chosen.emotions

    def plain(scores: Scores) -> dict[str, Any]:
        values = asdict(scores)
        return values | {key: dict(zip(emotions, values[key], strict=True)) for key in ("precision", "recall", "f1")}

    return {
        "settings": asdict(result.settings),
        "folds": {"by": result.by, "count": int(result.folds.max() + 1)},
        "emotions": list(emotions),
        "count": len(chosen.clips),
        "dropped": chosen.dropped,
        **plain(result.scores),
        "rmse": result.rmse,
        "largest_class": plain(result.largest_class),
        "with_speaker_baseline": plain(result.baseline_scores) if result.baseline_scores else None,
        "sweeps": {name: [asdict(point) for point in points] for name, points in (sweeps or {}).items()},
        "predictions": [
            {
                "path": clip.motion.source.name,
                "start": float(clip.motion.times[0]),
                "speaker": clip.speaker,
                "fold": int(fold),
                "truth": clip.emotion,
                "probabilities": dict(zip(emotions, row.tolist(), strict=True)),
            }
            for clip, fold, row in zip(chosen.clips, result.folds, result.probabilities, strict=True)
        ],
    }
