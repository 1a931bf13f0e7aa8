"""A preview of the face: a jaw that follows the voice, and the emotion in the brows and mouth. It is authored."""

import csv
from collections.abc import Sequence
from functools import cache

import numpy as np

from ..core.arrays import Array
from ..core.shipped import asset_path
from ..motion import EXPRESSION_SHAPES
from ..spans import Span
from .acoustics import RATE_HZ
from .curves import ease, ramped
from .speech import Speech
from .traits import EmotionNames, load_traits

TABLE = "expressions.csv"
CHANGE_S = 0.7
"""The face takes this long to pass from one emotion to the next."""
WIDEST_JAW, JAW_LEAD_S, JAW_S = 0.45, 0.04, 0.09
"""The jaw moves this much before the voice, and takes this long to open."""
SYLLABLES_S, SYLLABLE_CONTRAST = 0.45, 2.0
"""The jaw exaggerates by this much how the effort differs from its mean over this time."""
BROW_LIFT, BROW_S, BROW_STRENGTH = 0.25, 0.4, 0.6
"""The brows rise this far over this time, on a stress that is stronger than this."""

_JAW, _PRESS = map(EXPRESSION_SHAPES.index, ("jawOpen", "mouthPress"))
_BROWS = [*map(EXPRESSION_SHAPES.index, ("browInnerUp", "browOuterUp"))]


def expression_of(times: Array, speaking: Speech | None, emotions: Sequence[Span]) -> Array:
    """(n, 12) weights of `EXPRESSION_SHAPES` at rising times. The emotions are in order and do not overlap."""
    weights = _emotions(times, emotions)
    if speaking and len(speaking.times) and len(times):
        opening = _opening(times, speaking)
        weights[:, _JAW] = WIDEST_JAW * opening
        weights[:, _PRESS] *= 1 - opening
        weights[:, _BROWS] += _brow_lift(times, speaking.stresses)[:, None]
    return weights.clip(0, 1)


def with_emotions(weights: Array, times: Array, emotions: Sequence[Span]) -> Array:
    """`expression_of` with these emotions in place of its own during their spans. The jaw goes on as it was."""
    weights = weights.copy()
    for span in emotions:
        rows = slice(*times.searchsorted([span.start, span.end]))
        inside = ease(np.minimum(times[rows] - span.start, span.end - times[rows]) / CHANGE_S)
        face = _emotions(times[rows], [span])
        face[:, _JAW] = weights[rows, _JAW]
        face[:, _PRESS] *= (1 - face[:, _JAW] / WIDEST_JAW).clip(0)
        weights[rows] += inside[:, None] * (face - weights[rows])
    return weights


@cache
def _table() -> dict[str, Array]:
    with asset_path(TABLE).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return {row["emotion"]: np.array([float(row.get(shape) or 0) for shape in EXPRESSION_SHAPES]) for row in rows}


def _emotions(times: Array, emotions: Sequence[Span]) -> Array:
    names, faces = EmotionNames(list(_table()), load_traits()), list(_table().values())
    neutral = faces[names.neutral]
    weights = np.tile(neutral, (len(times), 1))
    for span in emotions:
        if (index := names.find(span.label)) is not None:
            # A take neither begins nor ends in a change that was not asked for.
            start = -np.inf if span is emotions[0] else span.start
            end = np.inf if span is emotions[-1] else span.end
            rows = slice(*times.searchsorted([start - CHANGE_S / 2, end + CHANGE_S / 2]))
            begun, ended = (ease((times[rows] - edge) / CHANGE_S + 0.5) for edge in (start, end))
            weights[rows] += np.outer(begun - ended, faces[index] - neutral)
    return weights


def _opening(times: Array, speech: Speech) -> Array:
    """(n,) from 0 to 1. It is worked out at the sound's own rate, so that it is the same at every frame rate."""
    grid = (np.arange(np.floor(times[0] - 1) * RATE_HZ, np.ceil(times[-1] + 1) * RATE_HZ) + 0.5) / RATE_HZ
    effort = np.interp(grid, speech.times, speech.effort, left=0, right=0)
    dips = np.minimum(effort - ramped(effort, SYLLABLES_S * RATE_HZ), 0)
    opening = (effort + SYLLABLE_CONTRAST * dips).clip(0, 1) ** 2
    return np.interp(times + JAW_LEAD_S, grid, ramped(opening, JAW_S * RATE_HZ))


def _brow_lift(times: Array, stresses: Array) -> Array:
    lift = np.zeros(len(times))
    for time, strength in stresses[stresses[:, 1] > BROW_STRENGTH].tolist():
        rows = slice(*times.searchsorted([time - BROW_S, time + BROW_S]))
        height = BROW_LIFT * (strength - BROW_STRENGTH) / (1 - BROW_STRENGTH)
        lift[rows] += height * ease(1 - np.abs(times[rows] - time) / BROW_S)
    return lift
