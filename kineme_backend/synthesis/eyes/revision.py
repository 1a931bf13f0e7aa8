"""The gaze of a take whose head has been changed."""

import numpy as np

from ...core.arrays import Array
from ...core.signals import smooth
from ..ticks import Ticks, beginnings, count, highest, latest, widened
from .attention import SHORTEST_LOOK_S
from .fixations import SHORTEST_S, Fixations, saccades, without_nods

LASTING_S = 0.8
"""A change that is undone within this time, as by each stroke of a nod, does not take the gaze along."""
LEAVING_DEG, FURTHER_DEG = (10.0, 20.0), (8.0, 3.0)
"""The gaze goes with a head that now faces this far from it, if that is this much further than it did."""
TURNED_DEG = 18.0
"""So it does where the head is turned by this much, whichever way."""
LEAD_S = 0.3
JUMP_DEG = 2.0
"""From one tick to the next, in a saccade."""
SHIFTS_HZ, SHIFT_DEG = 0.9, 2.5


def redirected(ticks: Ticks, gaze: Array, faced: Array, change: Array, changed: Array) -> tuple[Fixations, Array]:
    """Fixations, and for each whether it replaces the old gaze. The others only say where that was.

    gaze, faced: (ticks, 2) degrees in which the eyes looked and the head faced. change: what is added to the latter.
    changed: (ticks,) where the take may change.
    """
    old, new, lasting = without_nods(faced), without_nods(faced + change), _lasting(change)
    allowed = widened(~widened(~changed, 2 * SHORTEST_S, 0), LEAD_S, 0)
    # Unsmoothed, the take's own swings would break a note's turn into several.
    rows, aims = saccades(ticks, smooth(new, count(0.1)), SHIFTS_HZ, beginnings(~allowed))
    now = np.minimum(rows + count(SHORTEST_S), len(ticks) - 1)
    # The old gaze moves by itself, so it must suit the head both as a fixation begins and as the head arrives.
    offsets = np.array([(old + lasting)[aims], old[aims]])[:, None] - gaze[[now, aims]]
    distance, was = np.linalg.norm((offsets + 180) % 360 - 180, axis=-1)
    further = distance > was + np.interp(distance, LEAVING_DEG, FURTHER_DEG)
    left = (distance > LEAVING_DEG[0]) & (further | (np.hypot(*lasting[aims].T) > TURNED_DEG))
    taken = left.any(axis=0) & allowed[now]
    targets = new[aims] + SHIFT_DEG * (ticks.draws("fixations", 2)[:, rows].T - 0.5)
    rows, kept = _with_old_saccades(rows, taken, gaze, allowed, changed)
    return Fixations(ticks, rows, np.where(taken[kept, None], targets[kept], gaze[rows])), taken[kept]


def _with_old_saccades(rows: Array, taken: Array, gaze: Array, allowed: Array, changed: Array) -> tuple[Array, Array]:
    """The rows of the saccades, and which of them are left.

    If the old gaze jumps just before it is taken over, or just after it is given back, the eyes would twitch there and
    on again. So they change over at that jump instead.
    """
    jumps = beginnings(np.hypot(*np.diff(gaze, axis=0, append=gaze[-1:]).T) > JUMP_DEG)
    before, after = latest(jumps)[rows], len(jumps) - 1 - latest(jumps[::-1])[::-1][rows]
    reach = count(SHORTEST_LOOK_S)
    early = beginnings(taken) & (rows - before <= reach) & allowed[before]
    late = beginnings(~taken) & (after - rows <= reach) & changed.take(after + count(SHORTEST_S), mode="clip")
    rows = np.select([early, late], [before, after], rows)
    # A saccade that was moved takes the place of those that it passed.
    kept = rows > np.maximum.accumulate(np.r_[-1, np.where(late, rows, -1)[:-1]])
    kept &= rows < np.minimum.accumulate(np.r_[np.where(kept, rows, np.inf)[1:], np.inf][::-1])[::-1]
    return rows[kept], kept


def _lasting(change: Array) -> Array:
    """(ticks, 2) as much of the degrees as stays on one side of 0 for `LASTING_S`: a morphological opening."""
    reach = count(LASTING_S / 2)

    def opened(values: Array) -> Array:
        return highest(-highest(-values.clip(0), reach), reach)

    return np.column_stack([opened(column) - opened(-column) for column in change.T])
