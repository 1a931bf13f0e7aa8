"""The keys that turn a rig's head, solved against the animation that it already has."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.progress import log
from kineme_backend.retarget import gaze
from kineme_backend.retarget.channels import Channels
from kineme_backend.retarget.pose import Joint, end_rotation, turn_head
from kineme_backend.retarget.settings import LayerSettings
from kineme_backend.retarget.solving import Poses, degrees_astray, turn_eyes

from . import curves
from .armature import Neck, rotation_path
from .evaluation import bone_matrices, leaving_out, posed, rotations
from .stack import add_strip, keyed_by, live_strips

CLOSE_ENOUGH_DEG = 0.02
FAITHFUL_SHARE = 5e-4


@dataclass(eq=False)
class Solver:
    """For the layer that `strip` plays on `frames`. `eyes` are those that hold their gaze.

    `faithful` says that the rig's constraints pass the keys on as they are, so that these need no trial, which is
    slow. Solving sets it where a trial has shown that.
    """

    armature: Any
    scene: Any
    strip: Any
    neck: Neck
    eyes: tuple[Joint, ...]
    frames: Array
    settings: LayerSettings
    faithful: bool = False

    @cached_property
    def channels(self) -> dict[str, Channels]:
        data, names = self.armature.animation_data, [joint.name for joint in (*self.neck.joints, *self.eyes)]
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

    def look(self) -> Array | None:
        """(n, 6) degrees that turn the head and the gaze toward the target, if there is one."""
        return np.hstack(self._look(end_rotation(self.neck.joints, self._under))) if self.settings.look_at else None

    def solve(self, turns: Array) -> dict[str, Array]:
        """Each keyed bone's (n, k) values in the layer, for (n, 6) degrees of the head and of the gaze."""
        under, (angles, sight) = self._under, np.split(turns, 2, axis=1)
        wanted = turn_head(self.neck.joints, under, angles, self.settings.neck_share)
        if not (self.neck.plain or self.faithful):
            wanted[self.neck.head.name] = self._corrected_head(wanted, angles)
        wanted |= turn_eyes(self.eyes, under, angles, sight)
        return {name: self.channels[name].layer_for(rotation) for name, rotation in wanted.items()}

    def astray(self, exact: Poses, rows: slice) -> Callable[[Poses], Array]:
        """From other values for some bones on some rows, to the (n,) degrees by which they miss these."""

        def cut(own: Channels) -> Channels:
            others = own.all[rows]
            return Channels(own.mode, others if own.below is own.all else own.below[rows], others)

        joints = self.neck.joints if self.neck.head.name in exact else ()
        channels = {name: cut(self.channels[name]) for name in {*exact, *(joint.name for joint in joints)}}

        def turned(layer: Poses) -> Poses:
            return {n: own.rotation_with(layer[n]) if n in layer else own.rotation for n, own in channels.items()}

        wanted = turned(exact)
        if joints:
            return lambda layer: degrees_astray(joints, turned(layer), wanted, self.neck.plain)
        return lambda layer: np.max([quat.degrees_between(one, wanted[n]) for n, one in turned(layer).items()], axis=0)

    def _key(self, action: Any, layer: Poses) -> None:
        for name, values in layer.items():
            path = rotation_path(self.armature.pose.bones[name])
            for index, column in enumerate(values.T):
                curves.set_keys(curves.new_curve(action, (path, index), name), self.frames, column)

    def _look(self, keyed: Array) -> tuple[Array, Array]:
        neck, target = self.neck, self.scene.objects[self.settings.look_at]
        without = leaving_out(self.armature.animation_data, [self.strip])
        names = [(neck.chest or neck.head).name, neck.head.name]
        rows = [
            [
                *(rig.pose.bones[name].matrix.copy() for name in names),
                rig.matrix_world.inverted_safe() @ seen.matrix_world,
            ]
            for rig, seen in posed(self.armature, self.scene, self.frames, without, [target])
        ]
        chests, heads, targets = np.array(rows).swapaxes(0, 1)
        chest = neck.turned(neck.chest, chests) if neck.chest else quat.IDENTITY
        bones = self.armature.data.bones
        eye = bones[(neck.eyes or [neck.head])[0].name].head_local - bones[neck.head.name].head_local
        aim = gaze.seen_from_chest((targets - heads)[:, :3, 3] @ neck.axes, chest, np.dot(eye, neck.axes[:, 1]))
        head = quat.product(quat.inverse(chest), neck.turned(neck.head, heads))
        return gaze.look_at(aim, head, keyed, self.settings.look_amount)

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
        """The head's rotation in the armature's space without our layer, and with one that gives these rotations."""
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
            heads = (
                bone_matrices(self.armature, self.scene, [self.neck.head.name], frames, c)
                for c in (without, with_trial)
            )
            before, after = (quat.from_matrix(matrices[0]) for matrices in heads)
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
