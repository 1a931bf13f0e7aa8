"""A glTF file's tree of nodes, and where each node is."""

from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from .clips import Clip
from .document import Document, Json
from .names import unique

MAX_DEPTH = 1000


class Transform(NamedTuple):
    """Against the parent, with or without a leading axis for time. The rotation is w, x, y, z."""

    translation: Array
    rotation: Array
    scale: Array

    @classmethod
    def of_matrix(cls, matrix: Array) -> "Transform":
        sign = -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1
        return cls(matrix[:3, 3], quat.from_matrix(matrix), sign * np.linalg.norm(matrix[:3, :3], axis=0))

    @property
    def matrix(self) -> Array:
        """(..., 4, 4)."""
        linear = quat.to_matrix(self.rotation) * self.scale[..., None, :]
        matrix = np.zeros((*np.broadcast_shapes(linear.shape[:-2], self.translation.shape[:-1]), 4, 4))
        matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, self.translation, 1
        return matrix


def from_xyzw(rotations: Array) -> Array:
    return quat.normalised(np.roll(rotations, 1, axis=-1))


def to_xyzw(rotations: Array) -> Array:
    return np.roll(rotations, -1, axis=-1)


class Nodes:
    """Nodes are known by their index. A root's parent is -1."""

    def __init__(self, document: Document) -> None:
        self.document, self.entries = document, document.all("nodes")
        self.names = [str(entry.get("name") or f"Node_{node}") for node, entry in enumerate(self.entries)]
        self.parents = [-1] * len(self.entries)
        for node in range(len(self.entries)):
            for child in self.children(node):
                document.item("nodes", child)
                if self.parents[child] >= 0:
                    raise ValueError(f"the node {self.names[child]!r} has two parents")
                self.parents[child] = node
        self.roots = [node for node, parent in enumerate(self.parents) if parent < 0]

    @cached_property
    def unique_names(self) -> list[str]:
        return unique(self.names)

    def children(self, node: int) -> list[int]:
        return list(self.entries[node].get("children", ()))

    def lineage(self, node: int) -> list[int]:
        """From the root down to the node; empty for -1."""
        found: list[int] = []
        while node >= 0:
            found.append(node)
            if len(found) > MAX_DEPTH:
                raise ValueError(f"its nodes form a loop, or are nested past the limit of {MAX_DEPTH}")
            node = self.parents[node]
        return found[::-1]

    def branch(self, node: int) -> list[int]:
        """The node and all below it, depth first, which is the order in which Blender numbers repeated names."""
        found, waiting = [], self.lineage(node)[-1:]
        while waiting:
            found.append(waiting.pop())
            waiting += reversed(self.children(found[-1]))
        return found

    def default(self, node: int) -> Transform:
        """Where the node is while no clip moves it."""
        entry = self.entries[node]
        if "matrix" in entry:
            return Transform.of_matrix(_numbers(entry, "matrix", np.eye(4).ravel()).reshape(4, 4).T)
        rotation = from_xyzw(_numbers(entry, "rotation", to_xyzw(quat.IDENTITY)))
        return Transform(_numbers(entry, "translation", np.zeros(3)), rotation, _numbers(entry, "scale", np.ones(3)))

    def rotations(self, node: int, clip: Clip, times: Array) -> Array:
        """(n, 4) against its parent."""
        if channel := clip.by_target.get((node, "rotation")):
            return from_xyzw(channel.curve.at(times))
        return np.tile(self.default(node).rotation, (len(times), 1))

    def world(self, node: int) -> Array:
        """(4, 4) while no clip plays."""
        return reduce(np.matmul, (self.default(member).matrix for member in self.lineage(node)), np.eye(4))

    def played(self, node: int, clip: Clip, times: Array) -> Array:
        """(n, 4, 4) in the world."""
        matrices = np.tile(np.eye(4), (len(times), 1, 1))
        for member in self.lineage(node):
            keyed = {path: clip.by_target.get((member, path)) for path in ("translation", "scale")}
            moved = {path: channel.curve.at(times) for path, channel in keyed.items() if channel}
            transform = self.default(member)._replace(rotation=self.rotations(member, clip, times), **moved)
            matrices = matrices @ transform.matrix
        return matrices

    def make_animatable(self, node: int) -> None:
        """glTF forbids a matrix on a node that is animated, so it becomes the same translation, rotation and scale."""
        if "matrix" in (entry := self.entries[node]):
            translation, rotation, scale = self.default(node)
            del entry["matrix"]
            entry.update(translation=translation.tolist(), rotation=to_xyzw(rotation).tolist(), scale=scale.tolist())


def _numbers(entry: Json, name: str, default: Array) -> Array:
    values = np.array(entry.get(name, default), float)
    if values.shape != default.shape or not np.isfinite(values).all():
        raise ValueError(f"a node's {name} is not {len(default)} numbers")
    return values
