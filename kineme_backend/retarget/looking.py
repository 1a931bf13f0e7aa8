"""Turning toward targets: the eyes go first, then the head, and for a far target the chest.

Angles are (n, 3) degrees of pitch, yaw and roll.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from .face import CLOSING_S, lid_closure
from .gaze import pointing, within, without_roll
from .settings import Look
from .timing import smoothstep

NECK_REACH_DEG = np.array([[40, 70, 1], [55, 85, 2]])
TRUNK_REACH_DEG = np.array([[40, 95, 1], [55, 105, 2]])
"""Of the head without the chest's help and with it, as `gaze.within` takes them."""
CHEST_YAW_DEG = ((25, 35, 85, 105), (0, 2.5, 37.5, 45))
"""How far the head turns aside, and how much of that the chest does."""
TURN_S = {"eyes": (0.0, 0.04, 0.002), "head": (0.04, 0.45, 0.005), "chest": (0.1, 0.8, 0.006)}
"""At a change of target: the delay, the least time that the turn takes, and the further time for each degree."""
BLINK_DEG = 33
"""Nearly all larger shifts of the gaze carry a blink (Evinger et al. 1994)."""
AIM, SIGHT, TWIST, LIDS, HELD = slice(0, 3), slice(3, 6), slice(6, 9), 9, 10
"""The columns that `look_at` gives: the turns of the head, the gaze and the chest, a blink, and the eyes' amount."""


def facing(directions: Array) -> Array:
    """The angles that point along (n, 3) directions in the chest's axes. What passes behind is let go smoothly."""
    angles = without_roll(pointing(directions))
    return np.asarray(angles * np.clip((180 - np.abs(angles[:, 1:2])) / 60, 0, 1))


def seen_from_chest(offsets: Array, chest: Array, eye_height: float) -> Array:
    """`facing` for (n, 3) offsets from the head to a target in the subject's axes, once the chest has turned by (n, 4).

    The line of sight starts at the height of the eyes above the head's joint.
    """
    return facing(quat.seen_from(chest, np.c_[np.zeros(len(offsets)), offsets])[:, 1:] - [0, eye_height, 0])


def look_at(
    looks: Sequence[Look], targets: Mapping[str, Array], times: Array, head: Array, keyed: Array, twists: bool
) -> Array:
    """(n, 11) for rising times, where `targets` has the angles to each target, and the head has the rotation `head`.

    `keyed` is the part of `head` that the animator keyed on the neck. Its movement stays, around the new direction.
    `twists` says whether the chest may turn.
    """
    shifts = _shifts(looks, targets, times)
    (seen, held), (faced, amount), (fronted, share) = (
        _followed(looks, targets, times, shifts, part) for part in TURN_S
    )
    reach = TRUNK_REACH_DEG if twists else NECK_REACH_DEG
    yaw = within(fronted, reach)[:, 1] * share
    twist = np.outer(twists * np.sign(yaw) * np.interp(np.abs(yaw), *CHEST_YAW_DEG), (0, 1, 0))

    def turn(to: Array, share: Array) -> Array:
        """From `head` on the turned chest, that share of the way to a rotation against the unturned one."""
        part = quat.from_angles(quat.to_angles(quat.product(quat.inverse(head), to)) * share[:, None])
        return quat.to_angles(quat.product(quat.inverse(quat.product(quat.from_angles(twist), head)), head, part))

    usual = quat.normalised(quat.continuous(keyed).mean(axis=0))
    aimed = quat.product(quat.from_angles(within(faced, reach)), quat.inverse(usual), keyed)
    blink = np.zeros(len(times))
    for look in (look for look, degrees in zip(looks, shifts, strict=True) if degrees > BLINK_DEG):
        rows = slice(*times.searchsorted([look.time - CLOSING_S, look.time + 1]))
        blink[rows] = np.maximum(blink[rows], lid_closure(times[rows] - look.time + CLOSING_S / 2))
    return np.column_stack([turn(aimed, amount), turn(quat.from_angles(seen), held), twist, blink, held])


def _amount(look: Look, part: str) -> float:
    """The eyes are on the target once the head goes half of the way."""
    return bool(look.target) * min(look.amount * (2 if part == "eyes" else 1), 1)


def _shifts(looks: Sequence[Look], targets: Mapping[str, Array], times: Array) -> list[float]:
    """The degrees that the gaze moves as each look begins."""
    shifts = [0.0]
    for old, new in pairwise(looks):
        row = min(int(times.searchsorted(new.time)), len(times) - 1)
        before, after = (targets[look.target][row] * _amount(look, "eyes") if look.target else 0 for look in (old, new))
        shifts.append(float(np.linalg.norm(after - before)))
    return shifts


def _followed(
    looks: Sequence[Look], targets: Mapping[str, Array], times: Array, shifts: Sequence[float], part: str
) -> tuple[Array, Array]:
    """Where one part of the body is headed on each frame, and its (n,) amount. A turn may begin amid the last one."""
    delay_s, least_s, per_degree_s = TURN_S[part]
    weighted, end = np.zeros((len(times), 4)), len(times)
    left = np.ones(len(times))
    for place, (look, degrees) in reversed(list(enumerate(zip(looks, shifts, strict=True)))):
        start_s, seconds = look.time + delay_s, least_s + per_degree_s * degrees
        rows = slice(times.searchsorted(start_s) if place else 0, end)
        weights = left[rows] * (smoothstep((times[rows] - start_s) / seconds) if place else 1)
        left[rows] -= weights
        if look.target:
            weights = weights * _amount(look, part)
            weighted[rows] += weights[:, None] * np.c_[targets[look.target][rows], np.ones(len(weights))]
        end = min(end, int(times.searchsorted(start_s + seconds)))
    return weighted[:, :3] / np.maximum(weighted[:, 3:], 1e-12), weighted[:, 3]
