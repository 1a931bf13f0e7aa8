"""A head motion as its own NLA layer on an armature, with all that is needed to solve it again."""

import json
import zlib
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

import numpy as np

from kineme_backend.cleaning import clean
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.progress import log
from kineme_backend.retarget.settings import LAST_FRAME, LayerSettings
from kineme_backend.retarget.timing import angles_at, eased_frames
from kineme_backend.storage.plain import from_plain, to_plain

from . import curves, stack
from .armature import copy_chain, held_by, neck_chain, read_neck, rotation_path
from .clock import frame_rate, to_frames, to_seconds
from .evaluation import live_tracks
from .solving import Solver

NAME = "Kineme"
FORMAT = 1
"""The version of the record that the layer's action keeps in a .blend."""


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
    def _record(self) -> Any:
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
        return int(self._record["first_frame"] + self.shift)

    @property
    def end_frame(self) -> int:
        return int(self._record["last_frame"] + self.shift)

    @property
    def reshaped(self) -> bool:
        """Whether the animator has trimmed, stretched or repeated the strip."""
        strip = self.strip
        as_made = *self.action.frame_range, 1, 1
        return bool((strip.action_frame_start, strip.action_frame_end, strip.scale, strip.repeat) != as_made)

    def stretched(self, frame: Any) -> Any:
        """Where a frame, such as `start_frame`, is seen once the animator has stretched the strip."""
        return frame + (frame - self.strip.frame_start) * (self.strip.scale - 1)

    def unstretched(self, frame: float) -> float:
        return float(frame + (frame - self.strip.frame_start) * (1 / self.strip.scale - 1))

    def played(self, scene: Any, zero_frame: int) -> HeadMotion:
        """The motion as the strip times it, with time 0 at `zero_frame`."""
        motion = self.motion.starting_at(0)
        frames = self.stretched(to_frames(motion.times, scene, self.start_frame))
        return replace(motion, times=to_seconds(frames, scene, zero_frame))

    @property
    def settings(self) -> LayerSettings:
        stored = to_plain(LayerSettings()) | json.loads(self._record["settings"]) | {"start_frame": self.start_frame}
        settings: LayerSettings = from_plain(LayerSettings, stored, "the layer's settings")
        return settings

    @property
    def motion(self) -> HeadMotion:
        """As it was applied, cleaned and on its own clock."""
        record = self._record
        times, angles = (np.array(memoryview(record[name])) for name in ("times", "angles"))
        return HeadMotion(times, angles.reshape(-1, 3), source=Source(record["source"]))


def find_layer(armature: Any) -> Layer | None:
    """Copies of our strip are the animator's: Blender gives them other names."""
    layers = [Layer(*found) for found in stack.marked(armature, stack.LAYER)]
    return max(layers, key=lambda layer: layer.strip.name == NAME, default=None)


def newer_layer(armature: Any) -> str | None:
    """Why this version must leave the layer alone: it would drop what it does not know of."""
    for _, strip in stack.marked(armature, stack.LAYER):
        if strip.action[stack.LAYER]["format"] > FORMAT:
            return f"{strip.action.name}: was made by a newer Kineme; update Kineme to work on it"
    return None


def protection(armature: Any) -> str | None:
    """Why the layer may be neither replaced nor removed."""
    layer = find_layer(armature)
    ours = [layer.track, *(track for track, _ in stack.marked(armature, stack.HELD))] if layer else []
    if locked := [track for track in ours if track.lock]:
        return f"the NLA track {locked[0].name!r} of {armature.name} is locked; unlock it first"
    return newer_layer(armature)


def obstacle(armature: Any) -> str | None:
    """Why a layer could not be keyed on this armature now, or would not show."""
    data, layer = armature.animation_data, find_layer(armature)
    if armature.library:
        return f"{armature.name} is linked from another file; make a library override of it"
    if reason := protection(armature):
        return reason
    if armature.mode == "EDIT":
        return f"{armature.name} is in Edit Mode; leave that first"
    tracks = [track for track in (data.nla_tracks if data else ()) if not (layer and track == layer.track)]
    if solo := [track for track in tracks if track.is_solo]:
        return f"the NLA track {solo[0].name!r} of {armature.name} plays solo; turn its star off"
    if data and not data.use_nla and any(track.strips and not track.mute for track in tracks):
        return f"the NLA of {armature.name} is turned off; turn it on, or mute its tracks"
    try:
        chain = neck_chain(armature)
    except KinemeError as error:
        return str(error)
    head = armature.pose.bones[chain.head]
    if (
        "DEF-spine" in armature.pose.bones
        and chain.family == "Rigify"
        and not any(b.constraints for b in armature.pose.bones)
    ):
        return f"{armature.name} is an exported Rigify rig, whose controls move nothing; use its .blend"
    if holder := held_by(head):
        return f"the bone {head.name!r} of {armature.name} is held by {holder}; turn that off, or choose another head"
    return None


def apply_motion(armature: Any, motion: HeadMotion, scene: Any, settings: LayerSettings | None = None) -> Layer:
    """Turn the head by `motion` from wherever its own animation has it, in place of our last layer."""
    motion.require_angles()
    return _apply(armature, clean(motion), scene, settings or LayerSettings(), refresh=False)


def refresh_layer(
    armature: Any, scene: Any, settings: LayerSettings | None = None, motion: HeadMotion | None = None
) -> Layer:
    """Solve the layer's motion, or a changed one of its length, for the animation, the rate and the settings of now."""
    layer = _required(armature)
    settings, muted = settings or layer.settings, layer.muted
    if settings.start_frame is None:
        settings = replace(settings, start_frame=layer.start_frame)
    layer = _apply(armature, motion or layer.motion, scene, settings, refresh=True)
    mute_layer(armature, muted)
    return layer


def mute_layer(armature: Any, muted: bool = True) -> None:
    layer = _required(armature)
    layer.strip.mute = muted
    layer.track.mute &= muted
    armature.update_tag(refresh={"OBJECT", "TIME"})


def remove_layer(armature: Any) -> None:
    layer = _required(armature)
    if reason := protection(armature):
        raise KinemeError(reason)
    armature.animation_data.use_tweak_mode = False
    channels = stack.keyed_by([layer.strip])
    _keep_if_edited(layer)
    stack.remove_strip(armature.animation_data, layer.track, layer.strip)
    stack.give_back(armature, channels)


def last_frame(motion: HeadMotion, scene: Any, first: int) -> int:
    """Where a motion that starts on the frame `first` ends."""
    last: float = to_frames(motion.duration_s, scene, first)
    if last > LAST_FRAME:
        raise KinemeError(f"{motion.source.name}: would end past Blender's last frame, {LAST_FRAME}; use a part of it")
    return round(last)


def _required(armature: Any) -> Layer:
    if layer := find_layer(armature):
        return layer
    raise KinemeError(f"{armature.name}: has no Kineme layer; generate or import a motion first")


def _apply(armature: Any, motion: HeadMotion, scene: Any, settings: LayerSettings, refresh: bool) -> Layer:
    first = int(scene.frame_start if settings.start_frame is None else settings.start_frame)
    last = last_frame(motion, scene, first)
    if reason := obstacle(armature):
        raise KinemeError(reason)
    if path := stack.partly_keyed(armature):
        raise KinemeError(f"{armature.name}: only a part of {path} has keys, and the NLA would reset the rest; key it")
    if settings.look_at and scene.objects.get(settings.look_at, armature) == armature:
        raise KinemeError(f"the scene has no other object named {settings.look_at!r} to look at")
    shown = scene.frame_start, scene.frame_end
    if refresh and (kept := _required(armature)).reshaped:
        # It eases where it did before, since keys on other frames would undo the animator's timing.
        shown = tuple(frame + kept.shift for frame in kept.action.frame_range)
    frames, weights = eased_frames(first, last, shown, frame_rate(scene))
    angles = angles_at(motion, motion.times[0] + to_seconds(frames, scene, first))
    neck = read_neck(armature)
    eyes = neck.eyes if ("kineme_character" in armature if settings.eyes is None else settings.eyes) else ()
    if settings.eyes and not eyes:
        log.info("%s: has no eye bones that are free to turn, so its eyes are left alone", armature.name)
    if armature.data.pose_position == "REST":
        log.warning("%s is in Rest Position; switch it to Pose Position to see the motion", armature.name)

    joints = [joint for joint in neck.joints if joint.shares] + list(eyes)
    action = curves.new_action(f"{NAME} {armature.name}", armature)
    copy_chain(armature, action)
    layer = _place(armature, scene, [armature.pose.bones[joint.name] for joint in [*joints, neck.head]], action)
    old = layer.action
    # A strip that the animator has moved, trimmed or stretched stays so, as long as its keys keep their frames.
    stays = refresh and old != action and tuple(old.frame_range) == (frames[0] - layer.shift, frames[-1] - layer.shift)
    shift = layer.shift if stays else 0
    solver = Solver(armature, scene, layer.strip, neck, eyes, frames.astype(float), settings)
    solver.write(action, solver.solve(angles, weights), shift)
    if old != action:
        _keep_if_edited(layer)
        curves.assign(layer.strip, action)
        curves.discard(old)
        action.name = f"{NAME} {armature.name}"
    if not stays:
        stack.play_range(layer.strip, frames[0], frames[-1])
    action[stack.LAYER] = {
        "format": FORMAT,
        "source": PurePath(motion.source.name).name,
        "times": np.ascontiguousarray(motion.times),
        "angles": motion.angles.ravel(),
        "settings": json.dumps(to_plain(settings)),
        "first_frame": first - shift,
        "last_frame": last - shift,
        "checksum": _checksum(layer.strip),
    }
    armature.update_tag(refresh={"OBJECT", "TIME"})
    return layer


def _place(armature: Any, scene: Any, bones: list[Any], action: Any) -> Layer:
    """Our strip, ready to play and where nothing hides it: the old one if it can stay, or a new one with `action`."""
    if layer := find_layer(armature):
        if layer.track.is_solo:
            layer.track.is_solo = False
        mute_layer(armature, False)
    stack.make_room(armature, scene, bones, [layer.strip] if layer else [])
    data = armature.animation_data
    if layer:
        tracks, paths = live_tracks(data), set(map(rotation_path, bones))
        above = [strip for track in tracks[tracks.index(layer.track) + 1 :] for strip in track.strips]
        hidden = stack.keyed_by([strip for strip in above if strip.blend_type != "COMBINE"])
        if len(layer.track.strips) == 1 and not any(path in paths for path, _ in hidden):
            layer.strip.blend_type = "COMBINE"
            return layer
        _keep_if_edited(layer)
        stack.remove_strip(data, layer.track, layer.strip)
    strip = stack.add_strip(data, NAME, action)
    return Layer(data.nla_tracks[-1], strip)


def _checksum(strip: Any) -> str:
    keys = (curves.key_points(curve) for curve in curves.playing(strip).values())
    return str(sum(zlib.crc32(points.data) for points in keys))


def _keep_if_edited(layer: Layer) -> None:
    if layer.action[stack.LAYER].get("checksum") != _checksum(layer.strip):
        layer.action.name, layer.action.use_fake_user = f"{layer.action.name} edited", True
        log.info("the layer's keys had been edited; they are kept as the action %r", layer.action.name)
