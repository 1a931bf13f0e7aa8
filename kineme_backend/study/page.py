"""A study's report, as one HTML page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from ..core.options import options_of
from ..evaluation import plots
from ..evaluation.markup import document, figure, heading, paragraph, table
from ..evaluation.permutation import SIGNIFICANT, shown_p
from ..evaluation.report import Table
from ..kinemes.stability import DISSOLVED, STABLE
from . import figures
from .comparison import Comparison, number
from .measures import QUALITY, Tally
from .prose import EFFECTS, counted, effect_of, methods, references, summary
from .results import Study
from .statistics import Finding
from .tables import TABLES, mean_shares, tables_of

MOST_PANELS, MOST_ROWS, MOST_COLUMNS = 8, 15, 4
RECORDING = 4
"""How many of `QUALITY` describe the recording, and not the pose."""


def as_html(study: Study) -> str:
    comparison, text = study.comparison, methods(study)
    files = [[name, TABLES[name]] for name in TABLES if name in tables_of(study)]
    parts = [
        *(paragraph(line, "lead") for line in summary(study)),
        *(paragraph(line, "caution") for line in study.cautions),
        *(_results(study, comparison) if comparison else _description(study)),
        *_kinemes(study),
        *_transitions(study),
        *_quality(study),
        heading("Methods"),
        paragraph(text, "methods"),
        heading("References"),
        *map(paragraph, references(text)),
        table(Table("Settings", ["option", "value"], list(_settings(study)))),
        table(Table("Tables beside this report", ["file", "holds"], files)),
    ]
    return document(f"Head motion by {comparison.design.name}" if comparison else "Head motion", parts)


def _results(study: Study, comparison: Comparison) -> Iterator[str]:
    design, findings, measures = comparison.design, comparison.findings, study.names.measures
    yield heading("Results")
    if not findings:
        yield paragraph("No measure varies between these people.")
        return
    first, clearest = findings[0], [finding.measure for finding in findings[:MOST_PANELS]]
    kind = {"hedges_g": "Hedges' g", "r": "correlation r", "partial_eta_squared": "partial η²"}[first.effect_kind]
    yield figure(
        plots.svg(figures.effects, findings, f"{kind}, {first.contrast}"),
        f"Effect sizes{', with 95% intervals that are not corrected for multiple tests' * (len(design.levels) < 3)}. "
        "A filled dot is significant after correction.",
    )
    yield figure(
        plots.svg(figures.people, clearest, comparison.table[:, list(map(measures.index, clearest))], design),
        f"The {len(clearest)} clearest measures, before any adjustment. Each dot is a person, and the black line is "
        f"{'the mean' if design.levels else 'the least-squares fit'}.",
    )
    untested = [own.title for own in measures if own not in {finding.measure for finding in findings}]
    yield table(_tests("All measures", findings, study, comparison))
    yield paragraph(
        "q is p after correction for the false discovery rate, and * marks q ≤ 0.05. "
        "The kinemes' shares add up to 100%, so where one is higher the others must be lower."
        + " † marks a kineme that is not stable under resampling of people." * bool(study.unstable)
        + f" Not tested, as the same for all or missing for some: {', '.join(untested)}." * bool(untested)
    )
    if comparison.pairs:
        yield from _further(f"Pairs of {design.kind}", comparison.pairs, "pair_tests.csv", study)


def _tests(title: str, findings: Sequence[Finding], study: Study, comparison: Comparison | None = None) -> Table:
    """With `comparison`, beside each group's mean, and without, beside the pair that is compared."""
    rows, shaky = [], study.unstable
    for finding in findings:
        measure = finding.measure
        row = {"measure": measure.title + " †" * (measure in shaky), "unit": measure.unit}
        if comparison is None:
            row |= {"pair": finding.contrast} if finding.effect_kind == "hedges_g" else {}
        elif len(comparison.design.levels) <= MOST_COLUMNS:
            values = measure.scale * comparison.table[:, study.names.measures.index(measure)]
            for level, name in enumerate(comparison.design.levels):
                own = values[comparison.design.values == level]
                row[f"{name}, mean (SD)"] = f"{number(own.mean())} ({number(own.std(ddof=1))})"
        if finding.effect_kind == "hedges_g":
            estimate, low, high = (number(v * measure.scale) for v in (finding.estimate, finding.low, finding.high))
            row["difference [95% CI]"] = f"{estimate} [{low}, {high}]"
        row[EFFECTS[finding.effect_kind] + " [95% CI]" * (finding.effect_kind != "partial_eta_squared")] = effect_of(
            finding
        )
        if isfinite(finding.rho):
            row["Spearman's rho"] = f"{finding.rho:z.2f}"
        rows.append(row | {"p": shown_p(finding.p), "q": shown_p(finding.q) + " *" * (finding.q <= SIGNIFICANT)})
    return Table(title, list(rows[0]), [list(row.values()) for row in rows])


def _further(title: str, findings: Sequence[Finding], file: str, study: Study) -> Iterator[str]:
    found = [finding for finding in findings if finding.q <= SIGNIFICANT]
    yield heading(title)
    yield paragraph(
        f"{len(found) or 'None'} of these {counted(len(findings), 'test')} {'are' if len(found) > 1 else 'is'} "
        f"significant after a correction of their own. All are in {file}."
        + f" The clearest {MOST_ROWS} follow."
        * (len(found) > MOST_ROWS)
    )
    if found:
        yield table(_tests("", found[:MOST_ROWS], study))


def _description(study: Study) -> Iterator[str]:
    values = np.array([study.names.values(own) for own in study.by_person.values() if own.usable_s])
    measures, first = study.names.measures, len(study.names.kinemes)
    rows = [
        [measure.title, measure.unit, *map(number, np.percentile(own * measure.scale, [0, 25, 50, 75, 100]))]
        for measure, column in zip(measures, values.T, strict=True)
        if len(own := column[np.isfinite(column)])
    ]
    yield heading("People")
    yield figure(plots.svg(figures.people, measures[first:], values[:, first:], None), "How the people are spread.")
    yield table(Table("", ["measure", "unit", "least", "lower quartile", "median", "upper quartile", "most"], rows))


def _sets(study: Study) -> dict[str, list[Tally]]:
    """Each group's tallies, or everyone's."""
    if not (comparison := study.comparison) or not comparison.design.levels:
        return {"everyone": list(study.by_person.values())}
    design = comparison.design
    return {
        name: [comparison.tallies[i] for i in np.flatnonzero(design.values == n)]
        for n, name in enumerate(design.levels)
    }


def _kinemes(study: Study) -> Iterator[str]:
    names, stability, sets = study.names.kinemes, study.stability, _sets(study)
    yield heading("Kinemes")
    yield paragraph(
        f"These are the kinemes of the model {study.model}. They were not fitted on these people."
        if study.model
        else "These were discovered in the recordings, without any labels."
    )
    yield figure(
        plots.svg(plots.waveforms, study.codebook), "Kineme waveforms: + lifts the chin, turns left and tips right."
    )
    shares = np.array([mean_shares(own) for own in sets.values()])
    yield figure(
        plots.svg(plots.kineme_use, shares, list(sets), names),
        "Each kineme's share in per cent, as a mean over people.",
    )
    if stability:
        yield heading("Stability of the kinemes")
        yield paragraph(
            f"The people were drawn anew {counted(len(stability.overlaps), 'time')}, and the kinemes discovered again. "
            f"On average {stability.agreements.mean():.0%} of the windows kept their kineme. A kineme counts as stable "
            f"if its windows overlap with its match's by {STABLE:g} or more, and as unstable up to {DISSOLVED:g}. "
            "One that is not stable may not be found in another sample. With fewer kinemes, more may be stable."
        )
        yield figure(
            plots.svg(figures.stability, stability, names),
            "Each small dot is one resampling, and the large one their mean.",
        )
    elif not study.model:
        yield paragraph("Their stability was not measured: that needs --resamples, and several people.", "caution")


def _transitions(study: Study) -> Iterator[str]:
    sets = _sets(study)
    counts = np.array(
        [sum(own.transitions / max(own.transitions.sum(), 1) for own in tallies) for tallies in sets.values()]
    )
    yield heading("Transitions")
    yield figure(
        plots.svg(plots.transitions, counts, list(sets)),
        "The chance of each next kineme, by the numbers above. Windows overlap, so neighbours share some motion.",
    )
    if study.comparison and study.comparison.transitions:
        yield from _further(
            "Transitions, explored one by one", study.comparison.transitions, "transition_tests.csv", study
        )


def _quality(study: Study) -> Iterator[str]:
    comparison = study.comparison
    values = comparison.quality if comparison else np.array([own.quality for own in study.by_person.values()])
    yield heading("Length and tracking quality")
    if comparison and not comparison.confounds:
        yield paragraph(f"None of these goes notably with {comparison.design.name}.")
    yield figure(
        plots.svg(figures.people, QUALITY[:RECORDING], values[:, :RECORDING], comparison and comparison.design),
        "For each person. Jitter is the part of the angles that changes too quickly for a head.",
    )


def _settings(study: Study) -> Iterator[Sequence[object]]:
    yield ["corpus", study.corpus]
    yield from [["--model", name] for name in {study.model, study.detector} - {None}]
    reading = replace(study.reading, neutral="median") if study.centred else study.reading
    for settings in study.settings, replace(study.codebook.settings, seed=study.seed), reading:
        kind: type = type(settings)
        for option in options_of(kind):
            if (value := getattr(settings, option.field)) not in (None, (), {}):
                yield [option.flag, ",".join(value) if isinstance(value, tuple) else value]
