"""What the annotation formats share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import isfinite
from pathlib import Path

from ..core.errors import KinemeError
from ..spans import Span

Tiers = Mapping[str, Sequence[Span]]
ONLY_TIER = "kineme"
"""The name of a tier that was given none."""

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?(e-?\+?\d\d?)?")
_LANE = re.compile(r"(.*) \(overlap \d+\)", re.DOTALL)


@dataclass(frozen=True)
class Document:
    """What a file of spans holds beside its new tiers. A format takes what it has a place for.

    media: the recording to link.
    base: the file whose tiers are kept. It may be the output itself.
    end_s: where the recording ends.
    choices: all the labels that a tier could hold, by its name; and the same for a further value, by `tier.value`.
    """

    media: Path | None = None
    base: Path | None = None
    end_s: float = 0.0
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def is_added_to(self, output: Path) -> bool:
        return self.base is not None and self.base.resolve() == output.resolve()


def attributes(span: Span) -> dict[str, str | float]:
    """Its confidence and further values."""
    values = {**({} if span.confidence is None else {"confidence": span.confidence}), **span.extra}
    return {name: round(float(value), 6) if isinstance(value, float) else value for name, value in values.items()}


def attribute_names(spans: Iterable[Span]) -> list[str]:
    return list(dict.fromkeys(name for span in spans for name in attributes(span)))


def description(span: Span) -> str:
    """For a format with one text a span: the label, or the further values where there is no label."""
    return span.label or " ".join(f"{name}={value}" for name, value in attributes(span).items())


def make_span(start: float, end: float, label: str, extra: Mapping[str, str], place: str, decimal: str = ".") -> Span:
    """A span from a file's text, in which plain numbers become numbers again."""
    if not (isfinite(start) and isfinite(end) and start <= end):
        raise KinemeError(f"{place}: a span runs from {start:g} to {end:g} s; correct its times")
    values: dict[str, str | float] = {}
    for name, text in extra.items():
        if text:
            number = text.replace(decimal, ".")
            values[name] = float(number) if _PLAIN_NUMBER.fullmatch(number) else text
    confidence = None
    with suppress(ValueError):
        if isfinite(number_given := float(extra.get("confidence", "").replace(",", "."))):
            confidence = number_given
            del values["confidence"]
    return Span(start, end, label, confidence, values)


def in_lanes(tiers: Tiers) -> dict[str, list[Span]]:
    """For editors whose tiers cannot overlap: in whole milliseconds from 0, with overlaps moved to further tiers."""
    result: dict[str, list[Span]] = {}
    for name, spans in tiers.items():
        lanes: list[list[Span]] = [[]]
        for span in sorted(spans, key=lambda span: span.start):
            start = max(round(span.start * 1000), 0)
            span = replace(span, start=start / 1000, end=max(round(span.end * 1000), start + 1) / 1000)
            free = next((lane for lane in lanes if not lane or lane[-1].end <= span.start), None)
            if free is None:
                lanes.append([span])
            else:
                free.append(span)
        result |= {f"{name} (overlap {number})" if number else name: lane for number, lane in enumerate(lanes)}
    return result


def tier_of(lane: str) -> str:
    return found[1] if (found := _LANE.fullmatch(lane)) else lane


def from_lanes(tiers: Tiers) -> dict[str, list[Span]]:
    """The inverse of `in_lanes`, with each tier in order of time."""
    result: dict[str, list[Span]] = {}
    for name, spans in tiers.items():
        result.setdefault(tier_of(name) if tier_of(name) in tiers else name, []).extend(spans)
    return {name: sorted(spans, key=lambda span: span.start) for name, spans in result.items()}
