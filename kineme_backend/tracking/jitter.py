"""Tracker jitter taken out, with no lag and with nods kept."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array, runs
from ..core.signals import smooth
from ..motion import HeadMotion

LEAST_HZ = 80
POSTURE_HZ = 1.2
FASTEST_HZ = 6.5
LEAST_JITTER = 0.3
"""Degrees, or pixels. Part of a tracker's jitter is as slow as a nod, so it cannot all be measured from the track."""


def remove_jitter(motion: HeadMotion) -> HeadMotion:
    """The same samples and gaps. What is too fast for a head goes; so does what is quick but no larger than jitter."""
    angles = motion.angles.copy()
    position = None if motion.position is None else motion.position.copy()
    for values in (angles,) if position is None else (angles, position):
        for start, end in zip(*runs(np.isfinite(values).all(axis=1)), strict=True):
            times, first, back = np.unique(motion.times[start:end], return_index=True, return_inverse=True)
            if len(times) > 3:
                values[start:end] = _steadied(times, values[start:end][first])[back]
    return replace(motion, angles=angles, position=position)


def _steadied(times: Array, values: Array) -> Array:
    from scipy.interpolate import CubicSpline
    from scipy.signal import butter, sosfiltfilt

    even, step_s = np.linspace(times[0], times[-1], len(times) + int(np.ptp(times) * LEAST_HZ), retstep=True)
    raw, padding = CubicSpline(times, values)(even), min(len(even) - 1, int(1 / step_s))
    slow, possible = (
        sosfiltfilt(butter(4, hz, fs=1 / step_s, output="sos"), raw, axis=0, padlen=padding)
        for hz in (POSTURE_HZ, FASTEST_HZ)
    )
    jitter = np.maximum(2.2 * np.median(abs(raw - possible), axis=0), LEAST_JITTER)
    quick = possible - slow
    power = smooth(quick**2, 0.12 / step_s, "symmetric")
    kept = power**3 / (power**3 + jitter**6)
    return CubicSpline(even, slow + kept * quick)(times)
