"""Joining new motion to the take at both ends of a redo."""

import numpy as np

from ...core.arrays import Array
from ..curves import ease, within_limits

JOIN_S = 0.6
"""A redone range blends with the old motion for this long at each end."""
RETURN_S = 2.0
"""And takes this long to get from the old motion's pose to its own."""


def joined(old: Array, new: Array, since: Array, until: Array) -> Array:
    """New (n, 3) degrees that leave and rejoin the old. They are first moved to meet them, so the blend is slight.

    since, until: (n,) seconds from the range's start and to its end; infinite where there is nothing to join.
    """
    seconds = since[0] + until[0]
    if seconds == np.inf:
        seconds = 2 * min(since[-1], until[0])
    join_s, return_s = min(JOIN_S, seconds / 2), min(RETURN_S, seconds)
    ends = [away for away in (since, until) if away[0] < np.inf]
    gaps = [(old - new)[np.abs(away - join_s / 2).argmin()] for away in ends]
    # Where the take faces to one side at both ends, it faces there in between. Pitch and roll belong to the emotion.
    yaws = [gap[1] for gap in gaps]
    facing = np.array([0, np.clip(0, min(yaws, default=0), max(yaws, default=0)), 0])
    moved = new + sum((gap - facing) * ease(1 - away / return_s)[:, None] for gap, away in zip(gaps, ends, strict=True))
    # An old pose beyond the limits has to be met where it is.
    nearest = np.minimum(since, until)[:, None]
    beyond = old - facing - within_limits(old - facing)
    limited = facing + within_limits(moved) + beyond * ease(1 - nearest / return_s)
    return np.asarray(old + ease(nearest / join_s) * (limited - old))
