"""Kinemes on cue: each one's waveform, large enough to read, as a movement that is added to the rest."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..kinemes.codebook import Codebook
from .curves import ease, spline
from .direction import KinemeCue

READABLE_DEG = 14.0
"""The least range of a kineme at size 1. Its waveform is an average, and so smaller than its recordings."""
STILL_DEG = 2.0
EDGE_S = 0.15
STAY_S, RETURN_S = 0.6, 1.4
"""A kineme that ends in another pose stays there, and then comes back."""


@dataclass(frozen=True, eq=False)
class KinemeMove:
    """times: (n,) even seconds. angles: (n, 3) degrees, out from 0 and back to it. end: where the kineme itself ends."""

    times: Array
    angles: Array
    end: float

    def add_to(self, angles: Array, times: Array) -> None:
        """Add to (n, 3) degrees at rising times."""
        own = slice(*times.searchsorted(self.times[[0, -1]]))
        angles[own] += spline(self.angles, np.interp(times[own], self.times, np.arange(len(self.times))))


def kineme_move(cue: KinemeCue, codebook: Codebook) -> KinemeMove:
    rate_hz, waveform = codebook.settings.rate_hz, codebook.waveforms[cue.kineme]
    reach = np.ptp(waveform, axis=0).max()
    steps = np.diff(waveform, axis=0) * cue.size * (max(READABLE_DEG / reach, 1) if reach > STILL_DEG else 1)
    # A window is cut from motion that is under way, so it needs a start and a stop.
    inside = (np.minimum(np.arange(len(steps)), np.arange(len(steps))[::-1]) + 0.5) / rate_hz
    steps = np.pad(steps * ease(inside / EDGE_S)[:, None], ((1, round((STAY_S + RETURN_S) * rate_hz)), (0, 0)))
    times, end = cue.time + np.arange(len(steps)) / rate_hz, cue.time + len(waveform) / rate_hz
    return KinemeMove(times, steps.cumsum(axis=0) * ease((times[-1] - times) / RETURN_S)[:, None], end)
