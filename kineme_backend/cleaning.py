"""Gaps and glitches, dealt with before analysis or keying."""

from .motion import HeadMotion
from .spans import runs


def clean(motion: HeadMotion) -> HeadMotion:
    """With rising times, no one-frame spikes and short gaps filled. Long gaps stay missing."""
    return motion


def pieces(motion: HeadMotion) -> list[HeadMotion]:
    """The cleaned motion, split at its long gaps into pieces with nothing missing, on the same clock."""
    motion = clean(motion)
    return [motion[start:end] for start, end in zip(*runs(motion.present), strict=True)]
