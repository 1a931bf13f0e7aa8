"""The gaze of a take whose head has been changed."""

import numpy as np

from ...core.arrays import Array
from ..ticks import Ticks, beginnings, count, highest, widened
from .fixations import SHORTEST_S, Fixations, saccades, without_nods

LASTING_S = 0.8
"""A change that is undone within this time, as by each stroke of a nod, does not take the gaze along."""
LEAVING_DEG, FURTHER_DEG, TURNED_DEG = 10.0, 7.0, 18.0
"""The gaze goes with a head that now faces this far from it, if that is this much further or it is turned this far."""
LEAD_S = 0.3
SHIFTS_HZ, SHIFT_DEG = 0.9, 2.5


def redirected(ticks: Ticks, gaze: Array, faced: Array, change: Array, changed: Array) -> tuple[Fixations, Array]:
    """Fixations, and for each whether it replaces the old gaze. The others only say where that was.

    gaze, faced: (ticks, 2) degrees in which the eyes looked and the head faced. change: what is added to the latter.
    changed: (ticks,) where the take may change.
    """
    old = without_nods(faced)
    new = old + _lasting(change)
    allowed = widened(~widened(~changed, 2 * SHORTEST_S, 0), LEAD_S, 0)
    rows, aims = saccades(ticks, new, SHIFTS_HZ, beginnings(~allowed))
    distance, was = (np.hypot(*((head - gaze + 180) % 360 - 180)[aims].T) for head in (new, old))
    taken = allowed.take(rows + count(SHORTEST_S), mode="clip") & (distance > LEAVING_DEG)
    taken &= (distance > was + FURTHER_DEG) | (np.hypot(*(new - old)[aims].T) > TURNED_DEG)
    targets = new[aims] + SHIFT_DEG * (ticks.draws("fixations", 2)[:, rows].T - 0.5)
    return Fixations(ticks, rows, np.where(taken[:, None], targets, gaze[rows])), taken


def _lasting(change: Array) -> Array:
    """(ticks, 2) as much of the degrees as stays on one side of 0 for `LASTING_S`: a morphological opening."""
    reach = count(LASTING_S / 2)

    def opened(values: Array) -> Array:
        return highest(-highest(-values.clip(0), reach), reach)

    return np.column_stack([opened(column) - opened(-column) for column in change.T])
