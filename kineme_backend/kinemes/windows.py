"""Cutting motion into windows, and describing each by the non-negative numbers that NMF needs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..cleaning import pieces
from ..core.arrays import Array
from ..motion import HeadMotion
from .repetition import repetition
from .settings import CodebookSettings

PAPER_OFFSET_DEG = 180.0
AXIS_WEIGHTS = np.array([[1.2], [1.0], [1.2]])
"""Heads turn further than they nod or tilt."""
RETURN_WEIGHT = 3.0
"""Going out and back covers fewer degrees than a one-way movement that is as noticeable."""
SMALL_DEG = 3.0


@dataclass(frozen=True, eq=False)
class Windows:
    """The windows of several motions.

    angles: (n, window, 3) degrees.
    starts: (n,) seconds on each motion's own clock.
    piece_ends: (n,) the time at which the stretch without gaps that holds each window ends.
    counts: (motions,) how many of the windows belong to each motion.
    """

    angles: Array
    starts: Array
    piece_ends: Array
    counts: Array


def cut_windows(motions: Sequence[HeadMotion], settings: CodebookSettings) -> Windows:
    """No window crosses a long gap. A motion that is shorter than a window has none."""
    frames, times, firsts, ends = [np.empty((0, 3))], [np.empty(0)], [np.empty(0, int)], [np.empty(0)]
    counts, total = np.zeros(len(motions), int), 0
    for index, motion in enumerate(motions):
        motion.require_angles()
        for piece in pieces(motion):
            even = piece.resample(settings.rate_hz)
            first = np.arange(total, total + len(even) - settings.window + 1, settings.hop)
            frames.append(even.angles)
            times.append(even.times)
            firsts.append(first)
            ends.append(np.full(len(first), max(piece.times[-1], even.times[-1] + 1 / settings.rate_hz)))
            counts[index] += len(first)
            total += len(even)
    first = np.concatenate(firsts)
    angles = np.concatenate(frames).take(first[:, None] + np.arange(settings.window), axis=0)
    return Windows(angles, np.concatenate(times)[first], np.concatenate(ends), counts)


def calmest_first(windows: Array) -> Array:
    """In that order, every nth of (n, window, 3) degrees is a fair sample, whatever order they came in."""
    return windows[np.argsort(np.abs(np.diff(windows, axis=1)).sum(axis=(1, 2)), kind="stable")]


def thinned(rows: Array, most: int) -> Array:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).round().astype(int)]


def feature_count(settings: CodebookSettings) -> int:
    return describe(np.empty((0, settings.window, 3)), settings).shape[1]


def describe(windows: Array, settings: CodebookSettings) -> Array:
    """(n, window, 3) degrees as (n, features) non-negative numbers."""
    series = np.ascontiguousarray(windows.swapaxes(1, 2), float)
    return _as_in_paper(series) if settings.description == "paper" else _as_movement(series, settings)


def _as_in_paper(series: Array) -> Array:
    """The angles, then their absolute changes a frame. The offset puts the jump of a 0-360 range behind the head."""
    turns = np.round(series.mean(axis=2, keepdims=True) / 360)
    return _joined(series + (PAPER_OFFSET_DEG - 360 * turns), np.abs(np.gradient(series, axis=2)))


def _as_movement(series: Array, settings: CodebookSettings) -> Array:
    """How far the head ends up each way, and at each frame how far it is beyond both its start and its end.

    Neither depends on the posture. The second is 0 in a one-way movement whenever it happens, which leaves the
    mixture free to find nods and glances, not early and late copies of the same turn. Last comes how much each axis
    goes to and fro, which outweighs the rest where there is any, since the rest then depends on the phase.
    """
    series, frames = series * AXIS_WEIGHTS, series.shape[2]
    first, last = series[..., :1], series[..., -1:]
    net = (last - first) * (frames**0.5 / 2)
    above, below = series - np.maximum(first, last), np.minimum(first, last) - series
    parts = [net, -net, RETURN_WEIGHT * above, RETURN_WEIGHT * below]
    if settings.sees_repetition:
        repeated = repetition(series, above, below, settings.rate_hz)
        parts.append(repeated * [[weight * frames**0.5] for weight in settings.repetition_weights])
    described = _joined(*parts)
    # Only small windows keep their size, or a few large movements would claim most of the kinemes.
    described /= np.sqrt(np.einsum("ij,ij->i", described, described) / frames + SMALL_DEG**2)[:, None]
    return described


def _joined(*parts: Array) -> Array:
    joined = np.concatenate([part.reshape(len(part), 3 * part.shape[2]) for part in parts], axis=1)
    return np.asarray(np.maximum(joined, 0, out=joined))
