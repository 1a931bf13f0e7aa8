"""What the default recogniser measures in an excerpt.

An excerpt's length is not among them: it says how a corpus was cut, and would pass for evidence of the emotion.
Apart from the kinemes, a motion and its mirror image measure the same.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Array
from ..core.signals import gaussian, smooth
from .excerpts import RATE_HZ, Excerpt, stack

Features = dict[str, Array]
"""An (excerpts, size) table for each group of measurements."""

SCALES = (0.7, 1.4, 2.8, 5.6, 11.2, 22.4)
"""Gaussian widths in frames. The differences between them are bands an octave wide, from about 0.3 to 10 Hz."""
_WINDOWS = [gaussian(scale, round(min(8 * scale, 4 * SCALES[-1]))) for scale in SCALES]
SPECTRUM_FRAMES = 16
SIZES = {
    "posture": 3,  # the mean, low and high pitch
    "aside": 2,  # how far the mean yaw and roll are from zero
    "reach": 4,  # how far each axis strays from its mean
    "bands": 18,  # the energy of each axis in each band
    "balance": 33,  # the same, against the next band and the other axes
    "bursts": 18,  # how unevenly that energy is spread in time
    "skew": 18,  # whether it goes further one way
    "coupling": 18,  # how the axes move together
    "speed": 24,  # quantiles of speed and acceleration at three scales
    "power": 27,
    "floor": 27,
}
POSTURE = ("posture", "aside")
"""The groups that depend on where a recording's zero is."""
_BATCH = 64


def measure(excerpts: Sequence[Excerpt], kinemes: int) -> Features:
    order = np.argsort([len(excerpt.angles) for excerpt in excerpts], kind="stable")
    batches = [_measure([excerpts[i] for i in order[at : at + _BATCH].tolist()]) for at in range(0, len(order), _BATCH)]
    features = {name: np.concatenate([batch[name] for batch in batches])[order.argsort()] for name in batches[0]}
    shares = [np.bincount(excerpt.kinemes, minlength=kinemes) / len(excerpt.kinemes) for excerpt in excerpts]
    return features | {"kinemes": np.sqrt(shares)}


def _measure(excerpts: Sequence[Excerpt]) -> Features:
    angles, lengths = stack(excerpts)
    count, _, frames = angles.shape
    weights = (np.arange(frames) < lengths[:, None]) / lengths[:, None]

    def mean(series: Array) -> Array:
        return np.asarray(series.reshape(count, -1, frames) @ weights[..., None]).reshape(series.shape[:-1])

    def quantiles(series: Array, *shares: float) -> Array:
        ordered = np.sort(np.where(weights[:, None] > 0, series, np.inf), axis=2)
        return np.take_along_axis(ordered, np.outer(lengths - 1, shares).round().astype(int)[:, None], axis=2)

    pose = mean(angles)
    centred = angles - pose[..., None]
    smoothed = np.stack([smooth(centred.T, window).T for window in _WINDOWS], axis=2)
    bands = -np.diff(smoothed, axis=2, prepend=centred[:, :, None])
    size = np.sqrt(mean(bands * bands)) + 0.003
    energy, unit = np.log(size), bands / size[..., None]
    skew, coupling = np.arcsinh(mean(unit * unit * unit)), mean(unit * np.roll(unit, 1, axis=1))
    velocity = np.diff(smoothed[:, :, [0, 1, 3]], axis=3, prepend=smoothed[:, :, [0, 1, 3], :1]) * RATE_HZ
    acceleration = np.diff(velocity, axis=3, prepend=0) * RATE_HZ
    speed, push = (np.sqrt((rate * rate).sum(axis=1)) for rate in (velocity, acceleration))
    reach = quantiles(centred, 0.05, 0.95)
    groups = {
        "posture": [pose[:, :1], pose[:, :1] + reach[:, 0]],
        "aside": [np.abs(pose[:, 1:])],
        "bands": [energy],
        "balance": [np.diff(energy, axis=2), energy - energy.mean(axis=1, keepdims=True)],
        "bursts": [energy - np.log(mean(np.abs(bands)) + 0.003)],
        "skew": [skew[:, 0], np.abs(skew[:, 1:])],
        "coupling": [np.abs(coupling[:, :2]), coupling[:, 2]],
        "speed": [np.log(quantiles(speed, 0.1, 0.5, 0.9, 1) + 0.3), np.log(quantiles(push, 0.1, 0.5, 0.9, 1) + 1)],
        "reach": [reach[:, 0], np.diff(reach[:, 1:])],
        **_spectra(angles, lengths),
    }
    return {name: np.hstack([part.reshape(count, -1) for part in parts]) for name, parts in groups.items()}


def _spectra(angles: Array, lengths: Array) -> dict[str, list[Array]]:
    """The log of the velocity's mean power, which bursts decide, and the mean of its log, which quiet spells decide."""
    half = SPECTRUM_FRAMES // 2
    steps = np.pad(np.diff(angles, axis=2), ((0, 0), (0, 0), (half, half)))
    windows = sliding_window_view(steps, SPECTRUM_FRAMES, axis=2)[:, :, ::2]
    taper = np.hanning(SPECTRUM_FRAMES + 2)[1:-1]
    spectrum = np.fft.rfft(windows * (taper / np.linalg.norm(taper)))
    power = spectrum.real**2 + spectrum.imag**2
    inside = 2 * np.arange(power.shape[2]) < lengths[:, None]
    weights = (inside / inside.sum(axis=1, keepdims=True))[:, None, None]
    return {"power": [np.log(weights @ power + 1e-6)], "floor": [weights @ np.log(power + 1e-5)]}
