"""Writing BVH."""

from pathlib import Path

import numpy as np

from ..cleaning import in_order, with_holes_marked
from ..core.errors import KinemeError
from ..core.signals import bridged
from ..motion import HeadMotion
from ..progress import log
from .limits import MAX_SAMPLES
from .tables.rows import write_rows

OWN_ROOT = "Kineme_Hips"
"""Marks our own files, whose first frame is never a rest pose."""
MISSING = "PoseMissing"
"""BVH has no empty cell, so in our own files this joint's first channel is 1 where the pose is only held."""


def write_bvh(motion: HeadMotion, path: Path) -> None:
    """A bust in metres, Y up and facing +Z, whose head joint carries the whole rotation against the chest."""
    motion.require_angles()
    motion, step_s = _evenly_spaced(motion)
    present = motion.present
    turns = "CHANNELS 3 Yrotation Xrotation Zrotation"

    def joint(name: str, offset: str, channels: str, *inside: str, keyword: str = "JOINT") -> str:
        body = "\n".join([f"OFFSET {offset}", *filter(None, [channels, *inside])]).replace("\n", "\n\t")
        return f"{keyword} {name}\n{{\n\t{body}\n}}"

    def end(offset: str) -> str:
        return joint("Site", offset, "", keyword="End")

    head = joint("Neck", "0 0.25 0", turns, joint("Head", "0 0.1 0", turns, end("0 0.2 0")))
    sides = (("Left", 1), ("Right", -1))
    arms = [joint(f"{side}Shoulder", f"{0.03 * x} 0.2 0", turns, end(f"{0.15 * x} 0 0")) for side, x in sides]
    flag = "" if present.all() else joint(MISSING, "0 0 0", turns, end("0 -0.02 0"))
    places = "CHANNELS 6 Xposition Yposition Zposition Yrotation Xrotation Zrotation"
    skeleton = joint(OWN_ROOT, "0 0 0", places, joint("Chest", "0 0.25 0", turns, head, *arms), flag, keyword="ROOT")
    held = np.maximum.accumulate(np.where(present, np.arange(len(motion)), present.argmax()))
    values = motion.angles[held][:, [1, 0, 2]] * [1, -1, 1] + 0.0
    if motion.chest is not None:
        values = np.c_[bridged(motion.times, motion.chest)[:, [1, 0, 2]] * [1, -1, 1] + 0.0, values]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(f"HIERARCHY\n{skeleton}\nMOTION\nFrames: {len(motion)}\nFrame Time: {step_s:.12f}\n")
        chest = "0 0 0" if motion.chest is None else "%.6f %.6f %.6f"
        row = "0 " * 6 + chest + " 0 0 0 %.6f %.6f %.6f" + " 0" * 6 + (" %d 0 0\n" if flag else "\n")
        write_rows(file, row, np.c_[values, ~present] if flag else values)


def _evenly_spaced(motion: HeadMotion) -> tuple[HeadMotion, float]:
    """The same samples where they lie on a grid, give or take rounding and dropped rows, and otherwise resampled."""
    motion, repairs = in_order(motion)
    if len(motion) == 1:
        return motion, 1 / 30
    frames = np.r_[0, np.cumsum(np.round(np.diff(motion.times) * motion.rate_hz))]
    if frames[-1] >= MAX_SAMPLES:
        raise KinemeError(f"{motion.source.name}: would be more than the limit of {MAX_SAMPLES:,} frames; write CSV")
    step_s = motion.duration_s / frames[-1]
    grid = motion.times[0] + np.arange(frames[-1] + 1) * step_s
    rows = frames.astype(int)
    if repairs:
        log.info("%s: %s", motion.source.name, repairs)
    if np.diff(rows).all() and np.abs(grid[rows] - motion.times).max() < min(step_s / 4, 0.002):
        if motion.rate_hz < 8:
            return motion.at(grid), step_s
        even = motion.at(grid)
        for name, values in even.channels.items():
            values[:] = np.nan
            values[rows] = motion.channels[name]
        return even, step_s
    log.info("%s: BVH needs even steps, so the motion was resampled at %.5g Hz", motion.source.name, 1 / step_s)
    return with_holes_marked(motion).at(grid), step_s
