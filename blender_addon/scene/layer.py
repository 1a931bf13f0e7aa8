"""Putting a head motion on an armature as its own NLA layer, keying that again, and taking it away."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePath
from typing import Any

import numpy as np

from kineme_backend.cleaning import clean
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.motion import HeadMotion
from kineme_backend.progress import log
from kineme_backend.retarget.settings import LAST_FRAME, LayerSettings
from kineme_backend.storage.plain import to_plain

from . import curves, stack
from .armature import copy_chain, held_by, neck_chain, rotation_path
from .clock import frame_rate, to_frames
from .evaluation import live_tracks
from .format_1 import forget_keys, upgrade_layer
from .keying import Keyer, all_polish, same_values, stored_keys, write_all, write_changes
from .record import FORMAT, kineme_version, read, write, write_keyed
from .strip import NAME, Layer, find_layer, keep_edited, newer_layer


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
    motion, settings = clean(motion), settings or LayerSettings()
    first = int(scene.frame_start if settings.start_frame is None else settings.start_frame)
    shown = scene.frame_start, scene.frame_end
    keyer = Keyer(armature, scene, settings, frame_rate(scene), first, last_frame(motion, scene, first), shown)
    _check(keyer)
    action = curves.new_action(f"{NAME} {armature.name}", armature)
    layer = _place(armature, scene, keyer.all_bones, action)
    solver, allowed = keyer.solver(layer.strip), keyer.allowed((), {})
    look = solver.look()
    parts = keyer.solve(solver, keyer.turns(motion, look), None, allowed)
    write_all(action, keyer, (), parts, {}, allowed)
    _play(layer, action)
    action.name = f"{NAME} {armature.name}"
    action[stack.LAYER] = {
        "format": FORMAT,
        "version": kineme_version(),
        "source": PurePath(motion.source.name).name,
        "camera": motion.from_camera,
        "times": np.ascontiguousarray(motion.times),
        "angles": motion.angles.ravel(),
    }
    write_keyed(layer.record, parts, {})
    _finish(layer, keyer, look, solver.faithful)
    stack.play_range(layer.strip, *layer.keyed)
    return layer


def refresh_layer(
    armature: Any, scene: Any, settings: LayerSettings | None = None, *, keep_edits: bool = True
) -> Layer:
    """Solve the layer's motion for the animation, the rate and the settings of now. Edited keys move with the rest."""
    layer = _required(armature)
    settings, muted = settings or layer.settings, layer.muted
    first = layer.start_frame if settings.start_frame is None else settings.start_frame
    # A strip that was reshaped eases where it did before, since keys on other frames would undo its timing.
    shown = layer.keyed_in_scene if layer.reshaped else (scene.frame_start, scene.frame_end)
    last = last_frame(layer.original, scene, first)
    keyer = Keyer(armature, scene, replace(settings, start_frame=first), frame_rate(scene), first, last, shown)
    _check(keyer)
    layer = own_layer(armature, scene)
    # A strip that the animator has moved, trimmed or stretched stays so, as long as its keys keep their frames.
    stays = (keyer.frames[0], keyer.frames[-1]) == layer.keyed_in_scene
    keyer = replace(keyer, shift=layer.shift if stays else 0)
    layer = _place(armature, scene, keyer.all_bones, layer.action)
    if "checksum" in layer.record:
        forget_keys(layer)
    record, (old, polished) = layer.record, stored_keys(layer.action, layer.record)
    polished, solver = all_polish(layer.action, old, polished) if keep_edits else {}, keyer.solver(layer.strip)
    allowed, look = keyer.allowed(record.get("exact", ()), polished), solver.look()
    noted = keyer.turns(layer.motion, look) if "revised" in record else None
    parts = keyer.solve(solver, keyer.turns(layer.original, look), noted, allowed)
    if not (keep_edits and same_values(old, parts) and settings.tolerance_deg == layer.settings.tolerance_deg):
        origin, growth = record["first_frame"], keyer.rate_hz / record["rate"]

        def retime(frames: Any) -> Any:
            return first - keyer.shift + (frames - origin) * growth

        write_keyed(record, parts, write_all(layer.action, keyer, old, parts, polished, allowed, retime))
    _finish(layer, keyer, look, solver.faithful)
    if not stays:
        stack.play_range(layer.strip, *layer.keyed)
    mute_layer(armature, muted)
    return layer


def revise_layer(armature: Any, scene: Any, angles: Array, exact_s: Sequence[float] = ()) -> Layer:
    """Play other (n, 3) degrees for the motion's samples, by keying only the frames that they change.

    Simplified keys meet them exactly at `exact_s`, which are seconds from the first sample.
    """
    if reason := obstacle(armature):
        raise KinemeError(reason)
    layer = own_layer(armature, scene)
    keyer = layer.keyer(scene)
    old, polished = stored_keys(layer.action, layer.record)
    if [part.channels for part in old] != keyer.channels:
        log.info("%s: the rig has changed since the layer was keyed, so all of it is keyed again", armature.name)
        layer = refresh_layer(armature, scene)
        keyer, (old, polished) = layer.keyer(scene), stored_keys(layer.action, layer.record)
    layer = _place(armature, scene, keyer.all_bones, layer.action)
    record, original = layer.record, layer.original
    look, allowed = read(record, "look"), keyer.allowed(exact_s, polished)
    turns = (keyer.turns(motion, look) for motion in (original, layer.motion, replace(original, angles=angles)))
    plain, before, after = turns
    parts = keyer.revise(layer.strip, old, plain, before, after, allowed)
    write_keyed(record, parts, write_changes(layer.action, old, parts, polished, allowed))
    noted = not np.array_equal(angles, original.angles, equal_nan=True)
    write(record, revised=angles if noted else None, exact=[*map(float, exact_s)] or None)
    armature.update_tag(refresh={"OBJECT", "TIME"})
    return layer


def play_action(armature: Any, scene: Any, action: Any) -> Layer:
    """Make the action of an earlier layer the layer again, with its keys as they are."""
    if reason := obstacle(armature):
        raise KinemeError(reason)
    paths = {path for path, _ in curves.curves_of(action)}
    layer = _place(armature, scene, [bone for bone in armature.pose.bones if rotation_path(bone) in paths], action)
    _play(layer, action)
    stack.play_range(layer.strip, *layer.keyed)
    armature.update_tag(refresh={"OBJECT", "TIME"})
    return layer


def own_layer(armature: Any, scene: Any) -> Layer:
    """The layer in today's format, with an action that can be changed: one that no copy of the character shares."""
    layer = _required(armature)
    action, data = layer.action, armature.animation_data
    takes = [take for take in getattr(getattr(armature, "kineme", None), "takes", ()) if take.action == action]
    tweaked = data.use_tweak_mode and data.action == action
    if action.library or action.users > 1 + len(takes) + action.use_fake_user + tweaked:
        data.use_tweak_mode = False
        curves.assign(layer.strip, action.copy())
        for take in takes:
            take.action = layer.action
    upgrade_layer(layer, scene)
    return layer


@contextmanager
def still_tweaking(armature: Any) -> Iterator[None]:
    """Keying leaves the NLA's tweak mode. Go back to it if it was on the layer, whose curves are then on show."""
    data, layer = armature.animation_data, find_layer(armature)
    tweaking = layer and data.use_tweak_mode and data.action == layer.action
    try:
        yield
    finally:
        if tweaking and (layer := find_layer(armature)) and (layer.strip.active or layer.strip.select):
            data.use_tweak_mode = True


def mute_layer(armature: Any, muted: bool = True) -> None:
    layer = _required(armature)
    layer.strip.mute = muted
    layer.track.mute &= muted
    armature.update_tag(refresh={"OBJECT", "TIME"})


def remove_layer(armature: Any, *, keep_edits: bool = True) -> None:
    layer = _required(armature)
    if reason := protection(armature):
        raise KinemeError(reason)
    armature.animation_data.use_tweak_mode = False
    channels = stack.keyed_by([layer.strip])
    if keep_edits:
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


def _check(keyer: Keyer) -> None:
    armature = keyer.armature
    if reason := obstacle(armature):
        raise KinemeError(reason)
    if path := stack.partly_keyed(armature):
        raise KinemeError(f"{armature.name}: only a part of {path} has keys, and the NLA would reset the rest; key it")
    keyer.check_target()
    if keyer.settings.eyes and not keyer.eyes:
        log.info("%s: has no eye bones that are free to turn, so its eyes are left alone", armature.name)
    if armature.data.pose_position == "REST":
        log.warning("%s is in Rest Position; switch it to Pose Position to see the motion", armature.name)


def _finish(layer: Layer, keyer: Keyer, look: Array | None, faithful: bool) -> None:
    """Record how all of the layer was keyed."""
    copy_chain(keyer.armature, layer.action)
    write(
        layer.record,
        settings=json.dumps(to_plain(keyer.settings)),
        first_frame=keyer.first - keyer.shift,
        last_frame=keyer.last - keyer.shift,
        rate=keyer.rate_hz,
        keyed=[int(frame - keyer.shift) for frame in keyer.frames[[0, -1]]],
        target=keyer.scene.objects.get(keyer.settings.look_at or ""),
        look=look,
        faithful=faithful,
    )
    keyer.armature.update_tag(refresh={"OBJECT", "TIME"})


def _place(armature: Any, scene: Any, bones: list[Any], action: Any) -> Layer:
    """Our strip, ready to play and where nothing hides it: the old one if it can stay, or a new one.

    A new strip plays what the old one did, or else `action`.
    """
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
    strip = stack.add_strip(data, NAME, layer.action if layer else action)
    track = data.nla_tracks[-1]
    if layer:
        stack.set_timing(strip, stack.timing_of(layer.strip))
        stack.remove_strip(data, layer.track, layer.strip)
        track.name = strip.name = NAME
    return Layer(track, strip)


def _play(layer: Layer, action: Any) -> None:
    if (old := layer.action) != action:
        _keep_if_edited(layer)
        curves.assign(layer.strip, action)
        curves.discard(old)


def is_untouched(layer: Layer) -> bool:
    """Whether keying its motion again would lose nothing."""
    return not (layer.reshaped or "revised" in layer.record or layer.is_edited)


def _keep_if_edited(layer: Layer) -> None:
    """For an action that would go with its strip, which that of a take does not."""
    if layer.action.users == 1 and layer.is_edited:
        keep_edited(layer.action)
