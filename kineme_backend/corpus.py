"""Labelled recordings to learn from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .core.options import check_range
from .motion import HeadMotion
from .spans import Span

HEAD_SIZE = "head size in pixels"
"""Among the details of a motion's source."""


@dataclass(frozen=True)
class Clip:
    """One row of a corpus. A corpus is a list of these. `extra` holds the manifest's cells, and `place` its line."""

    motion: HeadMotion
    emotion: str | None = None
    speaker: str | None = None
    labels: tuple[Span, ...] | None = None
    valence: float | None = None
    arousal: float | None = None
    extra: Mapping[str, str] = field(default_factory=dict)
    place: str = ""


def with_head_size(motion: HeadMotion, pixels: float | None) -> HeadMotion:
    """The same motion, knowing how large the head is in its picture, if `pixels` says so."""
    if pixels is None:
        return motion
    check_range("the head size", pixels, 1)
    return replace(motion, source=replace(motion.source, details={**motion.source.details, HEAD_SIZE: f"{pixels:g}"}))
