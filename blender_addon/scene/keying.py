"""Writing the layer's action: all of it, or only the frames that a note changes, and always with the polish kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion
from kineme_backend.progress import log
from kineme_backend.retarget.pose import Joint
from kineme_backend.retarget.reduction import reduce_keys
from kineme_backend.retarget.settings import LayerSettings
from kineme_backend.retarget.solving import Poses, head_and_gaze
from kineme_backend.retarget.timing import angles_at, eased_frames

from . import curves
from .armature import Neck, read_neck, rotation_path
from .keys import SAME_VALUE, replace_keys, write_keys
from .own_keys import NEAR, Error, Part, stretches
from .polish import carried, composed, gather, over_notes
from .record import Polished, read_keyed
from .solving import Solver

EXACT_DEG = 0.02
"""Simplified keys stay this near to the motion where a note asks for a pose, and where polish begins and ends."""
MARGIN = NEAR + 2


@dataclass(frozen=True, eq=False)
class Keyer:
    """For a motion from the scene's frame `first` to `last`, which eases in and out where `shown` goes beyond those.

    The action's frames are `shift` less than the scene's. `faithful` is as in `Solver`.
    """

    armature: Any
    scene: Any
    settings: LayerSettings
    rate_hz: float
    first: int
    last: int
    shown: tuple[int, int]
    shift: int = 0
    faithful: bool = False

    @cached_property
    def frames(self) -> Array:
        return eased_frames(self.first, self.last, self.shown, self.rate_hz)[0]

    @cached_property
    def neck(self) -> Neck:
        return read_neck(self.armature)

    @cached_property
    def eyes(self) -> tuple[Joint, ...]:
        wanted = "kineme_character" in self.armature if self.settings.eyes is None else self.settings.eyes
        return self.neck.eyes if wanted else ()

    @cached_property
    def bones(self) -> list[list[Any]]:
        """Those of each part."""
        groups = [*(joint for joint in self.neck.joints[:-1] if joint.shares), self.neck.head], self.eyes
        return [[self.armature.pose.bones[joint.name] for joint in group] for group in groups if group]

    @property
    def all_bones(self) -> list[Any]:
        return [bone for group in self.bones for bone in group]

    def check_target(self) -> None:
        if (name := self.settings.look_at) and self.scene.objects.get(name, self.armature) == self.armature:
            raise KinemeError(f"the scene has no other object named {name!r} to look at")

    @cached_property
    def channels(self) -> list[tuple[curves.Channel, ...]]:
        return [tuple((rotation_path(b), index) for b in group for index in range(_width(b))) for group in self.bones]

    def solver(self, strip: Any, rows: slice = slice(None)) -> Solver:
        frames = self.frames[rows].astype(float)
        return Solver(self.armature, self.scene, strip, self.neck, self.eyes, frames, self.settings, self.faithful)

    def allowed(self, exact_s: Sequence[float], polished: Polished) -> Array:
        """(n,) degrees by which the keys may miss the motion. `exact_s` counts from its first sample."""
        ends = [frame for polish in polished.values() for one in polish for frame in (one.start, one.end)]
        frames = np.r_[self.first + np.array(exact_s) * self.rate_hz, np.array(ends) + self.shift]
        allowed = np.full(len(self.frames), self.settings.tolerance_deg, float)
        allowed[np.isin(self.frames, frames.round())] = min(EXACT_DEG, self.settings.tolerance_deg)
        return allowed

    def turns(self, motion: HeadMotion, look: Array | None) -> Array:
        """(n, 6) degrees for the head and for the gaze."""
        timing = self.first, self.last, self.shown, self.rate_hz
        return _turns(
            motion.times.tobytes(), motion.angles.tobytes(), None if look is None else look.tobytes(), *timing
        )

    def _columns(self, layer: Poses) -> list[Array]:
        return [np.hstack([layer[bone.name] for bone in group]) for group in self.bones]

    def _error(self, solver: Solver, bones: list[Any], allowed: Array, rows: slice, exact: Array) -> Error:
        """For values of these bones on some rows of the whole take, which are among the solver's."""
        ends = np.cumsum([_width(bone) for bone in bones])[:-1]

        def by_bone(columns: Array) -> Poses:
            return dict(zip((bone.name for bone in bones), np.split(columns.astype(float), ends, axis=1), strict=True))

        offset = int(solver.frames[0] - self.frames[0])
        astray = solver.astray(by_bone(exact), slice(rows.start - offset, rows.stop - offset))
        # Blender's single precision needs a little of the tolerance.
        return lambda columns: np.asarray(astray(by_bone(columns)) / (0.99 * allowed[rows]))

    def solve(self, solver: Solver, plain: Array, noted: Array | None, allowed: Array) -> list[Part]:
        """All frames, for the turns without the notes and with them."""
        values, everything = self._columns(solver.solve(plain)), slice(0, len(self.frames))
        keys: list[Array | None] = [None] * len(values)
        if self.settings.tolerance_deg and len(self.frames) > 2:
            columns, ends = np.hstack(values), np.cumsum([part.shape[1] for part in values])[:-1]
            error = self._error(solver, self.all_bones, allowed, everything, columns)
            rows, slopes = reduce_keys(columns, error, 1)
            by_part = zip(values, np.split(slopes, ends, axis=1), strict=True)
            keys = [np.column_stack([rows, own[rows], own_slopes]) for own, own_slopes in by_part]
        singles, first = [own.astype(np.float32) for own in values], int(self.frames[0] - self.shift)
        parts = [Part(c, first, v, v, k, k) for c, v, k in zip(self.channels, singles, keys, strict=True)]
        return parts if noted is None else self._revised(solver, everything, parts, values, plain, noted, allowed)

    def revise(self, strip: Any, parts: list[Part], plain: Array, old: Array, new: Array, allowed: Array) -> list[Part]:
        """Only the frames whose turns differ between `old` and `new`."""
        for start, stop in stretches((np.abs(new - old) > 1e-9).any(axis=1), 4 * MARGIN):
            rows = slice(max(start - MARGIN, 0), min(stop + MARGIN, len(self.frames)))
            solver = self.solver(strip, rows)
            without = self._columns(solver.solve(plain[rows]))
            parts = self._revised(solver, rows, parts, without, plain, new, allowed, slice(start, stop))
        return parts

    def _revised(
        self,
        solver: Solver,
        rows: slice,
        parts: list[Part],
        without: list[Array],
        plain: Array,
        noted: Array,
        allowed: Array,
        changed: slice = slice(None),
    ) -> list[Part]:
        """The notes' effect is added to the plain values, so it fits even if the animation beneath has changed."""
        found, moved, kept = [], np.abs(noted[rows] - plain[rows]) > 1e-9, np.ones(len(noted), bool)
        kept[changed] = False
        solved = self._columns(solver.solve(noted[rows]))
        for bones, part, before, after in zip(self.bones, parts, without, solved, strict=True):
            acts = (moved if bones is not self.bones[0] else moved[:, :3]).any(axis=1)
            values = part.plain[rows] + _difference(bones, after, before, part.plain[rows]) * acts[:, None]
            values[kept[rows]] = part.solved[rows][kept[rows]]
            found.append(part.revised(rows, values, partial(self._error, solver, bones, allowed)))
        return found


@lru_cache(maxsize=3)
def _turns(
    times: bytes, angles: bytes, look: bytes | None, first: int, last: int, shown: tuple[int, int], rate_hz: float
) -> Array:
    """Kept, since an edit of a note needs those without notes and those of the edit before it."""
    motion = HeadMotion(np.frombuffer(times), np.frombuffer(angles).reshape(-1, 3))
    frames, weights = eased_frames(first, last, shown, rate_hz)
    turns = None if look is None else np.frombuffer(look).reshape(-1, 6)
    toward = None if turns is None else (turns[:, :3], turns[:, 3:])
    played = angles_at(motion, motion.times[0] + (frames - first) / rate_hz)
    return np.hstack(head_and_gaze(played, weights, toward, rate_hz))


def _width(bone: Any) -> int:
    return 4 if bone.rotation_mode in ("QUATERNION", "AXIS_ANGLE") else 3


def _difference(bones: list[Any], after: Array, before: Array, like: Array) -> Array:
    """A quaternion may have been solved with either sign, and an Euler angle with whole turns more or less."""
    ends, found = np.cumsum([_width(bone) for bone in bones])[:-1], []
    for bone, new, old, own in zip(bones, *(np.split(one, ends, axis=1) for one in (after, before, like)), strict=True):
        if bone.rotation_mode == "QUATERNION":
            new, old = (one * np.where((one * own).sum(axis=1, keepdims=True) < 0, -1, 1) for one in (new, old))
        found.append(quat.wrapped(new - old) if _width(bone) == 3 else new - old)
    return np.hstack(found)


def _places(parts: Sequence[Part]) -> dict[curves.Channel, tuple[Part, int]]:
    return {channel: (part, column) for part in parts for column, channel in enumerate(part.channels)}


def stored_keys(action: Any, record: Any) -> tuple[list[Part], Polished]:
    """As `read_keyed`. Blender changes the curves' paths when a bone is renamed, and here the record follows."""
    (parts, polished), found = read_keyed(record), curves.curves_of(action)
    lost = [channel for channel in _places(parts) if channel not in found]
    unknown = [channel for channel in found if channel not in _places(parts)]
    if not lost or [(p.rpartition(".")[2], i) for p, i in lost] != [(p.rpartition(".")[2], i) for p, i in unknown]:
        return parts, polished
    renamed = dict(zip(lost, unknown, strict=True))
    parts = [replace(part, channels=tuple(renamed.get(one, one) for one in part.channels)) for part in parts]
    return parts, {renamed.get(channel, channel): polish for channel, polish in polished.items()}


def all_polish(action: Any, parts: Sequence[Part], polished: Polished) -> Polished:
    """With the edits that were made since the keys were last written."""
    found = curves.curves_of(action)
    new = {c: gather(found.get(c), *place, polished.get(c, ()))[0] for c, place in _places(parts).items()}
    return {channel: polish for channel, polish in (polished | new).items() if polish}


def write_all(
    action: Any,
    keyer: Keyer,
    old: Sequence[Part],
    new: Sequence[Part],
    polished: Polished,
    allowed: Array,
    retime: Callable[..., Any] = lambda frames: frames,
) -> Polished:
    """Put the `new` parts in place of the `old`. `retime` gives the new frames for the old ones."""
    before, after, found = _places(old), _places(new), curves.curves_of(action)
    names = {rotation_path(bone): bone.name for bone in keyer.all_bones}
    polished = {
        channel: [carried(one, before.get(channel), after.get(channel), retime) for one in polish]
        for channel, polish in polished.items()
    }
    for channel in before.keys() - after.keys():
        curves.remove_curve(action, channel)
    if unkeyed := sorted({path for path, _ in (before.keys() - after.keys()) & polished.keys()}):
        log.warning("your edits of %s are put aside, and come back when the layer keys that again", ", ".join(unkeyed))
    for channel, (part, column) in after.items():
        if channel in polished:
            polished[channel] = [over_notes(one, part, column, allowed, action) for one in polished[channel]]
            if len(keys := composed(part, column, polished[channel])):
                write_keys(found.get(channel) or curves.new_curve(action, channel, names[channel[0]]), keys)
            continue
        curve = found.get(channel) or curves.new_curve(action, channel, names[channel[0]])
        curve.keyframe_points.clear()
        if part.keys is None:
            curves.set_keys(curve, part.frames, part.solved[:, column])
        else:
            rows, values, slopes = part.keys[:, [0, 1 + column, 1 + column + len(part.channels)]].T
            curves.set_keys(curve, part.first + rows, values, slopes)
    action.update_tag()
    return polished


def write_changes(
    action: Any, old: Sequence[Part], new: Sequence[Part], polished: Polished, allowed: Array
) -> Polished:
    """Put the `new` parts in place of the `old`, which have the same channels and frames, where they differ."""
    found, polished, covered = curves.curves_of(action), dict(polished), False
    for before, after in zip(old, new, strict=True):
        if not len(rows := _differing(before, after)):
            continue
        first, last = before.first + rows.min() - 1, before.first + rows.max() + 1
        for column, channel in enumerate(before.channels):
            if curve := found.get(channel):
                polish, low, high, keys = gather(curve, before, column, polished.get(channel, ()), first, last)
                for place, one in enumerate(polish):
                    if one.end > first and one.start < last:
                        polish[place] = over_notes(one, after, column, allowed, action)
                        covered |= polish[place].shown is not one.keys
                polished[channel] = polish
                replace_keys(curve, low, high, keys, composed(after, column, polish, low, high))
    if covered:
        log.info("the change covers keys that you edited, and your edits are added to it")
    action.update_tag()
    return polished


def _differing(old: Part, new: Part) -> Array:
    rows = np.flatnonzero((old.solved != new.solved).any(axis=1))
    if old.keys is not None and new.keys is not None:
        rows = np.r_[rows, np.setxor1d(old.keys[:, 0], new.keys[:, 0])]
        common, before, after = np.intersect1d(old.keys[:, 0], new.keys[:, 0], return_indices=True)
        rows = np.r_[rows, common[np.abs(old.keys[before] - new.keys[after]).max(axis=1) > 1e-9]]
    return rows


def same_values(old: Sequence[Part], new: Sequence[Part]) -> bool:
    def outline(parts: Sequence[Part]) -> list[object]:
        return [(part.channels, part.first, len(part.solved)) for part in parts]

    return outline(old) == outline(new) and all(
        max(np.abs(one.plain - other.plain).max(), np.abs(one.solved - other.solved).max()) < SAME_VALUE
        for one, other in zip(old, new, strict=True)
    )
