"""Writing an action of ours: all of it, or only the frames that a note changes, and always with the polish kept."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kineme_backend.core.arrays import Array
from kineme_backend.progress import log

from . import curves
from .keys import SAME_VALUE, replace_keys, write_keys
from .own_keys import Part
from .polish import carried, composed, gather, over_notes
from .record import Polished, read_keyed


def _places(parts: Sequence[Part]) -> dict[curves.Channel, tuple[Part, int]]:
    return {channel: (part, column) for part in parts for column, channel in enumerate(part.channels)}


def stored_keys(action: Any, record: Any) -> tuple[list[Part], Polished]:
    """As `read_keyed`. Blender changes the curves' paths when a bone is renamed, and here the record follows."""
    (parts, polished), found = read_keyed(record), curves.curves_of(action)
    lost = [channel for channel in _places(parts) if channel not in found]
    unknown = [channel for channel in found if channel not in _places(parts)]
    if not lost or [(p.rpartition(".")[2], i) for p, i in lost] != [(p.rpartition(".")[2], i) for p, i in unknown]:
        return parts, polished
    renamed = dict(zip(lost, unknown, strict=True))
    parts = [replace(part, channels=tuple(renamed.get(one, one) for one in part.channels)) for part in parts]
    return parts, {renamed.get(channel, channel): polish for channel, polish in polished.items()}


def all_polish(action: Any, parts: Sequence[Part], polished: Polished) -> Polished:
    """With the edits that were made since the keys were last written."""
    found = curves.curves_of(action)
    new = {c: gather(found.get(c), *place, polished.get(c, ()))[0] for c, place in _places(parts).items()}
    return {channel: polish for channel, polish in (polished | new).items() if polish}


def write_all(
    action: Any,
    groups: Mapping[str, str],
    old: Sequence[Part],
    new: Sequence[Part],
    polished: Polished,
    allowed: Array,
    retime: Callable[..., Any] = lambda frames: frames,
) -> Polished:
    """Put the `new` parts in place of the `old`. `groups` names each path's, and `retime` gives the new frames."""
    before, after, found = _places(old), _places(new), curves.curves_of(action)
    polished = {
        channel: [carried(one, before.get(channel), after.get(channel), retime) for one in polish]
        for channel, polish in polished.items()
    }
    for channel in before.keys() - after.keys():
        curves.remove_curve(action, channel)
    if unkeyed := sorted({path for path, _ in (before.keys() - after.keys()) & polished.keys()}):
        log.warning("your edits of %s are put aside, and come back when the layer keys that again", ", ".join(unkeyed))
    for channel, (part, column) in after.items():
        if channel in polished:
            polished[channel] = [over_notes(one, part, column, allowed, action) for one in polished[channel]]
            if len(keys := composed(part, column, polished[channel])):
                write_keys(found.get(channel) or curves.new_curve(action, channel, groups.get(channel[0], "")), keys)
            continue
        curve = found.get(channel) or curves.new_curve(action, channel, groups.get(channel[0], ""))
        curve.keyframe_points.clear()
        if part.keys is None:
            curves.set_keys(curve, part.frames, part.solved[:, column])
        else:
            rows, values, slopes = part.keys[:, [0, 1 + column, 1 + column + len(part.channels)]].T
            curves.set_keys(curve, part.first + rows, values, slopes)
    action.update_tag()
    return polished


def write_changes(
    action: Any, old: Sequence[Part], new: Sequence[Part], polished: Polished, allowed: Array
) -> Polished:
    """Put the `new` parts in place of the `old`, which have the same channels and frames, where they differ."""
    found, polished, covered = curves.curves_of(action), dict(polished), False
    for before, after in zip(old, new, strict=True):
        if before is after or not len(rows := _differing(before, after)):
            continue
        first, last = before.first + rows.min() - 1, before.first + rows.max() + 1
        for column, channel in enumerate(before.channels):
            if curve := found.get(channel):
                polish, low, high, keys = gather(curve, before, column, polished.get(channel, ()), first, last)
                for place, one in enumerate(polish):
                    if one.end > first and one.start < last:
                        polish[place] = over_notes(one, after, column, allowed, action)
                        covered |= polish[place].shown is not one.keys
                polished[channel] = polish
                replace_keys(curve, low, high, keys, composed(after, column, polish, low, high))
    if covered:
        log.info("the change covers keys that you edited, and your edits are added to it")
    action.update_tag()
    return polished


def _differing(old: Part, new: Part) -> Array:
    rows = np.flatnonzero((old.solved != new.solved).any(axis=1))
    if old.keys is not None and new.keys is not None:
        rows = np.r_[rows, np.setxor1d(old.keys[:, 0], new.keys[:, 0])]
        common, before, after = np.intersect1d(old.keys[:, 0], new.keys[:, 0], return_indices=True)
        rows = np.r_[rows, common[np.abs(old.keys[before] - new.keys[after]).max(axis=1) > 1e-9]]
    return rows


def same_values(old: Sequence[Part], new: Sequence[Part]) -> bool:
    def outline(parts: Sequence[Part]) -> list[object]:
        return [(part.channels, part.first, len(part.solved)) for part in parts]

    return outline(old) == outline(new) and all(
        max(np.abs(one.plain - other.plain).max(), np.abs(one.solved - other.solved).max()) < SAME_VALUE
        for one, other in zip(old, new, strict=True)
    )
