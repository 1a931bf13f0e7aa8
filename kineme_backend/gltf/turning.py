"""The keys that turn a glTF character's head by a motion, from wherever its body clip has it."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..motion import HeadMotion
from ..progress import log
from ..retarget import gaze
from ..retarget.pose import Joint, turn_head
from ..retarget.reduction import reduce_rows
from ..retarget.settings import LAST_FRAME, LayerSettings
from ..retarget.solving import Poses, degrees_astray, head_and_gaze, turn_eyes
from ..retarget.timing import angles_at, eased_frames
from .character import Character
from .clips import Clip
from .curves import Curve
from .names import not_found
from .nodes import to_xyzw


@dataclass(frozen=True, eq=False)
class Timing:
    """(n,) `times` of the new clip's frames and the motion's `weights` on them. Its first sample is at `start_s`."""

    times: Array
    weights: Array
    start_s: float
    rate_hz: float


def find_timing(motion: HeadMotion, body: Clip, start_frame: int | None, rate_hz: float) -> Timing:
    """The new clip covers the body clip and the motion, which by default start together."""
    body.check_length(rate_hz)
    body_start, body_end = np.maximum(body.span or (0, 0), 0) * rate_hz
    opening = floor(body_start + 0.01)
    first = opening if start_frame is None else start_frame
    last = round(first + motion.duration_s * rate_hz)
    if max(last, body_end) > LAST_FRAME:
        raise KinemeError(f"the clip would end past the limit of {LAST_FRAME:,} frames; use a part of the motion")
    if first < 0:
        log.warning("a clip in glTF starts at time 0, so what happens before frame 0 is left out")
    shown = max(min(opening, first), 0), max(ceil(body_end - 0.01), last)
    frames = np.arange(shown[0], shown[1] + 1)
    weights = np.interp(frames, *eased_frames(first, last, shown, rate_hz), left=0, right=0)
    # A body clip that ends between two frames keeps its length, so that it still loops.
    return Timing(np.minimum(frames, max(body_end, last)) / rate_hz, weights, first / rate_hz, rate_hz)


def head_curves(
    character: Character, body: Clip, motion: HeadMotion, timing: Timing, settings: LayerSettings
) -> dict[int, Curve]:
    """The rotation of each node of the neck, and of the eyes if they hold their gaze."""
    armature, chain, times = character.armature, character.chain, timing.times
    if chain.family == "Rigify":
        raise KinemeError(f"{armature.name} is an exported Rigify rig, whose controls move nothing; use its .blend")
    if settings.eyes and not chain.eyes:
        log.info("%s: has no eye bones that are free to turn, so its eyes are left alone", armature.name)
    joints, eyes = character.joints(character.neck), character.joints(chain.eyes if settings.eyes else ())
    under = character.pose([joint.name for joint in (*joints, *eyes)], body, times)
    look = _look(character, body, times, settings.look_at, settings.look_amount) if settings.look_at else None
    angles = angles_at(motion, motion.times[0] + times - timing.start_s)
    angles, sight = head_and_gaze(angles, timing.weights, look, timing.rate_hz)
    wanted = turn_head(joints, under, angles, settings.neck_share) | turn_eyes(eyes, under, angles, sight)
    if not all(np.isfinite(rotations).all() for rotations in wanted.values()):
        raise ValueError(f"its clip {body.name!r} has keys that are not numbers")
    wanted = {name: quat.continuous(rotations) for name, rotations in wanted.items()}
    rows = _key_rows(joints, {**under, **wanted}, times, settings.tolerance_deg)
    local = {armature.node(name): rotations[rows] for name, rotations in wanted.items()}
    return {
        node: Curve(times[rows], to_xyzw(quat.product(armature.rest[node].rotation, rotations)), is_rotation=True)
        for node, rotations in local.items()
    }


def _key_rows(joints: list[Joint], exact: Poses, times: Array, tolerance_deg: float) -> Array:
    """The keys are linear, since Blender's importer drops the tangents of a spline."""

    def error(rows: Array) -> Array:
        # Players turn evenly from key to key, but Blender joins each component by a straight line.
        found = (
            {name: quat.normalised(Curve(times[rows], own[rows], evenly).at(times)) for name, own in exact.items()}
            for evenly in (True, False)
        )
        return np.asarray(np.max([degrees_astray(joints, poses, exact) for poses in found], axis=0))

    if not tolerance_deg or len(times) < 3:
        return np.arange(len(times))
    # Single precision needs a little of the tolerance.
    return reduce_rows(len(times), error, 0.99 * tolerance_deg)


def _look(character: Character, body: Clip, times: Array, name: str, amount: float) -> tuple[Array, Array]:
    armature, chain, nodes = character.armature, character.chain, character.armature.nodes
    head = armature.node(chain.head)
    own = {armature.parent, *nodes.branch(head)}
    others = {other: node for node, other in enumerate(nodes.unique_names) if node not in own}
    if name not in others:
        raise not_found("other object", name, list(others))
    space, start, end = (nodes.played(node, body, times) for node in (armature.parent, head, others[name]))
    offsets = (np.linalg.pinv(space[:, :3, :3]) @ (end - start)[:, :3, 3:])[:, :, 0] @ character.axes
    eye = armature.matrices[armature.node((*chain.eyes, chain.head)[0])] - armature.matrices[head]
    chest = character.turned(character.chest, None, body, times)
    keyed = character.turned(chain.head, character.chest, body, times)
    return gaze.look_at(gaze.seen_from_chest(offsets, chest, eye[:3, 3] @ character.axes[:, 1]), keyed, keyed, amount)
