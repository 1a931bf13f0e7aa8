"""The notes that reshape the take's own movement. Each function returns the (n, 3) degrees to add to an excerpt."""

import numpy as np

from ...core.arrays import Array
from ..curves import ease, posture_of, spline
from .excerpt import Excerpt
from .kinds import Hit, Pose, Scale
from .transitions import Extent, transition_s

POSTURE_HZ = 30.0
SCALE_EASE_S = 0.8
HOLD_SPEED = 0.2
"""The share of its speed that the head keeps in a hold."""
BRAKE_S = 0.45
"""The head takes this long to slow down for a hold or a pose, and to get going again."""
DAMPING, DAMPED_DEG = 0.85, 12.0
"""The share of the take's movement that is lost near a pose, on an axis that is moved by well over this much."""
HIT_DEG, LARGEST_HIT_DEG = 4.0, 7.0
HIT_EASE_S, HIT_REACH_S = 0.48, 0.6
"""The take gives way for this long on either side of a hit, and nothing further away than this changes."""
ROUNDING = 0.6
"""Of the way that the take goes in 0.1 s, over which it is brought to rest for a hit."""


def scaled(note: Scale, excerpt: Excerpt, extent: Extent) -> Array:
    change = (excerpt.angles - _posture(excerpt)) * (np.array(note.factors) - 1)
    eases = (
        transition_s(stops, SCALE_EASE_S, _degrees(change[np.abs(excerpt.times - time).argmin()]))
        for stops, time in ((extent.before, extent.start), (extent.after, extent.end))
    )
    return extent.eased(change, excerpt.times, *eases)


def _posture(excerpt: Excerpt) -> Array:
    times = excerpt.times - excerpt.times[0]
    grid = np.arange(int(times[-1] * POSTURE_HZ) + 2) / POSTURE_HZ
    even = np.column_stack([np.interp(grid, times, column) for column in excerpt.angles.T])
    return spline(posture_of(even, POSTURE_HZ), times * POSTURE_HZ)


def held(excerpt: Excerpt, extent: Extent) -> Array:
    return _slowed(excerpt, extent, HOLD_SPEED, None)


def posed(note: Pose, excerpt: Excerpt, extent: Extent) -> Array:
    return _slowed(excerpt, extent, 0.0 if note.start < note.end else 1.0, np.array(note.angles))


def _slowed(excerpt: Excerpt, extent: Extent, speed: float, pose: Array | None) -> Array:
    """With this share of its speed during the note, which begins in `pose`, or else where the take is.

    Slowing the velocity, where a cross-fade would blend poses, keeps the take's own detail on the way in and out.
    """
    times, angles = excerpt.times, excerpt.angles
    first, last = times.searchsorted(extent.start), times.searchsorted(extent.end, "right") - 1
    if first > last:
        return np.zeros_like(angles)
    braking = extent.weights((times[1:] + times[:-1]) / 2, BRAKE_S, BRAKE_S)
    change = np.zeros_like(angles)
    change[1:] = ((speed - 1) * braking * np.diff(angles, axis=0)).cumsum(axis=0)
    change += (0 if pose is None else pose - angles[first]) - change[first]
    free = 1 - extent.weights(times, BRAKE_S, BRAKE_S) * (speed < 1)
    eases = []
    for stops, side, edge, offset in (
        (extent.before, slice(first), first, change[0].copy()),
        (extent.after, slice(last + 1, None), last, change[-1].copy()),
    ):
        # On top of a large offset, the take's own swings would carry the head far past the pose.
        swings = angles[side] + change[side] - angles[edge] - change[edge]
        change[side] -= DAMPING * np.tanh(np.abs(offset) / DAMPED_DEG) * free[side] * swings
        eases.append(transition_s(stops, 0.7 + 0.16 * _degrees(offset) ** 0.5, _degrees(offset)))
    return extent.eased(change, times, *eases)


def hit(note: Hit, excerpt: Excerpt) -> Array:
    """A slight lift of the chin, a dip and a slower recovery.

    Added to a head that is rising or falling, the dip would bottom out early or late. So wherever the take is lower
    than at the hit, it is first raised to that level.
    """
    time, pitch = excerpt.snapped(note.start), excerpt.angles[:, 0]
    since = excerpt.times - time
    above = pitch - np.interp(0, since, pitch)
    rounding = ROUNDING * np.abs(above[np.abs(since) < 0.1 + 1e-6]).max(initial=1.0)
    raised = np.maximum(above, 0) ** 3 / (above**2 + rounding**2) - above
    raised *= ease(1 - np.abs(since) / HIT_EASE_S) * min(4 * note.size, 1)
    # Amid large movement an accent must be larger to be seen.
    depth = note.size * np.clip(1.2 * raised.max(), HIT_DEG, LARGEST_HIT_DEG)
    dip = _pulse(since / (0.33 + 0.2 * np.clip(since, -1, 1))) - 0.2 * _pulse((since + 0.34) / 0.26)
    return np.outer(raised - depth * dip, (1, 0, 0))


def _pulse(x: Array) -> Array:
    """1 at 0, and 0 beyond -1 and 1, with continuous jerk."""
    return np.asarray(np.maximum(1 - x**2, 0) ** 4)


def _degrees(angles: Array) -> float:
    return float(np.linalg.norm(angles))
