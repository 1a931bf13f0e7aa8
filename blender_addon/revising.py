"""Applying a take's notes so that what each one did is kept, and is used again for as long as it still fits.

A take therefore stays as it is under a later Kineme, another model, or none, and one edit costs one note's work.
"""

import json
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from hashlib import sha256
from typing import Any

import numpy as np

from kineme_backend.api.revision import Revision, directed
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.model import Model
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from kineme_backend.synthesis.curves import POSTURE_S
from kineme_backend.synthesis.direction import Cue, Direction, Gesture, KinemeCue, Sound
from kineme_backend.synthesis.notes.excerpt import Excerpt
from kineme_backend.synthesis.notes.joining import joined
from kineme_backend.synthesis.notes.kinds import REACH_S, KinemeNote, Note, Redo

Result = dict[str, Any]
"""What one note did.

rows, angles: the samples that it changed, and their new values. kept: the times that later notes leave alone.
window, digest: the times that it depends on, and a hash of the take there.
added: a kineme's movement. new, emotions, gestures: a redo's motion before it was joined in, and its labels.
"""
_LISTS = {"timeline": Cue, "gestures": Gesture, "sequence": KinemeCue, "audio": Sound, "heard": Sound}


def direction_text(direction: Direction, stretch: float = 1.0) -> str:
    """`stretch` is how much slower than the take's own clock the direction's runs, under a stretched strip."""
    plain = asdict(replace(direction, audio=direction.sounds)) | ({"stretch": stretch} if stretch != 1 else {})
    return json.dumps(plain, default=os.fspath)


def read_direction(text: str) -> tuple[Direction, float]:
    """The inverse of `direction_text`. No text gives the defaults."""
    plain = json.loads(text or "{}")
    known = {item.name: plain[item.name] for item in fields(Direction) if item.name in plain}
    for name, values in known.items():
        if isinstance(values, list):
            known[name] = tuple(_LISTS[name](**value) if name in _LISTS else value for value in values)
    return Direction(**known), plain.get("stretch", 1.0)


@dataclass(frozen=True)
class Listed:
    """identity: the same for as long as the note is not edited. direction: a redo's own, if it has one."""

    note: Note
    identity: str
    direction: str = ""
    mute: bool = False


@dataclass
class Revised:
    """results: to give to the next call. problems: why a note could not be applied, by its place in the list."""

    angles: Array
    results: dict[str, Result] = field(default_factory=dict)
    applied: list[tuple[Note, Result]] = field(default_factory=list)
    problems: dict[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sources:
    """What new motion is made with. They are asked for only when some is needed."""

    model: Callable[[], Model]
    with_files: Callable[[Direction], Direction]


def revise(
    motion: HeadMotion, notes: Sequence[Listed], direction: str, stored: dict[str, Result], sources: Sources
) -> Revised:
    """As the backend's `revise`. `direction` is the take's, whose time 0 is the motion's first sample."""
    revision = Revision(motion, Direction(loop=json.loads(direction or "{}").get("loop", False)), None)
    revised, seen = Revised(revision.angles), Counter[str]()
    for place, listed in enumerate(notes):
        seen[listed.identity] += 1
        key = _hash(f"{seen[listed.identity]} {listed.identity} {listed.direction}".encode())
        result = stored.get(key)
        try:
            if not listed.mute:
                result = _apply(revision, listed.note, listed.direction or direction, result, sources)
                revised.applied.append((listed.note, result))
        except KinemeError as error:
            revised.problems[place] = str(error)
        if result:
            revised.results[key] = result
    if revised.problems:
        # Putting a mistyped field right must bring back the motion that the note had.
        revised.results = stored | revised.results
    return revised


def _hash(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def _digest(revision: Revision, angles: Array, kept: Sequence[tuple[float, float]], window: Array) -> str:
    excerpt = Excerpt.cut(revision.times, angles, window[0], window[1], revision.period_s)
    near = [times for times in kept if times[1] >= window[0] and times[0] <= window[1]]
    return _hash(angles[excerpt.rows].tobytes() + repr([[*map(float, times)] for times in near]).encode())


def _apply(revision: Revision, note: Note, direction: str, old: Result | None, sources: Sources) -> Result:
    if old and old["digest"] == _digest(revision, revision.angles, revision.kept, old["window"]):
        revision.angles[old["rows"]] = old["angles"]
        revision.kept += map(tuple, old["kept"].tolist())
        return old
    before, kept, result = revision.angles.copy(), list(revision.kept), dict(old or {})
    if isinstance(note, Redo):
        result = result or _perform(revision, note, direction, sources)
        rows, (since, until), new = result["new"][:, 0].astype(int), result["new"].T[1:3], result["new"][:, 3:]
        now = replace(revision.motion, angles=before)
        revision.angles[rows] = joined(now[now.present].at(revision.times[rows]).angles, new, since, until)
    elif "added" in result:
        revision.angles[result["added"][:, 0].astype(int)] += result["added"][:, 1:]
    else:
        revision.model = sources.model() if isinstance(note, KinemeNote) else None
        revision.apply(note)
    rows = np.flatnonzero(((revision.angles != before) & np.isfinite(revision.angles)).any(axis=1))
    if isinstance(note, KinemeNote) and not old:
        result["added"] = np.column_stack([rows, revision.angles[rows] - before[rows]])
    reach = np.r_[note.start - REACH_S, note.end + REACH_S, revision.times[rows]]
    window = np.array([reach.min() - POSTURE_S / 2, reach.max() + POSTURE_S / 2])
    window = window.clip(revision.first_s - 2 * POSTURE_S, revision.last_s + 2 * POSTURE_S)
    return result | {
        "rows": rows,
        "angles": revision.angles[rows],
        "kept": np.array(revision.kept[len(kept) :], float).reshape(-1, 2),
        "window": window,
        "digest": _digest(revision, before, kept, window),
    }


def _perform(revision: Revision, note: Redo, text: str, sources: Sources) -> Result:
    """A redo's new motion: rows of the sample, the seconds since the start and until the end, and the angles."""
    (direction, stretch), zero_s = read_direction(text), revision.first_s
    played = replace(revision.motion, times=(revision.times - zero_s) * stretch)
    trial = Revision(played, revision.direction, sources.model())
    start, end = (note.start - zero_s) * stretch, (note.end - zero_s) * stretch
    redone = trial.redo(start, end, directed(note, sources.with_files(direction)))
    first, last = redone.first_s, redone.last_s

    def placed(spans: list[Span]) -> str:
        own = [span for span in spans if first + span.start < last]
        return json.dumps([[(first + s.start) / stretch, min(first + s.end, last) / stretch, s.label] for s in own])

    return {
        "new": np.column_stack([redone.rows, redone.since, redone.until, redone.angles]),
        "emotions": placed(redone.performance.emotions),
        "gestures": placed(redone.performance.gestures),
    }
