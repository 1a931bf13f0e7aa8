"""Which way a skeleton faces."""

import numpy as np

from ..core.arrays import Array
from .chain import Chain
from .skeleton import Skeleton

LEAST_RISE = 0.4
"""A neck or a spine may lean a long way, and still stands along the format's own up if it rises by this share."""
SNAP = np.cos(np.radians(10))


def body_axes(skeleton: Skeleton, chain: Chain, default: Array | None = None) -> Array:
    """(3, 3) whose columns are the subject's left, up and forward. `default`'s stand in where the bones cannot tell."""
    default = np.eye(3) if default is None else default
    across, sided = _across(skeleton)
    spine = _spine(skeleton, chain, default[:, 1])
    # A stooped spine still means the nearest axis, unless the shoulders show that the whole skeleton is tilted.
    up = default[:, 1] if spine @ default[:, 1] > LEAST_RISE else _nearest_axis(spine)
    left = _unit(across, default[:, 0] if abs(default[:, 0] @ up) < 0.5 else default[:, 2])
    if _nearest_axis(left) @ left > SNAP:
        left = _nearest_axis(left)
    elif abs(left @ up) > 0.17:
        up = spine
    left = _unit(left - (left @ up) * up, np.roll(up, -1))
    if not sided and across.any():
        left *= np.sign(front(skeleton, chain, np.cross(left, up)) or left @ default[:, 0] or 1)
    return np.stack([left, up, np.cross(left, up)], axis=1)


def _unit(vector: Array, otherwise: Array) -> Array:
    return vector / length if (length := np.linalg.norm(vector)) > 1e-9 else otherwise


def _nearest_axis(vector: Array) -> Array:
    return np.asarray(np.sign(vector) * (np.arange(3) == np.abs(vector).argmax()))


def _spine(skeleton: Skeleton, chain: Chain, upright: Array) -> Array:
    first, head = (skeleton.names.index(name) for name in (chain.bones[0], chain.head))
    above = skeleton.ancestors(first) or [first]
    # The root may lie anywhere on the floor, and so may a second one, unless the legs hang from it.
    hips = next((limbs.joint for limbs in skeleton.limbs if limbs.joint in above[1:-1]), None)
    base = skeleton.heads[above[max(len(above) - 2, 0)] if hips is None else hips]
    # With no trunk there is only the neck to go by, which may lean a long way.
    neck = _unit(skeleton.heads[head] - base, upright)
    return _unit(skeleton.heads[first] - base, upright if neck @ upright > LEAST_RISE else neck)


def _across(skeleton: Skeleton) -> tuple[Array, bool]:
    """From one side to the other, and whether the names say that it points left."""
    if pairs := skeleton.sided_pairs(range(len(skeleton.names))):
        return np.sum([skeleton.heads[left] - skeleton.heads[right] for left, right in pairs], axis=0), True
    if skeleton.limbs:
        one, other = (skeleton.heads[skeleton.branch(joint)].mean(axis=0) for joint in skeleton.limbs[-1].pair)
        return one - other, False
    return np.zeros(3), False


def front(skeleton: Skeleton, chain: Chain, forward: Array) -> float:
    """Positive if the toes, or else the face, point along `forward`; 0 if neither tells."""
    depth, cues = skeleton.heads @ forward, []
    if len(skeleton.limbs) == 2:
        leg = skeleton.branch(skeleton.limbs[0].pair[0])
        cues.append(depth[leg[-1]] - np.median(depth[leg]))
    face = skeleton.branch(skeleton.names.index(chain.head))
    cues.append(np.median(depth[face]) - depth[face[0]])
    return next((float(cue) for cue in cues if abs(cue) > 0.02 * np.ptp(skeleton.heads, axis=0).max()), 0.0)
