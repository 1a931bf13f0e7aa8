"""Unit quaternions as (..., 4) arrays in Blender's order: w, x, y, z.

scipy's `Rotation` composes long series about ten times slower, which would be most of the time that keying takes,
and loading it takes longer than keying ten minutes.
"""

from functools import reduce

import numpy as np

from .arrays import Array
from .gimbal import without_gimbal_lock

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


def to_axes(order: str, rotation: Array) -> Array:
    """The inverse of `about_axes` for three different axes, with the middle angle within a quarter turn."""
    first, middle, last = map("XYZ".index, order)
    sign = 1 if (middle - first) % 3 == 1 else -1
    w, a, b, c = (rotation[..., column] for column in (0, first + 1, middle + 1, last + 1))
    # Half the sum and half the difference of the outer angles. In gimbal lock one of them is free, and does no harm.
    plus, minus = (w + b) + 1j * (a + sign * c), (w - b) + 1j * (a - sign * c)
    plus, minus, tip = np.angle(plus), np.angle(minus), np.arctan2(np.abs(plus), np.abs(minus))
    radians = np.stack([plus + minus, 2 * tip - np.pi / 2, sign * (plus - minus)], axis=-1)
    return wrapped(radians[..., np.argsort([first, middle, last])])


def wrapped(radians: Array) -> Array:
    return np.asarray(radians - 2 * np.pi * np.round(radians / (2 * np.pi)))


def from_angles(angles: Array) -> Array:
    """(..., 3) degrees of pitch, yaw and roll as `Ry(yaw) Rx(-pitch) Rz(roll)`: X left, Y up, Z forward."""
    return about_axes("YXZ", np.radians(angles) * [-1, 1, 1])


def to_angles(rotation: Array) -> Array:
    """(n, 3) degrees for a series of (n, 4), without jumps."""
    angles = without_gimbal_lock(np.degrees(to_axes("YXZ", rotation)) * [-1, 1, 1] + 0.0)
    return np.unwrap(angles, period=360, axis=0)


def to_matrix(rotation: Array) -> Array:
    """(..., 3, 3)."""
    w, cross = rotation[..., :1, None], np.cross(np.eye(3), rotation[..., None, 1:])
    return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross)


def from_matrix(matrices: Array) -> Array:
    """The rotation of (..., 3, 3) or (..., 4, 4) matrices, whatever their scale."""
    axes = normalised(np.swapaxes(matrices[..., :3, :3], -1, -2), np.eye(3))
    axes = axes * np.where(np.linalg.det(axes) < 0, -1, 1)[..., None, None]
    # This symmetric matrix's largest eigenvector is the nearest rotation, also under shear.
    form, trace = np.empty((*axes.shape[:-2], 4, 4)), np.trace(axes, axis1=-2, axis2=-1)
    form[..., 0, 0], form[..., 1:, 0] = trace, axes[..., [1, 2, 0], [2, 0, 1]] - axes[..., [2, 0, 1], [1, 2, 0]]
    form[..., 1:, 1:] = axes + np.swapaxes(axes, -1, -2) - trace[..., None, None] * np.eye(3)
    return np.asarray(np.linalg.eigh(form, "L")[1][..., -1])


def continuous(series: Array) -> Array:
    """(n, k) with the signs that keep each row near the one before, as q and -q are the same rotation."""
    steps = np.r_[series[0, 0], np.einsum("ij,ij->i", series[1:], series[:-1])]
    return np.asarray(series * np.cumprod(np.where(steps < 0, -1, 1))[:, None])


def degrees_between(first: Array, second: Array) -> Array:
    return np.asarray(np.degrees(2 * np.arccos(np.minimum(np.abs(np.einsum("...i,...i", first, second)), 1))))
