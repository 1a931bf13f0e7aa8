"""How far generated eyes turn in the head."""

import numpy as np

from ...core.arrays import Array
from ..curves import overshoot

LIMITS_DEG = np.array([[-32.0, -38.0], [26.0, 38.0]])
"""The lowest and the highest pitch and yaw of the eyes. They can turn further, but people turn the head instead."""
FREE_SHARE = 0.72
"""Of the way to a limit, over which the eyes hold the gaze exactly."""


def strain(eyes: Array) -> Array:
    """What to take from the eyes so that they slow down toward their limits, and the head carries the gaze on."""
    return overshoot(eyes, FREE_SHARE * np.where(eyes < 0, -LIMITS_DEG[0], LIMITS_DEG[1]), 1 / FREE_SHARE - 1)
