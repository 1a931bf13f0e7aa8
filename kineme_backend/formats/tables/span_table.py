"""Span CSV: `start,end,label`, and further columns."""

from math import isfinite
from pathlib import Path

from ...core.errors import KinemeError
from ...spans import Span
from ..elan_export import read_elan_export
from ..options import SECONDS_IN
from ..tiers import ONLY_TIER, Document, Tiers, attribute_names, attributes, make_span
from .cells import decimal_mark, may_be_thousands
from .rows import Row, open_text
from .table import Table, find_table, first_line, write_table

_COLUMNS = {
    "start": ("start", "starttime", "begin", "begintime", "onset", "tmin"),
    "end": ("end", "endtime", "stop", "offset", "tmax"),
    "label": ("label", "annotation", "text", "value", "type"),
}
_LABEL_CELLS = 8
"""The most further cells into which a label's commas may have split it."""


def is_span_table(keys: list[str]) -> bool:
    return all(set(known) & set(keys) for known in _COLUMNS.values())


def read_span_table(path: Path) -> Tiers:
    with open_text(path, errors="strict") as file:
        table = find_table(file, is_span_table)
        if table is None:
            if exported := read_elan_export(file):
                return exported
            raise KinemeError(f"{path}: has no header with start, end and label; it begins {first_line(file)!r}")
        start, end, label = (table.find(*keys) or 0 for keys in _COLUMNS.values())
        records = list(table.records())
    tiers: dict[str, list[Span]] = {ONLY_TIER: []} if table.find("tier") is None else {}
    for tier, span in _spans(table, records, start, end, label):
        tiers.setdefault(tier, []).append(span)
    return tiers


def read_typed_rows(path: Path) -> list[tuple[str, Span]] | None:
    """Each row's tier and span in the file's order, from a table typed by hand; None if it has no such header.

    A span with no end is an instant, and the commas in a label need no quotes.
    """
    starts, labels = (*_COLUMNS["start"], "time"), (*_COLUMNS["label"], "note", "notes")
    with open_text(path, errors="strict") as file:
        table = find_table(file, lambda keys: bool(set(starts) & set(keys) and set(labels) & set(keys)))
        if table is None:
            return None
        start, end, label = table.find(*starts) or 0, table.find(*_COLUMNS["end"]), table.find(*labels) or 0
        if end is None and (lengths := {"duration", "length", "to", "until"} & set(table.keys)):
            raise KinemeError(f"{path}: has a column {min(lengths)} but no end; give each span's end in seconds")
        table.rows.names = [*table.rows.names, *[""] * _LABEL_CELLS]
        records = list(table.records())
    for _, cells in records:
        own = slice(label, label + 1 + len(cells) - len(table.keys))
        cells[own] = [(table.rows.delimiter or " ").join(filter(None, cells[own]))]
    return _spans(table, records, start, start if end is None else end, label, instants=True)


def _spans(
    table: Table, records: list[Row], start: int, end: int, label: int, instants: bool = False
) -> list[tuple[str, Span]]:
    path, tier, confidence = table.name, table.find("tier"), table.find("confidence")
    times = [cells[column] for _, cells in records for column in (start, end)]
    decimal, grouped = decimal_mark(times), table.units[start] == "ms" and may_be_thousands(times)
    names = ["confidence" if column == confidence else name for column, name in enumerate(table.rows.names)]
    further = [column for column, name in enumerate(names) if name and column not in (start, end, label, tier)]

    def seconds(row: Row, column: int) -> float:
        unit = table.units[column] or "s"
        if unit not in SECONDS_IN and ":" not in unit:
            raise KinemeError(f"{path}: has its times in {unit}; write them in seconds")
        if not isfinite(value := table.rows.number(row, column, None if grouped else decimal)):
            raise table.rows.fail(row[0], f"has no {names[column]}; fill it in, or remove the row")
        return value * SECONDS_IN.get(unit, 1.0)

    spans = []
    for row in records:
        line, cells = row
        extra = {names[column]: cells[column] for column in further}
        first, last = seconds(row, start), seconds(row, start if instants and not cells[end] else end)
        span = make_span(first, last, cells[label], extra, f"{path}, line {line}", decimal)
        spans.append((ONLY_TIER if tier is None else cells[tier], span))
    return spans


def write_span_table(tiers: Tiers, path: Path, document: Document) -> None:
    tiers = {**read_span_table(document.base), **tiers} if document.base else tiers
    further = attribute_names(span for spans in tiers.values() for span in spans)
    named = ["tier"] * (len(tiers) > 1)
    rows = (
        [
            round(span.start, 6),
            round(span.end, 6),
            span.label,
            *[tier] * len(named),
            *map(attributes(span).get, further),
        ]
        for tier, spans in tiers.items()
        for span in spans
    )
    write_table(path, ["start", "end", "label", *named, *further], rows)
