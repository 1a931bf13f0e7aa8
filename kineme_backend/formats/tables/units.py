"""Whether numbers that name no unit could be in another one than degrees and seconds.

Such a guess would be wrong by a factor, so readers refuse where these say yes, and the writer marks its own files.
"""

import numpy as np

from ...core.arrays import Array
from ...core.errors import KinemeError

TURN = 2 * np.pi
WRAP = TURN - 0.7
"""The least step that may be a passage from one end of the radians' range to the other."""
MOST_TILT = 2.6
"""Radians (150 degrees): further than a head nods or tilts in one take."""
FASTEST = ((np.pi / 2, 3.0), (np.pi, 1.0))
"""Ranges in radians, and for each the mean speed in radians a second that no head keeps up over such a range."""
FEW_ROWS = 30
POSES_APART_DEG = 8.0
"""A recorded head does not keep moving this far from one frame to the next, nor a third of it in a millisecond."""


class UnknownAngleUnit(KinemeError):
    """A table's angles could be degrees or radians. The other files of a corpus may settle that."""


def could_be_radians(angles: Array, times: Array, heading: int | None = 1) -> bool:
    """Whether (n, 3) numbers would be a head's motion as radians too.

    `heading` is the column of the turn about the vertical, which has no limit. With None, any column may be.
    """
    # What lies past a whole turn in degrees marks a lost pose.
    known = (np.abs(angles) <= 360).all(axis=1)
    angles, times = angles[known], times[known]
    if not angles.any():
        return False
    low, high = angles.min(axis=0), angles.max(axis=0)
    # Radians run from -pi to pi, or from 0 to 2 pi. The slack is for rounding.
    if not ((low > -np.pi - 0.01) & (high < np.where(low >= 0, TURN, np.pi) + 0.01)).all():
        return False
    # In degrees, a rare leap of just a whole turn's radians would be too much of a coincidence.
    if 0 < (np.abs(np.diff(angles, axis=0)) > WRAP).any(axis=1).sum() < len(angles) / 5:
        return True
    angles = np.unwrap(angles, discont=WRAP, axis=0)
    ranges = np.ptp(angles, axis=0)
    if np.delete(ranges, ranges.argmax() if heading is None else heading).max() > MOST_TILT:
        return False
    speed = _mean_speed(angles, times)
    return not any(ranges.max() > reach and speed > fastest for reach, fastest in FASTEST)


def _mean_speed(angles: Array, times: Array) -> float:
    """Over steps of about 0.1 s, so that a fast tracker's jitter counts for little."""
    if not (length_s := np.ptp(times)):
        return 0.0
    stride = int(np.clip(0.1 * len(times) / length_s, 1, max(len(times) // 2, 1)))
    return float(np.linalg.norm(np.diff(angles[::stride], axis=0), axis=1).sum() / length_s)


def usual_step(times: Array) -> float:
    return float(np.median(np.abs(np.diff(times)))) if len(times) > 1 else 0.0


def could_be_counts(times: Array, angles: Array) -> bool:
    """Whether times rise as frame numbers or milliseconds do, unless they are a few poses that someone has typed."""
    if (step := usual_step(times)) < 1:
        return False
    if len(times) > FEW_ROWS:
        return True
    # No frame number has a fraction, and so few milliseconds would be no take.
    fractional = step < 4 and (times % 1).any()
    moves = np.abs((np.diff(angles, axis=0) + 180) % 360 - 180).max(axis=1)
    return not (fractional or np.nansum(moves) / len(moves) >= POSES_APART_DEG * max(step / 3, 1))
