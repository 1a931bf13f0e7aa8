"""OpenFace's CSV: the head against the camera."""

import numpy as np

from ..arrays import Array
from ..motion import HeadMotion
from ..progress import log
from .axes import angles_of, from_euler
from .options import ReadOptions
from .samples import Samples
from .table import Table

POSE = ("poserx", "posery", "poserz")
LEAST_CONFIDENCE = 0.7
"""Below this, OpenFace's author takes the fit to have failed."""


def is_header(keys: list[str]) -> bool:
    return set(POSE) <= set(keys)


def read_openface(table: Table, options: ReadOptions) -> HeadMotion:
    columns = {"time": table.find("timestamp", "time"), "face": table.find("faceid", "face")}
    columns |= {key: table.find(key) for key in ("frame", "confidence", "success", *POSE)}
    samples = Samples.read(table, columns, options)
    if "face" in samples.values:
        samples.choose_face(samples.values["face"], _tracked(samples))
    # The camera's Y points down and its Z away, so both are the reverse of the subject's.
    degrees = samples.degrees(*POSE, usual="radians") * [1, -1, -1]
    degrees[~_tracked(samples)] = np.nan
    motion = samples.motion("OpenFace", angles_of(degrees, lambda block: from_euler("XYZ", block)))
    if options.rate_hz is None and motion.rate_hz > 500:
        note = "%s: its timestamps say %.0f frames a second; if the video's rate was another, give it with --rate"
        log.warning(note, table.name, motion.rate_hz)
    return motion


def _tracked(samples: Samples) -> Array:
    sure = np.ones(len(samples.values[POSE[0]]))
    return (samples.values.get("success", sure) > 0) & (samples.values.get("confidence", sure) >= LEAST_CONFIDENCE)
