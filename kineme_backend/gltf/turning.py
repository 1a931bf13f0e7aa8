"""The keys that turn a glTF character's head by a motion, from wherever its body clip has it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from math import ceil, floor

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..motion import HeadMotion
from ..progress import log
from ..retarget.looking import look_at, seen_from_chest
from ..retarget.pose import Joint
from ..retarget.reduction import reduce_rows
from ..retarget.settings import LAST_FRAME, LayerSettings
from ..retarget.solving import BLINK, Poses, Rigging, degrees_astray, pose_rig, shortcomings
from ..retarget.timing import eased_frames
from .armatures import skinned_armatures
from .character import Character, find_character
from .clips import Clip
from .curves import Curve
from .face import Blinks, blink_curves, is_animated, read_blinks, read_eyes, read_lids
from .names import not_found
from .nodes import to_xyzw

Turning = Callable[[float, Array, Array, Array | None], Array]
"""From the chest's amount, the frames' seconds, their weights and the look, to the take's turns on them."""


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
    character: Character, body: Clip, motion: HeadMotion, timing: Timing, settings: LayerSettings, turning: Turning
) -> dict[tuple[int, str], Curve]:
    """For each node and property of the neck, and of the spine, the eyes and the lids where those are wanted."""
    armature, times = character.armature, timing.times
    if character.chain.family == "Rigify":
        raise KinemeError(f"{armature.name} is an exported Rigify rig, whose controls move nothing; use its .blend")
    rigging, blinks = _rigging(character, body, motion, settings)
    seconds, under = times - timing.start_s, character.pose(rigging.turning, body, times)
    look = _look(character, body, timing, settings, bool(rigging.spine)) if settings.targets else None
    chest_amount = settings.body_amount * (settings.keys_chest(motion) and bool(rigging.spine))
    turns = turning(chest_amount, seconds, timing.weights, look)
    wanted, offsets = pose_rig(rigging, under, turns, settings.neck_share)
    if not all(np.isfinite(rotations).all() for rotations in wanted.values()):
        raise ValueError(f"its clip {body.name!r} has keys that are not numbers")
    curves = {
        (node, "weights"): keys
        for node, keys in blink_curves(armature.nodes, blinks, body, times, turns[:, BLINK]).items()
    }
    exact = {**under, **{name: quat.continuous(rotations) for name, rotations in wanted.items()}}
    face = [bone for bone in (*rigging.eyes, *rigging.lids) if bone.name in wanted]
    for joints, bones in (rigging.neck, rigging.neck), (rigging.spine, rigging.spine), ((), face):
        rows = _key_rows(joints, {bone.name: exact[bone.name] for bone in bones}, times, settings.tolerance_deg)
        for name in (bone.name for bone in bones if bone.name in wanted):
            local = quat.product(armature.rest[node := armature.node(name)].rotation, exact[name][rows])
            curves[node, "rotation"] = Curve(times[rows], to_xyzw(local), is_rotation=True)
    for name, offset in offsets.items():
        rest = armature.rest[node := armature.node(name)]
        place = own.curve.at(times) if (own := body.by_target.get((node, "translation"))) else None
        place = armature.nodes.default(node).translation if place is None else place
        curves[node, "translation"] = Curve(times, place + offset @ quat.to_matrix(rest.rotation).T)
    return curves


def _rigging(character: Character, body: Clip, motion: HeadMotion, settings: LayerSettings) -> tuple[Rigging, Blinks]:
    """What is asked for, less what the body clip moves in the face."""
    spine = character.joints(character.spine if settings.keys_spine(motion) else ())
    rigging, blinks, found = Rigging(character.joints(character.neck), spine=spine), {}, (False, False)
    if settings.keys_eyes(motion):
        blinks = read_blinks(character)
        eyes, lids = read_eyes(character), read_lids(character, not blinks)
        found = bool(eyes), bool(lids or blinks)
        eyes = [] if is_animated(character, body, eyes, {}) else eyes
        lids, blinks = ([], {}) if is_animated(character, body, lids, blinks) else (lids, blinks)
        rigging = replace(rigging, eyes=eyes, lids=lids if eyes or not blinks else [])
    for shortcoming in shortcomings(settings.keys_eyes(motion), settings.keys_chest(motion), rigging, blinks, found):
        log.info("%s: %s", character.armature.name, shortcoming)
    return rigging, blinks


def _key_rows(joints: Sequence[Joint], exact: Poses, times: Array, tolerance_deg: float) -> Array:
    """The keys are linear, since Blender's importer drops the tangents of a spline."""

    def error(rows: Array) -> Array:
        # Players turn evenly from key to key, but Blender joins each component by a straight line.
        found = (
            {name: quat.normalised(Curve(times[rows], own[rows], evenly).at(times)) for name, own in exact.items()}
            for evenly in (True, False)
        )
        return np.asarray(np.max([degrees_astray(joints, poses, exact) for poses in found], axis=0))

    if not (tolerance_deg and exact) or len(times) < 3:
        return np.arange(len(times))
    # Single precision needs a little of the tolerance.
    return reduce_rows(len(times), error, 0.99 * tolerance_deg)


def _look(character: Character, body: Clip, timing: Timing, settings: LayerSettings, has_spine: bool) -> Array:
    armature, chain, nodes, times = character.armature, character.chain, character.armature.nodes, timing.times
    head = armature.node(chain.head)
    own = {armature.parent, *nodes.branch(head)}
    others = {other: node for node, other in enumerate(nodes.unique_names) if node not in own}
    space, start = (nodes.played(node, body, times) for node in (armature.parent, head))
    height = character.placed((*chain.eyes, chain.head)[0])[1, 3] - character.placed(chain.head)[1, 3]
    chest, lines = character.turned(character.chest, None, body, times), {}
    for name in settings.targets:
        if name not in others:
            raise not_found("other object", name, list(others))
        end = np.mean([nodes.played(node, body, times) for node in _aimed_at(others[name], character)], axis=0)
        offsets = (np.linalg.pinv(space[:, :3, :3]) @ (end - start)[:, :3, 3:])[:, :, 0] @ character.axes
        lines[name] = seen_from_chest(offsets, chest, height)
    keyed = character.turned(chain.head, character.chest, body, times)
    return look_at(settings.all_looks, lines, times - timing.start_s, keyed, keyed, settings.look_chest and has_spine)


def _aimed_at(target: int, looker: Character) -> list[int]:
    """The node itself or, for the node that holds another character, that one's eyes or head."""
    nodes, accessors = looker.armature.nodes, looker.armature.accessors
    held = [own for own in skinned_armatures(nodes, accessors) if own.parent == target]
    with suppress(KinemeError):
        other = find_character(held, [], (None, None), "")
        return [other.armature.node(name) for name in other.chain.eyes or [other.chain.head]]
    return [target]
