"""The detector that needs no training: what stands out from the take's usual energy is named by its strokes."""

from collections.abc import Sequence

import numpy as np

from ..core.signals import smooth
from ..spans import Span
from .activity import beyond_jitter, bridged, energy, jitter_energy, parts, stretches
from .signals import Piece, Space, highest, slope
from .strokes import Gesture

OVER_MEDIAN = 1.3
OF_BUSIEST = 0.45
"""Of the 95th percentile. It takes the median's place in a take that is mostly movement."""
OF_NEARBY_PEAK = 0.25
"""Smoothing spreads a large movement into the rest around it, and this takes that back."""
BOUNDS = {"angles": (0.15, 0.8), "picture": (0.05, np.inf)}
"""Below the first energy a head is at rest, and above the second it moves, whatever is usual in the take."""


def detect_by_rules(pieces: Sequence[Piece], space: Space) -> list[Span]:
    energies = [energy(piece) for piece in pieces]
    jitter = jitter_energy(pieces, energies)
    median, busiest = np.percentile(np.concatenate(energies), [50, 95])
    threshold = max(np.clip(min(OVER_MEDIAN * median, OF_BUSIEST * busiest), *BOUNDS[space]), 0.75 * jitter)
    spans = []
    for piece, level in zip(pieces, energies, strict=True):
        moving = level > np.maximum(threshold, OF_NEARBY_PEAK * highest(level, 12))
        real = beyond_jitter(piece, level, jitter, space)
        speeds = smooth(abs(slope(piece.values, 1)), 4)
        for first, last in stretches(bridged(moving & real, 2), 8):
            for start, end in np.add(parts(speeds[first:last], 10), first):
                gesture = Gesture.of(piece, start, end)
                strength = 1 - 0.5 * threshold / max(level[start:end].max(), threshold)
                spans.append(gesture.span(piece, start, end, gesture.name, strength * gesture.share))
    return spans
