"""Phrases, pauses and stresses in a sound, from its loudness, voicing and pitch.

Every decision is local, so that an edit of the sound leaves the rest of a take alone. The phrases and the effort at a
time depend on the sound within 1.7 s, and a stress on that within 2.4 s. Accents and nods use the rest of 3 s.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core.arrays import Array, runs
from ..core.files import reading
from ..core.signals import smooth
from ..progress import log
from .acoustics import RATE_HZ, Loudness, loudness
from .curves import ramped
from .direction import Sound

SILENCE_DB = -85.0
AROUND_S = 1.25
"""The levels of the voice and of the noise are taken from this far on either side."""
RANGE_DB = 32.0
"""Sound that is this far below the loudest around it is not speech."""
SOFT_DB = 22.0
RISE_DB = 5.0
"""A syllable rises this far above a steady sound."""
VOICED = 0.6
"""The least voicing of a vowel."""
VOWEL_S, CONSONANT_S = 0.05, 0.3
"""A vowel lasts this long at least, and the rest of its syllable lies within this of it."""
CREAK_S, CREAK_DB = 1.0, 10.0
"""Sound without a pitch is speech if it is within this time of a vowel, and this level of the loudest around it."""
SYLLABLE_S = 0.16
WHISPER_SYLLABLES, WHISPER_S = 3, 0.5
"""A whisper has this many syllables within this time of one of them, where a breath has one."""
MIN_PAUSE_S, MIN_PHRASE_S = 0.22, 0.1
STRESS_GAP_S, STRESS_AMONG_S = 0.6, 2.0
"""A stress is the most prominent syllable within the first time either way, and is judged against the second's."""
STRESS_DB, STRESS_SEMITONES = 6.0, 4.0
"""A syllable that is this much louder than the others, or this much higher, has a prominence of 1."""
STRENGTHS = (0.5, 1.45), (0.6, 1.0)
"""Prominences, and the strengths of stresses that have them. Even a level line has its stresses."""
RIVAL_S, RIVALLED = 1.1, ((0.1, 0.8), (1.0, 0.35))
"""By how much a syllable within this time is more prominent, and the share of its strength that a stress then keeps."""
MEDIAN_S, LEAP_SEMITONES = 0.14, 8.0
"""A pitch that is briefer than half of this time, or further than this from the voice's own, may be an error."""
TIE_HZ = 1.3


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
        ticks = np.flatnonzero(heard) + round(shift * RATE_HZ)
        # No effort just outside, or interpolation would carry it across the gap to the next sound.
        ticks, effort = np.r_[ticks, ticks[:1] - 1, ticks[-1:] + 1], whole.effort[heard]
        parts.append((phrases, stresses, ticks, np.pad(effort, (0, len(ticks) - len(effort))), [last + shift]))
    phrases, stresses, ticks, efforts, ends = map(np.concatenate, zip(*parts, strict=True))
    ticks, rows = np.unique(ticks, return_inverse=True)
    effort = np.zeros(len(ticks))
    np.maximum.at(effort, rows, efforts)
    return Speech(phrases, stresses, (ticks + 0.5) / RATE_HZ, effort, float(ends.max()))


@lru_cache(maxsize=64)
def _hear_file(path: Path, start_s: float | None, _version: tuple[int, int, int]) -> Speech:
    speech = find_speech(loudness(path, start_s))
    if not len(speech.phrases):
        log.info("%s: is silent, so the head rests throughout", path)
    return speech


def find_speech(sound: Loudness) -> Speech:
    """Speech is what stands above the noise around it, close to a vowel or in a run of whispered syllables."""
    times = (np.arange(len(sound.decibels)) + 0.5) / RATE_HZ
    decibels = np.fmax(sound.decibels, SILENCE_DB)
    syllables = ramped(decibels, 0.15 * RATE_HZ)
    loud = _highest(syllables, AROUND_S)
    threshold = _threshold(sound.decibels, loud)
    phrases = _phrases((decibels > threshold) & _spoken(sound))

    effort = np.clip((syllables - threshold) / np.maximum(loud - threshold, 1), 0, 1) * during(phrases, times)
    prominence = _prominence(sound, syllables)
    # Where the syllables are all alike, a slight beat chooses among them.
    rank = 100 * prominence + 8 * np.cos(2 * np.pi * TIE_HZ * times)
    nuclei = _peaks(10 * prominence, SYLLABLE_S / 2) & (effort > 0.5)
    peaks = nuclei & _peaks(np.where(nuclei, rank, -np.inf), STRESS_GAP_S)
    strengths = np.interp(prominence, *STRENGTHS) * np.interp(_highest(prominence, RIVAL_S) - prominence, *RIVALLED)
    return Speech(phrases, np.stack([times[peaks], strengths[peaks]], axis=1), times, effort, sound.seconds)


def _prominence(sound: Loudness, syllables: Array) -> Array:
    """(n,) how much louder and higher the voice is than in the syllables around. The two count alike."""
    # Pauses count for next to nothing, yet one loud word does not set the level.
    weights = 10 ** (syllables / 40)
    louder = syllables - _mean(_highest(syllables, SYLLABLE_S), weights, STRESS_AMONG_S)
    voiced = 1.0 * _lowest(sound.voicing > VOICED, 0.01)
    reach = round(MEDIAN_S / 2 * RATE_HZ)
    semitones = np.median(sliding_window_view(np.pad(12 * np.log2(sound.pitch_hz), reach, "edge"), 2 * reach + 1), 1)
    higher = (semitones - _mean(semitones, weights * voiced, STRESS_AMONG_S)).clip(-LEAP_SEMITONES, LEAP_SEMITONES)
    return np.asarray(louder / STRESS_DB + ramped(higher * voiced, 0.15 * RATE_HZ) / STRESS_SEMITONES)


def _mean(values: Array, weights: Array, seconds: float) -> Array:
    """(n,) a weighted mean over that much time around each value, or 0 where nothing has any weight."""
    sums, totals = smooth(np.c_[values * weights, weights], np.ones(round(seconds * RATE_HZ) + 1), "reflect").T
    return np.asarray(sums / (totals + 1e-30))


def _threshold(decibels: Array, loud: Array) -> Array:
    """(n,) decibels that part the voice from the noise around it."""
    # Where there is no sound at all, nothing is learnt about how quiet the recording's pauses are.
    level = ramped(np.where(decibels > SILENCE_DB, decibels, np.inf), 0.09 * RATE_HZ)
    noise = np.minimum(_lowest(level, AROUND_S), loud)
    above_noise = noise + np.maximum(4, 0.2 * (loud - noise))
    # Where the pauses are true silence, the softest sound may well be speech.
    silent = _highest(_lowest(decibels <= SILENCE_DB, MIN_PAUSE_S / 2), AROUND_S - MIN_PAUSE_S / 2)
    above_noise = np.where(silent, np.minimum(above_noise, loud - SOFT_DB), above_noise)
    return np.asarray(np.maximum(np.maximum(loud - RANGE_DB, above_noise), SILENCE_DB))


def _spoken(sound: Loudness) -> Array:
    """(n,) whether a syllable is close. A hum has a pitch but does not rise, and a breath rises but has no pitch."""
    decibels = np.fmax(sound.decibels, SILENCE_DB)
    # A click is too short to lift this.
    level = ramped(_lowest(decibels, VOWEL_S / 2), 0.09 * RATE_HZ)
    vowels = _lowest(sound.voicing > VOICED, VOWEL_S / 2)
    risen = _floor(level, AROUND_S) + RISE_DB
    clear = np.where(vowels, level, -np.inf)
    close = _highest(np.where(_whispered(level, vowels), level, clear), CONSONANT_S) > risen
    # A voice often creaks and loses its pitch as a sentence ends, but stays louder than a breath.
    strong = _highest(level, CONSONANT_S) > np.maximum(_highest(level, AROUND_S) - CREAK_DB, risen)
    creaks = strong & (_highest(clear, CREAK_S) > risen)
    return np.asarray(close | creaks)


def _whispered(level: Array, vowels: Array) -> Array:
    """(n,) the peaks of syllables that have no pitch and come in a run."""
    peaks = _peaks(level, SYLLABLE_S / 2) & (level > _floor(level, SYLLABLE_S) + RISE_DB) & ~_highest(vowels, VOWEL_S)
    found, reach = np.flatnonzero(peaks), round(WHISPER_S * RATE_HZ)
    amid = peaks.copy()
    amid[found] = found.searchsorted(found + reach, "right") - found.searchsorted(found - reach) >= WHISPER_SYLLABLES
    return np.asarray(peaks & _highest(amid, CONSONANT_S))


def _phrases(sounding: Array) -> Array:
    """(n, 2) seconds, without the pauses and then the phrases that are too short."""
    starts, ends = runs(sounding)
    pauses = starts[1:] - ends[:-1] >= MIN_PAUSE_S * RATE_HZ
    phrases = np.stack([np.r_[starts[:1], starts[1:][pauses]], np.r_[ends[:-1][pauses], ends[-1:]]], axis=1)
    return np.asarray(phrases[phrases[:, 1] - phrases[:, 0] >= MIN_PHRASE_S * RATE_HZ] / RATE_HZ)


def _floor(level: Array, seconds: float) -> Array:
    """(n,) the level to which the sound falls both before and after, so that a step in the noise is not a rise."""
    reach = round(seconds / 2 * RATE_HZ)
    # A syllable may begin or end the file.
    lowest = _lowest(np.pad(level, reach, "reflect"), seconds / 2)
    return np.asarray(np.maximum(lowest[: -2 * reach], lowest[2 * reach :]))


def _peaks(level: Array, seconds: float) -> Array:
    """(n,) whether nothing is higher within that time."""
    # The slope parts equal neighbours, so that a level sound peaks where it begins.
    marked = level.round(1) - np.arange(len(level)) * 1e-11
    return np.asarray(marked == _highest(marked, seconds))


def _highest(values: Array, seconds: float) -> Array:
    return _running(np.maximum, values, seconds)


def _lowest(values: Array, seconds: float) -> Array:
    return _running(np.minimum, values, seconds)


def _running(extreme: np.ufunc, values: Array, seconds: float) -> Array:
    """(n,) the extreme of the values within that time on either side."""
    reach = round(seconds * RATE_HZ)
    values, width = np.concatenate([values[:1].repeat(reach), values, values[-1:].repeat(reach)]), 1
    while step := min(width, 2 * reach + 1 - width):
        values, width = extreme(values[:-step], values[step:]), width + step
    return values


def during(stretches: Array, times: Array) -> Array:
    """(times,) whether each of the rising times lies in one of the (n, 2) stretches, which may overlap."""
    starts, ends = (np.bincount(times.searchsorted(edges), minlength=len(times) + 1) for edges in stretches.T)
    return np.asarray(np.cumsum(starts - ends)[:-1] > 0)
