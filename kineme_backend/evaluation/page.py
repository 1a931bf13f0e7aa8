"""An evaluation as one HTML page that needs no other file and runs no script."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..emotion.examples import Selection
from ..kinemes.discovery import fit_codebook
from ..kinemes.sequence import KinemeSequence
from ..kinemes.stability import RESAMPLES, measure_stability, windows_by_person
from ..parallel.pool import Pool
from . import plots
from .markup import document, figure, paragraph, table
from .recognition import Result
from .regression import Regression
from .report import (
    Sweeps,
    Table,
    emotion_table,
    overall_table,
    preamble,
    regression_table,
    speaker_table,
    sweep_table,
    verdict,
)
from .states import States, state_table, states_over_time


def as_html(result: Result, sweeps: Sweeps) -> str:
    if isinstance(result, Regression):
        return _regression_page(result)
    chosen, emotions = result.chosen, result.chosen.emotions
    motions = [clip.motion for clip in chosen.clips]
    codebook = fit_codebook(motions, result.settings.codebook)
    use, transitions = count_kinemes(codebook.encode_all(motions), chosen.labels)
    parts = [
        *_opening(result),
        table(overall_table(result)),
        table(emotion_table(result)),
        "<h2>Confusion and calibration</h2>",
        figure(
            plots.svg(plots.confusion, np.array(result.scores.confusion), emotions),
            "Confusion matrix: counts, shaded by their share of the true emotion.",
        ),
        figure(
            plots.svg(plots.calibration, chosen.labels, result.probabilities),
            "Calibration: honest probabilities lie on the line. A larger dot holds more clips.",
        ),
        table(speaker_table(result)),
        "<h2>Kinemes</h2><p>These come from a codebook fitted on the whole corpus. Each fold fitted its own.</p>",
        figure(plots.svg(plots.waveforms, codebook), "Kineme waveforms: + lifts the chin, turns left and tips right."),
        figure(
            plots.svg(plots.kineme_use, use / use.sum(axis=1, keepdims=True), emotions, codebook.names),
            "Kineme use, in per cent of each emotion's windows.",
        ),
        figure(
            plots.svg(plots.transitions, transitions, emotions),
            "Kineme transitions: the chance of each next kineme, by emotion.",
        ),
    ]
    people = [
        [clip.motion for clip in chosen.clips if clip.speaker == name]
        for name in dict.fromkeys(clip.speaker for clip in chosen.clips)
    ]
    windows = windows_by_person(people, result.settings.codebook)
    if stability := measure_stability(windows, codebook, result.settings.codebook, RESAMPLES // 2, Pool()):
        rows = zip(
            codebook.names, map("{:.2f}".format, stability.overlaps.mean(axis=0)), stability.verdicts, strict=True
        )
        title = f"Stability of the kinemes, in {len(stability.overlaps)} resamplings of the speakers"
        parts.append(table(Table(title, ["kineme", "mean Jaccard overlap", ""], list(rows))))
    states = States.fit(chosen.clips, codebook, result.settings.states)
    parts += [
        table(state_table(states)),
        figure(plots.svg(states_over_time, states), "Each emotion's longest clip, shaded by its most likely states."),
    ]
    for name, points in sweeps.items():
        parts.append(table(sweep_table(name, points)))
        if points:
            parts.append(figure(plots.svg(plots.sweep, name, points), f"Sweep of {name}, with 95% intervals."))
    subject = "Emotion" if result.settings.task == "categorical" else result.settings.task.capitalize()
    return document(f"{subject} from head motion", [*parts, *_dropped(chosen)])


def count_kinemes(sequences: Sequence[KinemeSequence], labels: Array) -> tuple[Array, Array]:
    """The (emotions, kinemes) uses and the (emotions, kinemes, next kinemes) transitions, none across a gap."""
    shape = labels.max() + 1, len(sequences[0].names), len(sequences[0].names)
    use, transitions = np.zeros(shape[:2]), np.zeros(shape)
    for sequence, label in zip(sequences, labels, strict=True):
        for ids in sequence.pieces():
            np.add.at(use[label], ids, 1)
            np.add.at(transitions[label], (ids[:-1], ids[1:]), 1)
    return use, transitions


def _regression_page(result: Regression) -> str:
    picture = plots.svg(plots.estimates, result.truth, result.estimates, result.settings.task)
    parts = [*_opening(result), table(regression_table(result))]
    parts.append(figure(picture, "Each recording's score, and its estimate by a fold that did not learn from it."))
    return document(f"{result.settings.task.capitalize()} from head motion", [*parts, *_dropped(result.chosen)])


def _opening(result: Result) -> list[str]:
    stressed = verdict(result)
    return [paragraph(line, "lead" if line in stressed else "") for line in preamble(result)]


def _dropped(chosen: Selection) -> list[str]:
    return [table(Table("Dropped clips", [why], [[name] for name in names])) for why, names in chosen.dropped.items()]
