"""Kinemes on cue: each one's waveform, large enough to read, as a movement that is added to the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..core.arrays import Array
from ..kinemes.codebook import Codebook
from ..kinemes.names import OSCILLATIONS
from ..kinemes.repetition import prolonged
from .curves import ease, spline
from .direction import KinemeCue

READABLE_DEG = 14.0
"""The least range of a kineme at size 1. Its waveform is an average, and so smaller than its recordings."""
STILL_DEG = 2.0
EDGE_S = 0.15
STAY_S, RETURN_S = 0.6, 1.3
"""A kineme that ends in another pose stays there, and then comes back."""
RARE = 0.02
"""The share of a corpus below which the network does not learn to perform a repeated kineme."""


@dataclass(frozen=True, eq=False)
class KinemeMove:
    """times: (n,) even seconds. angles: (n, 3) degrees, out from 0 and back. end: where the kineme itself ends."""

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


def split_oscillations(kinemes: Sequence[int], codebook: Codebook) -> tuple[list[int], Array]:
    """Kinemes, one a hop, as those for the network and (frames, 3) degrees to add to its motion.

    The network keeps still for a rare repeated kineme, whose waveform is added.
    """
    settings, still = codebook.settings, int(np.ptp(codebook.waveforms, axis=1).max(axis=1).argmin())
    performed: list[int] = []
    added = np.zeros((len(kinemes) * settings.hop + settings.window, 3))
    for kineme, run in groupby(kinemes):
        count = len(list(run))
        rare = codebook.names[kineme].startswith(OSCILLATIONS) and codebook.weights[kineme] < RARE
        if rare:
            frames = (count - 1) * settings.hop + settings.window
            added[len(performed) * settings.hop :][:frames] += prolonged(codebook.waveforms[kineme], frames)
        performed += [still if rare else kineme] * count
    return performed, added
