"""Measures of motion, a take of known size, and a voice with known phrases."""

from dataclasses import replace

import numpy as np
import soundfile
from scipy.ndimage import gaussian_filter1d
from scipy.stats import zscore

from kineme_backend.api.generation import generate, generate_many
from kineme_backend.motion import HeadMotion
from kineme_backend.synthesis.direction import Direction
from tests.seeds import SEED, seeded

PHRASES = [(1.0, 3.0), (4.0, 5.5), (6.5, 9.0)]
JITTER_DEG = 0.03
"""About that of motion capture."""


def directed(*args, **controls):
    """A `Direction` whose seed is one of this run's set."""
    direction = Direction(*args, **controls)
    return replace(direction, seed=SEED + direction.seed)


def angles(*args, model=None, **controls):
    return generate(directed(*args, **controls), model).motion.angles


def takes(count, *args, **controls):
    """(count, frames, 3) degrees, each with another seed."""
    directions = [directed(*args, seed=seed, **controls) for seed in range(count)]
    return np.array([performance.motion.angles for performance in generate_many(directions)])


def restless(seconds, size=(4, 4, 2), pose=(0, 0, 0), fps=30, seed=0):
    """Swings of about a second, now larger and now smaller. `size` is each axis's standard deviation in degrees."""
    swings, vigour, jitter = seeded(seed).standard_normal((3, round(seconds * fps), 3))
    swings = gaussian_filter1d(swings, 0.15 * fps, axis=0)
    motion = zscore(swings) * np.exp(0.4 * zscore(gaussian_filter1d(vigour, fps, axis=0)))
    return HeadMotion.at_rate(zscore(motion) * size + pose + JITTER_DEG * jitter * np.sign(size), fps)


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
    sound = level * (tone * syllables * speaking(times) + noise * seeded(0).standard_normal(len(times)))
    soundfile.write(path, np.tile(sound[:, None], channels), rate_hz, **options)
    return path
