"""Repeated movement, such as nodding and shaking: how much of it a window has, and its typical waveform."""

from functools import cache

import numpy as np

from ..core.arrays import Array

CUTOFF_HZ = 6.0
"""Heads are not shaken faster than this. What is faster is a tracker's jitter."""
REBOUND = 0.35
"""The share of its range by which a single movement may swing back."""
TREMOR_DEG = 2.5
"""The range up to which a movement to and fro does not count."""
JITTER = 4.5
"""About the degrees that smoothed jitter travels back, for each degree that smoothing takes from a frame."""
RATES_HZ = np.arange(1.5, CUTOFF_HZ, 0.25)
FOLLOWING = 0.5
"""The most that another axis moves in a waveform, so that the axis which names it leads."""
FADE = 0.2
"""The share of a waveform over which it starts, and over which it stops."""


def repetition(series: Array, above: Array, below: Array, rate_hz: float) -> Array:
    """(n, 3, 1) degrees that each axis travels back beyond one movement out and back, negative if there are none.

    It is about the same at any phase, and is limited by the range, so that a fast tremor does not add up.
    series: (n, 3, frames) degrees. above, below: how far each frame is beyond both the first and the last.
    """
    frames = series.shape[2]
    differences, of_differences, of_peaks = _weights(frames, rate_hz)
    peaks = np.concatenate((above, below), axis=2).reshape(-1, 2, frames).max(axis=2)
    bounds = np.abs(series.reshape(-1, frames).dot(differences)).dot(of_differences) + peaks.dot(of_peaks)
    return np.asarray(bounds.min(axis=1).reshape(-1, 3, 1) - (1 - REBOUND) * TREMOR_DEG)


@cache
def _weights(frames: int, rate_hz: float) -> tuple[Array, Array, Array]:
    """Matrices for `repetition`, which generation calls so often that the number of numpy's calls matters.

    The first takes a series to its smoothed steps, its jitter and its net change. The others take the absolute
    values of those, and the peaks above and below, to three bounds: the way back less either peak, and the range.
    """
    each = np.eye(frames)
    jerks = np.diff(each, 3) / (2 * np.sin(np.pi * CUTOFF_HZ / max(rate_hz, 2 * CUTOFF_HZ))) ** 3
    smoothing = np.linalg.inv(each + jerks @ jerks.T) if rate_hz > 2 * CUTOFF_HZ else each
    differences = np.hstack([np.diff(smoothing), each - smoothing, each[:, -1:] - each[:, :1]])
    # The way back is half of what is travelled beyond the net change. In a long window it is counted by the second.
    half = 0.5 / max(frames / rate_hz, 1)
    back = np.repeat([half, -JITTER / frames, -half, 0], [frames - 1, frames, 1, 2])
    net, above, below = np.eye(3, len(back), len(back) - 3)
    extent = net + above + below
    bounds = np.column_stack([back - above, back - below, extent]) - REBOUND * extent[:, None]
    return differences, bounds[:-2], bounds[-2:]


def typical_oscillation(windows: Array, axis: int, rate_hz: float) -> Array:
    """(window, 3) degrees at the median rate and range that (n, window, 3) degrees have about one axis.

    Their mean would cancel, since their phases differ. The other axes follow as far as they keep time with it.
    """
    frames = windows.shape[1]
    times = np.arange(frames) / rate_hz
    line = np.vander(times, 2)
    swings = windows - line @ np.linalg.pinv(line) @ windows
    main, rates = swings[..., axis], RATES_HZ[rate_hz / 2 > RATES_HZ]
    spectra = np.abs(main @ np.exp(2j * np.pi * np.outer(times, rates)))
    # Whole cycles end where they began.
    cycles = max(2, round(np.median(rates[spectra.argmax(axis=1)]) * frames / rate_hz))
    wave = _swings(frames, frames, cycles)
    slopes = np.median(np.einsum("nf,nfa->na", main, swings) / ((main**2).sum(axis=1, keepdims=True) + 1e-12), axis=0)
    slopes = np.where(np.arange(3) == axis, 1, slopes.clip(-FOLLOWING, FOLLOWING))
    return np.outer(wave * np.median(np.ptp(main, axis=1)) / np.ptp(wave), slopes)


def prolonged(oscillation: Array, frames: int) -> Array:
    """A `typical_oscillation` that goes on at its own rate and size for that many frames."""
    cycles = int(np.abs(np.fft.rfft(oscillation, axis=0)).sum(axis=1).argmax())
    own = _swings(len(oscillation), len(oscillation), cycles)
    return np.outer(_swings(frames, len(oscillation), cycles), own @ oscillation / (own @ own + 1e-12))


def _swings(frames: int, window: int, cycles: int) -> Array:
    """A sine of that many cycles a window, which fades in and out."""
    shares = (np.arange(frames) + 0.5) / window
    fade = np.sin(np.pi / 2 * np.minimum(np.minimum(shares, shares[::-1]) / FADE, 1))
    return np.asarray(-np.sin(2 * np.pi * cycles * shares) * fade)
