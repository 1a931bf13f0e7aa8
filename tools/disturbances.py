"""Made-up trackers, filters, manners and voices, from which the shipped recogniser learns its limits."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.io import wavfile
from scipy.ndimage import uniform_filter1d
from scipy.signal import butter, filtfilt, lfilter, savgol_filter

from kineme_backend.core.arrays import Array
from kineme_backend.core.signals import smooth
from kineme_backend.emotion.excerpts import RATE_HZ
from kineme_backend.motion import HeadMotion

JITTER_DEG, SLIGHT_JITTER_DEG = (0.05, 0.5), (0.02, 0.15)
ZERO_DEG = (8, 5, 3)
"""How far a camera's or a sensor's zero strays, in pitch, yaw and roll."""
VOICE_S, SAMPLES_HZ = 8, 8000


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def tracked(motion: HeadMotion, rng: Generator) -> HeadMotion:
    """With a tracker's jitter, and then mostly with one of the usual smoothing filters."""
    return replace(motion, angles=_filtered(_jittered(motion.angles, JITTER_DEG, rng), rng))


def well_tracked(motion: HeadMotion, rng: Generator) -> HeadMotion:
    """With so little jitter and smoothing that it passes for motion capture."""
    return replace(motion, angles=smooth(_jittered(motion.angles, SLIGHT_JITTER_DEG, rng), rng.uniform(0.15, 0.9)))


def _jittered(angles: Array, sizes: tuple[float, float], rng: Generator) -> Array:
    """The jitter has any colour, and comes and goes."""
    memory, spells = rng.uniform(0, 0.95), smooth(rng.normal(size=(len(angles), 1)), 4.0)
    noise = lfilter([np.sqrt(1 - memory**2)], [1, -memory], rng.normal(size=angles.shape), axis=0)
    size = log_uniform(rng, *sizes) * np.exp(rng.normal(0, 0.3, 3) + rng.random() * spells / spells.std())
    return np.asarray(angles + size * noise)


def _filtered(angles: Array, rng: Generator) -> Array:
    match rng.choice(["none", "gaussian", "mean", "savgol", "butterworth"], p=[0.25, 0.36, 0.13, 0.13, 0.13]):
        case "gaussian":
            return smooth(angles, log_uniform(rng, 0.5, 2.5))
        case "mean":
            return np.asarray(uniform_filter1d(angles, rng.integers(2, 8), axis=0, mode="nearest"))
        case "savgol":
            return np.asarray(savgol_filter(angles, 2 * rng.integers(2, 7) + 1, 2, axis=0))
        case "butterworth":
            return np.asarray(filtfilt(*butter(rng.integers(1, 5), rng.uniform(2, 9), fs=RATE_HZ), angles, axis=0))
    return angles


def moved(motion: HeadMotion, rng: Generator) -> HeadMotion:
    """About another zero."""
    return replace(motion, angles=motion.angles - motion.angles.mean(axis=0) + rng.normal(0, ZERO_DEG))


def restrained(motion: HeadMotion, rng: Generator) -> HeadMotion:
    """As someone might move who keeps to a camera: less on each axis, and with less slow drift."""
    centred = motion.angles - motion.angles.mean(axis=0)
    quick = centred - rng.uniform(0, 0.9) * smooth(centred, log_uniform(rng, 3, 12))
    return moved(replace(motion, angles=quick * log_uniform(rng, 0.3, 1.3) * np.exp(rng.normal(0, 0.4, 3))), rng)


def write_voice(path: Path, rng: Generator) -> Path:
    """Phrases of buzzed syllables, some louder than others, between pauses."""
    parts = [np.zeros(round(rng.uniform(0, 1.2) * SAMPLES_HZ))]
    while sum(map(len, parts)) < VOICE_S * SAMPLES_HZ:
        for _ in range(rng.integers(4, 16)):
            parts.append(log_uniform(rng, 0.2, 1) * np.hanning(round(rng.uniform(0.13, 0.33) * SAMPLES_HZ)) ** 0.5)
        parts.append(np.zeros(round(log_uniform(rng, 0.25, 1.5) * SAMPLES_HZ)))
    level = np.concatenate(parts)[: VOICE_S * SAMPLES_HZ]
    phases = 2 * np.pi * rng.uniform(100, 240) * np.arange(len(level)) / SAMPLES_HZ
    wavfile.write(path, SAMPLES_HZ, (0.2 * level * sum(np.sin(n * phases) / n for n in range(1, 6))).astype(np.float32))
    return path
