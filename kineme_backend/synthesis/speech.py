"""Phrases, pauses and stresses in a sound, from its loudness alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Array, runs
from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..progress import log
from .curves import ramped
from .direction import Sound

RATE_HZ = 100
"""Of loudness."""
SAMPLES_HZ = 8000
VOICE_HZ = (150, 3500)
SILENCE_DB = -85.0
RANGE_DB = 32.0
"""Sound that is this far below the loudest speech is not speech."""
SOFT_DB = 22.0
MIN_PAUSE_S, MIN_PHRASE_S = 0.22, 0.1
STRESS_GAP_S = 0.3


@dataclass(frozen=True, eq=False)
class Speech:
    """Times are seconds from the clip's first frame.

    phrases: (n, 2) starts and ends. stresses: (m, 2) times, and strengths from 0 to 1.
    times, effort: (k,) how loud the voice is, from 0 to 1, within the phrases.
    """

    phrases: Array
    stresses: Array
    times: Array
    effort: Array
    end_s: float


def hear(sounds: Sequence[Sound]) -> Speech:
    """The speech of sounds that are laid on one timeline."""
    parts = []
    for sound in sounds:
        with reading(sound.path) as file:
            status = file.stat()
            # Blender counts a strip from its sound's first sample, and has placed the strip by that sample's time.
            start_s = 0.0 if sound.length_s is None else None
            whole = _hear_file(file, start_s, (status.st_ino, status.st_mtime_ns, status.st_size))
        first = sound.skip_s
        last = max(first, whole.end_s if sound.length_s is None else min(whole.end_s, first + sound.length_s))
        shift, phrases = sound.start_s - first, np.clip(whole.phrases, first, last)
        stressed, heard = ((first <= times) & (times < last) for times in (whole.stresses[:, 0], whole.times))
        phrases, stresses = phrases[phrases[:, 0] < phrases[:, 1]] + shift, whole.stresses[stressed] + [shift, 0]
        parts.append((phrases, stresses, whole.times[heard] + shift, whole.effort[heard], [last + shift]))
    phrases, stresses, times, effort, ends = map(np.concatenate, zip(*parts, strict=True))
    order = times.argsort(kind="stable")
    return Speech(phrases, stresses, times[order], effort[order], float(ends.max()))


@lru_cache(maxsize=64)
def _hear_file(path: Path, start_s: float | None, _version: tuple[int, int, int]) -> Speech:
    speech = find_speech(*loudness(path, start_s))
    if not len(speech.phrases):
        log.info("%s: is silent, so the head rests throughout", path)
    return speech


def loudness(path: PathLike, start_s: float | None = 0.0) -> tuple[Array, float]:
    """(n,) decibels in the band of the voice, at `RATE_HZ`, and the sound's seconds.

    `start_s` and the NaN where the file has no sound are as in `read_sound`.
    """
    from ..media.sound import read_sound

    hop = SAMPLES_HZ // RATE_HZ
    taper, pitches = np.hanning(3 * hop), np.fft.rfftfreq(3 * hop, 1 / SAMPLES_HZ)
    voice = (VOICE_HZ[0] <= pitches) & (pitches <= VOICE_HZ[1])
    powers, rest, samples = [], np.zeros(hop), 0
    for (block,) in read_sound(path, SAMPLES_HZ, "mono", start_s):
        rest, samples = np.concatenate([rest, block]), samples + len(block)
        if len(rest) >= len(taper):
            spectra = np.fft.rfft(sliding_window_view(rest, len(taper))[::hop] * taper)
            powers.append((np.abs(spectra[:, voice]) ** 2).sum(axis=1) * 2 / len(taper) / (taper @ taper))
            rest = rest[len(spectra) * hop :]
    if not powers:
        raise KinemeError(f"{path}: holds next to no sound")
    return 10 * np.log10(np.concatenate(powers) + 1e-12), samples / SAMPLES_HZ


def find_speech(decibels: Array, seconds: float) -> Speech:
    """From loudness at `RATE_HZ`. The threshold follows the recording's own level and noise."""
    times = (np.arange(len(decibels)) + 0.5) / RATE_HZ
    # Where there is no sound at all, nothing is learnt about how quiet the recording's pauses are.
    recorded, decibels = np.isfinite(decibels).sum(), np.nan_to_num(decibels, nan=SILENCE_DB)
    syllables = ramped(np.maximum(decibels, SILENCE_DB), 0.15 * RATE_HZ)
    audible = decibels[decibels > SILENCE_DB]
    if not len(audible):
        return Speech(np.empty((0, 2)), np.empty((0, 2)), times, np.zeros(len(times)), seconds)
    noise, loud = np.percentile(audible, 8), np.percentile(np.maximum(syllables, np.median(audible)), 99)
    above_noise = noise + max(4, 0.2 * (loud - noise)) if loud - noise > 8 else SILENCE_DB
    if len(audible) < 0.95 * recorded:
        # Where the pauses are true silence, the softest sound may well be speech.
        above_noise = min(above_noise, loud - SOFT_DB)
    threshold = max(loud - RANGE_DB, above_noise)
    starts, ends = runs(decibels > threshold)
    pauses = starts[1:] - ends[:-1] >= MIN_PAUSE_S * RATE_HZ
    phrases = np.stack([np.r_[starts[:1], starts[1:][pauses]], np.r_[ends[:-1][pauses], ends[-1:]]], axis=1) / RATE_HZ
    phrases = phrases[phrases[:, 1] - phrases[:, 0] >= MIN_PHRASE_S]

    effort = np.clip((syllables - threshold) / max(loud - threshold, 1), 0, 1) * during(phrases, times)
    reach = round(STRESS_GAP_S * RATE_HZ)
    # The slope parts equal neighbours, so that a level sound is stressed where it begins.
    marked = np.pad(syllables.round(1) - times * 1e-9, reach, constant_values=-np.inf)
    peaks = (sliding_window_view(marked, 2 * reach + 1).argmax(axis=1) == reach) & (effort > 0.5)
    strengths = np.clip(2 * (effort - ramped(effort, 2.5 * RATE_HZ)), 0.3, 1) * effort
    return Speech(phrases, np.stack([times[peaks], strengths[peaks]], axis=1), times, effort, seconds)


def during(stretches: Array, times: Array) -> Array:
    """(times,) whether each of the rising times lies in one of the (n, 2) stretches, which may overlap."""
    starts, ends = (np.bincount(times.searchsorted(edges), minlength=len(times) + 1) for edges in stretches.T)
    return np.asarray(np.cumsum(starts - ends)[:-1] > 0)
