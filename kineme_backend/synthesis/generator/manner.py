"""A manner says how a few seconds of motion are performed, whatever their kinemes.

Its numbers are the log speeds of pitch, yaw and roll; the log sharpness of their changes; the log share of pauses; and
the coupling of pitch with yaw, yaw with roll, and roll with pitch.
"""

import numpy as np

from ...core.arrays import Array
from ...kinemes.settings import CodebookSettings
from .senses import HISTORY

MANNER = 8
PAUSES = 4
PHRASE_S = 3.0
"""About how long one manner lasts."""
PERSISTENCE = 0.3
"""The correlation of one phrase's manner with the next."""
PERSONA_PHRASES = 4
"""How many phrases a persona lasts on average."""


def phrase_frames(settings: CodebookSettings) -> int:
    return max(round(PHRASE_S * settings.rate_hz), HISTORY)


def manner_of(angles: Array) -> Array:
    """(n, frames, 3) degrees as (n, MANNER) manners."""
    velocity = np.diff(np.ascontiguousarray(angles.transpose(2, 0, 1)))
    speeds, changes = np.abs(velocity).mean(axis=2) + 0.003, np.abs(np.diff(velocity)).mean(axis=2) + 0.001
    sharpness = 2 * np.log(changes.sum(axis=0) / speeds.sum(axis=0))
    overall = np.linalg.norm(velocity, axis=0) + 0.01
    pauses = np.log(np.log(overall.mean(axis=1)) - np.log(overall).mean(axis=1) + 0.02)
    units = velocity / np.sqrt((velocity**2).mean(axis=2, keepdims=True) + 1e-4)
    coupling = (units * np.roll(units, -1, axis=0)).mean(axis=2)
    return np.vstack([np.log(speeds), sharpness, pauses, coupling]).T


def luck(hops: int, settings: CodebookSettings, rng: np.random.Generator) -> tuple[Array, Array]:
    """For each hop, (MANNER,) standard normal numbers that last a phrase, and a uniform one that lasts several."""
    times = np.arange(hops) * settings.hop / settings.rate_hz
    normals, uniforms, ends = [rng.standard_normal(MANNER)], [rng.random()], [rng.random() * PHRASE_S]
    while ends[-1] < times[-1]:
        normals.append(PERSISTENCE * normals[-1] + np.sqrt(1 - PERSISTENCE**2) * rng.standard_normal(MANNER))
        uniforms.append(rng.random() if rng.random() < 1 / PERSONA_PHRASES else uniforms[-1])
        ends.append(ends[-1] + PHRASE_S * rng.uniform(0.7, 1.5))
    phrases = np.searchsorted(ends, times)
    return np.array(normals)[phrases], np.array(uniforms)[phrases]
