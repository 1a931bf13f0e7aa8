"""Kinemes shown as they are: their waveforms joined, with nothing sampled around them."""

from collections.abc import Sequence

import numpy as np

from kineme_backend.kinemes.codebook import Codebook
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.spans import Span
from kineme_backend.synthesis.curves import within_limits

RETURN_S = 2.0
"""A kineme starts from where the last one left the head, which drifts back to straight over about this long."""
OVERLAP = 0.2
"""The share of a kineme in a composed sequence that blends into the next."""


def compose(
    codebook: Codebook, ids: Sequence[int], size: float, hop: int | None = None
) -> tuple[HeadMotion, list[Span]]:
    """The motion from time 0 and its labels. A kineme starts every `hop` frames, by default as the last is ending."""
    from scipy.signal import lfilter

    window, rate_hz = codebook.settings.window, codebook.settings.rate_hz
    hop = hop or round(window * (1 - OVERLAP))
    frames = hop * np.arange(len(ids))[:, None] + np.arange(window)
    fade, waveforms = np.hanning(window + 2)[1:-1, None], codebook.waveforms[list(ids)]
    steps = np.diff(waveforms, axis=1)
    sums = np.zeros((frames.max() + 1, 7))
    np.add.at(sums, frames, fade * np.dstack([waveforms, np.hstack([steps[:, :1], steps]), np.ones(frames.shape)]))
    poses, moves = np.hsplit(sums[:, :6] / sums[:, 6:], 2)
    # Fading from one kineme's pose to the next would itself be a movement. This takes that back, and lets it go slowly.
    unwanted = np.diff(poses, axis=0, prepend=poses[:1] - moves[:1]) - moves
    angles = poses - lfilter([1], [1, -np.exp(-1 / (RETURN_S * rate_hz))], unwanted, axis=0)
    edges = np.r_[0, frames[1:, 0] + (window - hop) / 2, len(angles)] / rate_hz
    spans = [Span(edges[n], edges[n + 1], codebook.names[k], None, {"kineme": k}) for n, k in enumerate(ids)]
    times = np.arange(len(angles)) / rate_hz
    return HeadMotion(times, within_limits(size * angles), source=Source("the kinemes")), spans


def kinemes_in(motion: HeadMotion, codebook: Codebook) -> list[int]:
    """One kineme a hop from time 0, with the stillest standing in across gaps so that the rest stay in time."""
    sequence = codebook.encode(motion)
    steps = np.round(sequence.starts * codebook.settings.rate_hz / codebook.settings.hop).astype(int)
    ids = np.full(steps.max(initial=-1) + 1, np.ptp(codebook.waveforms, axis=1).sum(axis=1).argmin())
    ids[steps] = sequence.ids
    return list(ids.tolist())
