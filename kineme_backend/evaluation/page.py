"""An evaluation as one HTML page that needs no other file and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

import numpy as np

from ..core.arrays import Array
from ..kinemes.discovery import fit_codebook
from ..kinemes.sequence import KinemeSequence
from . import plots
from .recognition import Evaluation
from .report import Sweeps, Table, emotion_table, overall_table, preamble, speaker_table, sweep_table
from .states import States, state_table, states_over_time

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Kineme evaluation</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: white; max-width: 70em; margin: 2em auto;
       padding: 0 1em }
h2 { font-size: 1.15em; margin: 1.8em 0 0.4em }
p, figcaption { color: #4a5565; margin: 0.2em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { text-align: left; padding: 0.25em 1.4em 0.25em 0; border-bottom: 1px solid #dde2e8; white-space: nowrap }
figure { display: inline-table; margin: 0.8em 2em 0.8em 0; break-inside: avoid }
figcaption { display: table-caption; caption-side: bottom; font-size: 0.9em }
img { max-width: 100% }
</style>
<h1>Emotion from head motion</h1>"""


def as_html(result: Evaluation, sweeps: Sweeps) -> str:
    chosen, emotions = result.chosen, result.chosen.emotions
    motions = [clip.motion for clip in chosen.clips]
    codebook = fit_codebook(motions, result.settings.codebook)
    use, transitions = count_kinemes(codebook.encode_all(motions), chosen.labels)
    parts = [
        _HEAD,
        *(f"<p>{escape(line)}</p>" for line in preamble(result)),
        _table(overall_table(result)),
        _table(emotion_table(result)),
        "<h2>Confusion and calibration</h2>",
        _figure(
            plots.svg(plots.confusion, np.array(result.scores.confusion), emotions),
            "Confusion matrix: counts, shaded by their share of the true emotion.",
        ),
        _figure(
            plots.svg(plots.calibration, chosen.labels, result.probabilities),
            "Calibration: honest probabilities lie on the line. A larger dot holds more clips.",
        ),
        _table(speaker_table(result)),
        "<h2>Kinemes</h2><p>These come from a codebook fitted on the whole corpus. Each fold fitted its own.</p>",
        _figure(plots.svg(plots.waveforms, codebook), "Kineme waveforms: + lifts the chin, turns left and tips right."),
        _figure(
            plots.svg(plots.kineme_use, use / use.sum(axis=1, keepdims=True), emotions, codebook.names),
            "Kineme use, in per cent of each emotion's windows.",
        ),
        _figure(
            plots.svg(plots.transitions, transitions, emotions),
            "Kineme transitions: the chance of each next kineme, by emotion.",
        ),
    ]
    states = States.fit(chosen.clips, codebook, result.settings.states)
    parts += [
        _table(state_table(states)),
        _figure(plots.svg(states_over_time, states), "Each emotion's longest clip, shaded by its most likely states."),
    ]
    for name, points in sweeps.items():
        parts.append(_table(sweep_table(name, points)))
        if points:
            parts.append(_figure(plots.svg(plots.sweep, name, points), f"Sweep of {name}, with 95% intervals."))
    for reason, names in chosen.dropped.items():
        parts.append(_table(Table("Dropped clips", [reason], [[name] for name in names])))
    return "\n".join([*parts, "</html>"])


def count_kinemes(sequences: Sequence[KinemeSequence], labels: Array) -> tuple[Array, Array]:
    """The (emotions, kinemes) uses and the (emotions, kinemes, next kinemes) transitions, none across a gap."""
    shape = labels.max() + 1, len(sequences[0].names), len(sequences[0].names)
    use, transitions = np.zeros(shape[:2]), np.zeros(shape)
    for sequence, label in zip(sequences, labels, strict=True):
        for ids in sequence.pieces():
            np.add.at(use[label], ids, 1)
            np.add.at(transitions[label], (ids[:-1], ids[1:]), 1)
    return use, transitions


def _table(table: Table) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    rows = [row(table.header, "th"), *(row(cells, "td") for cells in table.rows)]
    return "\n".join([f"<h2>{escape(table.title)}</h2><table>", *rows, "</table>"])


def _figure(svg: bytes, caption: str) -> str:
    picture = f'<img alt="{escape(caption)}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
    return f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>"
