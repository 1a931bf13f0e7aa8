"""A video to the head pose of each person in it."""

from array import array
from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..errors import KinemeError
from ..files import PathLike
from ..motion import HeadMotion, Source, to_angles
from ..progress import log
from .face_models import face_model_folder
from .frames import Frame, read_frames, window
from .networks import Networks, centre, same_place, side
from .person import ROW, STRANGER, Person, look_of
from .search import Search

RECENT_S = 1.5
"""For this long, a lost face is looked for on every frame where it was last seen."""
LEAST_S = 0.4
"""What was seen for less, while another face was seen for four times as long, is no person."""
FOREHEAD_LEAN = 12.0
"""Degrees by which the line from the cheeks to the forehead leans back on a level head."""


def track(path: PathLike, face: int | None = None, face_models: PathLike | None = None) -> HeadMotion:
    """One face's pose against the camera, its place and the confidence, for each frame; NaN where it is lost.

    Faces are numbered from 1, as they appear and then from left to right. The default is the one seen longest.
    """
    if face is not None and face < 1:
        raise KinemeError(f"{path}: has no face {face}; faces are numbered from 1")
    times, people = _follow_all(path, face_models)
    if not people:
        raise KinemeError(f"{path}: no face was found; one must be about 25 pixels wide or more, and show both eyes")
    listing = "; ".join(f"{number}: {_describe(times, rows)}" for number, rows in enumerate(people, 1))
    if face is None:
        face = 1 + max(range(len(people)), key=lambda index: _prominence(times, people[index]))
        if len(people) > 1:
            log.info(f"{path}: face {face} of {len(people)} is used, as seen longest; --face picks another ({listing})")
    elif face > len(people):
        raise KinemeError(f"{path}: has no face {face}; pick one with --face ({listing})")
    source = Source(str(path), "video", {"face": f"{face} of {len(people)}", "faces": listing})
    return replace(_to_motion(times, people[face - 1]), source=source)


def _follow_all(path: PathLike, face_models: PathLike | None) -> tuple[Array, list[Array]]:
    """The frames' times, and each person's rows."""
    times, people = array("d"), list[Person]()
    networks = search = None
    for number, frame in enumerate(read_frames(path, "Tracking")):
        networks = networks or Networks(face_model_folder(face_models))
        search = search if search and search.size == frame.size else Search(frame)
        times.append(frame.time)
        followed: list[Person] = []
        for person in [person for person in people if person.followed]:
            person.follow(networks, number, frame)
            if any(same_place(person.area, other.area) for other in followed):
                person.stop()
            if person.followed:
                followed.append(person)
            else:
                search.renew()
        recent = [person for person in people if not person.followed and frame.time - person.last_seen_s < RECENT_S]
        areas = [a for p in recent for a in networks.find(frame, window(centre(p.area), 2 * side(p.area)))]
        for area in areas + search.run(networks, frame, [person.area for person in followed]):
            _admit(networks, number, frame, area, people)
    for person in people:
        person.stop()
    tracks = [np.reshape(person.rows, (-1, ROW)) for person in people]
    least_s = min(LEAST_S, max((_seen_s(np.array(times), rows) for rows in tracks), default=0) / 4)
    tracks = [rows for rows in tracks if _seen_s(np.array(times), rows) >= least_s]
    return np.array(times), sorted(tracks, key=lambda rows: (rows[0, 0], rows[0, 7]))


def _admit(networks: Networks, number: int, frame: Frame, area: Array, people: list[Person]) -> None:
    """If the window holds a face that is not being followed, give it to the lost person it fits, or a new one."""
    taken = [person.area for person in people if person.followed]
    mesh = None if any(same_place(area, other) for other in taken) else networks.settle(frame, area)
    if mesh is None or any(same_place(mesh.area, other) for other in taken):
        return
    look = look_of(frame, mesh)
    costs = {p: p.unlike(look) + 0.15 * min(p.distance(mesh), 1) for p in people if not p.followed}
    person = min(costs, key=costs.__getitem__, default=None)
    if person is None or costs[person] > STRANGER:
        people.append(person := Person(look))
    person.start(number, frame, mesh, look)


def _seen_s(times: Array, rows: Array) -> float:
    lengths = np.gradient(times) if len(times) > 1 else np.zeros(1)
    return float(lengths[rows[:, 0].astype(int)].sum())


def _prominence(times: Array, rows: Array) -> tuple[float, float]:
    return _seen_s(times, rows), rows[:, 9].mean()


def _describe(times: Array, rows: Array) -> str:
    x, y = np.median(rows[:, 7:9], axis=0)
    return f"{_seen_s(times, rows):.1f} s around x={x:.0f}, y={y:.0f}"


def _to_motion(times: Array, rows: Array) -> HeadMotion:
    from scipy.spatial.transform import Rotation

    # The picture's y and z point down and away; the subject's point up and toward the camera.
    left, up = (rows[:, 1:7].reshape(-1, 2, 3) * [1, -1, -1]).transpose(1, 0, 2)
    forward = np.cross(left, up)
    axes = np.stack([left, np.cross(forward, left), forward], axis=2)
    rotation = Rotation.from_matrix(axes / np.linalg.norm(axes, axis=1, keepdims=True))
    angles = to_angles(rotation * Rotation.from_rotvec([FOREHEAD_LEAN, 0, 0], degrees=True))
    table = np.full((len(times), 6), [np.nan] * 5 + [0])
    table[rows[:, 0].astype(int)] = np.c_[angles, rows[:, 7:]]
    return HeadMotion(times, table[:, :3], table[:, 3:5], table[:, 5])
