"""An evaluation as tables, which the text and the HTML report share, and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from .folds import is_between_people
from .metrics import Scores, figures
from .permutation import SHUFFLES, SIGNIFICANT, shown_p
from .recognition import Evaluation, Result
from .regression import Regression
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


def preamble(result: Result) -> list[str]:
    """What was run, in sentences."""
    settings, book, chosen = result.settings, result.settings.codebook, result.chosen
    clips, speakers = len(set(chosen.origins)), len(set(chosen.speakers) - {""})
    series = f"{len(chosen.clips)} series of {settings.series_s:g} s from " if settings.series_s else ""
    caveat = "" if result.by == "speaker" else " Speakers are not held out, so expect less on new people."
    return [
        f"Method {settings.method}, task {settings.task}, codebook {book.recipe} ({book.kinemes} kinemes, "
        f"{book.bases} bases, {book.window_s:g} s windows), seed {book.seed}.",
        f"{series}{clips} clips, {speakers} named speaker{'s' * (speakers != 1)}, "
        f"{len(result.split)} folds by {result.by}.{caveat}",
        *(f"Dropped {len(names)} of the clips, with {reason}." for reason, names in chosen.dropped.items()),
        *["Every fold learns from the same number of each class."] * result.split.is_balanced,
        "A ridge regression, in which each person weighs the same. Brackets hold 95% intervals, from resampling people."
        if isinstance(result, Regression)
        else "Scored by the top probability. Brackets hold 95% intervals, from resampling speakers and their clips.",
        *verdict(result),
    ]


def verdict(result: Result) -> list[str]:
    """Whether the result is more than chance, and more than posture."""
    figure, between = "correlation" if isinstance(result, Regression) else "kappa", is_between_people(result.chosen)
    how = f"{result.refits[0]} shuffles, each trained again" if result.refits else f"{SHUFFLES:,} shuffles"
    p = shown_p(result.p)
    lines = [
        f"The {figure} is {'' if result.p <= SIGNIFICANT else 'not '}significantly above chance: "
        f"p {p.replace('<', '< ') if '<' in p else f'= {p}'} in a permutation test by person ({how})."
    ]
    if between and result.by != "speaker":
        lines = [
            "The labels belong to people, and these folds reward knowing the person. For a test, use --by speaker."
        ]
    alone, without = result.posture_alone, result.without_posture
    if alone and without:
        found = f"with every recording centred on its median pose, the {figure} is {without.effect}"
        if without.p <= SIGNIFICANT:
            lines.append(f"The result holds without posture: {found}.")
        elif alone.p <= SIGNIFICANT and without.effect.value < alone.effect.value / 2:
            lines.append(
                f"Posture alone explains this result: {found}. A camera that stood differently would do the same."
            )
        else:
            lines.append(f"Posture may explain this result, which is not significant without it: {found}.")
    return lines


def _noun(result: Evaluation) -> str:
    return "emotion" if result.settings.task == "categorical" else "class"


def _controls(result: Any) -> dict[str, Any]:
    controls = {"posture alone": result.posture_alone, "without posture": result.without_posture}
    return {name: control for name, control in controls.items() if control}


def regression_table(result: Regression) -> Table:
    rows = [
        [name, own.figures["r"], shown_p(own.p), own.figures["r2"], own.figures["mae"]]
        for name, own in ({result.settings.task: result} | _controls(result)).items()
    ]
    rows.append(["the mean score", "", "", "0", result.figures["baseline_mae"]])
    return Table("Overall", ["", "correlation", "p", "R²", "mean absolute error"], rows)


def overall_table(result: Evaluation) -> Table:
    def row(name: str, scores: Scores, p: float | None = None, labels: bool = True) -> list[object]:
        right = "" if scores.labelled_accuracy is None else f", {scores.labelled_accuracy:.0%} of them right"
        honesty = [f"{scores.calibration_error:.3f}", f"{scores.labelled:.0%}{right}"] if labels else ["", ""]
        return [name, scores.accuracy, scores.macro_f1, scores.kappa, "" if p is None else shown_p(p), *honesty]

    largest = result.chosen.emotions[np.bincount(result.chosen.labels).argmax()]
    rows = [row(result.settings.method, result.scores, result.p)]
    if result.baseline_scores:
        relative = replace(result, probabilities=np.asarray(result.with_baseline), refits=None)
        rows.append(row("with speaker baseline", result.baseline_scores, relative.p))
    rows += [row(name, own.scores, own.p, labels=False) for name, own in _controls(result).items()]
    rows.append(row(f"largest class ({largest})", result.largest_class, labels=False))
    return Table("Overall", ["", "accuracy", "macro-F1", "kappa", "p", "calibration error", "not uncertain"], rows)


def emotion_table(result: Evaluation) -> Table:
    scores = result.scores
    rows = zip(
        result.chosen.emotions, map(sum, scores.confusion), scores.precision, scores.recall, scores.f1, strict=True
    )
    return Table(f"By {_noun(result)}", ["", "count", "precision", "recall", "F1"], list(rows))


def confusion_table(result: Evaluation) -> Table:
    emotions = result.chosen.emotions
    rows = [[emotion, *counts] for emotion, counts in zip(emotions, result.scores.confusion, strict=True)]
    return Table(f"Confusion (a row is the true {_noun(result)}, a column the one named)", ["", *emotions], rows)


def speaker_table(result: Evaluation) -> Table:
    chosen, rows = result.chosen, []
    pairs = np.eye(len(chosen.emotions), dtype=int)
    for speaker in np.unique(chosen.speakers):
        own = chosen.speakers == speaker
        found = figures(pairs[chosen.labels[own]].T @ pairs[result.probabilities[own].argmax(axis=1)])
        kappa = f"{found['kappa']:z.2f}" if len(set(chosen.labels[own])) > 1 else f"one {_noun(result)}"
        rows.append([speaker or "not named", own.sum(), f"{found['accuracy']:.2f}", kappa])
    return Table("By speaker", ["", "count", "accuracy", "kappa"], rows)


def sweep_table(name: str, points: Sequence[SweepPoint]) -> Table:
    rows = [[f"{p.value:g}", p.count, p.accuracy, p.macro_f1, p.kappa, shown_p(p.p), f"{p.rmse:.3g}"] for p in points]
    return Table(f"Sweep of {name}", [name, "count", "accuracy", "macro-F1", "kappa", "p", "reconstruction RMSE"], rows)


def as_text(result: Result, sweeps: Sweeps | None = None) -> str:
    if isinstance(result, Regression):
        tables = [regression_table(result)]
    else:
        tables = [table(result) for table in (overall_table, emotion_table, confusion_table, speaker_table)]
    tables += [sweep_table(name, points) for name, points in (sweeps or {}).items()]
    return "\n\n".join(["\n".join(preamble(result)), *map(str, tables)])


def as_json(result: Result, sweeps: Sweeps | None = None) -> dict[str, Any]:
    """The figures, and each clip's held-out predictions, from which they can be worked out again."""
    chosen = result.chosen
    if isinstance(result, Regression):
        columns = zip(result.truth.tolist(), result.estimates.tolist(), result.baselines.tolist(), strict=True)
        predictions = [dict(zip(("truth", "estimate", "baseline"), row, strict=True)) for row in columns]
        further: dict[str, Any] = {}
    else:
        predictions = [
            {"truth": clip.emotion, "probabilities": dict(zip(chosen.emotions, row.tolist(), strict=True))}
            for clip, row in zip(chosen.clips, result.probabilities, strict=True)
        ]
        relative = result.baseline_scores
        further = {
            "emotions": list(chosen.emotions),
            "rmse": result.rmse,
            "largest_class": _plain(result.largest_class, chosen.emotions),
            "with_speaker_baseline": relative and _plain(relative, chosen.emotions),
            "sweeps": {name: [asdict(point) for point in points] for name, points in (sweeps or {}).items()},
        }
    return {
        "settings": asdict(result.settings),
        "folds": {"by": result.by, "count": len(result.split), "balanced": result.split.is_balanced},
        "count": len(chosen.clips),
        "dropped": chosen.dropped,
        **_figures(result),
        "verdict": " ".join(verdict(result)),
        "posture_alone": result.posture_alone and _figures(result.posture_alone),
        "without_posture": result.without_posture and _figures(result.without_posture),
        **further,
        "predictions": [
            {"path": clip.motion.source.name, "start": float(clip.motion.times[0]), "speaker": clip.speaker}
            | {"fold": int(fold), **prediction}
            for clip, fold, prediction in zip(chosen.clips, result.split.folds, predictions, strict=True)
        ],
    }


def _figures(result: Result) -> dict[str, Any]:
    if isinstance(result, Regression):
        return {name: asdict(estimate) for name, estimate in result.figures.items()} | {"p": result.p}
    return _plain(result.scores, result.chosen.emotions) | {"p": result.p}


def _plain(scores: Scores, emotions: Sequence[str]) -> dict[str, Any]:
    values = asdict(scores)
    return values | {key: dict(zip(emotions, values[key], strict=True)) for key in ("precision", "recall", "f1")}
