"""History features: what the network knows of its last second of motion. Fitting and sampling both use them."""

from functools import cache

import numpy as np

from ...core.arrays import Array

HISTORY = 25
"""Frames."""
STEP = 3
"""Frames that are predicted together."""
RECENT = 6
"""The last velocities, from which the next ones are extrapolated."""
SIGNED, LOGS, COUPLINGS = 36, 15, 6
FEATURES = SIGNED + LOGS + COUPLINGS
SPEEDS = slice(SIGNED + LOGS - 3, SIGNED + LOGS)
"""The features that are each axis's log mean squared speed."""
POSE = slice(SIGNED - 3, SIGNED)
"""Those that are the latest pose."""
RECENT_VELOCITIES = np.kron(np.diff(np.eye(HISTORY), axis=0)[::-1][:RECENT], np.eye(3)).T.astype(np.float32)
"""(HISTORY * 3, RECENT * 3): from a history to its last velocities, the latest first."""

_STRETCHES = (1, 4, 7, 11, 16, HISTORY - 1)
"""Velocity is averaged between these numbers of frames ago."""


def history_features(histories: Array) -> tuple[Array, Array]:
    """(..., HISTORY * 3) degrees as (..., FEATURES) features and the (..., STEP * 3) jerk scale, in single precision.

    The jerk scale is each axis's recent jerk, which is the unit of what happens next. In that unit, a hold and a burst
    look much alike, so one small network serves for both.
    """
    signed, series, squares, floors, divisors = _tables()
    logs = np.log(np.square(histories @ series) @ squares + floors)
    units = np.exp(logs @ divisors)
    shapes = np.arcsinh((histories @ signed) * units[..., :SIGNED])
    return np.concatenate([shapes, logs[..., :LOGS], units[..., SIGNED : -3 * STEP]], axis=-1), units[..., -3 * STEP :]


@cache
def _tables() -> tuple[Array, ...]:
    """Every feature is a few matrix products away, because numpy's cost here is by the call."""
    poses, axes = np.eye(HISTORY), np.eye(3)
    velocity, acceleration, jerk = (np.diff(poses, order, axis=0)[::-1] for order in (1, 2, 3))
    stretches = [velocity[a:b].mean(axis=0) for a, b in zip((0, *_STRETCHES), _STRETCHES, strict=False)]
    signed = np.vstack([jerk[:4], acceleration[0], np.array(stretches) / 0.3, poses[-1] / 20])
    # Coarser series say as much about energy and coupling, in fewer numbers.
    travel, swerve = (poses[2:] - poses[:-2])[::-2] / 2, np.diff(poses[::-2], 2, axis=0) / 4
    pairs = axes + np.roll(axes, 1, axis=1)
    series = [(jerk[:16], axes), (swerve, axes), (travel, axes), (swerve, pairs), (travel, pairs)]
    taps = np.kron(signed, axes).T, np.vstack([np.kron(*part) for part in series]).T

    # Each energy: its series, how many of that series' samples it remembers, how it mixes the axes, and its floor.
    shared = axes + 0.05
    energies = [(0, 4, shared, 1e-5), (0, 12, axes, 1e-5), (2, 1, axes, 1e-3), (1, 6, axes, 1e-4), (2, 6, axes, 1e-3)]
    energies += [(3, 6, axes, 2e-4), (4, 6, axes, 2e-3)]
    edges = np.cumsum([0, *(3 * len(rows) for rows, _ in series)])
    squares = np.zeros((edges[-1], len(energies), 3))
    for column, (index, memory, mix, _) in enumerate(energies):
        fading = np.exp(-np.arange(len(series[index][0])) / memory)
        squares[edges[index] : edges[index + 1], column] = np.kron(fading[:, None] / fading.sum(), mix)
    floors = np.repeat([floor for *_, floor in energies], 3)

    # Powers of the energies: the units of the signed features, the coupling of each pair of axes, and the jerk scale.
    divisors = np.zeros((len(energies), 3, 14 + STEP, 3))
    divisors[0, :, :5] = -0.5 * axes[:, None]
    for column, (alone, together) in enumerate([(3, 5), (4, 6)], 12):
        divisors[together, :, column], divisors[alone, :, column] = 0.25 * axes, -0.125 * pairs.T
    divisors[0, :, 14:] = 0.5 * axes[:, None]
    tables = *taps, squares.reshape(edges[-1], -1), floors, divisors.reshape(len(floors), -1)
    return tuple(np.ascontiguousarray(table, np.float32) for table in tables)
