"""Labelled recordings to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .motion import HeadMotion
from .spans import Span


@dataclass(frozen=True)
class Clip:
    """One row of a corpus. A corpus is a list of these. `extra` holds the manifest's further columns."""

    motion: HeadMotion
    emotion: str | None = None
    speaker: str | None = None
    labels: tuple[Span, ...] | None = None
    valence: float | None = None
    arousal: float | None = None
    extra: Mapping[str, str] = field(default_factory=dict)
