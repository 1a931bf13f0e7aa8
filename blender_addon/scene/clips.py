"""A scene's animation as the clips of an FBX or glTF file: first what plays, then what is stashed."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from math import ceil, floor
from typing import Any, NamedTuple

import bpy
import numpy as np

from kineme_backend.core.errors import KinemeError

from . import curves, stack
from .evaluation import animated_range, live_tracks, refuse_stray_keys

UNNAMED_TRACK = re.compile(r"NlaTrack|\[Action Stash\]")
TAKE = "kineme_take"
"""On an action from an FBX file: the name of its take."""
DEFAULT_POSE = "kineme_default_pose"
"""On an owner from an FBX or glTF file: the file's own values of the channels that its first clip keys."""


class Part(NamedTuple):
    """What one owner plays. `curves` takes it for a player."""

    action: Any
    action_slot: Any


@dataclass
class Clip:
    """`parts` is empty for the first clip, which is the scene as it plays."""

    name: str
    parts: dict[Any, Part] = field(default_factory=dict)
    first: float = 0
    last: float = 0

    @property
    def whole_frames(self) -> tuple[int, int]:
        return whole_frames((self.first, self.last))


def whole_frames(span: tuple[float, float]) -> tuple[int, int]:
    return floor(span[0] + 0.01), ceil(span[1] - 0.01)


def all_objects(objects: Iterable[Any]) -> list[Any]:
    """These, and those in the collections that they instance."""
    found = list(objects)
    for item in found:
        if item.instance_type == "COLLECTION" and item.instance_collection:
            found += [member for member in item.instance_collection.all_objects if member not in found]
    return found


def owners(scene: Any) -> list[Any]:
    """The objects, their data and their shape keys that have animation data."""
    parts = (
        part
        for item in all_objects(scene.objects)
        for part in (item, item.data, getattr(item.data, "shape_keys", None))
    )
    return [owner for owner in dict.fromkeys(parts) if getattr(owner, "animation_data", None)]


def stash(owner: Any, name: str, action: Any, slot: Any = None) -> None:
    """Keep an action on a muted track, as the owner's part of the clip `name`."""
    data = owner.animation_data or owner.animation_data_create()
    stack.add_strip(data, name, action, slot).blend_type = "REPLACE"
    data.nla_tracks[-1].mute = True


def stash_loose_actions(armature: Any) -> None:
    """Take in the clips that a .blend keeps for this armature with only a fake user."""
    bones = {bone.path_from_id() for bone in armature.pose.bones}
    for action in bpy.data.actions:
        if action.users > action.use_fake_user or action.asset_data or stack.LAYER in action:
            continue
        for slot in action.slots if curves.HAS_SLOTS else [None]:
            keyed = {path.rpartition(".")[0] for path, _ in curves.playing(Part(action, slot))}
            if 2 * len(keyed & bones) > len(keyed):
                stash(armature, action.name, action, slot)
                break


def value_of(owner: Any, channel: curves.Channel) -> Any:
    """None if the path leads nowhere: actions often hold those of bones that are gone."""
    try:
        value = owner.path_resolve(channel[0])
        value = value[channel[1]] if hasattr(value, "__len__") and not isinstance(value, str) else value
    except (ValueError, IndexError):
        return None
    return value if isinstance(value, int | float) else None


def _set_value(owner: Any, channel: curves.Channel, value: Any) -> None:
    path, index = channel
    if hasattr(array := owner.path_resolve(path), "__len__"):
        array[index] = value
    elif custom := re.fullmatch(r'(.*)\["(.*)"\]', path):
        (owner.path_resolve(custom[1]) if custom[1] else owner)[bpy.utils.unescape_identifier(custom[2])] = value
    else:
        holder, _, name = path.rpartition(".")
        setattr(owner.path_resolve(holder) if holder else owner, name, value)


def keep_default_pose(owner: Any, values: dict[curves.Channel, Any]) -> None:
    """In FBX and glTF, what a clip does not key has its default pose. In Blender it stays as the last clip had it."""
    values = {channel: value for channel, value in values.items() if value is not None}
    data = owner.animation_data
    for channel in values.keys() - curves.playing(data).keys():
        _set_value(owner, channel, values[channel])
    for strip in (strip for track in data.nla_tracks for strip in track.strips):
        for channel in sorted(values.keys() - curves.playing(strip).keys()):
            curve = curves.new_curve(strip.action, channel, slot=curves.slot_of(strip))
            curves.set_keys(curve, np.array([strip.action_frame_start]), np.array([values[channel]]))
    # A clip may leave this owner out altogether.
    owner[DEFAULT_POSE] = json.dumps([*values.items()])


def _part(player: Any) -> Part:
    return Part(player.action, curves.slot_of(player))


def _hides(upper: Any, lower: Any) -> bool:
    """Whether a strip replaces all that a lower one does, as when clips are pushed down one over the other."""
    before = upper.frame_start <= lower.frame_start or upper.extrapolation == "HOLD"
    after = upper.frame_end >= lower.frame_end or upper.extrapolation != "NOTHING"
    whole = upper.blend_type == "REPLACE" and not (upper.use_animated_influence or upper.blend_in or upper.blend_out)
    return bool(whole and before and after) and stack.keyed_by([upper]) >= stack.keyed_by([lower])


def _seen_strips(data: Any) -> list[Any]:
    """The strips that show in the scene, from the top down."""
    seen: list[Any] = []
    for track in reversed(live_tracks(data)):
        seen += [strip for strip in track.strips if not (strip.mute or any(_hides(upper, strip) for upper in seen))]
    return seen


def _unseen(owner: Any) -> Iterator[tuple[str | None, Part]]:
    """The stashed actions from the top down, each with its track's name if that was given to it alone."""
    data = owner.animation_data
    seen = [_part(player) for player in (data, *_seen_strips(data))]
    for track in reversed(data.nla_tracks):
        named = len(track.strips) == 1 and not UNNAMED_TRACK.match(track.name)
        for strip in track.strips:
            if curves.playing(strip) and not stack.is_ours(strip) and _part(strip) not in seen:
                yield track.name if named else None, _part(strip)


def _stashed_clips(animated: Iterable[Any]) -> list[Clip]:
    """Owners play together where they share an action or the name of a track, which is the rule of Blender's glTF."""
    clips: list[Clip] = []
    by_track: dict[str | None, Clip] = {}
    for owner in animated:
        for track, part in _unseen(owner):
            sharing = [clip for clip in clips if any(other.action == part.action for other in clip.parts.values())]
            if any(clip.parts.get(owner) == part for clip in sharing):
                continue
            named = [by_track[track]] if track and track in by_track else []
            clip = next((clip for clip in (*sharing, *named) if owner not in clip.parts), None)
            if clip is None:
                clips.append(clip := Clip(_name(part.action)))
            elif clip not in sharing:
                clip.name = str(track)
            clip.parts[owner] = part
            by_track.setdefault(track, clip)
    return clips


def _add_unstashed_slots(clip: Clip, animated: Iterable[Any]) -> None:
    """An action is often stashed on the armature alone, though it has slots for the props and the face too."""
    for action in {part.action for part in clip.parts.values()} if curves.HAS_SLOTS else ():
        for owner in (owner for owner in animated if owner not in clip.parts):
            names = owner.name, owner.animation_data.last_slot_identifier[2:]
            slots = [slot for slot in action.slots if slot.target_id_type == owner.id_type]
            free = [slot for slot in slots if slot.name_display in names and (action, slot) not in clip.parts.values()]
            if free:
                clip.parts[owner] = Part(action, free[0])


def _name(action: Any) -> str:
    """The FBX importer puts the owner's name before that of the take. An animator may have renamed it since."""
    return str(action.get(TAKE, action.name) if "|" in action.name else action.name)


def _first_name(armature: Any) -> str:
    data = armature.animation_data
    if data.action:
        return _name(data.action)
    theirs = [strip for strip in _seen_strips(data) if strip.action and not stack.is_ours(strip)]
    pushed = [strip for strip in theirs if strip.name == armature.get(stack.BEFORE, {}).get("pushed")]
    return _name((pushed or theirs)[0].action) if pushed or len(theirs) == 1 else "Kineme"


class Clips:
    """The clips of a scratch scene, and the means to make it play any one of them."""

    def __init__(self, scene: Any, armature: Any) -> None:
        self._owners = owners(scene)
        for owner in self._owners:
            owner.animation_data.use_tweak_mode = False
        data = [owner.animation_data for owner in self._owners]
        self.only_ours = not any(curves.playing(own) or not all(map(stack.is_ours, _seen_strips(own))) for own in data)
        first = Clip(_first_name(armature), {}, scene.frame_start, scene.frame_end)
        self.all = [first, *_stashed_clips(sorted(self._owners, key=lambda owner: owner != armature))]
        for clip in self.all[1:]:
            _add_unstashed_slots(clip, self._owners)
        scene.frame_set(scene.frame_start)
        self._as_saved = {owner: (_part(owner.animation_data), owner.animation_data.use_nla) for owner in self._owners}
        self._unkeyed = {owner: self._unkeyed_values(owner) for owner in self._owners} if self.all[1:] else {}
        self._playing: Clip | None = first
        for index, clip in enumerate(self.all[1:], 1):
            taken = {other.name for other in self.all[:index]}
            names = (f"{clip.name}.{number:03}" if number else clip.name for number in count())
            clip.name = next(name for name in names if name not in taken)
            self._measure(clip, scene)
        self.play(first)

    def _measure(self, clip: Clip, scene: Any) -> None:
        self.play(clip)
        try:
            refuse_stray_keys(clip.parts, scene)
        except KinemeError as error:
            raise KinemeError(f"its clip {clip.name!r} {error}") from None
        chosen = [part.action.frame_range[:] for part in clip.parts.values() if part.action.use_frame_range]
        clip.first, clip.last = chosen[0] if chosen else animated_range(clip.parts) or (0, 1)

    def _unkeyed_values(self, owner: Any) -> dict[curves.Channel, Any]:
        """What a channel holds in a clip that does not key it, so that no clip inherits the pose of another."""
        data = owner.animation_data
        playing = {*curves.playing(data), *stack.keyed_by(stack.live_strips(data))}
        stashed = {channel for clip in self.all if owner in clip.parts for channel in curves.playing(clip.parts[owner])}
        values = {channel: value for channel in playing | stashed if (value := value_of(owner, channel)) is not None}
        for path, index in playing & values.keys():
            if re.fullmatch(r"pose\.bones.*\.(location|rotation_\w+|scale)", path):
                name = path.rpartition(".")[2]
                values[path, index] = bpy.types.PoseBone.bl_rna.properties[name].default_array[index]
            elif re.fullmatch(r"key_blocks.*\.value", path):
                values[path, index] = 0.0
        for _, strip in stack.marked(owner, stack.HELD):
            values |= {channel: curve.evaluate(0) for channel, curve in curves.playing(strip).items()}
        defaults = {tuple(channel): value for channel, value in json.loads(owner.get(DEFAULT_POSE, "[]"))}
        return values | {channel: defaults[channel] for channel in values.keys() & defaults.keys()}

    def forget(self) -> None:
        """Have `play` set everything again, after something else has changed the actions."""
        self._playing = None

    def play(self, clip: Clip) -> None:
        if clip is self._playing:
            return
        self._playing = clip
        for owner, (part, use_nla) in self._as_saved.items():
            if clip.parts:
                part, use_nla = clip.parts.get(owner, Part(None, None)), False
            owner.animation_data.use_nla = use_nla
            curves.assign(owner.animation_data, *part)
            for channel, value in self._unkeyed.get(owner, {}).items():
                _set_value(owner, channel, value)
            owner.update_tag()
