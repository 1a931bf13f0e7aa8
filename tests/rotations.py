"""Kineme's angles through SciPy's rotations: the oracle for our own conversions."""

import numpy as np
from scipy.spatial.transform import Rotation


def facing(rotations):
    """(n, 2) degrees of pitch and yaw."""
    left, up, forward = np.atleast_2d(rotations.apply([0, 0, 1])).T
    return np.degrees([np.arcsin(up), np.arctan2(left, forward)]).T


def to_rotation(angles):
    """(..., 3) degrees of pitch, yaw and roll as `Ry(yaw) Rx(-pitch) Rz(roll)`: X left, Y up, Z forward."""
    return Rotation.from_euler("YXZ", np.asarray(angles, float)[..., [1, 0, 2]] * [1, -1, 1], degrees=True)


def to_angles(rotation):
    """The inverse of `to_rotation`, without jumps of a whole turn along a series."""
    angles = rotation.as_euler("YXZ", degrees=True)[..., [1, 0, 2]] * [-1, 1, 1] + 0.0
    return np.unwrap(angles, period=360, axis=0) if angles.ndim > 1 else angles
