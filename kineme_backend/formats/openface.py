"""OpenFace's CSV: the head against the camera."""

import numpy as np

from ..core.arrays import Array
from ..motion import AXES, HeadMotion
from ..progress import log
from .axes import angles_of, from_euler
from .faces import after_leaps, follow_by_place
from .options import ReadOptions
from .tables.samples import Samples
from .tables.table import Table

POSE = ("poserx", "posery", "poserz")
PLACE = ("posetx", "posety", "posetz")
KEYS = {"time": "timestamp", "frame": "frame", "face": "faceid", **dict(zip(AXES, POSE, strict=True))}
LEAST_CONFIDENCE = 0.7
"""Below this, OpenFace's author takes the fit to have failed."""


def is_header(keys: list[str]) -> bool:
    return set(POSE) <= set(keys)


def read_openface(table: Table, options: ReadOptions) -> HeadMotion:
    columns = {"time": table.find("timestamp", "time"), "face": table.find("faceid", "face")}
    columns |= {key: table.find(key) for key in ("frame", "confidence", "success", *POSE)}
    samples = Samples.read(table, columns, options, {key: table.find(key) for key in PLACE})
    if "face" in samples.values:
        samples.choose_face(_people(samples), _tracked(samples))
    # The camera's Y points down and its Z away, so both are the reverse of the subject's.
    degrees = samples.degrees(*POSE, usual="radians") * [1, -1, -1]
    times = samples.times()
    if (strangers := after_leaps(times, _places(samples))).any():
        note = "%s: the face leaps to another place, first at %.2f s; the take is split, as it may be another's"
        log.warning(note, table.name, times[strangers.argmax()])
    degrees[~_tracked(samples) | strangers] = np.nan
    motion = samples.motion("OpenFace", angles_of(degrees, lambda block: from_euler("XYZ", block)))
    if options.rate_hz is None and motion.rate_hz > 500:
        note = "%s: its timestamps say %.0f frames a second; if the video's rate was another, give it with --rate"
        log.warning(note, table.name, motion.rate_hz)
    return motion


def _people(samples: Samples) -> Array:
    ids, frames = samples.values["face"], samples.values.get("frame", samples.values.get("time"))
    people = ids if frames is None else follow_by_place(ids, frames, _places(samples))
    if samples.options.face is not None and ((people == samples.options.face) != (ids == samples.options.face)).any():
        log.info("%s: face ids change hands in it, so the person was followed by their place", samples.table.name)
    return people


def _places(samples: Samples) -> Array:
    """(n, 2) mm across the picture, at the usual distance: a face's own distance is too unsteady. NaN if unknown."""
    places = np.full((len(samples.values[POSE[0]]), 2), np.nan)
    if samples.values.keys() >= set(PLACE):
        depth = samples.values[PLACE[2]]
        if (known := _tracked(samples) & (depth > 0)).any():
            places[known] = samples.stack(*PLACE[:2])[known] * (np.median(depth[known]) / depth[known, None])
    return places


def _tracked(samples: Samples) -> Array:
    sure = np.ones(len(samples.values[POSE[0]]))
    return (samples.values.get("success", sure) > 0) & (samples.values.get("confidence", sure) >= LEAST_CONFIDENCE)
