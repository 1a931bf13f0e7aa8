"""The figures of the HTML report, as SVG."""

import io
import warnings
from collections.abc import Callable, Sequence
from math import ceil
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from ..core.arrays import Array
from ..kinemes.codebook import Codebook
from ..motion import AXES
from .metrics import reliability
from .sweeps import SweepPoint

COLUMNS = 4
_STYLE = {
    "font.size": 9,
    "font.family": "sans-serif",
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    # Users' names are drawn by the browser, in any script, and a $ in one is no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "svg.hashsalt": "kineme",
}


def svg(plot: Callable[..., Figure], *data: Any) -> bytes:
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        buffer = io.BytesIO()
        plot(*data).savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
    return buffer.getvalue()


def grid(count: int, row_height: float) -> tuple[Figure, list[Any]]:
    rows, columns = ceil(count / COLUMNS), min(count, COLUMNS)
    figure = Figure((2.3 * columns + 0.8, row_height * rows + 0.5))
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _heatmap(axes: Any, shares: Array, rows: Sequence[str], columns: Sequence[str], top: float) -> None:
    """Row shares as shades."""
    axes.pcolormesh(*(np.arange(size + 1) - 0.5 for size in shares.shape[::-1]), shares, cmap="Blues", vmin=0, vmax=top)
    axes.set_xticks(range(len(columns)), columns, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(rows)), rows)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _write_cells(axes: Any, numbers: Array, dark: Array) -> None:
    for cell, number in np.ndenumerate(numbers):
        axes.text(*cell[::-1], f"{number:.0f}", ha="center", va="center", color="white" if dark[cell] else "black")


def confusion(counts: Array, emotions: Sequence[str]) -> Figure:
    side = max(3.6, 1.4 + 0.4 * len(emotions))
    figure = Figure((side + 0.3, side))
    axes, shares = figure.subplots(), counts / counts.sum(axis=1, keepdims=True)
    _heatmap(axes, shares, emotions, emotions, 1)
    _write_cells(axes, counts, shares > 0.55)
    axes.set(xlabel="named", ylabel="true")
    return figure


def calibration(truth: Array, probabilities: Array) -> Figure:
    counts, claimed, right = reliability(truth, probabilities)
    figure = Figure((3.9, 3.6))
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], "--", color="0.6", linewidth=1)
    axes.scatter(claimed, right, 10 + 200 * counts / counts.max(), clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="top probability", ylabel="share that is right")
    return figure


def estimates(truth: Array, estimated: Array, name: str) -> Figure:
    figure = Figure((4.6, 4.2))
    axes = figure.subplots()
    axes.plot(*[[truth.min(), truth.max()]] * 2, "--", color="0.6", linewidth=1)
    axes.scatter(truth, estimated, 16, alpha=0.7)
    axes.set(xlabel=name, ylabel="held-out estimate")
    return figure


def waveforms(codebook: Codebook) -> Figure:
    figure, panels = grid(len(codebook.names), 1.4)
    times = np.arange(codebook.settings.window) / codebook.settings.rate_hz
    reach = 1.1 * np.abs(codebook.waveforms).max() + 0.1
    for number, (axes, name, waveform) in enumerate(zip(panels, codebook.names, codebook.waveforms, strict=True)):
        axes.axhline(0, color="0.88", linewidth=0.8)
        lines = axes.plot(times, waveform)
        axes.set(title=f"{number}  {name}", ylim=(-reach, reach))
        axes.label_outer()
    figure.legend(lines, AXES, loc="outside upper right", ncols=3)
    figure.supxlabel("seconds", size=9)
    figure.supylabel("degrees", size=9)
    return figure


def kineme_use(shares: Array, emotions: Sequence[str], names: Sequence[str]) -> Figure:
    figure = Figure((max(10, 0.3 * len(names)), 1.5 + 0.35 * len(emotions)))
    axes = figure.subplots()
    _heatmap(axes, shares, emotions, [f"{number}  {name}" for number, name in enumerate(names)], shares.max())
    _write_cells(axes, 100 * shares, shares > 0.55 * shares.max())
    return figure


def transitions(counts: Array, emotions: Sequence[str]) -> Figure:
    figure, panels = grid(len(emotions), 2.4)
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1e-9)
    ticks = range(0, counts.shape[1], ceil(counts.shape[1] / 8))
    for axes, emotion, table in zip(panels, emotions, shares, strict=True):
        picture = axes.imshow(table, cmap="Blues", vmin=0, vmax=shares.max() or 1, interpolation="none")
        axes.set(title=emotion, xticks=ticks, yticks=ticks, xlabel="next kineme")
    panels[0].set(ylabel="kineme")
    figure.colorbar(picture, ax=panels, shrink=0.7)
    return figure


def sweep(name: str, points: Sequence[SweepPoint]) -> Figure:
    figure, panels = grid(4, 2)
    values = [point.value for point in points]
    for axes, title, field in zip(
        panels, ("accuracy", "macro-F1", "kappa"), ("accuracy", "macro_f1", "kappa"), strict=False
    ):
        found = [getattr(point, field) for point in points]
        axes.plot(values, [e.value for e in found], "o-")
        axes.fill_between(values, [e.low for e in found], [e.high for e in found], alpha=0.15)
        axes.set(title=title)
    panels[3].plot(values, [point.rmse for point in points], "o-")
    panels[3].set(title="reconstruction RMSE")
    for axes in panels:
        axes.set(xticks=values, xlabel=f"{name} (seconds)" if name in ("window", "series") else name)
    return figure
