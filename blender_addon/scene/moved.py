"""Which of a character's bones and shapes a layer moves: those that are asked for, and that the animator left free."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.face import AT_REST, FaceBone, expression_column, moves_mouth
from kineme_backend.retarget.settings import LayerSettings
from kineme_backend.retarget.skeleton import words
from kineme_backend.retarget.solving import Rigging, shortcomings

from . import curves, stack
from .armature import Neck, read_neck, rotation_path
from .face import blink_shapes, location_path, read_eyes, read_lids, shape_names, shape_path, shape_sets

LOCATION = "LOCATION"


class Control(NamedTuple):
    """The property that is keyed on a bone. `mode` is its rotation mode, or `LOCATION`."""

    name: str
    path: str
    mode: str

    @property
    def width(self) -> int:
        return 4 if self.mode in ("QUATERNION", "AXIS_ANGLE") else 3


def is_shipped(armature: Any) -> bool:
    return "kineme_character" in armature


def animator_paths(owner: Any) -> set[str]:
    """The bones' transforms, or the shapes' values, that the animator's keys move or pose."""
    if not (data := owner.animation_data):
        return set()
    players = [data, *(strip for strip in stack.live_strips(data) if not stack.is_ours(strip))]
    for player in players:
        players += getattr(player, "strips", ())
    return {path for player in players for (path, _), curve in curves.playing(player).items() if _acts(curve)}


def _acts(curve: Any) -> bool:
    name, values = curve.data_path.rpartition(".")[2], curves.key_points(curve)[:, 1]
    rest = stack.AT_REST[name][curve.array_index] if name in stack.AT_REST else 0
    if name == "rotation_axis_angle" and curve.array_index:
        return False
    return bool(curve.modifiers) or not len(values) or bool(np.abs(np.abs(values) - rest).max() > AT_REST)


@dataclass(frozen=True, eq=False)
class Moved:
    """`keyed` holds the paths that the layer has keys on, which it goes on keying. With `only_keyed` it gains none."""

    armature: Any
    settings: LayerSettings
    motion: HeadMotion
    keyed: Collection[str] = ()
    only_keyed: bool = False

    @cached_property
    def neck(self) -> Neck:
        return read_neck(self.armature)

    @property
    def wants_eyes(self) -> bool:
        return self.settings.keys_eyes(self.motion, is_shipped(self.armature))

    @property
    def chest_amount(self) -> float:
        return self.settings.body_amount * (self.settings.keys_chest(self.motion) and bool(self.rigging.spine))

    @cached_property
    def _animator_paths(self) -> set[str]:
        return {path for owner in (self.armature, *shape_sets(self.armature)) for path in animator_paths(owner)}

    def _is_animated(self, bones: Iterable[FaceBone], shapes: Iterable[str] = ()) -> bool:
        """By the animator, also through a parent such as the control of both eyes."""
        own = [self.armature.pose.bones[bone.name] for bone in bones]
        own += [above for bone in own for above in bone.parent_recursive if {"eye", "eyes"} & {*words(above.name)}]
        paths = [*(path(bone) for bone in own for path in (rotation_path, location_path)), *map(shape_path, shapes)]
        return not self._animator_paths.isdisjoint(paths)

    def _control(self, bone: Any) -> Control:
        posed = self.armature.pose.bones[bone.name]
        if isinstance(bone, FaceBone) and bone.lever is not None:
            return Control(bone.name, location_path(posed), LOCATION)
        return Control(bone.name, rotation_path(posed), posed.rotation_mode)

    def _keeps(self, bones: Iterable[Any], shapes: Iterable[str] = ()) -> bool:
        paths = [*(self._control(bone).path for bone in bones), *map(shape_path, shapes)]
        return any(path in self.keyed for path in paths)

    def _takes(self, bones: list[FaceBone], shapes: Collection[str] = ()) -> bool:
        """Keys that the animator set over the layer count from it, so what the layer has keyed stays its own."""
        return self._keeps(bones, shapes) or not (self.only_keyed or self._is_animated(bones, shapes))

    @cached_property
    def _found(self) -> tuple[list[FaceBone], list[FaceBone], tuple[str, ...]]:
        if not self.wants_eyes:
            return [], [], ()
        shapes = blink_shapes(self.armature)
        return read_eyes(self.armature, self.neck), read_lids(self.armature, self.neck, not shapes), shapes

    @cached_property
    def rigging(self) -> Rigging:
        (eyes, lids, shapes), settings, spine = self._found, self.settings, self.neck.spine
        eyes = eyes if self._takes(eyes) else []
        lids = lids if self._takes(lids, shapes) and (eyes or not shapes) else []
        spine = spine if settings.keys_spine(self.motion) and (self._keeps(spine) or not self.only_keyed) else ()
        return Rigging(self.neck.joints, eyes, lids, spine)

    @cached_property
    def controls(self) -> dict[str, list[Control]]:
        """Those of each part of the rigging that has any."""
        neck = [*(joint for joint in self.neck.joints[:-1] if joint.shares), self.neck.head]
        parts = vars(self.rigging) | {"neck": neck}
        return {part: [self._control(bone) for bone in bones] for part, bones in parts.items() if bones}

    @cached_property
    def blinks(self) -> tuple[str, ...]:
        _, lids, shapes = self._found
        return shapes if self._takes(lids, shapes) else ()

    @cached_property
    def expressions(self) -> dict[str, int]:
        """The column of the take's `expression` for each shape. A mouth that has any keys is the animator's."""
        expression = self.motion.expression
        if expression is None or not (self.settings.expression and is_shipped(self.armature)):
            return {}
        lips = any(moves_mouth(path) for path in self._animator_paths)
        columns = {name: expression_column(name) for name in shape_names(self.armature)}
        return {
            name: column
            for name, column in columns.items()
            if column is not None and expression[:, column].any()
            if shape_path(name) not in self._animator_paths and not (lips and moves_mouth(name))
        }

    def shortcomings(self) -> list[str]:
        """What was asked for and is not keyed, and why."""
        (eyes, lids, shapes), chest = self._found, self.settings.keys_chest(self.motion)
        return shortcomings(self.wants_eyes, chest, self.rigging, self.blinks, (bool(eyes), bool(lids or shapes)))
