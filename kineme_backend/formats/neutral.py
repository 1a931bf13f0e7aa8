"""The pose in a take that looks straight ahead."""

import numpy as np

from ..motion import HeadMotion


def centred(motion: HeadMotion, neutral: str | float) -> HeadMotion:
    """Measured from the pose that `ReadOptions.neutral` describes."""
    if neutral == "auto":
        # A video's zero is only where the camera happened to stand.
        neutral = "median" if motion.source.format == "video" else "recorded"
    if neutral == "recorded":
        return motion
    if neutral == "median":
        return motion.with_neutral(motion.median_pose())
    seen = motion[motion.present]
    return motion.with_neutral(seen.angles[np.abs(seen.times - motion.times.min() - float(neutral)).argmin()])
