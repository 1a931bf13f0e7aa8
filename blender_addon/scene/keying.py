"""The keys of a layer, from its motion: all of them, or only those on the frames that a note changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from kineme_backend.api.turns import Played, turns_of
from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.retarget.reduction import reduce_keys
from kineme_backend.retarget.solving import BLINK, COLUMNS, Poses
from kineme_backend.retarget.timing import eased_frames, values_at

from . import curves
from .moved import LOCATION, Control, Moved
from .own_keys import NEAR, Error, Part, stretches
from .record import Polished
from .solving import Solver

EXACT_DEG = 0.02
"""Simplified keys stay this near to the motion where a note asks for a pose, and where polish begins and ends."""
MARGIN = NEAR + 2


@dataclass(frozen=True, eq=False)
class Keyer:
    """For a motion from the scene's frame `first` to `last`, which eases in and out where `shown` goes beyond those.

    The action's frames are `shift` less than the scene's. `faithful` is as in `Solver`, and `loop` as in `Played`.
    """

    moved: Moved
    scene: Any
    rate_hz: float
    first: int
    last: int
    shown: tuple[int, int]
    shift: int = 0
    faithful: bool = False
    loop: bool = False

    @cached_property
    def _eased(self) -> tuple[Array, Array]:
        return eased_frames(self.first, self.last, self.shown, self.rate_hz)

    @property
    def frames(self) -> Array:
        return self._eased[0]

    @property
    def seconds(self) -> Array:
        """Of each frame, from the motion's first sample."""
        return np.asarray((self.frames - self.first) / self.rate_hz)

    @property
    def groups(self) -> dict[str, str]:
        """The bone of each path that is keyed."""
        return {control.path: control.name for controls in self.moved.controls.values() for control in controls}

    @cached_property
    def channels(self) -> list[tuple[curves.Channel, ...]]:
        """Those of each part."""
        return [tuple((c.path, i) for c in own for i in range(c.width)) for own in self.moved.controls.values()]

    def check_targets(self) -> None:
        for name in self.moved.settings.targets:
            if self.scene.objects.get(name, self.moved.armature) == self.moved.armature:
                raise KinemeError(f"the scene has no other object named {name!r} to look at")

    def solver(self, strip: Any, rows: slice = slice(None)) -> Solver:
        return Solver(self.moved, self.scene, strip, self.frames[rows].astype(float), self.faithful)

    def allowed(self, exact_s: Sequence[float], polished: Polished) -> Array:
        """(n,) degrees by which the keys may miss the motion. `exact_s` counts from its first sample."""
        ends = [frame for polish in polished.values() for one in polish for frame in (one.start, one.end)]
        frames = np.r_[self.first + np.array(exact_s) * self.rate_hz, np.array(ends) + self.shift]
        tolerance_deg = self.moved.settings.tolerance_deg
        return np.where(np.isin(self.frames, frames.round()), min(EXACT_DEG, tolerance_deg), tolerance_deg)

    def turns(self, look: Array | None, revised: Array | None = None) -> Array:
        """As the backend's `turns_at` gives them, after the notes if those have `revised` the angles."""
        moved = self.moved
        played = Played(moved.motion, moved.wants_eyes, moved.chest_amount, self.loop)
        return turns_of(played, self.seconds, self._eased[1], look, revised)

    def blinks(self, turns: Array) -> dict[str, Array]:
        """The (n,) weights of each blink shape."""
        return dict.fromkeys(self.moved.blinks, turns[:, BLINK])

    def expressions(self) -> dict[str, Array]:
        """And those of each other shape."""
        if not self.moved.expressions or (motion := self.moved.motion).expression is None:
            return {}
        weights = values_at(motion, motion.expression, motion.times[0] + self.seconds) * self._eased[1][:, None]
        return {name: weights[:, column] for name, column in self.moved.expressions.items()}

    def _columns(self, layer: Poses) -> list[Array]:
        return [np.hstack([layer[control.name] for control in own]) for own in self.moved.controls.values()]

    def _error(self, solver: Solver, controls: list[Control], allowed: Array, rows: slice, exact: Array) -> Error:
        """For values of these controls on some rows of the whole take, which are among the solver's."""

        def by_bone(columns: Array) -> Poses:
            return dict(zip((c.name for c in controls), _split(controls, columns.astype(float)), strict=True))

        offset = int(solver.frames[0] - self.frames[0])
        astray = solver.astray(by_bone(exact), slice(rows.start - offset, rows.stop - offset))
        # Blender's single precision needs a little of the tolerance.
        return lambda columns: np.asarray(astray(by_bone(columns)) / (0.99 * allowed[rows]))

    def parts(self, solver: Solver, turns: Array) -> list[Part]:
        """With a key on every frame."""
        singles, first = [own.astype(np.float32) for own in self._columns(solver.solve(turns))], self.frames[0]
        return [Part(c, int(first - self.shift), v, v) for c, v in zip(self.channels, singles, strict=True)]

    def simplified(self, solver: Solver, parts: Sequence[Part], allowed: Array) -> list[Part]:
        """With as few keys as the tolerance allows, on the same frames in all of these parts."""
        if not self.moved.settings.tolerance_deg or len(self.frames) < 3:
            return list(parts)
        paths = {path for part in parts for path, _ in part.channels}
        controls = [control for own in self.moved.controls.values() for control in own if control.path in paths]
        columns = np.hstack([part.plain for part in parts]).astype(float)
        rows, slopes = reduce_keys(columns, self._error(solver, controls, allowed, slice(0, len(columns)), columns), 1)
        by_part = np.split(slopes, np.cumsum([len(part.channels) for part in parts])[:-1], axis=1)
        keys = [np.column_stack([rows, part.plain[rows], own]) for part, own in zip(parts, by_part, strict=True)]
        return [replace(part, plain_keys=own, keys=own) for part, own in zip(parts, keys, strict=True)]

    def solve(self, solver: Solver, plain: Array, noted: Array | None, allowed: Array) -> list[Part]:
        """All frames, for the turns without the notes and with them."""
        # Saccades and blinks need many keys, which the head is spared.
        parts = [self.simplified(solver, [part], allowed)[0] for part in self.parts(solver, plain)]
        if noted is None:
            return parts
        without = [part.plain for part in parts]
        return self._revised(solver, slice(0, len(self.frames)), parts, without, plain, noted, allowed)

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
        solved, named = self._columns(solver.solve(noted[rows])), self.moved.controls.items()
        for (name, controls), part, before, after in zip(named, parts, without, solved, strict=True):
            acts = moved[:, COLUMNS[name]].any(axis=1)
            values = part.plain[rows] + _difference(controls, after, before, part.plain[rows]) * acts[:, None]
            values[kept[rows]] = part.solved[rows][kept[rows]]
            found.append(part.revised(rows, values, partial(self._error, solver, controls, allowed)))
        return found


def _split(controls: list[Control], columns: Array) -> list[Array]:
    return np.split(columns, np.cumsum([control.width for control in controls])[:-1], axis=1)


def _difference(controls: list[Control], after: Array, before: Array, like: Array) -> Array:
    """A quaternion may have been solved with either sign, and an Euler angle with whole turns more or less."""
    found = []
    for control, new, old, own in zip(controls, *(_split(controls, one) for one in (after, before, like)), strict=True):
        if control.mode == "QUATERNION":
            new, old = (one * np.where((one * own).sum(axis=1, keepdims=True) < 0, -1, 1) for one in (new, old))
        found.append(quat.wrapped(new - old) if control.width == 3 and control.mode != LOCATION else new - old)
    return np.hstack(found)
