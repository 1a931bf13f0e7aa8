"""The scene's sound strips as dialogue, and whose lines they are."""

from collections.abc import Iterable
from hashlib import sha256
from itertools import takewhile
from pathlib import Path
from typing import Any

import bpy

from kineme_backend.core.errors import KinemeError
from kineme_backend.synthesis.direction import Sound

from .clock import frame_rate

Strip = Any
SPOKEN = ("SOUND", "META")
"""The types of strip that can be given to a character."""
OLD_HANDLES = "frame_final_start", "frame_final_end"


def strips_attribute() -> str:
    return "strips_all" if bpy.app.version >= (4, 4) else "sequences_all"


def all_strips(scene: bpy.types.Scene) -> Any:
    return getattr(scene.sequence_editor, strips_attribute(), ())


def find_strip(scene: bpy.types.Scene, name: str) -> Strip:
    if strip := next((one for one in all_strips(scene) if one.name == name and one.type in SPOKEN), None):
        return strip
    raise KinemeError(f"the scene has no sound strip named {name!r}: choose another under Generate > Dialogue")


def top_strips(scene: bpy.types.Scene) -> Any:
    """The collection to which a strip is added."""
    return getattr(scene.sequence_editor or scene.sequence_editor_create(), strips_attribute().removesuffix("_all"))


def sound_strips(scene: bpy.types.Scene) -> list[Strip]:
    """Those inside meta strips too, in the order in which they begin."""
    strips = [strip for strip in all_strips(scene) if strip.type == "SOUND" and strip.sound]
    return sorted(strips, key=lambda strip: (heard_frames(strip)[0], strip.channel, strip.name))


def lineage(strip: Strip) -> list[Strip]:
    """The strip, and then the meta strips around it."""
    meta = strip.parent_meta()
    return [strip, *(lineage(meta) if meta else ())]


def channel_of(strip: Strip) -> Any:
    return (strip.parent_meta() or strip.id_data.sequence_editor).channels[strip.channel]


def heard_frames(strip: Strip) -> tuple[int, int]:
    """The first frame and the one after the last, as the strip and the meta strips around it are trimmed."""
    left, right = ("left_handle", "right_handle") if hasattr(strip, "left_handle") else OLD_HANDLES
    strips = lineage(strip)
    return max(getattr(one, left) for one in strips), min(getattr(one, right) for one in strips)


def is_heard(strip: Strip, within: str = "") -> bool:
    """Whether it is neither muted nor trimmed away. Inside the strip named `within`, only muting there counts."""
    first, end = heard_frames(strip)
    strips = takewhile(lambda one: one.name != within, lineage(strip))
    return first < end and not any(one.mute or channel_of(one).mute for one in strips)


def speaker_of(strip: Strip) -> bpy.types.Object | None:
    """The character that the strip, or else the nearest meta strip around it, was given to."""
    given = (one.kineme_speaker for one in lineage(strip))
    return next((speaker for speaker in given if speaker and strip.id_data in speaker.users_scene), None)


def belongs_to(strip: Strip, armature: bpy.types.Object, name: str, channel: int) -> bool:
    """Whether it was given to the character, is or lies in the strip called `name`, or is nobody's and on `channel`."""
    speaker, strips = speaker_of(strip), lineage(strip)
    return any(one.name == name for one in strips) or (
        speaker == armature if speaker else strips[-1].channel == channel
    )


def own_lines(scene: bpy.types.Scene, armature: bpy.types.Object, name: str, channel: int) -> list[Strip]:
    """The sounds that belong to the character and are heard. The strip called `name` counts even if it is muted."""
    return [one for one in sound_strips(scene) if belongs_to(one, armature, name, channel) and is_heard(one, name)]


def as_sounds(strips: Iterable[Strip], first_frame: int) -> tuple[Sound, ...]:
    """As they are placed and trimmed. Time 0 is `first_frame`."""
    return tuple(_sound(strip, first_frame, frame_rate(strip.id_data)) for strip in strips)


def _sound(strip: Strip, first_frame: int, fps: float) -> Sound:
    if hasattr(strip, "content_start"):
        origin = strip.content_start - strip.content_trim_start
    else:
        origin = strip.frame_start - strip.animation_offset_start
    (left, right), file_start = heard_frames(strip), origin + strip.sound_offset * fps
    start = max(left, file_start)
    return Sound(
        _file(strip.sound), (start - first_frame) / fps, (start - file_start) / fps, max(right - start, 0) / fps
    )


def sound_file(path: Path) -> Path:
    """Where a sound that `as_sounds` gave is now. A packed one has another place in each session."""
    packed = () if path.exists() else (_file(sound) for sound in bpy.data.sounds if sound.packed_file)
    return next((file for file in packed if file.name == path.name), path)


def _file(sound: bpy.types.Sound) -> Path:
    path = Path(bpy.path.abspath(sound.filepath, library=sound.library))
    if sound.packed_file:
        content = sound.packed_file.data
        path = Path(bpy.app.tempdir, sha256(content).hexdigest() + path.suffix)
        if not path.exists():
            path.write_bytes(content)
    return path
