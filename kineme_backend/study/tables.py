"""A study's tables, as tidy CSV files: a row for each observation, and an empty cell for what is missing."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from decimal import Decimal, InvalidOperation
from math import isfinite
from pathlib import Path

import numpy as np

from ..core.arrays import Array
from ..formats.tables.table import write_table
from ..outputs.writing import is_own
from .comparison import Comparison
from .measures import QUALITY, Tally, pooled
from .results import Study
from .statistics import Finding

TABLES = {
    "recordings.csv": "Each recording's measures and tracking quality, beside the manifest's columns",
    "people.csv": "The same for each person, whose recordings are pooled",
    "conditions.csv": "The same for each person in each condition",
    "recording_transitions.csv": "How often each kineme follows each other in each recording, where it does at all",
    "person_transitions.csv": "The same for each person",
    "kinemes.csv": "Each kineme's share and stability",
    "groups.csv": "Each measure's mean, standard deviation and median in each group",
    "tests.csv": "Each measure's test, with its effect size and corrected p",
    "pair_tests.csv": "The same for each two of several groups",
    "transition_tests.csv": "The same for the common transitions",
}
Rows = Iterable[Sequence[object]]
"""The header, and then the rows."""


def write_tables(study: Study, folder: Path) -> None:
    """A table that only an earlier study in this folder had is removed, unless somebody has changed it."""
    tables = tables_of(study)
    for name in TABLES:
        if name in tables:
            header, *rows = tables[name]
            write_table(folder / name, list(map(str, header)), (map(_cell, row) for row in rows))
        elif is_own(folder / name):
            (folder / name).unlink()


def tables_of(study: Study) -> dict[str, Rows]:
    persons = {row: name for name, rows in study.people.items() for row in rows}
    recordings = [[cells["path"], persons[row]] for row, (_, cells) in enumerate(study.entries)]
    people = [[name] for name in study.people]
    tables: dict[str, Rows] = {
        "recordings.csv": _measured(study, ["path", "person"], recordings, [[row] for row in sorted(persons)]),
        "people.csv": _measured(study, ["person"], people, list(study.people.values())),
        "recording_transitions.csv": _transitions(study, ["path", "person"], recordings, study.tallies),
        "person_transitions.csv": _transitions(study, ["person"], people, list(study.by_person.values())),
        "kinemes.csv": _kinemes(study),
    }
    if comparison := study.comparison:
        design = comparison.design
        tables |= {"tests.csv": _tests(comparison.findings), "transition_tests.csv": _tests(comparison.transitions)}
        if design.levels:
            tables["groups.csv"] = _groups(study, comparison)
        if len(design.levels) > 2:
            tables["pair_tests.csv"] = _tests(comparison.pairs)
        if design.kind == "conditions":
            tables["conditions.csv"] = _measured(study, ["person"], [[str(p)] for p in design.people], design.units)
    return tables


def _cell(value: object) -> object:
    return (float(f"{value:.6g}") if isfinite(value) else "") if isinstance(value, float) else value


def _measured(
    study: Study, keys: list[str], names: list[list[str]], units: Sequence[list[int]]
) -> Iterator[Sequence[object]]:
    """A column of the manifest is kept where the unit's rows agree on it."""
    cells = [own for _, own in study.entries]
    columns = [name for name in dict.fromkeys(n for own in cells for n in own) if name not in ("path", "speaker")]
    measured = ["recordings", *(measure.key for measure in QUALITY), "windows", *(m.key for m in study.names.measures)]
    yield [*keys, *(f"manifest_{name}" if name in (*keys, *measured) else name for name in columns), *measured]
    for name, rows in zip(names, units, strict=True):
        given = [{cell.casefold(): cell for row in rows if (cell := cells[row].get(column))} for column in columns]
        agreed = [next(iter(values.values())) if len(values) == 1 else "" for values in given]
        own = pooled([study.tallies[row] for row in rows])
        yield [*name, *map(_plain, agreed), len(rows), *own.quality, own.windows.sum(), *study.names.values(own)]


def _plain(cell: str) -> object:
    """A negative number is written as a number, since as text it would be guarded like a formula."""
    if cell.startswith("-"):
        with suppress(InvalidOperation):
            return Decimal(cell.replace(",", "."))
    return cell


def _transitions(
    study: Study, keys: list[str], names: list[list[str]], tallies: Sequence[Tally]
) -> Iterator[Sequence[object]]:
    yield [*keys, "from", "to", "count", "probability"]
    for name, own in zip(names, tallies, strict=True):
        for first, second in np.argwhere(own.transitions):
            count, kinemes = own.transitions[first, second], study.names.kinemes
            yield [*name, kinemes[first], kinemes[second], count, count / own.transitions[first].sum()]


def mean_shares(tallies: Iterable[Tally]) -> Array:
    """(kinemes,) with each tally weighing the same."""
    return np.asarray(np.mean([own.windows / own.windows.sum() for own in tallies if own.usable_s], axis=0))


def _kinemes(study: Study) -> Iterator[Sequence[object]]:
    yield ["kineme", "name", "column", "share", "stability", "least_stability", "verdict"]
    stability, shares = study.stability, mean_shares(study.by_person.values())
    for k, (name, measure) in enumerate(zip(study.names.kinemes, study.names.measures, strict=False)):
        own = (
            [stability.overlaps[:, k].mean(), stability.overlaps[:, k].min(), stability.verdicts[k]]
            if stability
            else [""] * 3
        )
        yield [k, name, measure.key, shares[k], *own]


def _groups(study: Study, comparison: Comparison) -> Iterator[Sequence[object]]:
    yield ["measure", "group", "people", "mean", "sd", "median"]
    columns, design = np.hstack([comparison.table, comparison.quality]).T, comparison.design
    for measure, column in zip([*study.names.measures, *QUALITY], columns, strict=True):
        for level, name in enumerate(design.levels):
            own = column[design.values == level]
            yield [measure.key, name, len(own), own.mean(), own.std(ddof=1), np.median(own)]


def _tests(findings: Sequence[Finding]) -> Iterator[Sequence[object]]:
    names = [field.name for field in fields(Finding)][1:]
    yield ["measure", *names]
    yield from ([finding.measure.key, *(getattr(finding, name) for name in names)] for finding in findings)
