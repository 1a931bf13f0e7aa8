"""Labelled stretches of time: kinemes, emotions and movements alike."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Span:
    """From `start` up to `end`, in seconds on the motion's clock. `extra` holds a file's further columns."""

    start: float
    end: float
    label: str
    confidence: float | None = None
    extra: Mapping[str, str | float] = field(default_factory=dict, hash=False)


def span_at(spans: Sequence[Span], time: float) -> Span | None:
    """The span that holds `time`, among spans that are in order and do not overlap."""
    index = bisect_right(spans, time, key=lambda span: span.start) - 1
    return spans[index] if index >= 0 and time < spans[index].end else None


def cropped(spans: Sequence[Span], start: float, end: float) -> list[Span]:
    """What lies of the spans between two times."""
    inside = (span for span in spans if span.end > start and span.start < end)
    return [
        s if start <= s.start and s.end <= end else replace(s, start=max(s.start, start), end=min(s.end, end))
        for s in inside
    ]


def spans_between(spans: Sequence[Span], start: float, end: float) -> Sequence[Span]:
    """Those that reach into this time, among spans that are in order and do not overlap."""
    return spans[bisect_right(spans, start, key=lambda s: s.end) : bisect_left(spans, end, key=lambda s: s.start)]
