"""Polish: the keys that an animator has edited, added or deleted on one of the layer's curves.

It is found by comparing the curve with what Kineme last wrote, and is kept with the solved values that it was made
over. Where those values change, the polish moves with them, and it is as it was again when they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from kineme_backend.core.arrays import Array

from . import curves
from .keys import (
    ALIGNED,
    BEZIER,
    CLAMPED,
    EASING,
    FRAME,
    FRAMES,
    FREE,
    INTERPOLATION,
    LEFT,
    LEFT_TYPE,
    POINT,
    RIGHT,
    RIGHT_TYPE,
    SAME_FRAME,
    SAME_VALUE,
    VALUE,
    VALUES,
    WIDTH,
    alike,
    make_keys,
    read_keys,
    write_keys,
)
from .own_keys import Part, fewest, key_each

EXACT = 2e-5
"""In a channel's own unit, which is at most two radians."""


@dataclass(frozen=True, eq=False)
class Polish:
    """Edits between two untouched keys, at `start` and `end`. Those are infinite where there is no such key.

    keys: the animator's, from `start` to `end`.
    under: (p, 2) frames, and the solved values that the keys were made over.
    shown: the keys as they are written over today's solved values.
    """

    start: float
    end: float
    keys: Array
    under: Array
    shown: Array


def _solved(part: Part, column: int, start: float, end: float) -> Array:
    first, last = np.clip([np.floor(start) - part.first, np.ceil(end) - part.first], 0, len(part.solved) - 1)
    rows = np.arange(first, last + 1)
    return np.column_stack([part.first + rows, part.solved[rows.astype(int), column]])


def _at(frames: Array, samples: Array) -> Array:
    return np.asarray(np.interp(frames, *samples.T))


def composed(part: Part, column: int, polish: Sequence[Polish], low: float = -np.inf, high: float = np.inf) -> Array:
    """A channel's keys from the frame `low` to `high`, which must not cut through any polish."""
    polish = [one for one in polish if one.end >= low and one.start <= high]
    ends = [frame for one in polish for frame in (one.start, one.end) if np.isfinite(frame)]
    keys = part.curve(column, low, high, ends)
    if not polish:
        return keys
    frames, pieces, own = keys[:, FRAME], [], np.ones(len(keys), bool)
    for one in polish:
        first, last = np.searchsorted(frames, [one.start - 1e-6, one.end - 1e-6])
        bounded = int(np.isfinite(one.start)), int(np.isfinite(one.end))
        own[first + bounded[0] : last] = False
        pieces.append(one.shown[bounded[0] : len(one.shown) - bounded[1]])
        if bounded[0]:
            _take_handle(keys[first], one.shown[0], RIGHT, RIGHT_TYPE)
            keys[first, [INTERPOLATION, EASING]] = one.shown[0, [INTERPOLATION, EASING]]
        if bounded[1]:
            _take_handle(keys[last], one.shown[-1], LEFT, LEFT_TYPE)
    keys = np.concatenate([keys[own], *pieces])
    return np.asarray(keys[keys[:, FRAME].argsort(kind="stable")])


def _take_handle(key: Array, other: Array, side: slice, kind: int) -> None:
    """Give a key one handle of another. Both are set free if Blender would else move one to suit the other."""
    key[side] = key[POINT] + other[side] - other[POINT]
    (back, down), (on, up) = key[LEFT] - key[POINT], key[RIGHT] - key[POINT]
    in_line = abs(down * on - up * back) <= EXACT * (on - back)
    if not (key[kind] == other[kind] == CLAMPED or (key[kind] == other[kind] == ALIGNED and in_line)):
        key[LEFT_TYPE] = key[RIGHT_TYPE] = FREE


def _edited(found: Array, expected: Array) -> list[tuple[float, float]]:
    """The frames of the untouched keys on either side of each edit."""
    if not (len(found) and len(expected)):
        return [(-np.inf, np.inf)]
    nearest = np.searchsorted(expected[:, FRAME], found[:, FRAME] - 4 * SAME_FRAME).clip(max=len(expected) - 1)
    same = np.flatnonzero(alike(found, expected[nearest]))
    gaps = np.diff(np.r_[-1, same, len(found)]) > 1
    gaps |= np.diff(np.r_[-1, nearest[same], len(expected)]) > 1
    frames = np.r_[-np.inf, expected[nearest[same], FRAME], np.inf]
    return list(zip(frames[:-1][gaps].tolist(), frames[1:][gaps].tolist(), strict=True))


def gather(
    curve: Any, part: Part, column: int, polish: Sequence[Polish], first: float = -np.inf, last: float = np.inf
) -> tuple[list[Polish], float, float, Array]:
    """The polish, with the new edits near these frames. Also two frames around all that, and the keys between them.

    `curve` is None if the animator has deleted it.
    """
    margin = 2.5 if part.keys is None else 16.5
    while True:
        low, high = first - margin, last + margin
        for one in polish:
            high = max(high, one.end + 0.25) if one.start <= high else high
        for one in reversed(polish):
            low = min(low, one.start - 0.25) if one.end >= low else low
        low, high = -np.inf if low < part.first else low, np.inf if high > part.first + len(part.solved) - 1 else high
        found = read_keys(curve, low, high) if curve else np.empty((0, WIDTH))
        expected = composed(part, column, polish, low, high)
        edits = _edited(found, expected) if len(found) or len(expected) else []
        frames = expected[:, FRAME]
        before = low == -np.inf or ((frames < first).any() and not (edits and edits[0][0] == -np.inf))
        after = high == np.inf or ((frames > last).any() and not (edits and edits[-1][1] == np.inf))
        if before and after:
            break
        margin = 4 * margin + 0.5
    polish = list(polish)
    for start, end in edits:
        touched = [one for one in polish if one.start < end and one.end > start]
        start, end = min([start, *(one.start for one in touched)]), max([end, *(one.end for one in touched)])
        keys = found[slice(*np.searchsorted(found[:, FRAME], [start - 4 * SAME_FRAME, end + 4 * SAME_FRAME]))]
        polish = [one for one in polish if one not in touched]
        polish.append(Polish(start, end, keys, _solved(part, column, start, end), keys))
    return sorted(polish, key=lambda one: one.start), low, high, found


def carried(
    one: Polish, old: tuple[Part, int] | None, new: tuple[Part, int] | None, retime: Callable[..., Any]
) -> Polish:
    """For a layer that was solved again, perhaps on other frames. Each key moves with the value under it.

    `old` and `new` are the channel's part and column, if it is keyed.
    """
    start, end, keys = retime(one.start), retime(one.end), one.keys.copy()
    keys[:, FRAMES] = retime(keys[:, FRAMES])
    frames, values = one.under.T
    if new is None:
        return Polish(start, end, keys, np.c_[retime(frames), values], keys)
    before, after = _solved(*old, one.start, one.end) if old else one.under, _solved(*new, start, end)
    shift = _at(keys[:, FRAME], after) - _at(one.keys[:, FRAME], before)
    keys[:, VALUES] += (shift * (np.abs(shift) > SAME_VALUE))[:, None]
    after[:, 1] -= np.interp(after[:, 0], retime(frames), _at(frames, before) - values)
    return Polish(start, end, keys, after, keys)


def over_notes(one: Polish, part: Part, column: int, allowed: Array, action: Any) -> Polish:
    """With what the notes have changed since it was made. `allowed` is the (n,) error on each frame, in degrees."""
    change = _solved(part, column, one.start, one.end)
    change[:, 1] -= _at(change[:, 0], one.under)
    change[np.abs(change[:, 1]) < SAME_VALUE, 1] = 0
    if not (len(one.keys) and change[:, 1].any()):
        return replace(one, shown=one.keys)
    keys, changed = one.keys, change[change[:, 1] != 0, 0]
    if changed[0] < keys[0, FRAME] and one.start == -np.inf:
        keys = np.r_[make_keys(change[:1, 0], keys[:1, VALUE]), keys]
    if changed[-1] > keys[-1, FRAME] and one.end == np.inf:
        keys = np.r_[keys, make_keys(change[-1:, 0], keys[-1:, VALUE])]
    frames = np.union1d(keys[:, FRAME], change[:, 0])
    shown, at = keys.copy(), keys[:, FRAME]
    lift = _at(at, change)
    slope = (_at(at + 0.5, change) - _at(at - 0.5, change)) * (lift != 0)
    shown[:, VALUES] += lift[:, None] + slope[:, None] * (keys[:, FRAMES] - at[:, None])
    wanted = _evaluate(action, one.keys, frames) + _at(frames, change)
    # A quaternion's channel holds half of the angle, and several channels and bones share the error.
    limits = np.radians(np.interp(frames, part.frames, allowed)) / 8 * (_at(frames, change) != 0) + EXACT
    astray = np.abs(_evaluate(action, shown, frames) - wanted) > limits
    pieces = [shown]
    for row, (first, last) in enumerate(pairwise(np.searchsorted(frames, at).tolist())):
        if astray[first + 1 : last].any():
            span = slice(first, last + 1)
            few = fewest(
                key_each(frames[span], wanted[span]),
                lambda values, span=span: np.abs(values[:, 0] - wanted[span]) / limits[span],  # type: ignore[misc]
            )
            between = make_keys(*few.T)
            shown[row, RIGHT], shown[row + 1, LEFT] = between[0, RIGHT], between[-1, LEFT]
            shown[row, INTERPOLATION], shown[row : row + 2, [LEFT_TYPE, RIGHT_TYPE]] = BEZIER, FREE
            pieces.append(between[1:-1])
    shown = np.concatenate(pieces)
    return replace(one, shown=shown[shown[:, FRAME].argsort(kind="stable")])


def _evaluate(action: Any, keys: Array, frames: Array) -> Array:
    """Blender does this, since the animator may have chosen any of its interpolations."""
    channel = "kineme_trial", 0
    curve = curves.new_curve(action, channel)
    try:
        write_keys(curve, keys)
        return curves.evaluate(curve, frames)
    finally:
        curves.remove_curve(action, channel)
