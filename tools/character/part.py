"""A piece of the character as plain arrays, and the few operations that shape it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from kineme_backend.core.arrays import Array

_PAIRED = "eyeBlink eyeWide eyeSquint browDown browOuterUp cheekSquint noseSneer mouthSmile mouthFrown mouthPress"
_PAIRED += " mouthStretch mouthUpperUp mouthLowerDown"
_SINGLE = "browInnerUp jawOpen mouthClose mouthFunnel mouthPucker mouthRollLower mouthRollUpper"
SHAPES = (*(name + side for name in _PAIRED.split() for side in ("Left", "Right")), *_SINGLE.split())
"""ARKit's names: the blinks, what Kineme's expressions use, and what lip sync needs."""


def linear(colour: str) -> Array:
    """An sRGB colour such as "c98f72" as linear light."""
    value = np.array(list(bytes.fromhex(colour))) / 255
    return np.where(value < 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def ramp(value: ArrayLike, zero: ArrayLike, one: ArrayLike) -> Array:
    """Smoothly from 0 at `zero` to 1 at `one`."""
    start = np.asarray(zero, float)
    t: Array = np.clip((np.asarray(value, float) - start) / (np.asarray(one, float) - start), 0, 1)
    return t * t * (3 - 2 * t)


def mix(a: Array, b: Array, amount: ArrayLike) -> Array:
    return a + (b - a) * np.asarray(amount)[..., None]


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def _averaging(members: Array, count: int) -> Any:
    """The matrix that gives, for each row of indices, the mean of those among `count` values."""
    rows, size = members.shape
    return sparse.csr_matrix(
        (np.full(members.size, 1 / size), members.ravel(), np.arange(rows + 1) * size), (rows, count)
    )


def _normalised(matrix: Any) -> Any:
    return sparse.diags(1 / np.maximum(np.ravel(matrix.sum(axis=1)), 1e-12)) @ matrix


@dataclass(frozen=True, eq=False)
class Part:
    """points: (n, 3) millimetres from between the eyes, facing -Y with Z up. colours: (n, 3) linear.

    weights: (n, bones). quads: (m, 4) anticlockwise from outside; a triangle repeats a corner.
    materials: (m,) names. shapes: (n, 3 * len(SHAPES)) what each face shape adds to the points; none by default.
    """

    points: Array
    colours: Array
    weights: Array
    quads: Array
    materials: Array
    shapes: Array = field(default_factory=lambda: np.zeros(3 * len(SHAPES)))

    def __post_init__(self) -> None:
        object.__setattr__(self, "shapes", np.broadcast_to(self.shapes, (len(self.points), 3 * len(SHAPES))))

    @classmethod
    def grid(cls, points: Array, colours: Array, weights: Array, material: str, closed: bool = False) -> "Part":
        """A sheet through (rows, columns, 3) points, whose front is down x across. `closed` joins its two sides."""
        shape = points.shape[:2]
        index = np.arange(points[..., 0].size).reshape(shape)
        index = np.hstack([index, index[:, :1]]) if closed else index
        quads = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1).reshape(-1, 4)
        values = [
            np.broadcast_to(v, (*shape, v.shape[-1])).reshape(-1, v.shape[-1]) for v in (points, colours, weights)
        ]
        return cls(*values, quads, np.full(len(quads), material))  # type: ignore[call-arg]

    @classmethod
    def joined(cls, parts: Sequence["Part"]) -> "Part":
        firsts = np.cumsum([0, *(len(part.points) for part in parts[:-1])])
        shifted = [replace(part, quads=part.quads + first) for part, first in zip(parts, firsts, strict=True)]
        return cls(**{name: np.concatenate([getattr(part, name) for part in shifted]) for name in vars(parts[0])})

    @property
    def centres(self) -> Array:
        return self.points[self.quads].mean(axis=1)

    @property
    def normals(self) -> Array:
        a, b, c, d = self.points[self.quads.T]
        return unit(_averaging(self.quads, len(self.points)).T @ np.cross(c - a, d - b))

    @property
    def sides(self) -> Array:
        """(4m, 2) each quad's edges, in its own direction."""
        return np.stack([self.quads, np.roll(self.quads, -1, axis=1)], axis=-1).reshape(-1, 2)

    def _mapped(self, matrix: Any, quads: Array, materials: Array) -> "Part":
        points, colours, weights, shapes = (matrix @ v for v in (self.points, self.colours, self.weights, self.shapes))
        return Part(points, colours, weights, quads, materials, shapes)

    def shape(self, name: str) -> Array:
        """(n, 3) what a face shape adds to the points."""
        return self.shapes.reshape(len(self.points), -1, 3)[:, SHAPES.index(name)]

    def with_shape(self, name: str, offsets: Array) -> "Part":
        shapes = self.shapes.reshape(len(self.points), -1, 3).copy()
        shapes[:, SHAPES.index(name)] = offsets
        return replace(self, shapes=shapes.reshape(len(self.points), -1))

    def showing(self, **weights: float) -> "Part":
        return replace(self, points=self.points + sum(weight * self.shape(name) for name, weight in weights.items()))

    def only(self, keep: Array) -> "Part":
        """The quads that a mask keeps."""
        used, quads = np.unique(self.quads[keep], return_inverse=True)
        return self._mapped(_averaging(used[:, None], len(self.points)), quads.reshape(-1, 4), self.materials[keep])

    def painted(self, colour: Array, material: str) -> "Part":
        colours = np.broadcast_to(colour, self.points.shape)
        return replace(self, colours=colours, materials=np.full(len(self.quads), material))

    def rims(self) -> list[Array]:
        """The points around each opening, in order."""
        sides = set(map(tuple, self.sides.tolist()))
        following, rims = {a: b for a, b in sorted(sides) if (b, a) not in sides}, []
        while following:
            rim = [next(iter(following))]
            while (point := following.pop(rim[-1])) != rim[0]:
                rim.append(point)
            rims.append(np.array(rim))
        return rims

    def blurred(self, values: Array, times: int, amount: ArrayLike = 0.5) -> Array:
        """(n, k) values drawn toward those of the neighbouring points."""
        edges = _averaging(self.sides, len(self.points))
        around = _normalised(edges.T @ edges)
        for _ in range(times):
            values = mix(values, around @ values, amount)
        return values

    def subdivided(self, wanted: Callable[[Array, Array], Array]) -> "Part":
        """One Catmull-Clark step of the points and all that they carry.

        Every triangle costs rendering time, so only the edges for whose two ends `wanted` is true are split.
        """
        count = len(self.points)
        pairs, inverse, uses = np.unique(np.sort(self.sides), axis=0, return_inverse=True, return_counts=True)
        edge_of = inverse.reshape(-1, 4)
        faces, middles = _averaging(self.quads, count), _averaging(pairs, count)
        inner = sparse.diags((uses == 2) / 2)
        edges = middles + inner @ (_normalised(_averaging(edge_of, len(pairs)).T) @ faces - middles)
        on_rim = np.isin(np.arange(count), pairs[uses == 1])
        pull, same = sparse.diags(~on_rim / np.bincount(pairs.ravel())), sparse.identity(count)
        points = same + pull @ (_normalised(faces.T) @ faces + 2 * _normalised(middles.T) @ middles - 3 * same)
        split, corner = wanted(*self.points[pairs.T])[edge_of], self.quads
        edge = np.where(split, count + edge_of, np.roll(corner, -1, axis=1))
        face = count + len(pairs) + np.indices(edge_of.shape)[0]
        quads = np.stack([corner, edge, face, np.roll(edge, 1, axis=1)], axis=-1)
        keep = split.any(axis=1, keepdims=True) | (np.arange(4) == 0)
        quads[~split.any(axis=1), 0] = corner[~split.any(axis=1)]
        for a, b, c, d in ((0, 1, 2, 3), (1, 2, 3, 0)):
            halved = split[:, a] & split[:, c] & ~split[:, b] & ~split[:, d]
            quads[halved, 0] = np.c_[corner[:, a], edge[:, a], edge[:, c], corner[:, d]][halved]
            quads[halved, 1] = np.c_[edge[:, a], corner[:, b], corner[:, c], edge[:, c]][halved]
            keep[halved, 2:] = False
        finer = self._mapped(
            sparse.vstack([points, edges, faces]).tocsr(), quads.reshape(-1, 4), self.materials.repeat(4)
        )
        return finer.only(keep.ravel())
