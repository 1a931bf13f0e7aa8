"""A recording that a corpus lists twice, which would count double and be on both sides of a fold."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..corpus import Clip
from ..media import VIDEO_SUFFIXES
from ..motion import HeadMotion
from ..progress import log
from .listing import Entry

SAMPLES = 200
SAME_LENGTH_S = 0.15
COPY, SAME_FOOTAGE = 0.99999, 0.97
"""The correlation of two files' poses from which they are copies, and from which one is a track of the other."""


def refuse_listed_twice(entries: Sequence[Entry], paths: Sequence[Path], faces: Sequence[int | None]) -> None:
    """One file, or a video and a file of its name beside it. One speaker's file may have several annotations."""
    seen: dict[Path, list[int]] = {}
    files = [path.resolve() for path in paths]
    for later, (place, cells) in enumerate(entries):
        namesakes = seen.setdefault(files[later].with_suffix(""), [])
        for earlier in namesakes:
            other = entries[earlier][1]
            same = {role: cells.get(role) == other.get(role) for role in ("speaker", "labels", "tier")}
            if faces[earlier] != faces[later] and not (same["speaker"] and None in (faces[earlier], faces[later])):
                continue
            if files[earlier] == files[later] and (not same["speaker"] or all(same.values())):
                raise _twice(place, cells["path"], "is also listed", entries[earlier][0], other["path"])
            if files[earlier] != files[later] and (is_video(files[earlier]) or is_video(files[later])):
                raise _twice(place, cells["path"], "is the same recording", entries[earlier][0], other["path"])
        namesakes.append(later)


def refuse_copies(clips: Sequence[Clip]) -> None:
    """The same motion under two speakers, or a video and its track under any names."""
    lengths = np.array([np.ptp(clip.motion.times) for clip in clips])
    order, outlines = np.argsort(lengths, kind="stable"), np.array([_outline(clip.motion) for clip in clips])
    videos = [is_video(Path(clip.extra["path"])) for clip in clips]
    for rank, end in enumerate(lengths[order].searchsorted(lengths[order] + SAME_LENGTH_S)):
        one, others = order[rank], order[rank + 1 : end]
        likeness = outlines[others] @ outlines[one]
        for other, alike in zip(others[likeness > SAME_FOOTAGE], likeness[likeness > SAME_FOOTAGE], strict=True):
            earlier, later = clips[min(one, other)], clips[max(one, other)]
            problem = later.place, later.extra["path"], "has the same motion", earlier.place, earlier.extra["path"]
            if videos[one] != videos[other] or (alike > COPY and earlier.speaker != later.speaker):
                raise _twice(*problem)
            if alike > COPY and later.speaker and not later.labels:
                log.warning("%s", _twice(*problem))


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def _outline(motion: HeadMotion) -> Array:
    """Poses at even times, centred and of unit length. All zero for a head that does not move."""
    seen = motion[motion.present]
    even = seen.at(np.linspace(seen.times.min(), seen.times.max(), SAMPLES))
    values = even.angles if even.position is None or motion.has_angles else np.pad(even.position, ((0, 0), (0, 1)))
    centred = (values - values.mean(axis=0)).ravel()
    return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-3))


def _twice(place: str, name: str, problem: str, other_place: str, other_name: str) -> KinemeError:
    line = other_place.rpartition(", ")[2]
    where = f" on {line}" if line.startswith("line ") else ""
    return KinemeError(
        f"{place}: {name} {problem} as {other_name}{where}; remove one, or if they show two people give each row "
        "its number in a `face` column"
    )
