"""An F-curve's keys with all that an animator can edit, as the rows of an array."""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import Any

import bpy
import numpy as np

from kineme_backend.core.arrays import Array

POINTS = ("co", "handle_left", "handle_right")
CHOICES = ("interpolation", "handle_left_type", "handle_right_type", "easing", "type")
NUMBERS = ("back", "amplitude", "period")
WIDTH = 2 * len(POINTS) + len(CHOICES) + len(NUMBERS)
FRAME, VALUE, INTERPOLATION, LEFT_TYPE, RIGHT_TYPE, EASING = 0, 1, 6, 7, 8, 9
POINT, LEFT, RIGHT, KINDS, EFFECTS = slice(0, 2), slice(2, 4), slice(4, 6), slice(6, 11), slice(11, 14)
FRAMES, VALUES = slice(0, 6, 2), slice(1, 6, 2)
"""Of the key and of both its handles."""

_CODES = {
    name: {item.identifier: item.value for item in bpy.types.Keyframe.bl_rna.properties[name].enum_items}
    for name in CHOICES
}
_NAMES = {name: {code: choice for choice, code in codes.items()} for name, codes in _CODES.items()}
_KINDS, _EFFECTS = attrgetter(*CHOICES), attrgetter(*NUMBERS)
LINEAR, BEZIER = (_CODES["interpolation"][name] for name in ("LINEAR", "BEZIER"))
FREE, ALIGNED, CLAMPED = (_CODES["handle_left_type"][name] for name in ("FREE", "ALIGNED", "AUTO_CLAMPED"))
SAME_FRAME, SAME_VALUE = 0.005, 1e-6
ONE_BY_ONE = 16
"""Blender gets or sets this many keys in bulk in the time that one takes alone, but then only a whole curve's."""


def make_keys(frames: Array, values: Array, slopes: Array | None = None) -> Array:
    """As `curves.set_keys` sets them: linear, or Bezier with these slopes."""
    keys = np.zeros((len(frames), WIDTH))
    keys[:, FRAMES], keys[:, VALUES] = frames[:, None] + [0, -1 / 3, 1 / 3], values[:, None]
    keys[:, INTERPOLATION : RIGHT_TYPE + 1] = LINEAR, CLAMPED, CLAMPED
    if slopes is not None:
        keys[:, INTERPOLATION : RIGHT_TYPE + 1] = BEZIER, ALIGNED, ALIGNED
        thirds = (frames[1:] - frames[:-1]) / 3
        thirds = np.concatenate([thirds[:1], thirds, thirds[-1:]])
        for side, reach in (LEFT, -thirds[:-1]), (RIGHT, thirds[1:]):
            keys[:, side.start], keys[:, side.start + 1] = frames + reach, values + reach * slopes
    return keys


def alike(keys: Array, others: Array) -> Array:
    """(m,) whether each key is the other, apart from rounding and from the handles that Blender places itself."""
    off = np.abs(keys - others)
    grain = 4e-7 * np.abs(keys[:, FRAME])
    same = (off[:, FRAME] < SAME_FRAME + grain) & (off[:, VALUE] < SAME_VALUE) & ~off[:, KINDS].any(axis=1)
    for side, kind in (LEFT, LEFT_TYPE), (RIGHT, RIGHT_TYPE):
        if (placed := (keys[:, kind] == FREE) | (keys[:, kind] == ALIGNED)).any():
            frames, values = off[:, side].T
            same &= ~placed | ((frames < SAME_FRAME + grain) & (values < 2e-5 + 0.05 * grain))
    return np.asarray(same & ((keys[:, INTERPOLATION] <= BEZIER) | ~off[:, EFFECTS].any(axis=1)))


def _between(curve: Any, low: float, high: float) -> tuple[int, int]:
    points, frame = curve.keyframe_points, attrgetter("co.x")
    return bisect_left(points, low, key=frame), bisect_right(points, high, key=frame)


def read_keys(curve: Any, low: float = -np.inf, high: float = np.inf) -> Array:
    """(m, WIDTH): those from the frame `low` to `high`."""
    points, (first, end) = curve.keyframe_points, _between(curve, low, high)
    if (end - first) * ONE_BY_ONE < len(points):
        own = points[first:end]
        kinds = list(map(_KINDS, own))
        coded = {kind: [_CODES[name][one] for name, one in zip(CHOICES, kind, strict=True)] for kind in set(kinds)}
        rows = [
            (*key.co[:], *key.handle_left[:], *key.handle_right[:], *coded[kind], *_EFFECTS(key))
            for key, kind in zip(own, kinds, strict=True)
        ]
        return np.array(rows).reshape(-1, WIDTH)
    columns = []
    for name in (*POINTS, *CHOICES, *NUMBERS):
        column = np.empty((len(points), 1 + (name in POINTS)), np.uint8 if name in CHOICES else np.float32)
        points.foreach_get(name, column.ravel())
        columns.append(column[first:end])
    return np.hstack(columns, dtype=float)


def write_keys(curve: Any, keys: Array) -> None:
    """In place of all that the curve has."""
    points = curve.keyframe_points
    points.clear()
    points.add(len(keys))
    for name, column in zip(CHOICES, keys[:, KINDS].T, strict=True):
        points.foreach_set(name, column.astype(np.uint8))
    numbers = keys[:, POINT], keys[:, LEFT], keys[:, RIGHT], *keys.T[EFFECTS]
    for name, columns in zip((*POINTS, *NUMBERS), numbers, strict=True):
        points.foreach_set(name, np.ascontiguousarray(columns, np.float32).ravel())
    curve.id_data.update_tag()


def replace_keys(curve: Any, low: float, high: float, old: Array, new: Array) -> None:
    """Put `new` in place of `old`, which are the keys from the frame `low` to `high`, and touch no other."""
    points, (first, end) = curve.keyframe_points, _between(curve, low, high)
    if len(old):
        # What differs only by rounding stays as Blender has it.
        twins = old[np.searchsorted(old[:, FRAME], new[:, FRAME] - SAME_FRAME).clip(max=len(old) - 1)]
        same = alike(twins, new) & (twins[:, VALUE] == new[:, VALUE].astype(np.float32))
        new = np.where(same[:, None], twins, new)
    few = max(len(old), len(new)) * ONE_BY_ONE < len(points)
    if few and len(old) != len(new):
        for key in points[first + len(new) : end][::-1]:
            points.remove(key, fast=True)
        for frame in np.setdiff1d(new[:, FRAME], old[:, FRAME])[: max(len(new) - len(old), 0)]:
            points.insert(frame, 0, options={"FAST"})
        old = read_keys(curve, low, high)
    if not few or len(old) != len(new):
        keys = read_keys(curve)
        write_keys(curve, np.r_[keys[:first], new, keys[first + len(old) :]])
        return
    differs = old.astype(np.float32) != new.astype(np.float32)
    # Blender places the handles of linear keys itself, so those need only move along.
    linear = (new[:, INTERPOLATION : RIGHT_TYPE + 1] == (LINEAR, CLAMPED, CLAMPED)).all(axis=1)
    differs[linear, LEFT.start : RIGHT.stop] = False
    lifted = linear & differs[:, VALUE] & (differs.sum(axis=1) == 1)
    for row, point in zip(np.flatnonzero(lifted).tolist(), new[lifted, POINT].tolist(), strict=True):
        points[first + row].co_ui = point
    for row in np.flatnonzero(differs.any(axis=1) & ~lifted).tolist():
        key, values = points[first + row], new[row].tolist()
        if differs[row, KINDS.start :].any():
            for name, code in zip(CHOICES, values[KINDS], strict=True):
                setattr(key, name, _NAMES[name][code])
            key.back, key.amplitude, key.period = values[EFFECTS]
        key.co, key.handle_left, key.handle_right = values[POINT], values[LEFT], values[RIGHT]
