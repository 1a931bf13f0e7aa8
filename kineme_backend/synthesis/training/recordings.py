"""A corpus as the generator learns from it: unbroken, even, and measured from each speaker's usual pose."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...cleaning import pieces
from ...core.arrays import Array
from ...core.errors import KinemeError
from ...core.signals import smooth
from ...corpus import Clip
from ...kinemes.settings import CodebookSettings
from ..curves import spline
from ..direction import NEUTRAL
from ..generator.history import STEP

MIRROR = np.array([1, -1, -1])
MAX_SPEAKERS = 32
"""More than this share their numbers."""
PHRASE_OVERLAP = 4
VARIATION_S, TEMPO_SPREAD, SIZE_SPREAD = 0.35, 0.15, 0.06
MIN_PAST = 8
"""Recorded frames before an example. The rest of its history may be a reflection of them."""


@dataclass(frozen=True, eq=False)
class Recording:
    """(n, 3) degrees at the codebook's rate. `emotion` and `speaker` are numbers.

    states, postures, odds: once it has been decoded, each hop's state, its posture and its log chance of each kineme.
    """

    angles: Array
    emotion: int
    speaker: int
    states: Array = field(default_factory=lambda: np.empty(0, int))
    postures: Array = field(default_factory=lambda: np.empty((0, 3)))
    odds: Array = field(default_factory=lambda: np.empty((0, 0)))

    def mirrored(self, speakers: int) -> "Recording":
        """By a further speaker, so that the networks do not take the mirror image for the person."""
        return replace(
            self, angles=self.angles * MIRROR, speaker=self.speaker + speakers, postures=self.postures * MIRROR
        )

    def varied(self, settings: CodebookSettings, rng: np.random.Generator) -> "Recording":
        """Now a little faster and now slower, and likewise larger and smaller. A hold stays a hold."""
        count, sigma = len(self.angles), VARIATION_S * settings.rate_hz
        drifts = smooth(rng.standard_normal((count, 4)), sigma, "wrap") * np.sqrt(2 * np.sqrt(np.pi) * sigma)
        clock, mean = np.exp(TEMPO_SPREAD * drifts[:, 0]).cumsum(), self.angles.mean(axis=0)
        angles = spline(self.angles, np.minimum((clock - clock[0]) / np.ptp(clock), 1) * (count - 1))
        # The size drifts only as the head travels.
        travel = np.r_[0, np.linalg.norm(np.diff(angles, axis=0), axis=1).cumsum()]
        sizes = np.exp(SIZE_SPREAD * spline(drifts[:, 1:], travel / (travel[-1] + 1e-9) * (count - 1)))
        return replace(self, angles=mean + sizes * (angles - mean))


def recordings_of(clips: Sequence[Clip], settings: CodebookSettings) -> tuple[list[Recording], list[str]]:
    """And the names of their emotions."""
    takes = [
        (angles, clip)
        for clip in clips
        for piece in pieces(clip.motion)
        if len(angles := piece.resample(settings.rate_hz).angles) >= max(settings.window, MIN_PAST + STEP + 1)
    ]
    if not takes:
        raise KinemeError("no clip is long enough to learn a performance from; add clips of a few seconds")
    by_speaker = defaultdict(list)
    for angles, clip in takes:
        by_speaker[clip.speaker].append(angles)
    # A usual pose is mostly the sensor's zero. But the paper's kinemes are postures, so there it has to stay.
    zeros = {
        name: np.median(np.concatenate(own), axis=0) * (settings.recipe == "movement")
        for name, own in by_speaker.items()
    }
    emotions, speakers = sorted({clip.emotion or NEUTRAL for _, clip in takes}), list(zeros)
    return [
        Recording(
            angles - zeros[c.speaker], emotions.index(c.emotion or NEUTRAL), speakers.index(c.speaker) % MAX_SPEAKERS
        )
        for angles, c in takes
    ], emotions


def stretches(total: int, frames: int) -> Array:
    """(n, frames) indices of overlapping stretches, evenly spread, and as many for each second of any recording."""
    frames = min(frames, total)
    count = max(1, round(PHRASE_OVERLAP * total / frames))
    return ((np.arange(count) + 0.5) * (total - frames + 1) / count).astype(int)[:, None] + np.arange(frames)


def group_means(values: Array, groups: Array) -> Array:
    return np.array([values[groups == group].mean(axis=0) for group in range(groups.max() + 1)])
