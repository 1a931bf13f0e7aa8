"""From a file's own axes and Euler orders to Kineme's angles."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.rotations import about_axes, to_angles

_BLOCK = 100_000


def direction(name: str) -> Array:
    """(3,) for a name such as `-y`."""
    return np.asarray(np.eye(3)["xyz".index(name[-1])] * (-1 if name[0] == "-" else 1))


def direction_name(vector: Array) -> str:
    axis = int(np.abs(vector).argmax())
    return "+-"[int(vector[axis] < 0)] + "XYZ"[axis]


def subject_axes(up: Array, forward: Array | None, name: str) -> Array:
    """(3, 3): the subject's left, up and forward as rows. Y up faces +Z and Z up faces -Y, unless told otherwise."""
    if forward is None and (usual := {"+Y": "z", "+Z": "-y"}.get(direction_name(up))):
        forward = direction(usual)
    if forward is None or abs(forward @ up) > 0.5:
        raise KinemeError(
            f"{name}: up is {direction_name(up)}, but which way the subject faces is unclear; "
            "give another axis as --source-forward, or set --source-up"
        )
    return np.array([np.cross(up, forward), up, forward])


def angles_of(values: Array, rotation: Callable[[Array], Array], axes: Array | None = None) -> Array:
    """(n, 3) degrees from (n, k) values, whose complete rows `rotation` makes w, x, y, z about the file's axes."""
    angles = np.full((len(values), 3), np.nan)
    complete = np.flatnonzero((np.abs(values) < 1e9).all(axis=1))
    for start in range(0, len(complete), _BLOCK):
        rows = complete[start : start + _BLOCK]
        turns = rotation(values[rows])
        if axes is not None:
            turns = np.c_[turns[:, 0], turns[:, 1:] @ axes.T]
        angles[rows] = to_angles(turns)
    return angles


def from_euler(order: str, degrees: Array) -> Array:
    """(n, 3) degrees about X, Y and Z, applied in `order` from the outermost in."""
    return about_axes(order, np.radians(degrees))
