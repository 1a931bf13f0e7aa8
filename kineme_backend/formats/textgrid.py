"""Praat's TextGrid, through praatio. It holds a span's times and label only."""

from pathlib import Path

from praatio import textgrid
from praatio.utilities.errors import PraatioException

from ..errors import KinemeError
from ..files import reading, whole_file
from .limits import refuse_large_annotations
from .tiers import Tiers, description, in_lanes, make_span


def _open(path: Path) -> textgrid.Textgrid:
    with reading(path):
        refuse_large_annotations(path)
        try:
            return textgrid.openTextgrid(str(path), True, reportingMode="silence", duplicateNamesMode="rename")
        except (PraatioException, ValueError, LookupError, AttributeError, TypeError) as error:
            raise KinemeError(f"{path}: is no TextGrid, or is damaged; save it from Praat as a text file") from error


def read_textgrid(path: Path) -> Tiers:
    """A point becomes a span of no length. An interval with no text is no span."""
    return {
        tier.name: [
            make_span(entry[0], entry[-2], entry[-1], {}, f"{path}, tier {tier.name}")
            for entry in tier.entries
            if entry[-1]
        ]
        for tier in _open(path).tiers
    }


def write_textgrid(tiers: Tiers, path: Path, media: Path | None, base: Path | None) -> None:
    grid, lanes = _open(base) if base else textgrid.Textgrid(), in_lanes(tiers)
    end = max([grid.maxTimestamp or 0.001, *(spans[-1].end for spans in lanes.values() if spans)])
    for name, spans in lanes.items():
        entries = [(span.start, span.end, description(span)) for span in spans]
        grid.addTier(textgrid.IntervalTier(name, entries, 0, end), reportingMode="silence")
    with whole_file(path) as scratch:
        grid.save(str(scratch), "long_textgrid", True, minimumIntervalLength=None, reportingMode="silence")
