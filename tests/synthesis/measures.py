"""Measures of motion, and a voice with known phrases."""

import numpy as np
import soundfile

from kineme_backend.synthesis.direction import Direction
from kineme_backend.synthesis.generation import generate

PHRASES = [(1.0, 3.0), (4.0, 5.5), (6.5, 9.0)]


def angles(*args, model=None, **controls):
    return generate(Direction(*args, **controls), model).motion.angles


def speed(degrees, fps=30):
    return np.linalg.norm(np.gradient(degrees, axis=-2), axis=-1) * fps


def jerk(degrees):
    return np.linalg.norm(np.diff(degrees, 3, axis=-2), axis=-1)


def speaking(times):
    return np.any([(start <= times) & (times < end) for start, end in PHRASES], axis=0)


def write_voice(path, rate_hz=16_000, level=0.3, noise=0.0, channels=1, stress_s=None, **options):
    """Ten seconds, with four syllables a second during `PHRASES`."""
    times = np.arange(10 * rate_hz) / rate_hz
    tone = sum(np.sin(2 * np.pi * 140 * n * times) / n for n in range(1, 6)) / 2
    syllables = 0.3 + 0.7 * np.sin(4 * np.pi * times) ** 2
    if stress_s:
        syllables *= 0.3 + 0.7 * np.exp(-(((times - stress_s) / 0.1) ** 2))
    sound = level * (tone * syllables * speaking(times) + noise * np.random.default_rng(0).standard_normal(len(times)))
    soundfile.write(path, np.tile(sound[:, None], channels), rate_hz, **options)
    return path
