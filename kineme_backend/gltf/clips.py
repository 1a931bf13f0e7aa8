"""A glTF file's animations."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.options import FRAME_RATES
from ..retarget.settings import LAST_FRAME, LONGEST_PAUSE
from .accessors import Accessors, check_size
from .curves import JUMP_S, Curve
from .document import Json
from .names import unique

RECORD, OURS = "kineme", "kineme_only"
"""The keys in a clip's `extras` of our record, and of the mark on a clip from Blender in which only our layer moves."""
SPLINE_RATE_HZ = 60
_POINTER = re.compile(r"/nodes/(\d+)/(translation|rotation|scale)")


class Record(NamedTuple):
    """How Kineme made a clip: over which `body` clip, turning which `nodes`, and at how many frames a second."""

    body: str | None
    nodes: list[str]
    rate_hz: float


@dataclass(frozen=True, eq=False)
class Channel:
    """`entry` and `sampler` are as in the file. `keys`, if there are any, stand in for those of the sampler."""

    accessors: Accessors
    entry: Json
    sampler: Json
    keys: Curve | None = None

    @cached_property
    def target(self) -> tuple[int | None, str]:
        """The node and the name of its property, also where KHR_animation_pointer says so."""
        target = self.entry["target"]
        pointer = target.get("extensions", {}).get("KHR_animation_pointer", {}).get("pointer", "")
        found = _POINTER.fullmatch(pointer)
        return (int(found[1]), found[2]) if found else (target.get("node"), target["path"])

    @cached_property
    def times(self) -> Array:
        times = self.keys.times if self.keys else self.accessors[self.sampler["input"]][:, 0]
        if not (len(times) and np.isfinite(times).all() and (np.diff(times) >= 0).all()):
            raise ValueError("the times of a clip's keys are not in order")
        return times

    @cached_property
    def curve(self) -> Curve:
        if self.keys:
            return self.keys
        kind, is_rotation = self.sampler.get("interpolation"), self.target[1] == "rotation"
        values = self.accessors[self.sampler["output"]].reshape(len(self.times), 3 if kind == "CUBICSPLINE" else 1, -1)
        if kind == "CUBICSPLINE":
            return Curve(self.times, values[:, 1], is_rotation, tangents=values[:, ::2])
        return Curve(self.times, values[:, 0], is_rotation, kind == "STEP")


@dataclass(frozen=True, eq=False)
class Clip:
    """`index` is its place in the file. With no channels, it is a body that stands still."""

    name: str | None = None
    channels: tuple[Channel, ...] = ()
    record: Record | None = None
    index: int = -1
    is_ours: bool = False

    @cached_property
    def by_target(self) -> dict[tuple[int | None, str], Channel]:
        return {channel.target: channel for channel in self.channels}

    @cached_property
    def span(self) -> tuple[float, float] | None:
        """The times of the first key and the last; None for a clip that is only a pose."""
        keyed = [channel.times for channel in self.channels if len(channel.times) > 1]
        return (float(min(t[0] for t in keyed)), float(max(t[-1] for t in keyed))) if keyed else None

    @cached_property
    def rate_hz(self) -> float | None:
        """Keys a second on the densest curve, where they are dense enough to be its frames."""
        if self.record:
            return self.record.rate_hz
        times = max((channel.times for channel in self.channels), key=len, default=np.zeros(1))
        steps = np.diff(np.unique(times))
        if not len(steps) or steps.mean() > 0.1001:
            return None
        # A key that closely follows another makes a jump, and is no frame.
        steps = np.diff(np.r_[0, np.cumsum(steps)[steps > np.median(steps) / 10]])
        # An optimiser leaves keys out, so steps may be multiples of a frame. If they are not, the usual one counts.
        frames = steps / steps.min()
        if np.abs(frames - frames.round()).max() < 0.05 and np.median(frames) < 5:
            rate = float(frames.round().sum() / steps.sum())
        else:
            rate = float(1 / steps[np.abs(steps / np.sort(steps)[len(steps) // 2] - 1) < 0.5].mean())
        rate = round(rate) if abs(rate - round(rate)) < 1e-4 * rate else rate
        return rate if 10 <= rate <= 1000 else None

    def check_length(self, rate_hz: float) -> None:
        """Refuse a clip whose frames would fill the memory."""
        frames = np.unique(np.concatenate([[], *(c.times for c in self.channels if len(c.times) > 1)])) * rate_hz
        for before in np.flatnonzero(np.diff(frames) > LONGEST_PAUSE)[-1:]:
            stray = frames[before if before + 1 < len(frames) / 2 else before + 1]
            raise KinemeError(
                f"{self.name!r} has a key on frame {stray:,.0f}, far from all its others; delete that key"
            )
        if len(frames) and frames[-1] - frames[0] > LAST_FRAME:
            raise KinemeError(f"{self.name!r} is longer than the limit of {LAST_FRAME:,} frames; use a part of it")

    def cycled(self, until: float, rate_hz: float) -> "Clip":
        """Repeated up to this time. What only holds still keeps the keys that it has."""
        start, end = self.span or (0, 0)
        # Blender's clips start on frame 1, and close on the pose of that frame. A longer wait belongs to the cycle.
        start = start if 0 < start < 1.5 / min(rate_hz, 30) else 0
        if until < end + JUMP_S or end - start < 3 * JUMP_S:
            return self
        # Blender's importer makes up its own tangents, which would swing wildly where a cycle starts again.
        fine_hz = rate_hz * np.ceil(SPLINE_RATE_HZ / rate_hz)
        moving = {c: c.curve.without_tangents(fine_hz) for c in self.channels if not c.curve.is_constant}
        check_size(sum(curve.values.size for curve in moving.values()) * until / (end - start))
        channels = (replace(c, keys=moving[c].cycled(start, end, until)) if c in moving else c for c in self.channels)
        return replace(self, channels=tuple(channels))


def read_clips(accessors: Accessors) -> list[Clip]:
    animations = accessors.document.all("animations")
    # Our own clips always have a name, so adding one does not change what the others are called.
    unnamed = (f"Anim_{number}" for number in count())
    names = unique(str(animation.get("name") or next(unnamed)) for animation in animations)
    return [
        Clip(name, _channels(accessors, animation), _record(animation), index, _is_ours(animation))
        for index, (name, animation) in enumerate(zip(names, animations, strict=True))
    ]


def _channels(accessors: Accessors, animation: Json) -> tuple[Channel, ...]:
    return tuple(Channel(accessors, entry, animation["samplers"][entry["sampler"]]) for entry in animation["channels"])


def _is_ours(animation: Json) -> bool:
    return isinstance(extras := animation.get("extras"), dict) and OURS in extras


def _record(animation: Json) -> Record | None:
    extras = animation.get("extras")
    if not (isinstance(extras, dict) and (stored := extras.get(RECORD))):
        return None
    record = Record(stored.get("body"), list(stored["nodes"]), float(stored["rate_hz"]))
    if not FRAME_RATES[0] <= record.rate_hz <= FRAME_RATES[1]:
        raise ValueError(f"a clip has {record.rate_hz} frames a second")
    return record
