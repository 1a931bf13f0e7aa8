"""Putting a head motion on an armature as its own NLA layer, keying that again, and taking it away."""

import json
from collections.abc import Collection, Iterator, Sequence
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
from kineme_backend.spans import Span
from kineme_backend.storage.plain import to_plain

from . import curves, stack
from .armature import copy_chain, rotation_path
from .clock import frame_rate, to_frames
from .evaluation import live_tracks
from .face import location_path
from .format_1 import forget_keys, upgrade_layer
from .key_writing import all_polish, same_values, stored_keys, write_all, write_changes
from .keying import Keyer
from .moved import Moved
from .obstacles import obstacle, protection
from .record import FORMAT, kineme_version, read, write, write_keyed, write_motion
from .shapes import discard_unused, key_shapes, revise_shapes, show_shapes
from .stack import NAME
from .strip import Layer, find_layer, keep_edited


def check_layer(armature: Any, motion: HeadMotion, scene: Any, settings: LayerSettings) -> Keyer:
    """Raises what `apply_motion` would, before anything has changed."""
    motion.require_angles()
    first = int(scene.frame_start if settings.start_frame is None else settings.start_frame)
    moved, shown = Moved(armature, settings, clean(motion)), (scene.frame_start, scene.frame_end)
    keyer = Keyer(moved, scene, frame_rate(scene), first, last_frame(moved.motion, scene, first), shown)
    _check(keyer)
    return keyer


def apply_motion(armature: Any, motion: HeadMotion, scene: Any, settings: LayerSettings | None = None) -> Layer:
    """Turn the head by `motion` from wherever its own animation has it, in place of our last layer."""
    keyer = check_layer(armature, motion, scene, settings or LayerSettings())
    motion = keyer.moved.motion
    action = curves.new_action(f"{NAME} {armature.name}", armature)
    layer = _place(armature, scene, keyer.groups, action)
    solver, allowed = keyer.solver(layer.strip), keyer.allowed((), {})
    look = solver.look(keyer.seconds)
    parts = keyer.solve(solver, turns := keyer.turns(look), None, allowed)
    write_all(action, keyer.groups, (), parts, {}, allowed)
    _play(layer, action)
    action.name = f"{NAME} {armature.name}"
    action[stack.LAYER] = {"format": FORMAT, "version": kineme_version(), "source": PurePath(motion.source.name).name}
    write_motion(layer.record, motion)
    write_keyed(layer.record, parts, {})
    key_shapes(armature, action, keyer.blinks(turns) | keyer.expressions(), parts[0].first)
    _finish(layer, keyer, look, solver.faithful)
    stack.play_range(layer.strip, *layer.keyed)
    follow_layer(armature)
    discard_unused()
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
    moved = Moved(armature, replace(settings, start_frame=first), layer.acted, layer.paths)
    keyer = Keyer(moved, scene, frame_rate(scene), first, last_frame(moved.motion, scene, first), shown)
    _check(keyer)
    layer = own_layer(armature, scene)
    # A strip that the animator has moved, trimmed or stretched stays so, as long as its keys keep their frames.
    stays = (keyer.frames[0], keyer.frames[-1]) == layer.keyed_in_scene
    keyer = replace(keyer, shift=layer.shift if stays else 0, loop="loop" in layer.record)
    layer = _place(armature, scene, keyer.groups, layer.action)
    if "checksum" in layer.record:
        forget_keys(layer)
    record, (old, polished) = layer.record, stored_keys(layer.action, layer.record)
    polished, solver = all_polish(layer.action, old, polished) if keep_edits else {}, keyer.solver(layer.strip)
    allowed, look = keyer.allowed(record.get("exact", ()), polished), solver.look(keyer.seconds)
    plain, noted = keyer.turns(look), keyer.turns(look, layer.rounds) if "revised" in record else None
    parts = keyer.solve(solver, plain, noted, allowed)
    origin, growth = record["first_frame"], keyer.rate_hz / record["rate"]

    def retime(frames: Any) -> Any:
        return first - keyer.shift + (frames - origin) * growth

    if not (keep_edits and same_values(old, parts) and settings.tolerance_deg == layer.settings.tolerance_deg):
        write_keyed(record, parts, write_all(layer.action, keyer.groups, old, parts, polished, allowed, retime))
    weights = keyer.blinks(plain if noted is None else noted) | keyer.expressions()
    key_shapes(armature, layer.action, weights, parts[0].first, retime, keep_edits=keep_edits)
    _finish(layer, keyer, look, solver.faithful)
    if not stays:
        stack.play_range(layer.strip, *layer.keyed)
    mute_layer(armature, muted)
    return layer


def revise_layer(
    armature: Any, scene: Any, angles: Array, exact_s: Sequence[float] = (), emotions: Sequence[Span] = ()
) -> Layer:
    """Play other (n, 3) degrees for the motion's samples, or rounds of them, by keying only the frames they change.

    Simplified keys meet them exactly at `exact_s`, and the face shows `emotions`. Both count from the first sample.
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
    layer = _place(armature, scene, keyer.groups, layer.action)
    record, original = layer.record, keyer.moved.motion
    look, allowed = read(record, "look"), keyer.allowed(exact_s, polished)
    rounds = np.reshape(angles, (-1, len(original), 3))
    noted = not np.array_equal(rounds[-1], original.angles, equal_nan=True)
    plain, before, after = (keyer.turns(look, revised) for revised in (None, layer.rounds, rounds if noted else None))
    parts = keyer.revise(layer.strip, old, plain, before, after, allowed)
    write_keyed(record, parts, write_changes(layer.action, old, parts, polished, allowed))
    spans = json.dumps([(span.start, span.end, span.label) for span in emotions])
    if original.expression is None or spans == record.get("emotions", "[]"):
        revise_shapes(armature, layer.action, keyer.blinks(before), keyer.blinks(after))
    else:
        write(record, emotions=spans)
        key_shapes(armature, layer.action, keyer.blinks(after) | layer.keyer(scene).expressions(), parts[0].first)
    follow_layer(armature)
    write(
        record,
        revised=rounds[-1] if noted else None,
        rounds=rounds[:-1] if noted and len(rounds) > 1 else None,
        exact=[*map(float, exact_s)] or None,
    )
    armature.update_tag(refresh={"OBJECT", "TIME"})
    return layer


def play_action(armature: Any, scene: Any, action: Any) -> Layer:
    """Make the action of an earlier layer the layer again, with its keys as they are."""
    if reason := obstacle(armature):
        raise KinemeError(reason)
    paths = {path for path, _ in curves.curves_of(action)}
    own = {path(bone) for bone in armature.pose.bones for path in (rotation_path, location_path)}
    layer = _place(armature, scene, paths & own, action)
    _play(layer, action)
    stack.play_range(layer.strip, *layer.keyed)
    follow_layer(armature)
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


def follow_layer(armature: Any) -> None:
    """Make the meshes' shapes play as the layer's strip does now."""
    layer = find_layer(armature)
    show_shapes(armature, layer.strip if layer and not layer.muted else None)


def mute_layer(armature: Any, muted: bool = True) -> None:
    layer = _required(armature)
    layer.strip.mute = muted
    layer.track.mute &= muted
    follow_layer(armature)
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
    follow_layer(armature)
    discard_unused()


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
    armature = keyer.moved.armature
    if reason := obstacle(armature):
        raise KinemeError(reason)
    if path := stack.partly_keyed(armature):
        raise KinemeError(f"{armature.name}: only a part of {path} has keys, and the NLA would reset the rest; key it")
    keyer.check_targets()


def _finish(layer: Layer, keyer: Keyer, look: Array | None, faithful: bool) -> None:
    """Record how all of the layer was keyed, and say what will not be seen."""
    armature, settings, objects = keyer.moved.armature, keyer.moved.settings, keyer.scene.objects
    for shortcoming in keyer.moved.shortcomings():
        log.info("%s: %s", armature.name, shortcoming)
    if armature.data.pose_position == "REST":
        log.warning("%s is in Rest Position; switch it to Pose Position to see the motion", armature.name)
    copy_chain(armature, layer.action)
    write(
        layer.record,
        settings=json.dumps(to_plain(settings)),
        first_frame=keyer.first - keyer.shift,
        last_frame=keyer.last - keyer.shift,
        rate=keyer.rate_hz,
        keyed=[int(frame - keyer.shift) for frame in keyer.frames[[0, -1]]],
        target=objects.get(settings.look_at or ""),
        targets={str(place): objects.get(look.target) for place, look in enumerate(settings.looks)},
        look=look,
        faithful=faithful,
    )
    armature.update_tag(refresh={"OBJECT", "TIME"})


def _place(armature: Any, scene: Any, paths: Collection[str], action: Any) -> Layer:
    """Our strip, ready to play and where nothing hides it: the old one if it can stay, or a new one.

    A new strip plays what the old one did, or else `action`.
    """
    if layer := find_layer(armature):
        if layer.track.is_solo:
            layer.track.is_solo = False
        mute_layer(armature, False)
    stack.make_room(armature, scene, paths, [layer.strip] if layer else [])
    data = armature.animation_data
    if layer:
        tracks = live_tracks(data)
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
