"""How loud a sound is from moment to moment in the band of the voice, how much of it has a pitch, and which."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike

RATE_HZ = 100
"""Of loudness."""
SAMPLES_HZ = 8000
VOICE_HZ = (150, 3500)
PITCH_HZ = (70, 400)
"""A higher voice also repeats at a multiple of its period."""

_HOP = SAMPLES_HZ // RATE_HZ
_SHORT, _LONG = np.hanning(3 * _HOP), np.hanning(5 * _HOP)
"""Tapers for loudness and for voicing, which needs three periods of a low voice. One long one spans two short ones."""
_PADDED = 512
_LAGS = np.arange(SAMPLES_HZ // PITCH_HZ[1], SAMPLES_HZ // PITCH_HZ[0] + 1)
_CLEAREST_HZ = 2000
"""A voice's harmonics are clearest below this."""
_OVERLAPS = np.correlate(_LONG, _LONG, "full")[len(_LONG) - 1 :] / (_LONG @ _LONG)
_HIGHEST_HZ, _OCTAVE_COST = 600, 0.035
"""A sound repeats at every multiple of its period, so one that is twice as long must repeat this much better."""


class Loudness(NamedTuple):
    """At `RATE_HZ`: (n,) decibels, the share of that power which repeats at a pitch, and that pitch in hertz."""

    decibels: Array
    voicing: Array
    pitch_hz: Array
    seconds: float


def loudness(path: PathLike, start_s: float | None = 0.0) -> Loudness:
    """`start_s` and the NaN where the file has no sound are as in `read_sound`."""
    from ..media.sound import read_sound

    powers, periodicities, rest, samples = [], [], np.zeros(3 * _HOP // 2), 0
    for (block,) in read_sound(path, SAMPLES_HZ, "mono", start_s):
        rest, samples = np.concatenate([rest, block]), samples + len(block)
        if len(rest) >= len(_LONG):
            long = sliding_window_view(rest, len(_LONG))[:: 2 * _HOP]
            short = sliding_window_view(rest[_HOP // 2 :], len(_SHORT))[::_HOP][: 2 * len(long)]
            powers.append(_spectra(short * _SHORT, len(_SHORT)).sum(axis=1))
            periodicities.append(_periodicity(long))
            rest = rest[len(short) * _HOP :]
    if not powers:
        raise KinemeError(f"{path}: holds next to no sound")
    power = np.concatenate(powers) * 2 / len(_SHORT) / (_SHORT @ _SHORT)
    voicing, pitch_hz = np.hstack(periodicities).repeat(2, axis=1)
    return Loudness(10 * np.log10(power + 1e-12), voicing, pitch_hz, samples / SAMPLES_HZ)


def _spectra(frames: Array, size: int) -> Array:
    """(frames, bins) power from 0 Hz to the top of the voice's band, with none below that band."""
    low, high = (hz * size / SAMPLES_HZ for hz in VOICE_HZ)
    spectra = np.abs(np.fft.rfft(frames, size)[:, : int(high) + 1]) ** 2
    spectra[:, : int(np.ceil(low))] = 0
    return spectra


def _periodicity(frames: Array) -> Array:
    """(2, frames) the highest autocorrelation at a voice's period, about 1 in a vowel and 0.2 in a hiss, and hertz."""
    spectra = _spectra(frames * _LONG, _PADDED)
    repeating = np.fft.irfft(spectra[:, : _CLEAREST_HZ * _PADDED // SAMPLES_HZ + 1], _PADDED)[:, : _LAGS[-1] + 2]
    repeating *= _PADDED / 2 / (spectra.sum(axis=1, keepdims=True) + 1e-30) / _OVERLAPS[: _LAGS[-1] + 2]
    return np.stack([repeating[:, _LAGS[::2]].max(axis=1), _pitch_hz(repeating)])


def _pitch_hz(repeating: Array) -> Array:
    """(frames,) from (frames, lags) autocorrelations: the best peak, by a parabola through its three lags."""
    lags = np.arange(SAMPLES_HZ // _HIGHEST_HZ, _LAGS[-1] + 1)
    before, here, after = (repeating[:, lags + step] for step in (-1, 0, 1))
    offsets = ((after - before) / 2 / np.maximum(2 * here - before - after, 1e-9)).clip(-0.5, 0.5)
    merits = here + (after - before) * offsets / 4 - _OCTAVE_COST * np.log2(lags)
    best = np.where((here >= before) & (here >= after), merits, -np.inf).argmax(axis=1)
    return np.asarray(SAMPLES_HZ / (lags[best] + offsets[np.arange(len(best)), best]))
