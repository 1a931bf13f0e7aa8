"""Measures of a take's eyes and chest. They use SciPy's rotations, and none of the code that they judge."""

import numpy as np
from scipy.spatial.transform import Rotation

from kineme_backend.core.arrays import Array
from kineme_backend.motion import HeadMotion

STEADY_DEG_S, SACCADE_DEG_S = 15.0, 80.0


def sight_lines(motion: HeadMotion) -> Array:
    """(n, 3) unit vectors of the gaze: the chest, the head and the eyes together."""
    eyes = None if motion.eyes is None else np.pad(motion.eyes, ((0, 0), (0, 1)))
    lines = np.tile([0.0, 0, 1], (len(motion), 1))
    for angles in eyes, motion.angles, motion.chest:
        if angles is not None:
            lines = Rotation.from_euler("YXZ", angles[:, [1, 0, 2]] * [1, -1, 1], degrees=True).apply(lines)
    return lines


def gaze(motion: HeadMotion) -> Array:
    """(n, 2) degrees of pitch and yaw."""
    x, y, z = sight_lines(motion).T
    return np.degrees(np.column_stack([np.arcsin(y.clip(-1, 1)), np.arctan2(x, z)]))


def gaze_speeds(motion: HeadMotion) -> Array:
    """(n - 1,) degrees a second."""
    chords = np.linalg.norm(np.diff(sight_lines(motion), axis=0), axis=1)
    return np.asarray(np.degrees(2 * np.arcsin(chords / 2)) / np.diff(motion.times))


def onsets(mask: Array) -> Array:
    """The rows at which a run of true values begins."""
    return np.flatnonzero(np.diff(mask.astype(int), prepend=0) == 1)


def figures(motion: HeadMotion) -> dict[str, float]:
    """Of a take that has eyes, blinks and a chest."""
    assert motion.blink is not None and motion.chest is not None
    speeds, minutes = gaze_speeds(motion), motion.duration_s / 60
    spreads = motion.chest.std(axis=0) / motion.angles.std(axis=0)
    return {
        "blinks": len(onsets(motion.blink == 1)) / minutes,
        "steady": 100 * float(np.mean(speeds < STEADY_DEG_S)),
        "saccades": len(onsets(speeds > SACCADE_DEG_S)) / minutes,
        **dict(zip(("pitch", "yaw", "roll"), spreads.tolist(), strict=True)),
    }
