"""How loud a sound is from moment to moment in the band of the voice, and how much of it has a pitch."""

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
_LAGS = slice(SAMPLES_HZ // 2 // PITCH_HZ[1], SAMPLES_HZ // 2 // PITCH_HZ[0] + 1)
"""At half the rate, because a voice's harmonics are clearest below 2 kHz."""
_OVERLAPS = np.correlate(_LONG, _LONG, "full")[len(_LONG) - 1 :: 2][_LAGS] / (_LONG @ _LONG)


class Loudness(NamedTuple):
    """(n,) decibels at `RATE_HZ`, (n,) the share of that power which repeats at a pitch, and the sound's seconds."""

    decibels: Array
    voicing: Array
    seconds: float


def loudness(path: PathLike, start_s: float | None = 0.0) -> Loudness:
    """`start_s` and the NaN where the file has no sound are as in `read_sound`."""
    from ..media.sound import read_sound

    powers, voicings, rest, samples = [], [], np.zeros(3 * _HOP // 2), 0
    for (block,) in read_sound(path, SAMPLES_HZ, "mono", start_s):
        rest, samples = np.concatenate([rest, block]), samples + len(block)
        if len(rest) >= len(_LONG):
            long = sliding_window_view(rest, len(_LONG))[:: 2 * _HOP]
            short = sliding_window_view(rest[_HOP // 2 :], len(_SHORT))[::_HOP][: 2 * len(long)]
            powers.append(_spectra(short * _SHORT, len(_SHORT)).sum(axis=1))
            voicings.append(_voicing(long))
            rest = rest[len(short) * _HOP :]
    if not powers:
        raise KinemeError(f"{path}: holds next to no sound")
    power = np.concatenate(powers) * 2 / len(_SHORT) / (_SHORT @ _SHORT)
    return Loudness(10 * np.log10(power + 1e-12), np.concatenate(voicings).repeat(2), samples / SAMPLES_HZ)


def _spectra(frames: Array, size: int) -> Array:
    """(frames, bins) power from 0 Hz to the top of the voice's band, with none below that band."""
    low, high = (hz * size / SAMPLES_HZ for hz in VOICE_HZ)
    spectra = np.abs(np.fft.rfft(frames, size)[:, : int(high) + 1]) ** 2
    spectra[:, : int(np.ceil(low))] = 0
    return spectra


def _voicing(frames: Array) -> Array:
    """(frames,) the highest autocorrelation at a voice's period: about 1 in a vowel, and 0.2 in a hiss."""
    spectra = _spectra(frames * _LONG, _PADDED)
    repeating = np.fft.irfft(spectra, _PADDED // 2)[:, _LAGS] / _OVERLAPS
    return np.asarray(repeating.max(axis=1) * (_PADDED / 4) / (spectra.sum(axis=1) + 1e-30))
