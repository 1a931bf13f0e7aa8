"""Reading and writing motion in any format."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TextIO

import numpy as np

from ..cleaning import unwrapped
from ..errors import KinemeError
from ..files import PathLike, reading
from ..gltf import GLTF_SUFFIXES
from ..motion import HeadMotion
from ..outputs import forcing, refuse_overwrite, whole_file
from ..progress import log
from ..video import VIDEO_SUFFIXES
from . import iemocap_head, livelink, motion_table, openface, pyfeat
from .bvh_writer import write_bvh
from .limits import MAX_DURATION_S, MAX_RATE_HZ
from .options import ReadOptions
from .rows import open_text
from .table import Table, find_table, first_line

Reader = Callable[[Table, ReadOptions], HeadMotion]
BLENDER_SUFFIXES = (".fbx", ".glb", ".gltf", ".blend")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".bvh")
MOTION_SUFFIXES = tuple(dict.fromkeys((*TEXT_SUFFIXES, *BLENDER_SUFFIXES, *GLTF_SUFFIXES, *VIDEO_SUFFIXES)))
_WRITERS = {".csv": motion_table.write_motion_table, ".bvh": write_bvh}
WRITTEN_SUFFIXES = (*_WRITERS, *BLENDER_SUFFIXES)
_BVH = re.compile(r"^\s*(hierarchy\s*$|root\s+[^\n,;]*\s*\{)", re.IGNORECASE | re.MULTILINE)


def read_motion(path: PathLike, options: ReadOptions | None = None) -> HeadMotion:
    """A file's own samples on its own clock, neither filled nor smoothed. Text is recognised by its content."""
    options, suffix = options or ReadOptions(), Path(path).suffix.lower()
    if suffix in GLTF_SUFFIXES:
        from ..gltf.reading import read_gltf

        motion = checked(read_gltf(Path(path), options.head, options.chest), options)
    elif suffix in BLENDER_SUFFIXES:
        from ..blender_child import call_blender

        with reading(path) as file:
            file.stat()
        motion = checked(
            call_blender("scene.exchange:read_take", file, chest=options.chest, head=options.head), options
        )
    elif suffix in VIDEO_SUFFIXES:
        from ..video.tracking import track

        motion = checked(track(path, options.face), options)
    else:
        motion = read_text_motion(Path(path), options)
    if not motion.present.any():
        raise KinemeError(f"{path}: holds no head pose: every row is empty or marked as not tracked")
    return motion


def read_text_motion(path: Path, options: ReadOptions) -> HeadMotion:
    with open_text(path) as file, np.errstate(over="ignore", invalid="ignore"):
        return checked(_recognise(file, options), options)


def _recognise(file: TextIO, options: ReadOptions) -> HeadMotion:
    if _BVH.search(file.read(1000)):
        from .bvh import read_bvh

        file.seek(0)
        return read_bvh(file, options)
    readers: dict[Reader, Callable[[list[str]], bool]] = {
        openface.read_openface: openface.is_header,
        livelink.read_livelink: livelink.is_header,
        iemocap_head.read_head_file: iemocap_head.is_header,
        pyfeat.read_pyfeat: partial(pyfeat.is_header, options=options),
    }
    if options.columns:
        readers = {}
    readers[motion_table.read_motion_table] = partial(motion_table.is_header, options=options)
    numbered = bool(options.columns) and all(map(str.isdecimal, options.columns.values()))
    table = find_table(file, lambda keys: any(test(keys) for test in readers.values()) and not numbered)
    if table:
        return next(read for read, test in readers.items() if test(table.keys))(table, options)
    bare = find_table(file, motion_table.is_numbers)
    if bare and numbered:
        return motion_table.read_motion_table(bare.without_header(), options)
    if not (start := first_line(file)):
        raise KinemeError(f"{file.name}: is empty")
    if options.columns:
        raise KinemeError(f"{file.name}: --columns does not name a whole pose among its columns; it begins {start!r}")
    if part := find_table(file, lambda keys: 0 < len(motion_table.absent_angles(keys)) < 3):
        absent = " and ".join(motion_table.absent_angles(part.keys))
        raise KinemeError(f"{file.name}: has no column for {absent}; add it, or name it with --columns")
    example = "1,pitch=2,yaw=3,roll=4" if bare and bare.rows.line == 1 else "NAME,pitch=NAME,yaw=NAME,roll=NAME"
    raise KinemeError(
        f"{file.name}: is not BVH, and has no header with pitch, yaw and roll, a quaternion, or x and y; "
        f"it begins {start!r}. For a table of motion, give --columns time={example}"
    )


def checked(motion: HeadMotion, options: ReadOptions) -> HeadMotion:
    """What every reader's result goes through: the limits, angles without jumps, and the user's flips."""
    name, times = motion.source.name, motion.times
    if (length_s := times.max() - times.min()) > MAX_DURATION_S:
        raise KinemeError(
            f"{name}: its times run from {times.min():g} to {times.max():g} s, past the limit of "
            f"{MAX_DURATION_S // 86_400} days; correct the times, or give --time-unit or --rate"
        )
    if len(motion) > 1 and length_s * MAX_RATE_HZ * 1.001 < len(motion) - 1:
        raise KinemeError(f"{name}: its times hardly advance (the limit is {MAX_RATE_HZ:,} Hz); give --rate")
    pose = motion.angles if motion.position is None else motion.position
    repeats = np.flatnonzero(times[1:] == times[:-1])
    if (clashes := (np.abs(pose[repeats + 1] - pose[repeats]) > 0).any(axis=1).sum()) > max(10, 0.4 * len(times)):
        raise KinemeError(
            f"{name}: {clashes} rows have the time of the row before and another pose; if its clock is "
            "coarse give --rate, and if they are several faces name their column with --columns face=NAME"
        )
    motion = unwrapped(_without_markers(motion))
    return motion.flipped(options.flip) if options.flip else motion


def _without_markers(motion: HeadMotion) -> HeadMotion:
    """Trackers write numbers such as -999 for a lost pose. Unwrapped, those would pass for angles."""
    if motion.position is not None and (wild := np.abs(motion.position) > 1e9).any():
        motion = replace(motion, position=np.where(wild, np.nan, motion.position))
    wild = np.abs(motion.angles) > 360
    if not wild.any():
        return motion
    leaps = (np.abs(np.diff(motion.angles, axis=0)) > 361).any(axis=0)
    wild = ((wild & leaps) | (np.abs(motion.angles) > 1e9)).any(axis=1)
    if wild.any():
        log.warning("%s: %d samples leap past a whole turn, and were taken as missing", motion.source.name, wild.sum())
    return replace(motion, angles=np.where(wild[:, None], np.nan, motion.angles))


def write_motion(motion: HeadMotion, path: PathLike, *, force: bool = False) -> None:
    """Write the format of the suffix, whole or not at all. `force` keeps no backup of another file at `path`."""
    suffix = Path(path).suffix.lower()
    if suffix not in WRITTEN_SUFFIXES:
        raise KinemeError(f"{path}: motion is written as {', '.join(WRITTEN_SUFFIXES)}; end the name with one of them")
    if suffix in BLENDER_SUFFIXES:
        from ..blender_child import call_blender

        motion.require_angles()
        with forcing(force):
            call_blender("scene.exchange:write_take", motion, Path(path))
    else:
        with forcing(force), whole_file(path) as scratch:
            _WRITERS[suffix](motion, scratch)


def convert(source: PathLike, output: PathLike, options: ReadOptions | None = None, *, force: bool = False) -> None:
    """Write a file's own samples and times, from 0, in another format."""
    refuse_overwrite(output, [source])
    motion = read_motion(source, options)
    write_motion(replace(motion, times=motion.times - motion.times.min()), output, force=force)
