"""Room for our strip in an armature's NLA stack, made without changing its pose, and given back afterwards.

An active action in Replace mode hides every strip, so it is set to Combine, where it stays editable and new keys mix
with ours. Only if that would change how it mixes with the animator's own strips is it pushed down instead.
The NLA forgets the pose of a channel that nobody else keys, so a strip under ours holds that.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from kineme_backend.retarget.channels import DEFAULTS
from kineme_backend.retarget.settings import LAST_FRAME

from . import curves
from .evaluation import live_tracks

NAME = "Kineme"
LAYER, HELD, SHAPES = "kineme_layer", "kineme_held_pose", "kineme_shapes"
"""Custom properties that mark our actions."""
BEFORE = "kineme_stack"
"""On the armature: how its active action mixed before we came."""
TIMING = ("action_frame_start", "action_frame_end", "scale", "repeat", "frame_start")
AT_REST = DEFAULTS | {"location": np.zeros(3), "scale": np.ones(3)}
NEUTRAL = {"action_blend_type": "COMBINE", "action_influence": 1.0, "action_extrapolation": "HOLD"}


def marked(armature: Any, mark: str) -> list[tuple[Any, Any]]:
    """The tracks and strips whose action has this mark."""
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    return [(track, strip) for track in tracks for strip in track.strips if strip.action and mark in strip.action]


def is_ours(strip: Any) -> bool:
    return bool(strip.action) and any(mark in strip.action for mark in (LAYER, HELD, SHAPES))


def keyed_by(strips: Sequence[Any]) -> set[curves.Channel]:
    """The channels of these strips, meta strips included."""
    return {channel for strip in strips for channel in {*curves.playing(strip), *keyed_by(strip.strips)}}


def live_strips(data: Any, without: Sequence[Any] = ()) -> list[Any]:
    return [strip for track in live_tracks(data) for strip in track.strips if strip not in without]


def add_strip(data: Any, name: str, action: Any, slot: Any = None) -> Any:
    """A Combine strip that holds its ends, on a new track at the top."""
    track = data.nla_tracks.new(prev=data.nla_tracks[-1] if data.nla_tracks else None)
    strip = track.strips.new(name, int(action.frame_range[0]), action)
    track.name, strip.name, strip.blend_type, strip.extrapolation = name, name, "COMBINE", "HOLD"
    curves.assign(strip, action, slot)
    play_range(strip, *action.frame_range)
    return strip


def play_range(strip: Any, first: float, last: float) -> None:
    """Make a strip play these frames of its action, on those same frames of the scene."""
    strip.scale = strip.repeat = 1
    # Blender keeps each end from passing the other.
    strip.action_frame_start = min(first, strip.action_frame_start)
    strip.action_frame_end = max(last, first + 1)
    strip.action_frame_start = first
    strip.frame_start_ui = first


def timing_of(strip: Any) -> dict[str, float]:
    """How the animator has moved, trimmed, stretched and repeated a strip."""
    return {name: getattr(strip, name) for name in TIMING}


def set_timing(strip: Any, timing: dict[str, float]) -> None:
    play_range(strip, timing["action_frame_start"], timing["action_frame_end"])
    strip.scale, strip.repeat, strip.frame_start_ui = timing["scale"], timing["repeat"], timing["frame_start"]


def remove_strip(data: Any, track: Any, strip: Any) -> None:
    action = strip.action
    track.strips.remove(strip)
    if not track.strips:
        data.nla_tracks.remove(track)
    curves.discard(action)


def partly_keyed(armature: Any) -> str | None:
    """The path of a quaternion with some channels keyed and others only posed. The NLA would reset those."""
    data = armature.animation_data
    keyed = curves.playing(data) if data and not live_strips(data) else {}
    for owner in (item for item in (armature, *armature.pose.bones) if item.rotation_mode == "QUATERNION"):
        path = owner.path_from_id("rotation_quaternion")
        free = {(path, index): value for index, value in enumerate(owner.rotation_quaternion)}
        free = {channel: value for channel, value in free.items() if channel not in keyed}
        if len(free) < 4 and any(abs(value - _default(channel)) > 1e-4 for channel, value in free.items()):
            return str(path)
    return None


def make_room(armature: Any, scene: Any, paths: Collection[str], ours: Sequence[Any]) -> None:
    """Get the stack ready for a layer on these properties. `ours` holds the layer's strip, if it has one already."""
    data = armature.animation_data or armature.animation_data_create()
    data.use_tweak_mode, data.use_nla = False, True
    own = [*ours, *(strip for _, strip in marked(armature, HELD))]
    theirs, active = live_strips(data, own), set(curves.playing(data))
    combining, keyed = data.action_blend_type == "COMBINE", active | keyed_by(theirs)
    if BEFORE not in armature:
        armature[BEFORE] = {name: getattr(data, name) for name in NEUTRAL}
    if active and theirs and not (combining or can_combine(data, theirs)):
        _push_down(armature, scene)
    # Without strips Blender ignores these settings, which must not wake up now.
    if not (active and combining and live_strips(data)):
        for name, value in NEUTRAL.items():
            setattr(data, name, value)
    _hold_pose(armature, paths, keyed, set() if combining else active, _transforms(keyed_by(ours)))


def can_combine(data: Any, strips: Sequence[Any]) -> bool:
    """Whether the active action gives the same pose over these strips in Combine mode."""
    whole = (data.action_blend_type, data.action_influence, data.action_extrapolation) == ("REPLACE", 1, "HOLD")
    return whole and keyed_by(strips).isdisjoint(curves.playing(data))


def _push_down(armature: Any, scene: Any) -> None:
    data = armature.animation_data
    endless = any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves.playing(data).values())
    strip = add_strip(data, data.action.name, data.action, curves.slot_of(data))
    strip.blend_type, strip.extrapolation = data.action_blend_type, data.action_extrapolation
    if data.action_influence != 1:
        strip.influence, strip.use_animated_influence = data.action_influence, True
    if endless and strip.extrapolation != "NOTHING":
        # An active action goes on cycling past its keys, but a strip stops at its ends.
        first = min(scene.frame_start, strip.frame_start) if strip.extrapolation == "HOLD" else strip.frame_start
        play_range(strip, first, LAST_FRAME)
    armature[BEFORE] = {name: getattr(data, name) for name in NEUTRAL} | {"pushed": strip.name}
    data.action = None


def _held_pose(armature: Any) -> dict[curves.Channel, float]:
    strips = [strip for _, strip in marked(armature, HELD)]
    return {channel: curve.evaluate(0) for strip in strips for channel, curve in curves.playing(strip).items()}


def _default(channel: curves.Channel) -> float:
    return float(AT_REST[channel[0].rpartition(".")[2]][channel[1]])


def _transforms(channels: set[curves.Channel]) -> set[curves.Channel]:
    """The animator may have keyed anything in the layer's action."""
    return {channel for channel in channels if channel[0].rpartition(".")[2] in AT_REST}


def _set_pose(armature: Any, pose: dict[curves.Channel, float]) -> None:
    bones = {bone.path_from_id(): bone for bone in armature.pose.bones}
    for (path, index), value in pose.items():
        owner, _, name = path.rpartition(".")
        if owner in bones:
            getattr(bones[owner], name)[index] = value


def _hold_pose(armature: Any, paths: Collection[str], keyed: set[Any], replaced: set[Any], ours: set[Any]) -> None:
    """`keyed`, `replaced` and `ours` are the channels of the animator, of a Replace action, and of our last layer."""
    data, old = armature.animation_data, _held_pose(armature)
    # Keys that were set over a held pose are relative to it.
    pose = {channel: value for channel, value in old.items() if channel in keyed - replaced}
    for path in paths:
        # A bone that our layer moves does not show the animator's pose, in this rotation mode or any other.
        bone, _, name = path.rpartition(".")
        moved = any(own.startswith(f"{bone}.{name.partition('_')[0]}") for own, _ in ours)
        for index, value in enumerate(armature.path_resolve(path)):
            if (channel := (path, index)) not in keyed:
                pose[channel] = old.get(channel, _default(channel) if moved else value)
    _set_pose(armature, {channel: old.get(channel, _default(channel)) for channel in (ours | set(old)) - keyed})
    if pose == old:
        return
    action = curves.new_action(f"{armature.name} unkeyed pose", armature)
    action[HELD] = True
    for channel, value in pose.items():
        curves.set_keys(curves.new_curve(action, channel), np.ones(1), np.array([value]))
    if held := marked(armature, HELD):
        strip = held[0][1]
        before = strip.action
        curves.assign(strip, action)
        curves.discard(before)
    else:
        add_strip(data, "Unkeyed pose", action)


def give_back(armature: Any, ours: set[curves.Channel]) -> None:
    """Undo `make_room`, once our strip with the channels `ours` is gone, as far as the animator's newer keys allow."""
    data, held, pose = armature.animation_data, marked(armature, HELD), _held_pose(armature)
    keyed = set(curves.playing(data)) | keyed_by(live_strips(data, [strip for _, strip in held]))
    # Combining writes a quaternion as a whole, also where only some of its channels have keys.
    ours = _transforms(ours) | {
        (path, index) for path, _ in keyed if path.endswith("rotation_quaternion") for index in range(4)
    }
    _set_pose(armature, {channel: pose.get(channel, _default(channel)) for channel in (ours | set(pose)) - keyed})
    if all(value == _default(channel) for channel, value in pose.items() if channel in keyed):
        for track, strip in held:
            remove_strip(data, track, strip)
    before = armature[BEFORE].to_dict() if BEFORE in armature else {}
    armature.pop(BEFORE, None)
    strips = live_strips(data)
    pushed = strips[-1] if strips and strips[-1].name == before.pop("pushed", None) and not data.action else None
    if pushed:
        curves.assign(data, pushed.action, curves.slot_of(pushed))
        remove_strip(data, live_tracks(data)[-1], pushed)
    if pushed or keyed_by(strips).isdisjoint(curves.playing(data)):
        for name in NEUTRAL.keys() & before.keys():
            setattr(data, name, before[name])
    armature.update_tag(refresh={"OBJECT", "TIME"})
