"""A video to the head pose of each person in it."""

from array import array
from dataclasses import replace

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike
from ..corpus import with_head_size
from ..media.frames import read_frames
from ..motion import HeadMotion, Source
from ..progress import log
from .crowd import Crowd
from .face_models import face_model_folder
from .networks import MARGIN, Networks, one_thread

LEAST_S = 0.4
"""What was seen for less, while another face was seen for four times as long, is no person."""
FOREHEAD_LEAN_DEG = 4.0
"""How far the line from the cheeks to the forehead leans back on a level head."""
MOST_LISTED = 8


def track(path: PathLike, face: int | None = None, face_models: PathLike | None = None) -> HeadMotion:
    """One face's pose against the camera, its place and the confidence, for each frame; NaN where it is lost.

    Faces are numbered from 1, as they appear and then from left to right. The default is the one seen longest and,
    among equals, the largest.
    """
    if face is not None and face < 1:
        raise KinemeError(f"{path}: has no face {face}; faces are numbered from 1")
    times, people, is_mirrored = _follow_all(path, face_models)
    if not people:
        raise KinemeError(f"{path}: no face was found; one must be upright, show both eyes and be 30 pixels or more")
    prominent = sorted(range(len(people)), key=lambda n: (-_seen_s(times, people[n]), -people[n]["side"].mean()))
    listing = "; ".join(f"{n + 1}: {_describe(times, people[n])}" for n in sorted(prominent[:MOST_LISTED]))
    if face is None:
        face = prominent[0] + 1
        if len(people) > 1:
            log.info(f"{path}: face {face} of {len(people)} is used, as seen longest; --face picks another ({listing})")
    elif face > len(people):
        raise KinemeError(f"{path}: has no face {face}, only {len(people)}; pick one with --face ({listing})")
    source = Source(str(path), "video", {"face": f"{face} of {len(people)}", "faces": listing})
    motion = replace(_to_motion(times, people[face - 1]), source=source)
    motion = with_head_size(motion, round(np.median(people[face - 1]["side"]) / MARGIN))
    # The stored picture is what the camera saw. A tag that mirrors it does not change the person's own left and right.
    return motion.flipped(["yaw", "roll"]) if is_mirrored else motion


def _follow_all(path: PathLike, face_models: PathLike | None) -> tuple[Array, list[Array], bool]:
    """The frames' times, each person's samples in the order of their numbers, and whether they are mirrored."""
    stamps, crowd, is_mirrored = array("d"), None, False
    with one_thread():
        for frame in read_frames(path, "Tracking"):
            # Only what proves to be a video is worth fetching the models for.
            crowd = crowd or Crowd(Networks(face_model_folder(face_models)))
            crowd.see(frame)
            stamps.append(frame.time)
            is_mirrored = frame.is_mirrored if frame.number == 0 else is_mirrored
    times, people = np.array(stamps), crowd.finish() if crowd else []
    least_s = min(LEAST_S, max((_seen_s(times, samples) for samples in people), default=0) / 4)
    people = [samples for samples in people if _seen_s(times, samples) >= least_s]
    return times, sorted(people, key=lambda samples: (samples["frame"][0], samples["nose"][0, 0])), is_mirrored


def _seen_s(times: Array, samples: Array) -> float:
    lengths = np.gradient(times) if len(times) > 1 else np.zeros(1)
    return float(lengths[samples["frame"].astype(int)].sum())


def _describe(times: Array, samples: Array) -> str:
    x, y = np.median(samples["nose"], axis=0)
    return f"{_seen_s(times, samples):.1f} s around x={x:.0f}, y={y:.0f}"


def _to_motion(times: Array, samples: Array) -> HeadMotion:
    # The picture's y and z point down and away; the subject's point up and toward the camera.
    face = quat.from_matrix((samples["axes"] * [1, -1, -1]).swapaxes(1, 2))
    angles = quat.to_angles(quat.product(face, quat.from_angles(np.array([-FOREHEAD_LEAN_DEG, 0, 0]))))
    table = np.full((len(times), 6), [np.nan] * 5 + [0])
    table[samples["frame"].astype(int)] = np.c_[angles, samples["nose"], samples["presence"]]
    return HeadMotion(times, table[:, :3], table[:, 3:5], table[:, 5])
