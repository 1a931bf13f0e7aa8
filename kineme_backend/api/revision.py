"""Revising a take by notes."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError, naming
from ..core.files import PathLike
from ..core.options import check_range
from ..model import Model, load_model
from ..motion import HeadMotion
from ..spans import Span
from ..synthesis.curves import POSTURE_S, spline
from ..synthesis.direction import MAX_SECONDS, Direction
from ..synthesis.notes import edits, moves
from ..synthesis.notes.excerpt import Excerpt
from ..synthesis.notes.joining import joined
from ..synthesis.notes.kinds import REACH_S, GestureNote, Hit, Hold, KinemeNote, Note, Pose, Redo, Scale
from ..synthesis.notes.parsing import describe, kineme_cue, parse_note
from ..synthesis.notes.transitions import Extent, Interval
from ..synthesis.sequence import kineme_move
from .accompanying import following, following_rounds, rounds_of, with_chest, with_eyes
from .generation import Performance, generate

TIER = "notes"
REDO_FPS = 60.0
"""New motion is generated at this rate, and then interpolated at the take's own times."""


def revise(
    motion: HeadMotion,
    notes: Sequence[Span] | PathLike,
    direction: Direction | None = None,
    model: Model | PathLike | None = None,
) -> HeadMotion:
    """The motion after these notes, or those of a span file, in their order. It keeps its samples and their times.

    `direction` is the take's own, on the motion's clock, and is what a `redo` note generates with. If it says `loop`,
    a note's effect runs over one end of the take and in at the other. A take's eyes, blinks and chest go with its head.
    """
    file, spans = (notes, read_notes(notes)) if isinstance(notes, str | os.PathLike) else (None, notes)
    revision = Revision(motion, direction or Direction(), model)
    angles, changes = motion.angles, []
    with naming(file):
        for note in [parse_note(span) for span in spans]:
            with naming(describe(note)):
                revision.apply(note)
            if motion.eyes is not None or motion.chest is not None:
                before, angles = angles, revision.all_angles().copy()
                rows = np.flatnonzero(((angles != before) & np.isfinite(angles)).any(axis=1))
                changes.append((rows, angles[rows]))
    rounds = [*rounds_of(motion, changes)[:-1], revision.all_angles()]
    return following_rounds(motion, rounds, model, loop=revision.direction.loop)


def redo(
    motion: HeadMotion,
    start_s: float,
    end_s: float,
    direction: Direction | None = None,
    model: Model | PathLike | None = None,
) -> Performance:
    """The motion with a new performance between two times, and every other sample as it was: one `redo` note.

    The direction's times are on the motion's clock, and its seconds, fps and loop are ignored. The labels cover only
    the range. Its `eyes` and `body` add those to the whole of a take that has none.
    """
    revision = Revision(motion, replace(direction or Direction(), loop=False), model)
    with naming(motion.source.name):
        redone = revision.redo(start_s, end_s, revision.direction)
    new, first, last = redone.performance, redone.first_s, redone.last_s
    motion = following(motion, revision.all_angles(), model)
    motion = with_chest(motion, revision.direction.seed, model) if revision.direction.body else motion

    def placed(spans: list[Span]) -> list[Span]:
        inside = (span for span in spans if span.start + first < last)
        return [replace(span, start=span.start + first, end=min(span.end + first, last)) for span in inside]

    return replace(
        new,
        motion=with_eyes(motion, revision.direction.seed) if revision.direction.eyes else motion,
        emotions=placed(new.emotions),
        gestures=placed(new.gestures),
        sampled=placed(new.sampled),
        within=(first, last),
    )


def read_notes(path: PathLike) -> list[Span]:
    """The notes in a span file of any format, in the order in which they apply."""
    from ..formats.annotations import read_in_order

    notes = read_in_order(path, TIER)
    with naming(path):
        for note in notes:
            parse_note(note)
    return notes


def write_notes(notes: Sequence[Span], path: PathLike, *, force: bool = False) -> None:
    """Write a span file from which `read_notes` gives these notes in the same order."""
    from ..formats.annotations import write_in_order

    write_in_order(notes, path, TIER, force=force)


@dataclass(frozen=True)
class Redone:
    """A redo's new motion, before it is joined in. Time 0 of the performance is `first_s` in the take.

    For each of the take's `rows`, it has the seconds `since` the first join and `until` the second, and the `angles`.
    """

    performance: Performance
    first_s: float
    last_s: float
    rows: Array
    since: Array
    until: Array
    angles: Array


class Revision:
    """A take while notes are applied to it. `kept` holds the times of the poses, holds and hits so far."""

    def __init__(self, motion: HeadMotion, direction: Direction, model: Model | PathLike | None) -> None:
        motion.require_angles()
        steps = np.diff(motion.times, prepend=-np.inf)
        if (steps < 0).any():
            time = motion.times[steps.argmin()]
            raise KinemeError(f"{motion.source.name}: its times go back at {time:g} s; correct them, or give --rate")
        self.motion, self.direction, self.model, self.distinct = motion, direction, model, steps > 0
        self.times, self.angles = motion.times[self.distinct], motion.angles.compress(self.distinct, axis=0)
        if not self.distinct.all():
            # Of rows that repeat a time, as some trackers write them, one that has a pose stands for all.
            self.angles[(self.distinct.cumsum() - 1)[motion.present]] = motion.angles[motion.present]
        self.original = self.angles.copy()
        self.first_s, self.last_s = float(motion.times[0]), float(motion.times[-1])
        self.frame_s = 1 / (motion.rate_hz or np.inf)
        self.period_s = motion.duration_s + self.frame_s if direction.loop and self.frame_s else np.inf
        self.kept: list[Interval] = []

    def all_angles(self) -> Array:
        """Also those of the rows that repeat a time."""
        if self.distinct.all():
            return self.angles
        rows, old = self.distinct.cumsum() - 1, self.motion.angles
        new, original = self.angles[rows], self.original[rows]
        changed = np.isfinite(new) & (new != original) & (np.isfinite(old) | ~np.isfinite(original))
        return np.where(changed, new, old)

    def apply(self, note: Note) -> None:
        if note.end < self.first_s - self.frame_s / 2 or note.start > self.last_s + 1.05 * self.frame_s:
            raise KinemeError(
                f"is outside the take, which runs from {self.first_s:.10g} to {round(self.last_s, 3):.10g} s; "
                "move it or remove it"
            )
        match note:
            case Redo():
                self.redo(note.start, note.end, directed(note, self.direction))
            case GestureNote():
                move = moves.fitted_gesture(note, self._milliseconds(note.start))
                self._check_fits(move.end)
                excerpt = self._excerpt(note.start, note.start + move.end)
                excerpt.add_to(self.angles, moves.gesture_change(note, move, excerpt))
            case KinemeNote():
                codebook = load_model(self.model).codebook
                played = kineme_move(kineme_cue(note, codebook.names, 0.0), codebook)
                self._check_fits(played.end)
                excerpt = self._excerpt(note.start, note.start + played.times[-1])
                excerpt.add_to(self.angles, moves.kineme_change(note, played, excerpt))
            case Hit():
                self._check_fits(2 * edits.HIT_EASE_S)
                excerpt = self._excerpt(note.start - REACH_S, note.start + REACH_S)
                excerpt.add_to(self.angles, edits.hit(note, excerpt))
                self.kept.append((excerpt.snapped(note.start),) * 2)
            case Scale() | Hold() | Pose():
                self._reshape(note)

    def _check_fits(self, seconds: float) -> None:
        """Lap upon lap of one movement would add up."""
        if seconds > 2 * self.period_s:
            raise KinemeError(
                f"takes {seconds:.1f} s, which is too long for a loop of {self.period_s:.2g} s; use a longer loop"
            )

    def _reshape(self, note: Scale | Hold | Pose) -> None:
        if note.end - note.start > self.period_s:
            note = replace(note, start=self.first_s, end=self.first_s + self.period_s)
        margin_s = REACH_S + POSTURE_S / 2 * isinstance(note, Scale)
        excerpt = self._excerpt(note.start - margin_s, note.end + margin_s)
        extent = Extent.of(note, excerpt, self.kept)
        if isinstance(note, Scale):
            change = edits.scaled(note, excerpt, extent)
        else:
            change = edits.posed(note, excerpt, extent) if isinstance(note, Pose) else edits.held(excerpt, extent)
            self.kept.append((extent.start, extent.end))
        excerpt.add_to(self.angles, change)

    def redo(self, start_s: float, end_s: float, direction: Direction) -> Redone:
        first, last = max(start_s, self.first_s), min(end_s, self.last_s)
        # Past an end there is nothing to join, except in a loop, where the range goes on at the other end.
        open_start, open_end = start_s < first - self.frame_s / 2, end_s > last + self.frame_s / 2
        if self.period_s < np.inf:
            first = start_s if end_s - start_s <= self.period_s else first
            last, open_start, open_end = min(end_s, first + self.period_s), False, False
        inside = np.zeros(0, bool)
        if first < last:
            excerpt = self._excerpt(first, last)
            since, until = (
                excerpt.times - (-np.inf if open_start else first),
                (np.inf if open_end else last) - excerpt.times,
            )
            inside = (since > 0) & (until > 0)
        if not inside.any():
            raise KinemeError(
                f"has no frame to redo between {start_s:g} and {end_s:g} s; "
                f"the take runs from {self.first_s:g} to {self.last_s:g} s"
            )
        check_range("the seconds to redo", last - first, 0, MAX_SECONDS)
        seed = (direction.seed << 128) + (self._milliseconds(first) << 64) + self._milliseconds(last) + (1 << 127)
        new = _generated(_hashable(direction), first, last, seed, load_model(self.model), _versions(direction))
        angles = spline(new.motion.angles, (excerpt.times[inside] - first) * REDO_FPS)
        redone = Redone(new, first, last, excerpt.rows[inside], since[inside], until[inside], angles)
        self.angles[redone.rows] = joined(excerpt.angles[inside], angles, redone.since, redone.until)
        return redone

    def _excerpt(self, start_s: float, end_s: float) -> Excerpt:
        return Excerpt.cut(self.times, self.angles, start_s, end_s, self.period_s)

    def _milliseconds(self, time: float) -> int:
        """For a seed that depends on a note's place in the take, and on nothing else."""
        return round(1000 * (time - self.first_s)) % 2**60


def directed(note: Redo, direction: Direction) -> Direction:
    """The direction, with what the note itself says."""
    if note.emotion is not None:
        direction = replace(direction, emotion=note.emotion, timeline=())
    if note.intensity is not None:
        timeline = tuple(replace(cue, intensity=None) for cue in direction.timeline)
        direction = replace(direction, intensity=note.intensity, timeline=timeline)
    return direction if note.seed is None else replace(direction, seed=note.seed)


@lru_cache(maxsize=128)
def _generated(direction: Direction, first: float, last: float, seed: int, model: Model, _files: object) -> Performance:
    """Kept, because an editor applies every note again after each change to one of them."""
    seconds = min(last - first + 2 / REDO_FPS, MAX_SECONDS)
    direction = replace(direction, eyes=False, body=False, expression=False)
    return generate(replace(direction.shifted(-first), seconds=seconds, fps=REDO_FPS, seed=seed, loop=False), model)


def _hashable(direction: Direction) -> Direction:
    """A script may have given lists."""
    lists = {name: tuple(value) for name, value in vars(direction).items() if isinstance(value, list | np.ndarray)}
    return replace(direction, **lists) if lists else direction  # type: ignore[arg-type]


def _versions(direction: Direction) -> tuple[tuple[int, int, int], ...]:
    """What changes when a file that the direction reads does."""
    found = (path.stat() for path in direction.files if path.exists())
    return tuple((status.st_ino, status.st_mtime_ns, status.st_size) for status in found)
