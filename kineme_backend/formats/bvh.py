"""Reading BVH: the head against the chest, through the whole neck."""

import re
from collections.abc import Callable
from typing import TextIO

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.rotations import IDENTITY, about_axes, inverse, product
from ..motion import HeadMotion, Source
from ..progress import log
from ..retarget.rest import USUAL_DEG, turned_rest
from .axes import angles_of, direction_name
from .bvh_skeleton import find_neck, lenient_number, read_hierarchy
from .bvh_writer import MISSING, OWN_ROOT
from .limits import MAX_RATE_HZ, MAX_SAMPLES
from .options import ReadOptions
from .tables.rows import Rows, next_line


def read_bvh(file: TextIO, options: ReadOptions) -> HeadMotion:
    names: list[str] = []
    rows = Rows(file, 0, None, names)
    joints = read_hierarchy(rows, names)
    declared, step_s = _setting(rows, "frames"), _setting(rows, "frame time")
    if not 0 <= declared <= MAX_SAMPLES:
        raise rows.fail(rows.line - 1, f"Frames must be from 1 to the limit of {MAX_SAMPLES:,}")
    if options.rate_hz is None and not 1 / MAX_RATE_HZ <= step_s <= (np.inf if joints[0].name == OWN_ROOT else 10):
        raise rows.fail(rows.line, f"a Frame Time of {step_s:g} s cannot be right; give the frame rate with --rate")
    first = [next_line(file) for _ in range(12)]
    opening = _opening(first, len(names))
    for joint in joints:
        if len(opening) and not joint.offset.any():
            places = [joint.channels.get(f"{axis}position") for axis in "xyz"]
            joint.offset = np.array([0.0 if place is None else opening[0, place] for place in places])
    neck, axes = find_neck(joints, options, file.name)
    turning = [joint.rotations for joint in neck if joint.rotations]
    if not turning:
        raise KinemeError(f"{file.name}: {neck[-1].name} has no rotation channels; name the head with --source-head")
    columns = [column for turns in turning for column in turns.values()]
    flags = [column for joint in joints if joint.name == MISSING for column in joint.channels.values()]
    values = rows.numbers(columns + flags, first)
    _check_count(rows, len(values), int(declared))
    values[values[:, len(columns) :].any(axis=1)] = np.nan

    def rotation(block: Array) -> Array:
        turns = zip("".join(axis for own in turning for axis in own), np.radians(block).T, strict=False)
        factors = (about_axes(axis, np.broadcast_to(angle[:, None], (len(block), 3))) for axis, angle in turns)
        return product(*factors)

    details = {
        "joints": ", ".join(joint.name for joint in neck),
        "against": neck[0].parent.name if neck[0].parent else "the world",
        "axes": f"up {direction_name(axes[1])}, forward {direction_name(axes[2])}",
    }
    every_turn = [column for joint in joints for column in joint.rotations.values()]
    if skip := int(joints[0].name != OWN_ROOT and len(values) > 2 and _opens_at_rest(opening[:, every_turn])):
        details["first frame"] = "a rest pose, left out"
    times = np.arange(len(values)) * (1 / options.rate_hz if options.rate_hz else step_s)
    values, rest = values[skip:], IDENTITY
    if joints[0].name != OWN_ROOT and neck[0].parent and (found := _turned_rest(values, rotation)) is not None:
        log.info("%s: its head stays turned further than a neck allows, so that is taken as its rest", file.name)
        details["rest pose"], rest = "turned, and taken out", found
    angles = angles_of(values, lambda block: product(rotation(block), inverse(rest)), axes)
    return HeadMotion(times[skip:], angles, source=Source(file.name, "BVH", details))


def _turned_rest(values: Array, rotation: Callable[[Array], Array]) -> Array | None:
    """It lies in one joint. A head that is only held far round, to look aside, shares that turn with the neck."""
    some = values[:: len(values) // 1000 + 1]
    some = some[(np.abs(some) < 1e9).all(axis=1)]
    return turned_rest(rotation(some)) if (np.abs((some + 180) % 360 - 180) > USUAL_DEG).any() else None


def _setting(rows: Rows, name: str) -> float:
    line = "\n"
    while line.isspace():
        line, rows.line = next_line(rows.file), rows.line + 1
    found = re.fullmatch(name.replace(" ", r"\s*") + r"[\s:]+(\S+)", line.strip(), re.IGNORECASE)
    if not found or np.isnan(value := lenient_number(found[1])):
        raise rows.fail(rows.line, f"`{name.title()}:` and a number are expected here")
    return value


def _opening(lines: list[str], width: int) -> Array:
    """Every channel of the first few frames, with 0 for what is no number."""
    frames = [[lenient_number(word) for word in words] for words in map(str.split, lines) if len(words) == width]
    return np.asarray(np.nan_to_num(np.reshape(frames, (-1, width))).clip(-1e12, 1e12))


def _opens_at_rest(turns: Array) -> bool:
    """Whether the body leaps from the first frame to the second as it does not between the next few."""
    if len(turns) < 3:
        return False
    ranked = np.sort(np.abs((np.diff(turns, axis=0) + 180) % 360 - 180), axis=1)
    # In a frame that is not mostly zeros, one joint's three channels leaping is only a glitch.
    moves = ranked[:, -1] if np.mean(turns[0] == 0) > 0.5 else ranked[:, :-3].max(axis=1, initial=0)
    usual = np.median(moves[1:])
    return bool(moves[0] > (max(5, 5 * usual) if turns[0].any() else max(1, 3 * usual, min(1.5 * moves[1], 15))))


def _check_count(rows: Rows, count: int, declared: int) -> None:
    problem = f"ends after {count} of the {declared} frames that it declares"
    if not count or (count < declared - 1 and not rows.cut_off):
        raise rows.fail(rows.line, f"{problem}; export it again, or correct `Frames:` to read what is there")
    if count < declared - rows.cut_off:
        log.warning("%s, line %d: %s", rows.file.name, rows.line, problem)
    elif count > declared:
        log.warning("%s: holds %d frames but declares %d; all were read", rows.file.name, count, declared)
