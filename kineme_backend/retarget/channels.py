"""A bone's rotation channels in each of Blender's modes, and what a layer must hold to reach a wanted pose.

A Combine layer multiplies quaternions but adds every other channel, so those are solved against what it is added to.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array

DEFAULTS = {"rotation_quaternion": quat.IDENTITY, "rotation_axis_angle": np.zeros(4), "rotation_euler": np.zeros(3)}
"""Where the NLA starts each property from."""


def property_name(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(mode, "rotation_euler")


def combine(name: str, lower: Array, upper: Array) -> Array:
    """Blender's Combine, for (n, k) values of the property `name`."""
    if name == "rotation_quaternion":
        return quat.product(quat.normalised(lower), quat.normalised(upper))
    return np.asarray(lower + upper)


def to_quaternions(mode: str, values: Array) -> Array:
    if mode == "QUATERNION":
        return quat.normalised(values)
    if mode == "AXIS_ANGLE":
        half, axis = values[:, :1] / 2, quat.normalised(values[:, 1:], np.zeros(3))
        return quat.normalised(np.c_[np.cos(half), np.sin(half) * axis])
    return quat.about_axes(mode[::-1], values)


@dataclass(frozen=True, eq=False)
class Channels:
    """One bone's (n, k) rotation values without our layer: of the layers `below` its place, and of `all` others."""

    mode: str
    below: Array
    all: Array

    @cached_property
    def rotation(self) -> Array:
        return to_quaternions(self.mode, self.all)

    def rotation_with(self, layer: Array) -> Array:
        """(n, 4): the bone's rotation once the layer holds these values."""
        if self.mode == "QUATERNION":
            return quat.product(self._below, quat.normalised(layer), self._above)
        return to_quaternions(self.mode, combine(property_name(self.mode), self.all, layer))

    def layer_for(self, wanted: Array) -> Array:
        """The inverse of `rotation_with`, with no jump from one frame to the next."""
        if self.mode == "QUATERNION":
            return quat.continuous(quat.product(quat.inverse(self._below), wanted, quat.inverse(self._above)))
        if self.mode == "AXIS_ANGLE":
            return np.asarray(_axis_angles(wanted, self.all) - self.all)
        return _euler_offsets(self.mode, wanted, self.all)

    @cached_property
    def _below(self) -> Array:
        return self.rotation if self.below is self.all else quat.normalised(self.below)

    @cached_property
    def _above(self) -> Array:
        return quat.IDENTITY if self.below is self.all else quat.product(quat.inverse(self._below), self.rotation)


def _axis_angles(wanted: Array, near: Array) -> Array:
    wanted = quat.continuous(wanted)
    axis = quat.continuous(quat.normalised(wanted[:, 1:], near[:, 1:]))
    return np.c_[2 * np.arctan2((axis * wanted[:, 1:]).sum(axis=1), wanted[:, 0]), axis]


def _euler_offsets(order: str, wanted: Array, under: Array) -> Array:
    def size(radians: Array) -> Array:
        return np.asarray(np.abs(quat.wrapped(radians)).sum(axis=1))

    angles = quat.to_axes(order[::-1], wanted)
    # Two sets of angles give each rotation. Follow one through the take, and take the one nearer the animator's.
    one = angles - under
    other = np.pi + angles * [-1 if axis == order[1] else 1 for axis in "XYZ"] - under
    crossed = np.cumsum(np.r_[False, size(other[1:] - one[:-1]) < size(one[1:] - one[:-1])]) % 2 == 1
    paths = np.where(crossed[:, None], other, one), np.where(crossed[:, None], one, other)
    offsets = quat.wrapped(min(paths, key=lambda path: size(path).sum()))
    return np.asarray(offsets - 2 * np.pi * np.cumsum(np.round(np.diff(offsets, axis=0, prepend=0) / (2 * np.pi)), 0))
