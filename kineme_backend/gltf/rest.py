"""The rest pose: the one that the skin was bound in, which the nodes' own default transforms need not be."""

from collections.abc import Sequence
from itertools import permutations, product

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from .accessors import Accessors
from .nodes import Nodes, Transform

_SQUARE = np.array(
    [np.diag(signs)[list(order)] for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
)
SQUARE_ROTATIONS = _SQUARE[np.linalg.det(_SQUARE) > 0]
"""The 24 rotations that keep axes on axes."""


def rotation_of(matrix: Array) -> Array:
    """(3, 3) without the scale, or a reflection that it holds."""
    return quat.to_matrix(quat.from_matrix(matrix))


def squared(rotation: Array) -> Array:
    """The nearest of the `SQUARE_ROTATIONS`."""
    return np.asarray(SQUARE_ROTATIONS[(SQUARE_ROTATIONS * rotation).sum(axis=(1, 2)).argmax()], float)


def bind_pose(nodes: Nodes, accessors: Accessors, bones: Sequence[int]) -> dict[int, Transform]:
    """The bones whose bind pose a skin records, against their parents. Their scale stays the default one."""
    found, wanted = {}, set(bones)
    # Each skin has a space of its own, so two are never mixed. The largest has the last word.
    for skin in sorted(nodes.document.all("skins"), key=lambda skin: len(skin["joints"])):
        if "inverseBindMatrices" not in skin or wanted.isdisjoint(skin["joints"]):
            continue
        matrices = accessors[skin["inverseBindMatrices"]].reshape(-1, 4, 4).swapaxes(1, 2)
        inverses = {j: m for j, m in zip(skin["joints"], matrices, strict=False) if abs(np.linalg.det(m)) > 0}
        # Exporters give the identity to joints that no vertex follows.
        unset = [joint for joint, matrix in inverses.items() if np.array_equal(matrix, np.eye(4))]
        for joint in unset:
            if (parent := nodes.parents[joint]) in skin["joints"] and nodes.default(joint).translation.any():
                del inverses[joint]
        for joint in wanted & inverses.keys():
            parent, default = nodes.parents[joint], nodes.default(joint)
            if parent in inverses:
                local = inverses[parent] @ np.linalg.inv(inverses[joint])
                rotation = quat.from_matrix(local[:3, :3] * np.where(default.scale < 0, -1, 1))
                found[joint] = Transform(local[:3, 3], rotation, default.scale)
            elif parent not in wanted:
                found[joint] = default._replace(rotation=_root_rotation(nodes, joint, inverses[joint]))
    return found


def _root_rotation(nodes: Nodes, root: int, inverse_bind: Array) -> Array:
    """A skin does not say where its own space lies, but it is square to the armature or to the world.

    So whatever keeps the default pose from being square to either is a pose of the root, and is taken out.
    """
    default = nodes.default(root)
    mesh = rotation_of(default.matrix @ inverse_bind)
    spaces = np.eye(3), rotation_of(nodes.world(nodes.parents[root]))
    corrections = [space.T @ squared(space @ mesh) @ mesh.T for space in spaces]
    return quat.product(quat.from_matrix(max(corrections, key=np.trace)), default.rotation)
