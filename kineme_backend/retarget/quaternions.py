"""Unit quaternions as (..., 4) arrays in Blender's order: w, x, y, z.

scipy's `Rotation` composes long series about ten times slower, which would be most of the time that keying takes.
"""

from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from .. import motion
from ..arrays import Array

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

IDENTITY = np.array([1.0, 0, 0, 0])


def _multiply(first: Array, second: Array) -> Array:
    (a, b, c, d), (w, x, y, z) = first.T, second.T
    parts = a * w - b * x - c * y - d * z, a * x + b * w + c * z - d * y
    return np.array([*parts, a * y - b * z + c * w + d * x, a * z + b * y - c * x + d * w]).T


def product(*factors: Array) -> Array:
    """As with matrices, the last factor acts first."""
    return reduce(_multiply, [factor for factor in factors if factor is not IDENTITY] or [IDENTITY])


def inverse(rotation: Array) -> Array:
    return rotation if rotation is IDENTITY else np.asarray(rotation * [1, -1, -1, -1])


def seen_from(frame: Array, rotation: Array) -> Array:
    """The same rotation, in the axes that `frame` leads to."""
    return product(inverse(frame), rotation, frame)


def normalised(values: Array, otherwise: Array = IDENTITY) -> Array:
    length = np.sqrt(np.einsum("...i,...i", values, values))[..., None]
    scaled = values / np.maximum(length, 1e-12)
    return np.asarray(scaled if length.all() else np.where(length > 0, scaled, otherwise))


def about_axes(order: str, radians: Array) -> Array:
    """The product of rotations about the named axes, whose angles are in the columns x, y and z of `radians`."""
    factors = []
    for axis in map("XYZ".index, order):
        factor = np.zeros((4, *radians.shape[:-1]))
        factor[0], factor[axis + 1] = np.cos(radians[..., axis] / 2), np.sin(radians[..., axis] / 2)
        factors.append(factor.T)
    return product(*factors)


def from_angles(angles: Array) -> Array:
    """`motion.to_rotation` of (..., 3) degrees."""
    return about_axes("YXZ", np.radians(angles) * [-1, 1, 1])


def to_angles(rotation: Array) -> Array:
    return motion.to_angles(as_rotation(rotation))


def from_matrix(matrices: Array) -> Array:
    """The rotation of (..., 3, 3) or (..., 4, 4) matrices, whatever their scale."""
    from scipy.spatial.transform import Rotation

    axes = normalised(np.swapaxes(matrices[..., :3, :3], -1, -2), np.eye(3))
    axes = axes * np.where(np.linalg.det(axes) < 0, -1, 1)[..., None, None]
    return np.asarray(Rotation.from_matrix(np.swapaxes(axes, -1, -2)).as_quat()[..., [3, 0, 1, 2]])


def as_rotation(rotation: Array) -> "Rotation":
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(rotation[..., [1, 2, 3, 0]])


def continuous(series: Array) -> Array:
    """(n, k) with the signs that keep each row near the one before, as q and -q are the same rotation."""
    steps = np.r_[series[0, 0], np.einsum("ij,ij->i", series[1:], series[:-1])]
    return np.asarray(series * np.cumprod(np.where(steps < 0, -1, 1))[:, None])


def degrees_between(first: Array, second: Array) -> Array:
    return np.asarray(np.degrees(2 * np.arccos(np.minimum(np.abs(np.einsum("...i,...i", first, second)), 1))))
