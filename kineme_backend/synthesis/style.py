"""A style vector says how a phrase of a few seconds is performed, whatever its kinemes.

In order, its numbers are: the log speeds of pitch, yaw and roll; the log sharpness of their changes; the log share of
holds; the coupling of pitch with yaw, yaw with roll, and roll with pitch; each axis's log size for its speed; each
axis's own sharpness; the log grain, which is the jerk for the acceleration; and the log peak of the acceleration.
"""

import numpy as np

from ..core.arrays import Array
from ..kinemes.settings import CodebookSettings

STYLE = 16
SPEEDS, SHARPNESS, HOLDS, SIZES = slice(3), 3, 4, slice(8, 11)
PHRASE_S = 2.0
LEAST_PHRASE = 25
"""Frames."""


def phrase_frames(settings: CodebookSettings) -> int:
    return max(round(PHRASE_S * settings.rate_hz), LEAST_PHRASE)


def style_of(angles: Array) -> Array:
    """(n, frames, 3) degrees as (n, STYLE) style vectors."""
    series = np.ascontiguousarray(angles.transpose(2, 0, 1))
    velocity = np.diff(series)
    speeds, changes, jerks = (
        np.abs(np.diff(velocity, n)).mean(axis=2) + floor for n, floor in enumerate((0.003, 0.001, 0.001))
    )
    sharpness = 2 * np.log(changes.sum(axis=0) / speeds.sum(axis=0))
    overall = np.linalg.norm(velocity, axis=0) + 0.01
    holds = np.log(np.log(overall.mean(axis=1)) - np.log(overall).mean(axis=1) + 0.02)
    units = velocity / np.sqrt((velocity**2).mean(axis=2, keepdims=True) + 1e-4)
    coupling = (units * np.roll(units, -1, axis=0)).mean(axis=2)
    sizes = np.log((series.std(axis=2) + 0.015) / speeds)
    own_sharpness = 2 * np.log(changes / speeds) - sharpness
    grain = 3 * np.log(jerks.sum(axis=0) / changes.sum(axis=0))
    peaks = np.log((np.linalg.norm(np.diff(velocity), axis=0).max(axis=1) + 0.003) / changes.sum(axis=0))
    return np.vstack([np.log(speeds), sharpness, holds, coupling, sizes, own_sharpness, grain, peaks]).T
