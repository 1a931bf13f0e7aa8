"""The figures of a study's report."""

from collections.abc import Sequence
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..core.arrays import Array
from ..evaluation.permutation import SIGNIFICANT
from ..evaluation.plots import grid
from ..kinemes.stability import DISSOLVED, STABLE, Stability
from .design import Design
from .measures import Measure
from .statistics import Finding

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
GREY = "#7b8594"


def effects(findings: Sequence[Finding], label: str) -> Figure:
    """The largest at the top."""
    findings = sorted((f for f in findings if np.isfinite(f.effect)), key=lambda finding: finding.effect)
    figure = Figure((7.5, 0.9 + 0.21 * len(findings)))
    axes = figure.subplots()
    axes.axvline(0, color="0.6", linewidth=0.8)
    for row, finding in enumerate(findings):
        colour, face = (COLOURS[1], COLOURS[1]) if finding.q <= SIGNIFICANT else (GREY, "white")
        axes.plot([finding.effect_low, finding.effect_high], [row, row], color=colour, linewidth=1.2)
        axes.plot(finding.effect, row, "o", color=colour, markerfacecolor=face, markersize=5)
    axes.set_yticks(range(len(findings)), [finding.measure.title for finding in findings])
    axes.set(xlabel=label, ylim=(-0.7, len(findings) - 0.3))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return figure


def stability(found: Stability, names: Sequence[str]) -> Figure:
    figure = Figure((7.5, 0.9 + 0.23 * len(names)))
    axes, rows, means = figure.subplots(), np.arange(len(names)), found.overlaps.mean(axis=0)
    for edge in DISSOLVED, STABLE:
        axes.axvline(edge, color="0.75", linewidth=0.8, linestyle="--")
    axes.scatter(found.overlaps, np.broadcast_to(rows, found.overlaps.shape), 7, GREY, alpha=0.5, linewidths=0)
    axes.scatter(means, rows, 34, [COLOURS[int(mean < STABLE)] for mean in means], clip_on=False)
    axes.set_yticks(rows, [f"{number}  {name}" for number, name in enumerate(names)])
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_yticks(rows, [f"{mean:.2f}  {word}" for mean, word in zip(means, found.verdicts, strict=True)])
    for side, spine in (axes, "left"), (verdicts, "right"):
        side.tick_params(axis="y", length=0)
        side.spines[spine].set_visible(False)
    axes.set(xlabel="Jaccard overlap", xlim=(-0.02, 1.02), ylim=(len(names) - 0.3, -0.7))
    return figure


def people(measures: Sequence[Measure], table: Array, design: Design | None) -> Figure:
    """A panel for each column of (units, measures) values, with a dot for each unit."""
    many = design is not None and (len(design.levels) > 3 or sum(map(len, design.levels)) > 24)
    figure, panels = grid(len(measures), 2.5 if many else 2.1)
    for axes, measure, column in zip(panels, measures, table.T, strict=True):
        values = column * measure.scale
        axes.set(title=fill(measure.title, 28), ylabel=measure.unit)
        if design is None:
            axes.hist(values[np.isfinite(values)].round(6), color=COLOURS[0], rwidth=0.9)
            axes.set(xlabel=measure.unit, ylabel="people")
            axes.locator_params(axis="y", integer=True)
        elif design.kind == "score":
            axes.scatter(design.values, values, 14, COLOURS[0], alpha=0.75, linewidths=0)
            ends = np.array([design.values.min(), design.values.max()])
            axes.plot(ends, np.polynomial.Polynomial.fit(design.values, values, 1)(ends), color="black", linewidth=1)
            axes.set(xlabel=design.name)
        else:
            _by_group(axes, values, design)
            slant = {"rotation": 50, "ha": "right", "rotation_mode": "anchor", "size": 7} if many else {}
            axes.set_xticks(range(len(design.levels)), design.levels, **slant)
        if design is not None and np.ptp(values) < 1e-3 * max(abs(values[0]), 1):
            axes.set(ylim=(values[0] - 1, values[0] + 1), yticks=[round(values[0], 2)])
    return figure


def _by_group(axes: Any, values: Array, design: Design) -> None:
    person = np.unique(design.people, return_inverse=True)[1]
    places = design.values + np.random.default_rng(0).uniform(-0.18, 0.18, person.max() + 1)[person]
    for own in range(person.max() + 1) if design.kind == "conditions" and len(design.levels) == 2 else ():
        axes.plot(places[person == own], values[person == own], color="0.85", linewidth=0.6, zorder=0)
    axes.scatter(
        places, values, 14, [COLOURS[level % len(COLOURS)] for level in design.values], alpha=0.75, linewidths=0
    )
    levels = np.arange(len(design.levels))
    axes.hlines(np.bincount(design.values, values) / design.sizes, levels - 0.3, levels + 0.3, "black", linewidth=1.4)
    axes.set_xlim(-0.6, levels[-1] + 0.6)
