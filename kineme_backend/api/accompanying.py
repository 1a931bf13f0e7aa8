"""Eyes and a chest for any take, and keeping them in step with a head that is changed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.files import PathLike
from ..core.options import check_range
from ..core.signals import bridged, smooth
from ..model import Model, load_model
from ..motion import HeadMotion
from ..retarget.gaze import carriage, eyes_for, facing, gaze_of
from ..synthesis.chest import Chest
from ..synthesis.eyes.blinks import blinks, closure, on_shifts
from ..synthesis.eyes.fixations import leading
from ..synthesis.eyes.limits import LIMITS_DEG, strain
from ..synthesis.eyes.revision import redirected
from ..synthesis.ticks import Ticks, closed, count, widened

NEAR_S = 3.0
"""What a change to the head means for the eyes and the chest is judged from the take within this time."""
BRIEF_S = 1.3
JOINED_S, EASE_S = 0.5, 0.3
"""Changes that are this close count as one, and the chest's change fades in and out over this time."""


def chest_of(model: Model | PathLike | None = None) -> Chest:
    """A model that has learnt no chest moves as the shipped one does."""
    model = load_model(model)
    return (model if "chest" in model.parts else load_model()).chest


def with_chest(
    motion: HeadMotion, seed: int = 0, model: Model | PathLike | None = None, *, loop: bool = False
) -> HeadMotion:
    """The take with a chest that moves with its head and breathes, unless it has one. It is missing in the gaps."""
    if motion.chest is not None:
        return motion
    ticks = _ticks(motion, seed, loop)
    chest = chest_of(model).moved(ticks, _sampled(ticks, motion.times, motion.angles))
    return replace(motion, chest=_without_gaps(ticks.at(chest, motion.times), motion))


def with_eyes(motion: HeadMotion, seed: int = 0, *, loop: bool = False) -> HeadMotion:
    """The take with whichever of `eyes` and `blink` it lacks. They are missing in its gaps.

    The eyes lead the turns of the head and the chest, and hold in between. The seed decides when they blink.
    With `loop`, here and in `with_chest`, what is added leads from the last sample into the first.
    """
    if motion.eyes is not None and motion.blink is not None:
        return motion
    ticks, chest = _ticks(motion, seed, loop), _bridged(motion.times, motion.chest)
    carried = carriage(motion.angles, chest)
    # A take's own eyes say where its large shifts of gaze are.
    looked = gaze_of(carried, _bridged(motion.times, motion.eyes))
    fixations = leading(ticks, _sampled(ticks, motion.times, looked))
    if motion.eyes is None:
        motion = replace(motion, eyes=fixations.eyes(motion.times, carried))
    if motion.blink is None:
        motion = replace(motion, blink=_without_gaps(closure(ticks, blinks(fixations), motion.times), motion))
    return motion


def following(
    motion: HeadMotion, angles: Array, model: Model | PathLike | None = None, *, loop: bool = False
) -> HeadMotion:
    """The take with these (n, 3) angles of the head, and its chest, eyes and blinks changed to suit them.

    The chest responds to the change, and calms where the head does. The gaze stays where it was, unless the head turns
    away from it for longer than a nod takes: then it leads the head there and back. Nothing changes more than half a
    second from a sample whose head does. With `loop`, the take's last sample leads into its first.
    """
    revised = replace(motion, angles=angles)
    if motion.chest is None and motion.eyes is None:
        return revised
    known = np.isfinite(revised.angles @ np.ones(3))
    moved = known & ~(np.abs(revised.angles - motion.angles) @ np.ones(3) == 0)
    if not moved.any():
        return revised
    first_s, end_s = motion.times.min(), motion.times.max()
    over_seam = (
        loop and first_s < end_s and (np.minimum(motion.times - first_s, end_s - motion.times)[moved] < NEAR_S).any()
    )
    period_s = motion.end_s - first_s if over_seam else None
    ticks = Ticks.around(motion.times[moved | bool(period_s)], 0, period_s, NEAR_S)
    rows = np.flatnonzero(ticks.holds(motion.times) & known)
    old = _filled(motion[rows])
    new = replace(old, angles=revised.angles[rows])
    changed = _sampled(ticks, old.times, 1.0 * moved[rows, None])[:, 0] > 0.5
    changed = closed(changed, JOINED_S)
    if old.chest is not None:
        new = replace(new, chest=old.chest + _chest_change(ticks, old, new, changed, chest_of(model)))
    if old.eyes is not None:
        new = _looking(ticks, old, new, changed)
    channels = {
        name: getattr(motion, name).copy() for name in ("chest", "eyes", "blink") if getattr(new, name) is not None
    }
    for name, values in channels.items():
        values[rows] = getattr(new, name)
    return replace(revised, **channels)


def rounds_of(motion: HeadMotion, changes: Sequence[tuple[Array, Array]]) -> Array:
    """(rounds, n, 3) angles on the way through some changes, each of which is its rows and their new angles.

    `following` each round in turn keeps a note from altering what the eyes and the chest made of an earlier one nearby.
    Changes that are far apart share a round, and so do brief ones such as accents, which do not reach that far.
    """
    changes = [(rows, angles) for rows, angles in changes if len(rows)]
    starts, ends = (np.array([edge(motion.times[rows]) for rows, _ in changes]) for edge in (np.min, np.max))
    brief, numbers = ends - starts < BRIEF_S, np.zeros(len(changes), int)
    for place in range(len(changes)):
        near = (starts[:place] < ends[place] + NEAR_S) & (starts[place] < ends[:place] + NEAR_S)
        numbers[place] = (numbers[:place] + ~(brief[:place] & brief[place]))[near].max(initial=0)
    rounds = np.tile(motion.angles, (numbers.max(initial=0) + 1, 1, 1))
    for number, (rows, angles) in zip(numbers, changes, strict=True):
        rounds[number:, rows] = angles
    return rounds


def following_rounds(
    motion: HeadMotion, rounds: Iterable[Array], model: Model | PathLike | None = None, *, loop: bool = False
) -> HeadMotion:
    for angles in rounds:
        motion = following(motion, angles, model, loop=loop)
    return motion


def _filled(motion: HeadMotion) -> HeadMotion:
    """Wherever the head is missing, as in a gap that a `redo` fills, with every channel bridged."""
    channels: dict[str, Any] = {}
    present = motion.present[:, None]
    for name, values in () if present.all() else motion.channels.items():
        columns = values.reshape(len(motion), -1)
        channels[name] = np.where(present, columns, bridged(motion.times, columns)).reshape(values.shape)
    return replace(motion, **channels)


def _chest_change(ticks: Ticks, old: HeadMotion, new: HeadMotion, changed: Array, chest: Chest) -> Array:
    """(n, 3) degrees, which are exactly 0 outside the ticks that have changed."""
    series = (_sampled(ticks, old.times, np.asarray(values)) for values in (old.chest, old.angles, new.angles))
    inner = ~widened(~changed, EASE_S / 2 + 0.05, EASE_S / 2 + 0.05)
    weights = smooth(1.0 * inner, np.hanning(count(EASE_S) // 2 * 2 + 3))
    return np.asarray(ticks.at(chest.change(*series), old.times) * np.interp(old.times, ticks.times, weights)[:, None])


def _looking(ticks: Ticks, old: HeadMotion, new: HeadMotion, changed: Array) -> HeadMotion:
    """`new` with the eyes and the blinks that go with its head and chest."""
    times, eyes = old.times, np.asarray(old.eyes)
    before, after = (carriage(take.angles, _bridged(times, take.chest)) for take in (old, new))
    gaze = gaze_of(before, eyes)
    both = _sampled(ticks, times, np.hstack([gaze, facing(before), facing(after)]))
    looked, faced, faces = np.hsplit(both, 3)
    fixations, taken = redirected(ticks, looked, faced, (faces - faced + 180) % 360 - 180, changed)
    stepped = fixations.stepped(np.c_[fixations.targets * taken[:, None], ~taken], times)
    kept = stepped[:, 2:]
    turned = eyes_for(after, stepped[:, :2] + kept * gaze)
    # The take's own eyes are within the limits already, or are a recording that goes beyond them.
    turned -= strain(turned) - kept * strain(eyes)
    turned = turned.clip(np.minimum(LIMITS_DEG[0], eyes), np.maximum(LIMITS_DEG[1], eyes))
    new = replace(new, eyes=np.where((kept < 1) | (before != after).any(axis=1, keepdims=True), turned, eyes))
    if old.blink is None:
        return new
    begins = on_shifts(fixations)
    begins[fixations.rows] &= taken | np.roll(taken, 1)
    begins &= ~widened(_sampled(ticks, times, old.blink[:, None])[:, 0] > 0.5, 0.6, 0.5)
    return replace(new, blink=np.maximum(old.blink, closure(ticks, begins, times)))


def _ticks(motion: HeadMotion, seed: int, loop: bool) -> Ticks:
    motion.require_angles()
    check_range("the seed", seed, 0, whole=True)
    return Ticks.around(motion.times, seed, motion.end_s - motion.times.min() if loop and len(motion) > 1 else None)


def _sampled(ticks: Ticks, times: Array, degrees: Array) -> Array:
    """(ticks, k) from samples in any order, whose angles may jump by whole turns."""
    order = times.argsort(kind="stable")
    degrees = degrees[order]
    for column in degrees.T:
        if (np.abs(column) > 90).any():
            known = np.isfinite(column)
            column[known] = np.unwrap(column[known], period=360)
    return ticks.sampled(times[order], degrees)


def _bridged(times: Array, values: Array | None) -> Array | None:
    return None if values is None else bridged(times, values)


def _without_gaps(values: Array, motion: HeadMotion) -> Array:
    values[~motion.present] = np.nan
    return values
