"""Reading and writing motion in any format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..cleaning import unwrapped
from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..core.options import check_suffix
from ..gltf import GLTF_SUFFIXES
from ..media import VIDEO_SUFFIXES
from ..motion import COLUMNS, HeadMotion
from ..outputs.writing import forcing, refuse_overwrite, whole_file
from ..progress import log, steps
from .bvh_writer import write_bvh
from .limits import MAX_DURATION_S, MAX_RATE_HZ
from .neutral import centred
from .options import ReadOptions
from .tables import motion_table
from .tables.rows import open_text
from .tables.units import UnknownAngleUnit

BLENDER_SUFFIXES = (".fbx", ".glb", ".gltf", ".blend")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".bvh")
MOTION_SUFFIXES = tuple(dict.fromkeys((*TEXT_SUFFIXES, *BLENDER_SUFFIXES, *GLTF_SUFFIXES, *VIDEO_SUFFIXES)))
_WRITERS = {".csv": motion_table.write_motion_table, ".bvh": write_bvh}
WRITTEN_SUFFIXES = (*_WRITERS, *BLENDER_SUFFIXES)


def read_motion(path: PathLike, options: ReadOptions | None = None) -> HeadMotion:
    """A file's own samples on its own clock, neither filled nor smoothed. Text is recognised by its content."""
    options, suffix = options or ReadOptions(), Path(path).suffix.lower()
    if suffix in GLTF_SUFFIXES:
        from ..gltf.reading import read_gltf

        motion = checked(read_gltf(Path(path), options.head, options.chest), options)
    elif suffix in BLENDER_SUFFIXES:
        from ..parallel.blender_child import call_blender

        with reading(path) as file:
            file.stat()
        motion = checked(
            call_blender("scene.exchange:read_take", file, chest=options.chest, head=options.head), options
        )
    elif suffix in VIDEO_SUFFIXES:
        from ..tracking.poses import track

        motion = checked(track(path, options.face), options)
    else:
        motion = read_text_motion(Path(path), options)
    if not motion.present.any():
        raise KinemeError(f"{path}: holds no head pose: every row is empty or marked as not tracked")
    return motion if options.neutral is None else centred(motion, options.neutral)


def read_for_character(path: PathLike, options: ReadOptions | None = None) -> HeadMotion:
    """As `read_motion`, but by default with the `auto` neutral pose."""
    options = options or ReadOptions()
    return read_motion(path, replace(options, neutral="auto") if options.neutral is None else options)


def read_together(paths: Sequence[Path], options: ReadOptions | None, task: str) -> list[HeadMotion | KinemeError]:
    """Each file's motion, or why it cannot be read. Where at least half are sure of their unit, still ones follow."""

    def attempt(path: Path, options: ReadOptions | None) -> HeadMotion | KinemeError:
        try:
            return read_motion(path, options)
        except KinemeError as error:
            return error

    results = [attempt(path, options) for path in steps(paths, task)]
    unsure = [index for index, result in enumerate(results) if isinstance(result, UnknownAngleUnit)]
    # A file that says radians, as OpenFace's does, is no evidence for degrees.
    units = [result.source.details.get("units", "") for result in results if isinstance(result, HeadMotion)]
    if 0 < len(unsure) <= sum("radians" not in unit for unit in units):
        names = ", ".join(paths[index].name for index in unsure[:3]) + ", ..." * (len(unsure) > 3)
        log.info("%s: the head hardly moves, and is taken to be in degrees like the other files", names)
        for index in unsure:
            results[index] = attempt(paths[index], replace(options or ReadOptions(), units="degrees"))
    return results


def read_motions(paths: Sequence[Path], options: ReadOptions | None = None) -> list[HeadMotion]:
    """Recordings that belong together, all of which must be readable."""
    results = read_together(paths, options, "Reading")
    for result in results:
        if isinstance(result, KinemeError):
            raise result
    return [result for result in results if isinstance(result, HeadMotion)]


def read_text_motion(path: Path, options: ReadOptions) -> HeadMotion:
    from .recognition import recognise

    with open_text(path) as file, np.errstate(over="ignore", invalid="ignore"):
        return checked(recognise(file, options), options)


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
    suffix = check_suffix(path, WRITTEN_SUFFIXES, "motion")
    held = {".csv": COLUMNS, ".bvh": ("chest",)}.get(suffix, ())
    if lost := [name for name in COLUMNS if name in motion.channels and name not in held]:
        note = "%s: leaves out the take's %s; write CSV to keep all, and `kineme apply` puts that on a character"
        log.warning(note, path, ", ".join(lost))
    if suffix in BLENDER_SUFFIXES:
        from ..parallel.blender_child import call_blender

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
