"""Motion that is made of known one-second shapes."""

import numpy as np

from kineme_backend.motion import HeadMotion
from tests.seeds import seeded

SHAPES = {
    "still": lambda t: np.outer(t, [0, 0, 0]),
    "nod down": lambda t: np.outer(np.sin(np.pi * t) ** 2, [-10, 0, 0]),
    "nod up": lambda t: np.outer(np.sin(np.pi * t) ** 2, [10, 0, 0]),
    "sweep left": lambda t: np.outer(np.sin(np.pi * t / 2) ** 2, [0, 20, 0]),
    "sweep right": lambda t: np.outer(np.sin(np.pi * t / 2) ** 2, [0, -20, 0]),
    "sway right": lambda t: np.outer(np.sin(np.pi * t) ** 2, [0, 0, 10]),
}


def planted(count, rate_hz=30, seed=0, posture=(0, 0, 0)):
    """`count` clips of one shape each, and the shapes' names."""
    rng = seeded(seed)
    names = [list(SHAPES)[index % len(SHAPES)] for index in range(count)]
    times = np.arange(rate_hz + 1) / rate_hz
    clips = [SHAPES[name](times) * rng.uniform(0.9, 1.1) + rng.normal(0, 0.05, (len(times), 3)) for name in names]
    return [HeadMotion(times, clip + posture) for clip in clips], names


def wandering(seconds, seed=0):
    rng = seeded(seed)
    times = np.arange(round(seconds * 30)) / 30
    waves = np.sin(2 * np.pi * rng.uniform(0.1, 1.5, (8, 1, 3)) * times[:, None] + rng.uniform(0, 7, (8, 1, 3)))
    return HeadMotion(times, 3 * waves.sum(axis=0))


def oscillating(axis, rng, degrees=(6, 30), rates_hz=(1.5, 4)):
    """A second that goes to and fro throughout or for two cycles, at any phase, with noise, drift and a second axis."""
    rate_hz, frequency = rng.choice([24, 30, 60, 120]), rng.uniform(*rates_hz)
    times, length = np.arange(rate_hz + 1) / rate_hz, min(rng.choice([2 / frequency, 1]), 1)
    phases = 2 * np.pi * (frequency * np.clip(times - rng.uniform(0, 1 - length), 0, length) + rng.random())
    angles = np.outer(np.sin(phases) * rng.uniform(*degrees) / 2, np.roll([1, rng.uniform(-0.2, 0.2), 0], axis))
    return HeadMotion(times, angles + np.outer(times, rng.uniform(-1, 1, 3)) + rng.normal(0, 0.05, angles.shape))
