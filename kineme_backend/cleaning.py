"""Gaps and glitches, dealt with before analysis or keying."""

from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np

from .core.arrays import Array, runs
from .motion import COLUMNS, HeadMotion
from .progress import log

MAX_GAP_S = 0.25
HOLE_STEPS = 1.75
"""A step this many times the usual one means that rows were dropped."""
RESTART_S = 1.0
"""A clock that goes back by more than this has restarted, and the rest of the take follows after this pause."""
SPIKE_DEGREES = 3.0
SPIKE_DEGREES_PER_S = 150.0
SPIKE_PIXELS = 8.0
_REPORTED = "repairs"


@dataclass(frozen=True)
class Repairs:
    """What cleaning found. It is false where that is nothing, and prints as a list."""

    bad_times: int = 0
    restarts: int = 0
    spikes: int = 0
    filled_gaps: int = 0
    long_gaps: int = 0

    def __add__(self, other: "Repairs") -> "Repairs":
        return Repairs(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __str__(self) -> str:
        phrases = (
            "{} repeated or backward time{} put right",
            "{} restart{} of the clock, where the take is split and the later times are moved on",
            "{} one-frame spike{} removed",
            "{} short gap{} filled",
            "{} long gap{} left missing",
        )
        return ", ".join(text.format(n, "s" * (n > 1)) for text, n in zip(phrases, astuple(self), strict=True) if n)


def clean(motion: HeadMotion) -> HeadMotion:
    """With rising times, no one-frame spikes and short gaps filled. Long gaps stay missing. Says once what it did."""
    cleaned, repairs = repair(motion)
    if repairs and _REPORTED not in motion.source.details:
        log.info("%s: %s", motion.source.name, repairs)
    return cleaned


def pieces(motion: HeadMotion) -> list[HeadMotion]:
    """The cleaned motion, split at its long gaps into pieces with nothing missing, on the same clock."""
    if _plainly_sound(motion):
        return [motion]
    motion = clean(motion)
    return [motion[start:end] for start, end in zip(*runs(motion.present), strict=True)]


def repair(motion: HeadMotion) -> tuple[HeadMotion, Repairs]:
    """What `clean` returns, with the counts in place of the note. A sound motion is returned as it is."""
    if _plainly_sound(motion):
        return motion, Repairs()
    motion, repairs = in_order(motion)
    motion, found = _mend(unwrapped(motion))
    # Mending can bare a spike that stood beside a gap or another spike.
    while found.spikes or found.filled_gaps:
        repairs += replace(found, long_gaps=0)
        motion, found = _mend(motion)
    if found or repairs:
        repairs += replace(found, long_gaps=max(found.long_gaps - repairs.restarts, 0))
        details = {**motion.source.details, _REPORTED: str(repairs)}
        motion = replace(motion, source=replace(motion.source, details=details))
    return motion, repairs


def _plainly_sound(motion: HeadMotion) -> bool:
    """A test in microseconds that most recordings pass. NaN fails it."""
    if len(motion) < 3:
        return False
    steps, moves = motion.times[1:] - motion.times[:-1], motion.angles[1:] - motion.angles[:-1]
    least = steps.min()
    even = least > 0 and steps.max() < HOLE_STEPS * least
    return bool(even and abs(motion.angles).max() <= 90 and abs(moves[1:] - moves[:-1]).max() < 2 * SPIKE_DEGREES)


def unwrapped(motion: HeadMotion) -> HeadMotion:
    """Without jumps of a whole turn, and with each angle's median within half a turn of zero."""
    if not (np.abs(motion.angles) > 90).any() or not motion.has_angles:
        return motion
    present = motion.present
    known = motion.angles[present]
    turns = np.cumsum(np.round(np.diff(known, axis=0, prepend=known[:1]) / 360), axis=0)
    turns += np.round(np.median(known - 360 * turns, axis=0) / 360)
    if not turns.any():
        return motion
    angles = motion.angles.copy()
    angles[present] -= 360 * turns
    return replace(motion, angles=angles)


def in_order(motion: HeadMotion) -> tuple[HeadMotion, Repairs]:
    """With strictly rising times."""
    steps = np.diff(motion.times)
    if (steps > 0).all():
        return motion, Repairs()
    count, moved, restarts = len(motion), 0, 0
    if (backward := int((steps < 0).sum())) > len(steps) / 4:
        motion, moved = motion[np.argsort(motion.times, kind="stable")], backward
    else:
        # One wild time must not take the rows after it along.
        stray = (steps[:-1] * steps[1:] < 0) & (np.abs(steps[:-1] + steps[1:]) < np.abs(steps[1:]) / 2)
        motion = motion[~np.r_[steps[0] < -RESTART_S, stray & (steps[:-1] + steps[1:] > 0), steps[-1] < 0]]
        steps = np.diff(motion.times, prepend=motion.times[0])
        restarts = int((steps < -RESTART_S).sum())
        motion = replace(motion, times=motion.times + np.cumsum(np.where(steps < -RESTART_S, RESTART_S - steps, 0)))
    motion = motion[np.r_[True, motion.times[1:] > np.maximum.accumulate(motion.times)[:-1]]]
    return motion, Repairs(bad_times=moved + count - len(motion), restarts=restarts)


def with_holes_marked(motion: HeadMotion) -> HeadMotion:
    """With missing samples where rows were dropped: all of a short hole's, and the first of a long one's."""
    steps = np.diff(motion.times)
    if len(steps) < 2 or steps.max() < HOLE_STEPS * steps.min():
        return motion
    step, present = _usual_step(steps), motion.present
    # Sparse samples are poses to move between, and are often uneven on purpose.
    holes = steps > (HOLE_STEPS if step < MAX_GAP_S / 2 else 4) * step
    short = _is_short(steps, step)
    added = np.where(short, np.round(steps / step) - 1, present[:-1] & present[1:]).astype(int) * holes
    if not added.any():
        return motion
    after = np.repeat(np.arange(len(steps)), added)
    rank = np.arange(len(after)) - np.searchsorted(after, after) + 1
    times = motion.times[after] + rank * np.where(short, steps / (added + 1), step)[after]

    channels: dict[str, Any] = {
        name: np.insert(own, after + 1, np.nan, axis=0) for name, own in motion.channels.items()
    }
    return replace(motion, times=np.insert(motion.times, after + 1, times), **channels)


def _usual_step(steps: Array) -> float:
    """The median, unless samples come in bursts, whose inner steps would fill each pause with thousands of rows."""
    median = float(np.median(steps))
    return max(median, float(steps[steps <= median + MAX_GAP_S].mean()) / 4)


def _is_short(between: Array, step: float) -> Array:
    """Whether little is missing between two samples this far apart. The slack is for times in whole milliseconds."""
    return between - step <= MAX_GAP_S + 0.0015


def _mend(motion: HeadMotion) -> tuple[HeadMotion, Repairs]:
    motion = with_holes_marked(motion)
    present, spikes = motion.present, _spikes(motion)
    if present.all() and not len(spikes):
        return motion, Repairs()
    starts, ends = runs(~present)
    short = (starts > 0) & (ends < len(motion))
    if short.any():
        between = motion.times[ends[short]] - motion.times[starts[short] - 1]
        short[short] = _is_short(between, _usual_step(np.diff(motion.times)))
    rows = np.r_[np.flatnonzero(~present)[np.repeat(short, ends - starts)], spikes]
    repairs = Repairs(spikes=len(spikes), filled_gaps=int(short.sum()), long_gaps=int((~short).sum()))
    if not len(rows):
        return motion, repairs
    present[spikes] = False
    guesses = unwrapped(motion[present])
    channels = {name: values.copy() for name, values in motion.channels.items()}
    channels["angles"][present] = guesses.angles
    for name, guessed in guesses.at(motion.times[rows]).channels.items():
        # What is known of the eyes or the chest stands, even where the head's pose was lost or wrong.
        own = channels[name][rows]
        channels[name][rows] = np.where(np.isnan(own), guessed, own) if name in COLUMNS else guessed
    return unwrapped(replace(motion, **channels)), repairs


def _spikes(motion: HeadMotion) -> Array:
    """The samples that leap away and straight back, far faster than the motion on either side and than its jitter."""
    none = np.empty(0, int)
    if len(motion) < 5:
        return none
    track = None if motion.has_angles else motion.position
    moves = np.diff(motion.angles if track is None else track, axis=0)
    least = SPIKE_DEGREES if track is None else SPIKE_PIXELS
    large = np.abs(moves) > least / 2
    before, axis = np.nonzero(large[:-1] & large[1:])
    if not len(before):
        return none
    moves = np.pad(moves, ((1, 1), (0, 0)), constant_values=np.nan)
    earlier, out, back, later = (moves[before + shift, axis] for shift in range(4))
    trend = (np.where(np.isnan(earlier), later, earlier) + np.where(np.isnan(later), earlier, later)) / 2
    out, back = out - trend, back - trend
    size = np.minimum(np.abs(out), np.abs(back))
    # Unwrapping turns a spike of about half a turn into two steps the same way.
    miss = np.abs((out + back + 180) % 360 - 180 if track is None else out + back)
    step_s = (motion.times[before + 2] - motion.times[before]) / 2
    bends = np.abs(np.diff(moves, axis=0))
    jitter = np.array([np.median(own[np.isfinite(own)]) if np.isfinite(own).any() else 0 for own in bends.T])[axis]
    floor = np.maximum(SPIKE_DEGREES_PER_S * step_s, 6 * jitter) if track is None else 12 * jitter
    alone = size > 3 * np.fmax(np.abs(earlier), np.abs(later))
    return np.unique(before[alone & (size > np.maximum(least, floor)) & (miss < size) & (step_s < MAX_GAP_S / 2)] + 1)
