"""Praat's TextGrid, which holds a span's times and label only.

praatio writes it. Its reader is not used, because it takes a file that is cut short for a whole one with fewer spans.
"""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import KinemeError
from ..core.files import reading
from ..outputs.writing import whole_file
from .limits import refuse_large_annotations
from .tiers import Document, Tiers, description, in_lanes, make_span

# Both of Praat's text forms are one run of strings and free-standing numbers; all else is commentary.
_VALUE = re.compile(r'"((?:[^"]|"")*+)"|![^\n]*|(?<![^\s=])([-+]?[\d.]++(?:[eE][-+]?\d++)?)(?!\S)')


class _Tier(NamedTuple):
    """`entries` are (start, end, text) or, in a tier of points, (time, text)."""

    kind: str
    start: float
    end: float
    entries: list[tuple[Any, ...]]


def _open(path: Path) -> dict[str, _Tier]:
    with reading(path):
        refuse_large_annotations(path)
        data = path.read_bytes()
    try:
        text = data.decode("utf-16" if data.startswith((BOM_UTF16_BE, BOM_UTF16_LE)) else "utf-8-sig")
        return _parse(match for match in _VALUE.finditer(text.replace("\r\n", "\n")) if match.lastindex)
    except ValueError:
        problem = "is no TextGrid in UTF-8 or UTF-16, or is damaged or cut short"
        raise KinemeError(f"{path}: {problem}; save it from Praat as a text file") from None


def _parse(values: Iterator[re.Match[str]]) -> dict[str, _Tier]:
    def take(group: int) -> str:
        if (match := next(values, None)) is None or match.lastindex != group:
            raise ValueError
        return match[group].replace('""', '"')

    def number() -> float:
        return float(take(2))

    if not take(1).startswith("ooTextFile") or take(1) != "TextGrid" or number() > number():
        raise ValueError
    tiers: dict[str, _Tier] = {}
    for place in range(int(take(2))):
        kind, name, start, end = take(1), take(1), number(), number()
        times = 1 + ["TextTier", "IntervalTier"].index(kind)
        entries = [(*[number() for _ in range(times)], take(1)) for _ in range(int(take(2)))]
        tiers[f"{name} ({place + 1})" if name in tiers else name] = _Tier(kind, start, end, entries)
    if next(values, None):
        raise ValueError
    return tiers


def read_textgrid(path: Path) -> Tiers:
    """A point becomes a span of no length. An interval with no text is no span."""
    return {
        name: [make_span(e[0], e[-2], e[-1].strip(), {}, f"{path}, tier {name}") for e in tier.entries if e[-1].strip()]
        for name, tier in _open(path).items()
    }


def write_textgrid(tiers: Tiers, path: Path, document: Document) -> None:
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    base, kinds = document.base, {"IntervalTier": textgrid.IntervalTier, "TextTier": textgrid.PointTier}
    grid, every = textgrid.Textgrid(), _open(base) if base else {}
    for name, spans in in_lanes(tiers).items():
        entries = [(span.start, span.end, description(span)) for span in spans]
        every[name] = _Tier("IntervalTier", 0, spans[-1].end if spans else 0.001, entries)
    start = min([0, *(tier.start for tier in every.values())])
    # A user's grid has the recording's own length, which a take's last frame may overstep by a little.
    end = max([0.001, 0 if base else round(document.end_s, 3), *(tier.end for tier in every.values())])
    grid.minTimestamp, grid.maxTimestamp = start, end
    try:
        for name, tier in every.items():
            grid.addTier(kinds[tier.kind](name, tier.entries, start, end), reportingMode="silence")
        with whole_file(path, adding=document.is_added_to(path)) as scratch:
            grid.save(str(scratch), "long_textgrid", True, minimumIntervalLength=None, reportingMode="silence")
    except (PraatioException, OverflowError) as error:
        raise KinemeError(f"{base}: has intervals that overlap or have no length; mend them in Praat") from error
