"""What a video's band says about a take."""

from dataclasses import replace

from ..emotion.calibration import UNCERTAIN
from ..emotion.captions import each_second, in_words, lingering
from ..spans import Span, span_at
from .analysis import Analysis

ENERGY = "energy"
"""The heading whose spans are drawn as a meter."""


def band_labels(found: Analysis) -> dict[str, list[Span]]:
    """The spans under each heading that has any. A span's `extra["heading"]` replaces the heading while it lasts."""
    labels = {
        "recognised emotion": [_emotion(second, found) for second in found.energies] if found.emotions else [],
        "kineme": each_second(found.kinemes, found.kinemes[0].start) if found.kinemes else [],
        "movement": lingering(found.movements),
        ENERGY: found.energies if found.kinemes else [],
    }
    return {heading: spans for heading, spans in labels.items() if spans}


def _emotion(second: Span, found: Analysis) -> Span:
    middle = (second.start + second.end) / 2
    if (emotion := span_at(found.emotions, middle)) and emotion.label != UNCERTAIN:
        return replace(emotion, start=second.start, end=second.end)
    words = in_words(second, span_at(found.postures, middle))
    return Span(second.start, second.end, words, extra={"heading": f"emotion {UNCERTAIN}"})
