"""People told apart by where they are, since a tracker's ids change hands."""

import numpy as np

from ..cleaning import MAX_GAP_S
from ..core.arrays import Array

HEAD_MM = 150.0
"""Two heads are never nearer than this, and one does not move as far between two frames."""


def follow_by_place(ids: Array, frames: Array, places: Array) -> Array:
    """(n,) each row's person, named by the id that they first had. `places` is (n, 2) mm, NaN where not tracked."""
    seen = np.flatnonzero(np.isfinite(places).all(axis=1) & np.isfinite(ids))
    faces = np.unique(ids[seen])
    if len(faces) < 2 or not any(leaps(places[seen][ids[seen] == face]).any() for face in faces):
        return ids
    people, last = ids.copy(), dict[float, Array]()
    seen = seen[np.argsort(frames[seen], kind="stable")]
    for together in np.split(seen, np.flatnonzero(np.diff(frames[seen])) + 1):
        rows: list[int] = together.tolist()
        pairs = [(np.linalg.norm(places[row] - place), row, person) for row in rows for person, place in last.items()]
        found: dict[int, float] = {}
        for distance, row, person in sorted(pairs):
            if distance < HEAD_MM and row not in found and person not in found.values():
                found[row] = person
        for row in rows:
            if row not in found:
                found[row] = ids[row] if ids[row] not in found.values() else max(*faces, *last, *found.values()) + 1
            people[row], last[found[row]] = found[row], places[row]
    return people


def leaps(places: Array) -> Array:
    """(n - 1,) whether the next place is someone else's."""
    return np.asarray(np.linalg.norm(np.diff(places, axis=0), axis=1) > HEAD_MM)


def after_leaps(times: Array, places: Array) -> Array:
    """(n,) the samples to leave out, so that a long gap splits the take wherever the face leaps to another place."""
    seen = np.flatnonzero(np.isfinite(places).all(axis=1))
    left_out = np.zeros(len(times), bool)
    for before, after in np.c_[seen[:-1], seen[1:]][leaps(places[seen])]:
        left_out[after:] |= times[after:] <= times[before] + 1.5 * MAX_GAP_S
    return left_out
