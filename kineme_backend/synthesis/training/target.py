"""What calibration aims at: the statistics of the recordings."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Array
from ..style import STYLE, style_of
from .recordings import Recording, group_means, stretches

PRIOR_STRETCHES = 100
"""A speaker's covariance leans on that of their emotions as if on this many of the overlapping stretches."""


class Target:
    """The recorded style of stretches of `frames`, as an emotion's mean plus a speaker's offset.

    scatters: each speaker's variance about that.
    mixings: for each speaker, the matrix that turns their emotions' covariance about that into their own.
    takes, wander: each emotion's recorded degrees, and their standard deviation.
    """

    def __init__(self, recordings: Sequence[Recording], frames: int) -> None:
        own = [style_of(recording.angles[stretches(len(recording.angles), frames)]) for recording in recordings]
        emotions, speakers = np.repeat([(r.emotion, r.speaker) for r in recordings], list(map(len, own)), axis=0).T
        styles = np.concatenate(own)
        self.by_emotion = group_means(styles, emotions)
        self.by_speaker = group_means(styles - self.by_emotion[emotions], speakers)
        rest = styles - self.by_emotion[emotions] - self.by_speaker[speakers]
        self.scatters = group_means(rest**2, speakers)
        products = rest[:, :, None] * rest[:, None] + 1e-4 * np.eye(STYLE)
        usual, theirs = (
            group_means(group_means(products, emotions)[emotions], speakers),
            group_means(products, speakers),
        )
        trust = (1 / (1 + PRIOR_STRETCHES / np.bincount(speakers)))[:, None, None]
        self.mixings = _transport(usual, usual + trust * (theirs - usual))
        self.takes = [[r.angles for r in recordings if r.emotion == n] for n in range(len(self.by_emotion))]
        self.wander = np.array([np.concatenate(takes).std(axis=0) for takes in self.takes])


def _transport(source: Array, target: Array) -> Array:
    """For stacks of covariances, the linear maps from one to the other that move points least."""
    root, inverse = _power(source, 0.5), _power(source, -0.5)
    return np.asarray(inverse @ _power(root @ target @ root, 0.5) @ inverse)


def _power(matrices: Array, exponent: float) -> Array:
    values, vectors = np.linalg.eigh(matrices)
    return np.asarray((vectors * values.clip(1e-12)[:, None] ** exponent) @ vectors.swapaxes(1, 2))
