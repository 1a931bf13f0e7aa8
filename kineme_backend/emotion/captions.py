"""Labels as they are written on a moving picture, where each must stay long enough to be read.

`second` is the length of one on the spans' clock, which may count frames.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor, inf

from ..spans import Span, span_at
from .calibration import UNCERTAIN

LINGER_S = 0.6


def each_second(spans: Sequence[Span], origin: float, second: float = 1.0) -> list[Span]:
    """For each second from `origin`, the kineme in its middle: with the usual windows, the kineme of that second."""
    if not spans:
        return []
    first, end, shown = spans[0].start, spans[-1].end, []
    for step in range(floor((first - origin) / second), ceil((end - origin) / second)):
        start, middle, stop = (origin + (step + part) * second for part in (0, 0.5, 1))
        if span := span_at(spans, middle):
            # What the ends leave of a second is too short for a label of its own.
            start = first if start - first < second / 2 else start
            shown.append(replace(span, start=start, end=end if end - stop <= second / 2 else stop))
    return shown


def lingering(spans: Sequence[Span], second: float = 1.0) -> list[Span]:
    """Each movement stays for `LINGER_S` or more, and up to the next one if that follows sooner than this.

    One that begins while the last must still stay comes that much later, or not at all if it is over by then.
    """
    least, shown = LINGER_S * second, list[Span]()
    for span in spans:
        start = max(span.start, shown[-1].start + least if shown else -inf)
        if start < span.end:
            if shown and start < shown[-1].end + least:
                shown[-1] = replace(shown[-1], end=start)
            shown.append(replace(span, start=start, end=max(span.end, start + least)))
    return shown


def in_words(energy: Span | None, posture: Span | None) -> str:
    """What stands in for an emotion that is uncertain, such as `calm, head lowered`."""
    return ", ".join(span.label for span in (energy, posture) if span) or UNCERTAIN


def energy_at(energies: Sequence[Span], time: float) -> float | None:
    """Interpolated between the spans' middles, so that a meter moves smoothly."""
    if not (own := span_at(energies, time)):
        return None
    after = bisect_right(energies, time, key=lambda span: (span.start + span.end) / 2)
    first, last = energies[max(after - 1, 0)], energies[min(after, len(energies) - 1)]
    if abs(first.end - last.start) > 1e-3:
        return float(own.extra["energy"])
    share = (2 * time - first.start - first.end) / (last.end - first.start)
    return (1 - share) * float(first.extra["energy"]) + share * float(last.extra["energy"])
