"""The layer as it stands on an armature: its strip, its timing, and the motion that its action keeps."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kineme_backend.api.accompanying import following_rounds
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.progress import log
from kineme_backend.retarget.settings import LayerSettings
from kineme_backend.spans import Span
from kineme_backend.storage.plain import from_plain, to_plain
from kineme_backend.synthesis.expression import with_emotions

from . import curves, stack
from .clock import to_frames, to_seconds
from .key_writing import all_polish, stored_keys
from .keying import Keyer
from .moved import Moved
from .record import FORMAT, read
from .shapes import keyed_shapes
from .stack import NAME


@dataclass(frozen=True)
class Layer:
    """Our strip. Like any reference to Blender's data, it is good only until the next undo or change of the layer."""

    track: Any
    strip: Any

    @property
    def action(self) -> Any:
        return self.strip.action

    @property
    def muted(self) -> bool:
        return bool(self.track.mute or self.strip.mute)

    @property
    def record(self) -> Any:
        if reason := newer_layer(self.strip.id_data):
            raise KinemeError(reason)
        return self.action[stack.LAYER]

    @property
    def shift(self) -> int:
        """By how many frames the animator has moved the strip."""
        return round(self.strip.frame_start - self.strip.action_frame_start)

    @property
    def start_frame(self) -> int:
        """Where the motion's first sample lies."""
        return int(self.record["first_frame"] + self.shift)

    @property
    def end_frame(self) -> int:
        return int(self.record["last_frame"] + self.shift)

    @property
    def keyed(self) -> tuple[int, int]:
        """The first and the last frame of the action that Kineme keyed."""
        first, last = self.record.get("keyed", self.action.frame_range)
        return round(first), round(last)

    @property
    def reshaped(self) -> bool:
        """Whether the animator has trimmed, stretched or repeated the strip."""
        strip = self.strip
        as_made = *self.keyed, 1, 1
        return bool((strip.action_frame_start, strip.action_frame_end, strip.scale, strip.repeat) != as_made)

    @property
    def keyed_in_scene(self) -> tuple[int, int]:
        return self.keyed[0] + self.shift, self.keyed[1] + self.shift

    def keyer(self, scene: Any) -> Keyer:
        """As the layer was keyed."""
        timing = self.record["rate"], self.start_frame, self.end_frame, self.keyed_in_scene, self.shift
        moved = Moved(self.strip.id_data, self.settings, self.acted, self.paths, only_keyed=True)
        return Keyer(moved, scene, *timing, bool(self.record.get("faithful")), "loop" in self.record)

    @property
    def paths(self) -> set[str]:
        """Of the bones and shapes that it keys."""
        return {path for path, _ in curves.curves_of(self.action)} | keyed_shapes(self.action)

    @property
    def is_edited(self) -> bool:
        """Whether the animator has changed its keys."""
        if "checksum" in self.record:
            keys = (curves.key_points(curve) for curve in curves.playing(self.strip).values())
            return bool(self.record["checksum"] != str(sum(zlib.crc32(points.data) for points in keys)))
        parts, polished = stored_keys(self.action, self.record)
        own = {channel for part in parts for channel in part.channels}
        return bool(curves.playing(self.strip).keys() != own or all_polish(self.action, parts, polished))

    def stretched(self, frame: Any) -> Any:
        """Where a frame, such as `start_frame`, is seen once the animator has stretched the strip."""
        return frame + (frame - self.strip.frame_start) * (self.strip.scale - 1)

    def frame_at(self, seconds: float) -> float:
        """Where the motion is seen this long after its first sample."""
        return float(self.stretched(self.start_frame + seconds * self.record["rate"]))

    @property
    def time_at(self) -> Callable[[float], float]:
        """The inverse of `frame_at`."""
        first, rate_hz = self.frame_at(0), self.record["rate"] * self.strip.scale
        return lambda frame: float((frame - first) / rate_hz)

    def played(self, scene: Any, zero_frame: int) -> HeadMotion:
        """The motion as the strip times it, with time 0 at `zero_frame`."""
        motion = self.motion.starting_at(0)
        frames = self.stretched(to_frames(motion.times, scene, self.start_frame))
        return replace(motion, times=to_seconds(frames, scene, zero_frame))

    @property
    def settings(self) -> LayerSettings:
        stored = to_plain(LayerSettings()) | json.loads(self.record["settings"]) | {"start_frame": self.start_frame}
        if stored["look_at"] and (target := self.record.get("target")):
            stored["look_at"] = target.name
        for place, target in self.record.get("targets", {}).items():
            stored["looks"][int(place)]["target"] = target.name if target else ""
        settings: LayerSettings = from_plain(LayerSettings, stored, "the layer's settings")
        return settings

    @property
    def channels(self) -> list[str]:
        """Those that the motion has beside its angles, such as `eyes`."""
        return list(self.record.get("channels", ()))

    @property
    def revised(self) -> Array | None:
        """The head's angles after the notes, if those change any."""
        return read(self.record, "revised")  # type: ignore[no-any-return]

    @property
    def rounds(self) -> Array | None:
        """Those angles as the last of the backend's `rounds_of`."""
        earlier, last = read(self.record, "rounds"), self.revised
        return None if last is None else last[None] if earlier is None else np.r_[earlier, last[None]]

    @property
    def head(self) -> HeadMotion:
        """The angles alone, after the notes."""
        original, angles = self.original, self.revised
        return HeadMotion(original.times, original.angles if angles is None else angles, source=original.source)

    @property
    def motion(self) -> HeadMotion:
        """After the notes."""
        return (
            self.original
            if (rounds := self.rounds) is None
            else following_rounds(self.original, rounds, loop="loop" in self.record)
        )

    @property
    def acted(self) -> HeadMotion:
        """The `original`, with the emotions of its redo notes in its expression."""
        motion, emotions = self.original, [Span(*span) for span in json.loads(self.record.get("emotions", "[]"))]
        if motion.expression is None or not emotions:
            return motion
        return replace(motion, expression=with_emotions(motion.expression, motion.times - motion.times[0], emotions))

    @property
    def original(self) -> HeadMotion:
        """As it was applied, cleaned and on its own clock."""
        record = self.record
        times, angles = (np.array(memoryview(record[name])) for name in ("times", "angles"))
        return HeadMotion(
            times,
            angles.reshape(-1, 3),
            source=Source(record["source"], "video" if record.get("camera") else ""),
            **read(record, "channels") or {},
        )


def find_layer(armature: Any) -> Layer | None:
    """Copies of our strip are the animator's: Blender gives them other names."""
    layers = [Layer(*found) for found in stack.marked(armature, stack.LAYER)]
    return max(layers, key=lambda layer: (layer.strip.name == NAME, layer.track.name == NAME), default=None)


def newer_layer(armature: Any) -> str | None:
    """Why this version must leave the layer alone: it would drop what it does not know of."""
    for _, strip in stack.marked(armature, stack.LAYER):
        if strip.action[stack.LAYER]["format"] > FORMAT:
            return f"{strip.action.name}: was made by a newer Kineme; update Kineme to work on it"
    return None


def keep_edited(action: Any) -> None:
    """Keep an action that nothing plays any more."""
    action.name, action.use_fake_user = f"{action.name} edited", True
    log.info("the layer's keys had been edited; they are kept as the action %r", action.name)
