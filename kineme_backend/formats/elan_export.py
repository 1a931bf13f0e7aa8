"""ELAN's tab-delimited export, whose columns depend on the boxes that were ticked, and which seldom has a header.

A row is the tier and participant (both optional); the begin, end and duration, each in one or more forms; and the
label. With a separate column for each tier, a header names those. Audacity's labels have the same form.
"""

import csv
import re
from collections import Counter
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import NamedTuple, TextIO

from ..core.errors import KinemeError
from ..outputs.writing import whole_file
from ..spans import Span
from .tables.cells import to_number
from .tables.rows import Row
from .tables.table import as_text, from_text
from .tiers import ONLY_TIER, Tiers, description, in_lanes, make_span

_FORMS = {re.compile(r"\d+:\d\d:\d\d[.,]\d+"): 1.0, re.compile(r"\d+[.,]\d+"): 1.0, re.compile(r"\d+"): 0.001}
"""Each form of time, in ELAN's order, and its unit in seconds."""
_HEADING = re.compile(r" - (hh:mm:ss\.ms|ss\.msec|msec)")
"""The words before the form are in the user's language."""
_WORDS = re.compile(r"[^\d\s.,eE+-]")


class _Layout(NamedTuple):
    """Columns, and the form of the times."""

    begin: int
    end: int
    label: int
    form: re.Pattern[str]


def is_elan_export(file: TextIO) -> bool:
    file.seek(0)
    return _layout(_split(file.read(1 << 16).splitlines()[:10])[1]) is not None


def read_elan_export(file: TextIO) -> Tiers | None:
    """None if the file is no such export."""
    file.seek(0)
    header, rows = _split(list(file))
    if (layout := _layout(rows)) is None:
        # An export of no spans is an empty file.
        return None if header or rows or not file.name.lower().endswith(".txt") else {ONLY_TIER: []}
    by_column = bool(header) and layout.begin == 0
    tiers: dict[str, list[Span]] = {name: [] for name in header[layout.label :] if by_column}
    for line, cells in rows:
        place, times = f"{file.name}, line {line}", cells[layout.begin : layout.end + 1 : layout.end - layout.begin]
        if len(times) < 2 or not all(map(layout.form.fullmatch, times)):
            raise KinemeError(f"{place}: has no begin and end like the other rows; correct it, or export it again")
        start, end = (_time(cell) * _FORMS[layout.form] for cell in times)
        if by_column:
            labels = {name: cell for name, cell in list(zip(header, cells, strict=False))[layout.label :] if cell}
        else:
            labels = {cells[0] if layout.begin else ONLY_TIER: "".join(cells[layout.label : layout.label + 1])}
        for name, label in labels.items():
            tiers.setdefault(from_text(name), []).append(make_span(start, end, from_text(label), {}, place))
    return tiers


def write_elan_export(tiers: Tiers, path: Path) -> None:
    """As ELAN exports by default: the tier, an empty participant, the begin, end and duration, and the label."""
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for name, spans in in_lanes(tiers).items():
            for span in spans:
                tier, label = (as_text(" ".join(text.split())) for text in (name, description(span)))
                writer.writerow([tier, "", *(f"{s:.3f}" for s in (span.start, span.end, span.end - span.start)), label])


def _split(lines: list[str]) -> tuple[list[str], list[Row]]:
    """The header, if any, and the rows. Opening lines may name the media. Saved as .csv, it has other marks."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    filled = list(dropwhile(lambda row: row[1].lstrip('"').startswith("#file"), filled))
    delimiter = next((mark for _, line in filled[:1] for mark in "\t;" if mark in line), ",")
    try:
        rows = [(number, [c.strip() for c in next(csv.reader([line], delimiter=delimiter))]) for number, line in filled]
    except csv.Error:
        return [], []
    return (rows[0][1], rows[1:]) if filled and _HEADING.search(filled[0][1]) else ([], rows)


def _time(cell: str) -> float:
    return to_number(cell.replace(",", "."))


def _layout(rows: list[Row]) -> _Layout | None:
    """That of most of the first rows, so that a damaged one is named and not misread."""
    found = Counter(filter(None, (_layout_of(cells) for _, cells in rows[:10])))
    return found.most_common(1)[0][0] if found else None


def _layout_of(cells: list[str]) -> _Layout | None:
    """By the first form that the row's times have. With several forms, the times are that many columns apart."""
    for form, unit in _FORMS.items():
        timed = [column for column, cell in enumerate(cells) if form.fullmatch(cell)]
        # A participant may be a whole number too.
        for begin, end in list(pairwise(timed))[: 1 if unit == 1 else 2]:
            forms, duration = end - begin, 2 * end - begin
            if duration in timed and _adds_up(cells[begin], cells[end], cells[duration]):
                return _Layout(begin, end, duration + forms, form)
            # Without a duration, whole numbers have no sure unit, and only words show that the rest is no motion.
            worded = duration not in timed and _WORDS.search("".join(cells[duration:]))
            if unit == 1 and worded and _time(cells[begin]) <= _time(cells[end]):
                return _Layout(begin, end, duration, form)
    return None


def _adds_up(begin: str, end: str, duration: str) -> bool:
    return abs(_time(begin) + _time(duration) - _time(end)) < 0.0025
