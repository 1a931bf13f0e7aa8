"""The scene's sound strips, as dialogue."""

from hashlib import sha256
from pathlib import Path

import bpy

from kineme_backend.core.errors import KinemeError
from kineme_backend.synthesis.direction import Sound

from .clock import frame_rate


def strips_attribute() -> str:
    return "strips_all" if bpy.app.version >= (4, 4) else "sequences_all"


def scene_sounds(scene: bpy.types.Scene, name: str, first_frame: int) -> tuple[Sound, ...]:
    """The named strip, or else all that are heard, as they are placed and trimmed. Time 0 is `first_frame`."""
    sounds = [s for s in getattr(scene.sequence_editor, strips_attribute(), ()) if s.type == "SOUND" and s.sound]
    strips = [strip for strip in sounds if (strip.name == name if name else _heard(scene, strip))]
    if not strips:
        missing = f"sound strip named {name!r}" if name else "sound strip that is not muted"
        raise KinemeError(f"the scene has no {missing}: add one in the Video Sequencer, or choose a file")
    return tuple(_sound(strip, first_frame, frame_rate(scene)) for strip in strips)


def _heard(scene: bpy.types.Scene, strip: bpy.types.bpy_struct) -> bool:
    meta = strip.parent_meta()
    muted = strip.mute or (meta or scene.sequence_editor).channels[strip.channel].mute
    return not muted and (meta is None or _heard(scene, meta))


def _sound(strip: bpy.types.bpy_struct, first_frame: int, fps: float) -> Sound:
    if hasattr(strip, "left_handle"):
        left, right, origin, trimmed = (
            strip.left_handle,
            strip.right_handle,
            strip.content_start,
            strip.content_trim_start,
        )
    else:
        left, right = strip.frame_final_start, strip.frame_final_end
        origin, trimmed = strip.frame_start, strip.animation_offset_start
    file_start = origin - trimmed + strip.sound_offset * fps
    start = max(left, file_start)
    return Sound(
        _file(strip.sound), (start - first_frame) / fps, (start - file_start) / fps, max(right - start, 0) / fps
    )


def sound_file(path: Path) -> Path:
    """Where a sound that `scene_sounds` gave is now. A packed one has another place in each session."""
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
