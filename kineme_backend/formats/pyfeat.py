"""py-feat's CSV, whose headers stay the same while their meaning changes between versions."""

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..motion import AXES, HeadMotion
from .options import ReadOptions
from .tables.samples import Samples
from .tables.table import Table

VERSIONS = {
    "0.6": ("degrees", AXES, (1, -1, -1)),
    "0.7": ("radians", ("pitch", "roll", "yaw"), (-1, -1, -1)),
    "2": ("radians", AXES, (1, -1, 1)),
}
"""Each version's unit, the columns that hold pitch, yaw and roll, and the signs that make those ours."""
KEYS = {role: role for role in ("frame", *AXES)}
EYE_CORNERS = ("x36", "y36", "x45", "y45")
"""The outer ones, from the left of the picture, among the 68 landmarks."""


def is_header(keys: list[str], options: ReadOptions) -> bool:
    marked = options.py_feat is not None or not {"facerectx", "facescore", "approxtime"}.isdisjoint(keys)
    return marked and set(AXES) <= set(keys)


def read_pyfeat(table: Table, options: ReadOptions) -> HeadMotion:
    hints = {key: table.find(key) for key in ("facerectx", *EYE_CORNERS)}
    samples = Samples.read(table, {key: table.find(key) for key in KEYS}, options, hints)
    version = options.py_feat or ("0.6" if (np.abs(samples.stack(*AXES)) > np.pi + 0.01).any() else None)
    if version is None or options.rate_hz is None:
        needs = [
            "py-feat writes no exact time, so give the video's frames a second with --rate" * (not options.rate_hz),
            "its unit and axes depend on py-feat's version, so give --py-feat 0.6, 0.7 or 2" * (not version),
        ]
        raise KinemeError(f"{table.name}: {'; '.join(filter(None, needs))}")
    if "frame" in samples.values:
        seen = np.isfinite(samples.stack(*AXES, "frame")).all(axis=1)
        if seen.any() and len(np.unique(samples.values["frame"][seen])) < seen.sum():
            samples.choose_face(_faces(samples, seen), seen)
    unit, roles, signs = VERSIONS[version]
    angles = samples.degrees(*roles, usual=unit) * signs
    if _against_the_eyes(angles[:, 2], samples):
        angles[:, 2] *= -1
        samples.details["roll"] = "reversed, to follow the line of the eyes"
    return samples.motion(f"py-feat {version}", angles)


def _against_the_eyes(roll: Array, samples: Samples) -> bool:
    """Whether the file's own landmarks clearly tilt the other way. Versions that we have not seen may differ again."""
    if not samples.values.keys() >= set(EYE_CORNERS):
        return False
    left_x, left_y, right_x, right_y = samples.stack(*EYE_CORNERS).T
    both = np.c_[roll, np.degrees(np.arctan2(left_y - right_y, right_x - left_x))]
    both = both[np.isfinite(both).all(axis=1)]
    return len(both) > 9 and both.std(axis=0).min() > 1 and np.corrcoef(both.T)[0, 1] < -0.8


def _faces(samples: Samples, seen: Array) -> Array:
    """Each row's face, from 1 and from the left: the nearest of those in the frames that show the most faces."""
    if "facerectx" not in samples.values or np.isnan(samples.values["facerectx"][seen]).any():
        raise KinemeError(f"{samples.table.name}: has several faces in a frame, and no FaceRectX to tell them apart")
    frames, lefts = samples.values["frame"][seen], samples.values["facerectx"][seen]
    order = np.lexsort((lefts, frames))
    _, frame, counts = np.unique(frames[order], return_inverse=True, return_counts=True)
    places = np.median(lefts[order][counts[frame] == counts.max()].reshape(-1, counts.max()), axis=0)
    nearest = np.searchsorted((places[1:] + places[:-1]) / 2, samples.values["facerectx"])
    return np.where(seen, nearest + 1.0, np.nan)
