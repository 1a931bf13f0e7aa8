"""What an object's animation gives on many frames, without moving the user's playhead or pose."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
import numpy as np

from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.progress import steps
from kineme_backend.retarget.channels import DEFAULTS, combine
from kineme_backend.retarget.settings import LAST_FRAME, LONGEST_PAUSE

from . import curves
from .armature import is_driven, rotation_path

Change = Callable[[Any], None]
"""Alters the animation data of a copy of an object before it is evaluated."""


def live_tracks(data: Any) -> list[Any]:
    """The NLA tracks that play, from the bottom up."""
    tracks = [track for track in data.nla_tracks if track.strips] if data and data.use_nla else []
    return [track for track in tracks if track.is_solo] or [track for track in tracks if not track.mute]


def posed(
    armature: Any, scene: Any, frames: Array, change: Change | None = None, others: Sequence[Any] = ()
) -> Iterator[list[Any]]:
    """For each frame, the evaluated armature and `others`. They play in a scene with no mesh to deform."""
    with ExitStack() as cleanup:
        stage, doubles = bpy.data.scenes.new("Kineme"), [item.copy() for item in (armature, *others)]
        cleanup.callback(bpy.data.batch_remove, [stage, *doubles])
        if armature.pose and armature.data.pose_position != "POSE":
            cleanup.callback(setattr, armature.data, "pose_position", "REST")
            armature.data.pose_position = "POSE"
        stage.render.fps, stage.render.fps_base = scene.render.fps, scene.render.fps_base
        for item in doubles:
            if change and item.animation_data:
                change(item.animation_data)
            item.hide_viewport = False
            stage.collection.objects.link(item)
        for frame in steps(frames.tolist(), "Reading the rig") if len(frames) > 1000 else frames.tolist():
            stage.frame_set(int(frame // 1), subframe=frame % 1)
            yield [item.evaluated_get(stage.view_layers[0].depsgraph) for item in doubles]


def bone_matrices(
    armature: Any, scene: Any, names: Sequence[str], frames: Array, change: Change | None = None
) -> Array:
    """(bones, n, 4, 4) in the armature's space, with constraints."""
    rows = [[rig.pose.bones[name].matrix.copy() for name in names] for (rig,) in posed(armature, scene, frames, change)]
    return np.array(rows).swapaxes(0, 1)


def properties(
    armature: Any, scene: Any, paths: Sequence[str], frames: Array, change: Change | None = None
) -> dict[str, Array]:
    """(n, k) values of each data path, as Blender evaluates them frame by frame."""
    if not paths:
        return {}
    rows = [[np.ravel(rig.path_resolve(path)) for path in paths] for (rig,) in posed(armature, scene, frames, change)]
    return {path: np.array(column, float) for path, column in zip(paths, zip(*rows, strict=True), strict=True)}


def rotations(
    armature: Any, scene: Any, names: Sequence[str], frames: Array, without: Sequence[Any] = ()
) -> dict[str, Array]:
    """(n, k) values of each bone's rotation property.

    `without` lists strips to leave out. The animation data itself stands for the active action there.
    """
    data, paths = armature.animation_data, [rotation_path(armature.pose.bones[name]) for name in names]
    layers = _layers(data, without)
    mixed = {path: _mixed(armature, path, layers, frames) for path in paths}
    found = {path: values for path, values in mixed.items() if values is not None}
    found |= properties(armature, scene, list(mixed.keys() - found), frames, leaving_out(data, without))
    return {name: found[path] for name, path in zip(names, paths, strict=True)}


def leaving_out(data: Any, players: Sequence[Any]) -> Change:
    def change(copy: Any) -> None:
        for track, copied_track in zip(data.nla_tracks, copy.nla_tracks, strict=True):
            for strip, copied in zip(track.strips, copied_track.strips, strict=True):
                copied.mute |= strip in players
        if data in players:
            copy.action_blend_type, copy.action_influence = "COMBINE", 0

    return change


class _Layer(NamedTuple):
    """A strip, or the animation data for its active action."""

    player: Any
    keyed: dict[curves.Channel, Any]
    plays: bool


def _layers(data: Any, without: Sequence[Any]) -> list[_Layer]:
    tracks = live_tracks(data)
    strips = [strip for track in tracks for strip in track.strips]
    layers = [_Layer(strip, curves.playing(strip), not (strip.mute or strip in without)) for strip in strips]
    if data and not any(track.is_solo for track in tracks):
        layers.append(_Layer(data, curves.playing(data), data not in without))
    return layers


def _mixed(armature: Any, path: str, layers: list[_Layer], frames: Array) -> Array | None:
    """A rotation under the usual stacks, mixed as Blender does but on all frames at once. None under any other."""
    data, name = armature.animation_data, path.rpartition(".")[2]
    nested = any(layer.player != data and layer.player.type == "META" for layer in layers)
    if nested or is_driven(armature, path) or (data and data.use_tweak_mode):
        return None
    values, default = np.array([armature.path_resolve(path)]), DEFAULTS[name]
    own = [{index: layer.keyed[path, index] for index in range(4) if (path, index) in layer.keyed} for layer in layers]
    # The NLA starts each channel that it touches from its default, and a quaternion as a whole.
    if touched := list({index for keyed in own for index in keyed}):
        touched = [0, 1, 2, 3] if name == "rotation_quaternion" and len(layers) > 1 else touched
        values[:, touched] = default[touched]
    for (player, _, plays), keyed in zip(layers, own, strict=True):
        if not (plays and keyed):
            continue
        timing = _action_timing(data, len(layers) > 1, frames) if player == data else _strip_timing(player, frames)
        if timing is None:
            return None
        blend, times = timing
        columns = list(default if blend == "COMBINE" else values.T)
        for index, curve in keyed.items():
            columns[index] = curves.evaluate(curve, times)
        upper = np.stack(np.broadcast_arrays(*columns), axis=1)
        values = combine(name, values, upper) if blend == "COMBINE" else upper
    return np.broadcast_to(values, (len(frames), len(default)))


def _action_timing(data: Any, over_strips: bool, frames: Array) -> tuple[str, Array] | None:
    if not over_strips:
        return "REPLACE", frames
    usual = data.action_influence == 1 and data.action_extrapolation == "HOLD"
    return (data.action_blend_type, frames) if usual and data.action_blend_type in ("REPLACE", "COMBINE") else None


def _strip_timing(strip: Any, frames: Array) -> tuple[str, Array] | None:
    """How a strip blends, and its action's time on each frame, if it has its whole effect on all of them."""
    track = next(track for track in strip.id_data.animation_data.nla_tracks if strip in track.strips[:])
    holds = {"HOLD": (True, True), "HOLD_FORWARD": (False, True)}.get(strip.extrapolation, (False, False))
    unusual = (
        strip.blend_type not in ("REPLACE", "COMBINE"),
        strip.use_animated_influence or strip.use_animated_time or strip.use_reverse or len(strip.modifiers),
        strip.blend_in or strip.blend_out or strip.repeat != 1 or len(track.strips) > 1,
        (frames.min() < strip.frame_start and not holds[0]) or (frames.max() > strip.frame_end and not holds[1]),
    )
    elapsed = np.clip(frames, strip.frame_start, strip.frame_end) - strip.frame_start
    return None if any(unusual) else (strip.blend_type, strip.action_frame_start + elapsed / strip.scale)


def animated_range(objects: Iterable[Any], without: Sequence[Any] = ()) -> tuple[float, float] | None:
    """From the first frame that these objects' keys and strips cover to the last; None if nothing moves."""
    spans = []
    for data in filter(None, (item.animation_data for item in objects)):
        strips = [strip for track in live_tracks(data) for strip in track.strips if strip not in without]
        ends = [(strip.frame_start, strip.frame_end) for strip in strips if not strip.mute]
        # A strip is a frame long even for one pose, and one that runs to the timeline's end is a cycle.
        spans += [(first, last) for first, last in ends if first + 1 < last < LAST_FRAME - 1]
        spans += [curve.range()[:] for curve in curves.playing(data).values() if len(curve.keyframe_points) > 1]
    return (min(first for first, _ in spans), max(last for _, last in spans)) if spans else None


def stray_key(objects: Sequence[Any], scene: Any) -> int | None:
    """The frame of a key so far from the others that sampling all frames up to it would fill the memory."""
    span = animated_range(objects)
    if span is None or span[1] - span[0] <= LONGEST_PAUSE:
        return None
    keyed = [frames for item in objects if item.animation_data for frames in _keyed_frames(item.animation_data)]
    frames = np.unique(np.concatenate([span, *keyed]).clip(*span))
    for before in np.flatnonzero(np.diff(frames) > LONGEST_PAUSE):
        if frames[before] < scene.frame_start - LONGEST_PAUSE or frames[before + 1] > scene.frame_end + LONGEST_PAUSE:
            fewer_before = before + 1 < len(frames) / 2
            return round(frames[before if fewer_before else before + 1])
    return None


def _keyed_frames(data: Any) -> Iterator[Array]:
    """The scene's frames on which each curve has a key. A repeated or nested strip counts as keyed throughout."""
    for curve in curves.playing(data).values():
        yield curves.key_points(curve)[:, 0]
    for strip in (strip for track in live_tracks(data) for strip in track.strips if not strip.mute):
        if strip.repeat != 1 or strip.type != "CLIP":
            yield np.arange(strip.frame_start, strip.frame_end, LONGEST_PAUSE / 2)
        for curve in curves.playing(strip).values():
            yield strip.frame_start + (curves.key_points(curve)[:, 0] - strip.action_frame_start) * strip.scale


def refuse_stray_keys(objects: Iterable[Any], scene: Any) -> None:
    if (frame := stray_key(list(objects), scene)) is not None:
        raise KinemeError(f"has a key at frame {frame}, far from its other keys; delete that key")
