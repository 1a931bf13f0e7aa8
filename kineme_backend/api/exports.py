"""Analyses for other programs: as JSON, and as CSV tables of kinemes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..core.files import PathLike
from ..formats.tables.table import write_table
from ..kinemes.sequence import KinemeSequence
from ..spans import Span
from .analysis import Analysis


def as_record(path: PathLike, analysis: Analysis) -> dict[str, Any]:
    """What `kineme analyze --json` prints."""

    def plain(span: Span, **more: Any) -> dict[str, Any]:
        confidence = None if span.confidence is None else round(span.confidence, 4)
        return {
            "start": round(span.start, 4),
            "end": round(span.end, 4),
            "label": span.label,
            "confidence": confidence,
        } | more

    return {
        "path": str(path),
        "emotion": analysis.emotion,
        "probabilities": analysis.probabilities,
        "energy": analysis.energy,
        "posture": analysis.posture,
        "kinemes": [plain(span, **span.extra) for span in analysis.kinemes],
        "emotions": [plain(span, probabilities=span.extra) for span in analysis.emotions],
        "movements": [plain(span, **span.extra) for span in analysis.movements],
        "energies": [plain(span, **span.extra) for span in analysis.energies],
        "postures": [plain(span) for span in analysis.postures],
    }


def write_sequences(sequences: Mapping[str, KinemeSequence], path: PathLike) -> None:
    """A row for each window of each named take: its kineme, that one's posterior, and the reconstruction error."""
    rows = (
        [
            name,
            round(start, 4),
            round(start + s.settings.window_s, 4),
            kineme,
            s.names[kineme],
            round(p, 6),
            round(e, 6),
        ]
        for name, s in sequences.items()
        for start, kineme, p, e in zip(*(a.tolist() for a in (s.starts, s.ids, s.confidences, s.errors)), strict=True)
    )
    write_table(path, ["path", "start", "end", "kineme", "name", "confidence", "rmse"], rows)


def write_histograms(sequences: Mapping[str, KinemeSequence], names: Sequence[str], path: PathLike) -> None:
    """A row for each named take: its windows, their reconstruction error, and each kineme's share of them."""
    rows = (
        [name, len(s), round(float(np.sqrt(np.mean(s.errors**2))), 6), *s.histogram().round(6).tolist()]
        for name, s in sequences.items()
    )
    write_table(path, ["path", "windows", "rmse", *(f"{number} {name}" for number, name in enumerate(names))], rows)
