"""Simulated people with known habits, for the studies' benchmarks and tests."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from kineme_backend.core.arrays import Array
from kineme_backend.motion import HeadMotion

RATE_HZ = 30
_TIMES = np.arange(RATE_HZ) / RATE_HZ
_BUMP, _SHAKE = np.sin(np.pi * _TIMES) ** 2, np.sin(6 * np.pi * _TIMES) * np.sin(np.pi * _TIMES)
GESTURES = {
    "still": np.zeros((RATE_HZ, 3)),
    "nod down": np.outer(_BUMP, [-10, 0, 0]),
    "glance left": np.outer(_BUMP, [0, 14, 0]),
    "glance right": np.outer(_BUMP, [0, -14, 0]),
    "sway right": np.outer(_BUMP, [0, 0, 9]),
    "shake, repeated": np.outer(_SHAKE, [0, 8, 0]),
}


@dataclass(frozen=True)
class Person:
    """shares: of each of `GESTURES`. size: the factor on all of them. pose: the usual one, in degrees."""

    shares: Array
    size: float
    pose: Array

    @classmethod
    def draw(cls, rng: np.random.Generator, factors: Mapping[str, float] | None = None) -> "Person":
        """`factors` plant an effect: they make some gestures more or less frequent."""
        shares = rng.dirichlet([40, 12, 12, 12, 12, 8]) * [(factors or {}).get(name, 1) for name in GESTURES]
        return cls(shares / shares.sum(), rng.lognormal(0, 0.15), rng.normal(0, 2, 3))

    def record(self, seconds: int, rng: np.random.Generator) -> HeadMotion:
        gestures = np.array(list(GESTURES.values()))[rng.choice(len(GESTURES), seconds, p=self.shares)]
        angles = (gestures * self.size * rng.uniform(0.8, 1.2, (seconds, 1, 1))).reshape(-1, 3)
        times = np.arange(len(angles)) / RATE_HZ
        drift = np.sin(2 * np.pi * (times[:, None, None] * rng.uniform(0.02, 0.4, (3, 4)) + rng.random((3, 4))))
        return HeadMotion(times, angles + self.pose + 0.6 * drift.sum(axis=2) + rng.normal(0, 0.05, angles.shape))
