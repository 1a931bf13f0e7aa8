"""A head joint whose zero is not its rest, because the joint's own axes were written into every frame."""

from itertools import product

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array

USUAL_DEG, LEAST_DEG = 75, 45
"""No neck keeps the head this far round on average, or further than the second all the time."""
POSTURE_DEG = 25
"""Joints' axes mostly differ by quarter turns. Up to this much beside those is the head's own posture."""


def turned_rest(turns: Array) -> Array | None:
    """(4,) the rotation that the head has at rest, where its (n, 4) rotations show that this cannot be zero."""
    mean = quat.normalised(quat.continuous(turns).mean(axis=0))
    away = quat.degrees_between(turns, quat.IDENTITY)
    if away.min() < LEAST_DEG or quat.degrees_between(mean, quat.IDENTITY) < USUAL_DEG:
        return None
    quarter_turns = quat.from_angles(np.array(list(product((0.0, 90, 180, 270), repeat=3))))
    misses = quat.degrees_between(quarter_turns, mean)
    return np.asarray(quarter_turns[misses.argmin()]) if misses.min() < POSTURE_DEG else mean
