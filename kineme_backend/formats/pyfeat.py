"""py-feat's CSV, whose headers stay the same while their meaning changes between versions."""

import numpy as np

from ..arrays import Array
from ..errors import KinemeError
from ..motion import AXES, HeadMotion
from .options import ReadOptions
from .samples import Samples, could_be_radians
from .table import Table

VERSIONS = {"0.6": ("degrees", AXES), "0.7": ("radians", ("pitch", "roll", "yaw")), "2": ("radians", AXES)}
"""Each version's unit, and the columns that hold pitch, yaw and roll."""


def is_header(keys: list[str], options: ReadOptions) -> bool:
    marked = options.py_feat is not None or not {"facerectx", "facescore", "approxtime"}.isdisjoint(keys)
    return marked and set(AXES) <= set(keys)


def read_pyfeat(table: Table, options: ReadOptions) -> HeadMotion:
    samples = Samples.read(table, {key: table.find(key) for key in ("frame", *AXES, "facerectx")}, options)
    version = options.py_feat or (None if could_be_radians(samples.stack(*AXES)) else "0.6")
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
    unit, roles = VERSIONS[version]
    return samples.motion(f"py-feat {version}", samples.degrees(*roles, usual=unit) * [1, -1, 1])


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
