"""The keys that turn a rig's head, solved against the animation that it already has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.progress import log
from kineme_backend.retarget.channels import Channels
from kineme_backend.retarget.looking import look_at
from kineme_backend.retarget.pose import end_rotation
from kineme_backend.retarget.solving import HEAD, Poses, degrees_astray, pose_rig

from . import curves
from .armature import rotation_path
from .evaluation import bone_matrices, leaving_out, rotations
from .looking import sight_lines
from .moved import Moved
from .stack import add_strip, keyed_by, live_strips

CLOSE_ENOUGH_DEG = 0.02
FAITHFUL_SHARE = 5e-4


@dataclass(eq=False)
class Solver:
    """For the layer that `strip` plays on `frames`.

    `faithful` says that the rig's constraints pass the keys on as they are, so that these need no trial, which is
    slow. Solving sets it where a trial has shown that.
    """

    moved: Moved
    scene: Any
    strip: Any
    frames: Array
    faithful: bool = False

    def __post_init__(self) -> None:
        self.armature, self.neck, self.rigging = self.moved.armature, self.moved.neck, self.moved.rigging

    @cached_property
    def channels(self) -> dict[str, Channels]:
        data, names = self.armature.animation_data, self.rigging.turning
        strips = [strip for track in data.nla_tracks for strip in track.strips]
        above = live_strips(data, strips[: strips.index(self.strip) + 1])
        others = below = rotations(self.armature, self.scene, names, self.frames, [self.strip])
        if curves.playing(data) or above:
            below = rotations(self.armature, self.scene, names, self.frames, [self.strip, *above, data])
        return {
            name: Channels(self.armature.pose.bones[name].rotation_mode, below[name], others[name]) for name in names
        }

    @cached_property
    def _under(self) -> Poses:
        return {name: channels.rotation for name, channels in self.channels.items()}

    def look(self, seconds: Array) -> Array | None:
        """The backend's `look_at`, if there are targets. `seconds` are the frames', from the motion's first sample."""
        if not (settings := self.moved.settings).targets:
            return None
        lines, head = sight_lines(self.armature, self.scene, self.neck, settings.targets, self.frames)
        keyed, twists = end_rotation(self.neck.joints, self._under), settings.look_chest and bool(self.rigging.spine)
        return look_at(settings.all_looks, lines, seconds, head, keyed, twists)

    def solve(self, turns: Array) -> dict[str, Array]:
        """Each keyed bone's (n, k) values in the layer."""
        wanted, offsets = pose_rig(self.rigging, self._under, turns, self.moved.settings.neck_share)
        if not (self.neck.plain or self.faithful):
            carriers = {joint.name for joint in (*self.rigging.neck, *self.rigging.spine)}
            trunk = {name: rotation for name, rotation in wanted.items() if name in carriers}
            wanted[self.neck.head.name] = self._corrected_head(trunk, turns[:, HEAD])
        return {name: self.channels[name].layer_for(rotation) for name, rotation in wanted.items()} | dict(offsets)

    def astray(self, exact: Poses, rows: slice) -> Callable[[Poses], Array]:
        """From other values for some bones on some rows, to the (n,) degrees by which they miss these."""

        def cut(own: Channels) -> Channels:
            others = own.all[rows]
            return Channels(own.mode, others if own.below is own.all else own.below[rows], others)

        joints = next((own for own in (self.rigging.neck, self.rigging.spine) if own and own[-1].name in exact), ())
        names = {*exact, *(joint.name for joint in joints)} & self.channels.keys()
        channels = {name: cut(self.channels[name]) for name in names}
        moving = [bone for bone in (*self.rigging.eyes, *self.rigging.lids) if bone.name in exact.keys() - names]

        def turned(layer: Poses) -> Poses:
            return {n: own.rotation_with(layer[n]) if n in layer else own.rotation for n, own in channels.items()}

        def astray(layer: Poses) -> Array:
            missed = [bone.degrees_moved(layer[bone.name] - exact[bone.name]) for bone in moving]
            missed += [degrees_astray(joints, turned(layer), wanted, self.neck.plain)] if wanted else []
            return np.asarray(np.max(missed, axis=0))

        wanted = turned(exact)
        return astray

    def _key(self, action: Any, layer: Poses) -> None:
        for name, values in layer.items():
            path = rotation_path(self.armature.pose.bones[name])
            for index, column in enumerate(values.T):
                curves.set_keys(curves.new_curve(action, (path, index), name), self.frames, column)

    def _corrected_head(self, wanted: Poses, angles: Array) -> Array:
        """Constraints may pass the neck's rotation on in any measure, so try the keys, and make up for what is off."""
        head, turn = wanted[self.neck.head.name], quat.seen_from(self.neck.head.rest, quat.from_angles(angles))
        spread = np.linspace(0, len(angles) - 1, 5).astype(int)
        spots = np.unique(np.r_[spread, angles.argmin(axis=0), angles.argmax(axis=0)])

        def miss(rotation: Array, rows: Any) -> Array:
            before, after = self._try({**wanted, self.neck.head.name: rotation}, self.frames[rows])
            return quat.product(quat.inverse(after), before, turn[rows])

        def worst(rotation: Array) -> float:
            return float(quat.degrees_between(miss(rotation, spots), quat.IDENTITY).max())

        if not self._switches_animated() and (degrees := worst(head)) < CLOSE_ENOUGH_DEG:
            # A slight motion proves little about a large one.
            self.faithful = bool(max(degrees, 1e-3) < FAITHFUL_SHARE * np.abs(angles).max(axis=0).min())
            return head
        corrected = quat.product(head, miss(head, slice(None)))
        if worst(corrected) < 0.5:
            return corrected
        log.warning(
            "%s: its constraints keep the head up to %.0f degrees from the motion", self.armature.name, worst(head)
        )
        return head

    def _try(self, wanted: Poses, frames: Array) -> tuple[Array, Array]:
        """The head's rotation against the chest without our layer, and with one that gives these rotations."""
        data, trial = self.armature.animation_data, curves.new_action("Kineme trial", self.armature)
        without = leaving_out(data, [self.strip])

        def with_trial(copy: Any) -> None:
            without(copy)
            add_strip(copy, "Kineme trial", trial)

        # The trial strip lies over all others, though still under the active action.
        below = rotations(self.armature, self.scene, list(wanted), self.frames, [self.strip, data])
        places = {name: Channels(self.channels[name].mode, below[name], self.channels[name].all) for name in wanted}
        try:
            self._key(trial, {name: places[name].layer_for(wanted[name]) for name in wanted})
            ends = [end.name for end in self.neck.ends]
            played = (bone_matrices(self.armature, self.scene, ends, frames, c) for c in (without, with_trial))
            before, after = (quat.product(self.neck.against_chest(one), self.neck.head.rest) for one in played)
        finally:
            curves.discard(trial)
        return before, after

    def _switches_animated(self) -> bool:
        """Whether a property such as Rigify's Head Follow has keys, whose effect a few frames could miss."""
        data, head = self.armature.animation_data, self.armature.pose.bones[self.neck.head.name]
        starts = tuple(
            bone.path_from_id() + end for bone in (head, *head.parent_recursive) for end in ("[", ".constraints")
        )
        varying = {
            c
            for c, curve in curves.playing(data).items()
            if c[0].startswith(starts) and np.ptp(curves.key_points(curve)[:, 1])
        }
        return any(path.startswith(starts) for path, _ in varying | keyed_by(live_strips(data)))
