"""What a motion asks of a rig's neck, spine, eyes and lids, wherever the rig is kept. Poses are as in `pose`."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..motion import HeadMotion
from . import looking
from .face import FaceBone
from .gaze import EYE_REACH_DEG, carriage, eyes_for, gaze_of, within, without_roll
from .pose import Joint, end_rotation, turn_head
from .timing import values_at

Poses = Mapping[str, Array]
HEAD, EYES, CHEST, BLINK = slice(0, 3), slice(3, 6), slice(6, 9), 9
"""The columns of *turns*: degrees of the head against the chest, of the eyes in it, of the chest, and the blink."""
COLUMNS = {"neck": np.r_[HEAD, CHEST], "eyes": np.r_[EYES], "lids": np.r_[EYES, BLINK], "spine": np.r_[CHEST]}
"""Those on which each part of a `Rigging` can depend."""


@dataclass(frozen=True, eq=False)
class Rigging:
    """The bones that a layer keys. `neck` ends with the head, and `spine` with the chest."""

    neck: Sequence[Joint]
    eyes: Sequence[FaceBone] = ()
    lids: Sequence[FaceBone] = ()
    spine: Sequence[Joint] = ()

    @property
    def turning(self) -> list[str]:
        """The names of those that turn. The others are moved."""
        face = [bone.name for bone in (*self.eyes, *self.lids) if bone.lever is None]
        return [joint.name for joint in (*self.neck, *self.spine)] + face


def shortcomings(eyes: bool, chest: bool, rigging: Rigging, shapes: Sized, found: tuple[bool, bool]) -> list[str]:
    """Why the `eyes` or the `chest` are not keyed as asked. `found` says if the rig has eyes, and lids or shapes."""
    reasons = []
    if eyes and not rigging.eyes:
        why = "its eyes have keys already" if found[0] else "has no eye bones that are free to turn"
        reasons.append(f"{why}, so its eyes are left alone")
    if eyes and not (shapes or any(lid.closing_deg for lid in rigging.lids)):
        why = "its lids have keys already" if found[1] else "has no lid bones or blink shapes"
        reasons.append(f"{why}, so it gets no blinks")
    if chest and not rigging.spine:
        reasons.append("has no spine bones that are free to turn, so its chest is left alone")
    return reasons


def turns_at(
    motion: HeadMotion, times: Array, weights: Array, look: Array | None, chest_amount: float, glances: bool
) -> Array:
    """(n, 10) turns at these times of a motion, which counts by (n,) weights. `look` is from `looking.look_at`.

    However much of the chest's movement is shown, the gaze is the take's. Eyes with `glances` of their own make them
    around a target, and other eyes stay on it.
    """

    def channel(values: Array | None, width: int = 3) -> Array:
        known = np.zeros((len(times), 0)) if values is None else values_at(motion, values, times)
        return np.pad(np.nan_to_num(known), ((0, 0), (0, width - known.shape[1])))

    head, eyes, own_chest, blink = *map(channel, (motion.angles, motion.eyes, motion.chest)), channel(motion.blink, 1)
    chest = own_chest * chest_amount
    if motion.eyes is not None and (look is not None or (motion.chest is not None and chest_amount != 1)):
        gaze, carried = gaze_of(carriage(head, own_chest), eyes[:, :2]), carriage(head, chest)
        if look is not None:
            around = gaze if glances else gaze * (1 - look[:, looking.HELD, None])
            gaze = gaze_of(_rotation(look[:, looking.SIGHT]), around)
            carried = _rotation(chest, look[:, looking.AIM], head)
        eyes = without_roll(within(eyes_for(carried, gaze), EYE_REACH_DEG))
    if look is not None:
        head = quat.to_angles(_rotation(look[:, looking.AIM], head))
        chest = quat.to_angles(_rotation(look[:, looking.TWIST], chest))
        blink = np.maximum(blink, look[:, looking.LIDS, None])
    return np.asarray(np.hstack([head, eyes, chest, blink.clip(0, 1)]) * weights[:, None])


def _rotation(*angles: Array) -> Array:
    return quat.product(*map(quat.from_angles, angles))


def pose_rig(rigging: Rigging, under: Poses, turns: Array, neck_share: float) -> tuple[dict[str, Array], Poses]:
    """The (n, 4) rotation of each bone that turns from where `under` has it, and the (n, 3) offset of each other."""
    rotations, offsets = turn_head(rigging.neck, under, turns[:, HEAD], neck_share), {}
    if spine := rigging.spine:
        rotations |= turn_head(spine, under, turns[:, CHEST], 1 - 1 / len(spine))
        if not (head := rigging.neck[-1]).follows:
            carried = quat.seen_from(head.rest, quat.from_angles(turns[:, CHEST]))
            rotations[head.name] = quat.product(carried, rotations[head.name])
    swings = [(eye, turns[:, EYES]) for eye in rigging.eyes]
    for bone, angles in swings + [(lid, lid.lid_angles(turns[:, EYES], turns[:, BLINK])) for lid in rigging.lids]:
        if bone.lever is None:
            rotations[bone.name] = quat.product(bone.swung(angles), under[bone.name])
        else:
            offsets[bone.name] = bone.swung(angles)
    return rotations, offsets


def degrees_astray(joints: Sequence[Joint], found: Poses, exact: Poses, plain: bool = True) -> Array:
    """(n,) how far the last of the joints, or any one bone, is from where it should be.

    Unless these joints are `plain`, and so all that turns the last, their errors are taken to add up.
    """
    own = {name: quat.degrees_between(found[name], exact[name]) for name in exact}
    if plain and joints:
        last = [quat.degrees_between(end_rotation(joints, found), end_rotation(joints, exact))]
    else:
        last = [np.sum([own[joint.name] for joint in joints], axis=0)] if joints else []
    return np.asarray(np.max([*last, *own.values()], axis=0))
