"""Who is compared with whom: from a manifest's rows to one unit for each person, or each person and condition."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..formats.columns import Column

Kind = Literal["groups", "conditions", "score"]
LEAST_IN_GROUP, LEAST_FOR_SCORE, MOST_GROUPS = 3, 5, 20
REFERENCES = {"control", "controls", "healthy", "hc", "td", "placebo", "baseline", "before", "pre", "neutral"}
"""Such a group comes first, so that a difference is that of the other from it."""


@dataclass(frozen=True, eq=False)
class Design:
    """kind: each person is in one of the `groups`, is seen in several `conditions`, or has a `score`.

    units: each unit's recordings, by their rows. people: (n,) each unit's person.
    values: (n,) its score, or its index into `levels`. covariates: (n, c), with categories as indicators.
    """

    name: str
    kind: Kind
    levels: tuple[str, ...]
    units: list[list[int]]
    people: Array
    values: Array
    covariates: Array

    def __getitem__(self, kept: Array) -> "Design":
        units = [unit for unit, keep in zip(self.units, kept, strict=True) if keep]
        return replace(
            self, units=units, people=self.people[kept], values=self.values[kept], covariates=self.covariates[kept]
        )

    def among(self, levels: Sequence[int]) -> "Design":
        """Only those groups or conditions. In conditions, a person needs two of them."""
        chosen = self[np.isin(self.values, levels)]
        if self.kind == "conditions":
            counts = Counter(chosen.people)
            chosen = chosen[np.array([counts[person] > 1 for person in chosen.people], bool)]
        values = np.searchsorted(levels, chosen.values)
        return replace(chosen, levels=tuple(self.levels[level] for level in levels), values=values)

    @property
    def titles(self) -> list[str]:
        """The levels as a sentence names them: a bare number needs its column."""
        return [level if any(map(str.isalpha, level)) else f"{self.name} {level}" for level in self.levels]

    @property
    def sizes(self) -> Array:
        return np.bincount(self.values, minlength=len(self.levels))


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def make_design(
    by: Column,
    covariates: Sequence[Column],
    people: Mapping[str, list[int]],
    places: Sequence[str],
    usable: Sequence[bool] | None = None,
) -> tuple[Design, list[str]]:
    """From each person's rows, and with notes on who is left out. A value in one of a person's rows serves for all.

    `usable` says which rows have enough motion to be measured.
    """
    kind, notes = _kind(by, people, places), []
    units: dict[tuple[str, str | None], list[int]] = defaultdict(list)
    for person, rows in people.items():
        group = next(filter(None, (by.groups[row] for row in rows)), None)
        for row in (row for row in rows if usable is None or usable[row]):
            units[person, by.groups[row] if kind == "conditions" else group].append(row)
    names = sorted({group for _, group in units if group}, key=lambda name: (name.casefold() not in REFERENCES, name))
    if len(names) > MOST_GROUPS:
        raise KinemeError(f"{by.name} has {len(names)} groups, and the limit is {MOST_GROUPS}; check that column")
    owners = np.array([person for person, _ in units])
    values = np.array([names.index(group) if group else np.nan for _, group in units])
    if kind == "score":
        values = _table(by, list(units.values()), [people[person] for person in owners])[:, 0]
        if varying := [name for name, rows in people.items() if len({by.scores[row] for row in rows} - {None}) > 1]:
            notes.append(f"{by.name} differs between the recordings of {listed(varying)}, so its mean is used.")
    tables = [_table(column, list(units.values()), [people[person] for person in owners]) for column in covariates]
    kept = np.ones(len(units), bool)
    for column, table in zip([by, *covariates], [values[:, None], *tables], strict=True):
        if (lacking := np.isnan(table).any(axis=1) & kept).any():
            whose = "some recordings of " * (kind == "conditions" and column is by)
            notes.append(f"Left out of the tests, with no {column.name}: {whose}{listed(owners[lacking].tolist())}.")
            kept &= ~lacking
    adjusting = np.hstack([np.empty((len(units), 0)), *tables])
    design = Design(by.name, kind, tuple(names), list(units.values()), owners, values, adjusting)[kept]
    if kind == "score":
        if len(design.units) < LEAST_FOR_SCORE or not np.ptp(design.values):
            raise KinemeError(
                f"a correlation needs {LEAST_FOR_SCORE} people whose {by.name} is known and differs, and there are "
                f"{len(design.units)}; add people, or leave out --by to get the tables alone"
            )
        return design, notes
    return _without_tiny_groups(replace(design, values=design.values.astype(int)), notes), notes


def _kind(by: Column, people: Mapping[str, list[int]], places: Sequence[str]) -> Kind:
    if by.is_score:
        return "score"
    firsts = {name: {by.groups[row]: row for row in rows[::-1] if by.groups[row]} for name, rows in people.items()}
    several = [name for name, groups in firsts.items() if len(groups) > 1]
    if several and 2 * len(several) < sum(map(bool, firsts.values())):
        (one, row), (other, other_row), *_ = sorted(firsts[several[0]].items(), key=lambda item: item[1])
        raise KinemeError(
            f"{places[other_row]}: {several[0]} has the {by.name} {other}, but {one} on "
            f"{places[row].rpartition(', ')[2]}, while most people have one; correct it, or check --person"
        )
    return "conditions" if several else "groups"


def _table(column: Column, units: Sequence[list[int]], everything: Sequence[list[int]]) -> Array:
    """(units, columns) means over each unit's rows or, if those are empty, over all of its person's."""
    if column.is_score:
        rows = np.array(column.scores, float)[:, None]
    else:
        levels = sorted(set(filter(None, column.groups)))
        rows = np.array([[group == level if group else np.nan for level in levels] for group in column.groups], float)
    known, table = ~np.isnan(rows[:, 0]), np.full((len(units), rows.shape[1]), np.nan)
    for index, (unit, person) in enumerate(zip(units, everything, strict=True)):
        if given := [row for row in unit if known[row]] or [row for row in person if known[row]]:
            table[index] = rows[given].mean(axis=0)
    return table


def _without_tiny_groups(design: Design, notes: list[str]) -> Design:
    everyone = design.among(range(len(design.levels)))
    counts = [f"{name} {size}" for name, size in zip(everyone.levels, everyone.sizes, strict=True)]
    large = everyone.sizes >= LEAST_IN_GROUP
    chosen = everyone.among(np.flatnonzero(large).tolist())
    if large.sum() < 2 or chosen.sizes.min() < 2:
        raise KinemeError(
            f"a comparison needs two groups of {LEAST_IN_GROUP} people or more, and {design.name} has "
            f"{listed(counts) or 'none'}; add people, or leave out --by to get the tables alone"
        )
    if small := [name for name, enough in zip(design.levels, large, strict=True) if not enough]:
        notes.append(f"Left out of the tests, with fewer than {LEAST_IN_GROUP} people: {design.name} {listed(small)}.")
    if design.kind == "conditions" and (alone := sorted(set(design.people) - set(chosen.people))):
        notes.append(f"Left out of the tests, with only one {design.name}: {listed(alone)}.")
    return chosen
