"""Characters side by side, and sound strips for them."""

import bpy
from kineme_blender.revising import read_direction

from tests.blender_addon.scene.rigs import build_rig
from tests.blender_addon.watching import speech_file


def rigs(*names):
    """A metre apart and facing the same way. The last is the active one."""
    found = [build_rig(bpy.context.scene, name=name) for name in names]
    for place, rig in enumerate(found):
        rig.location.x = place
        rig.select_set(False)
    bpy.context.view_layer.update()
    return found


def select(*items):
    """The first is the active one."""
    for item in bpy.context.scene.objects:
        item.select_set(item in items)
    bpy.context.view_layer.objects.active = items[0]


def strips():
    return bpy.context.scene.sequence_editor_create().strips


def add_line(folder, name, frame, channel=1, seconds=1.5):
    return strips().new_sound(name, speech_file(folder / f"{name}.wav", seconds=seconds), channel, frame)


def set_handles(strip, left, right):
    names = (
        ("left_handle", "right_handle") if hasattr(strip, "left_handle") else ("frame_final_start", "frame_final_end")
    )
    for name, frame in (names[1], right), (names[0], left):
        setattr(strip, name, frame)


def move(strip, frames):
    name = "content_start" if hasattr(strip, "content_start") else "frame_start"
    setattr(strip, name, getattr(strip, name) + frames)


def direction_of(rig):
    return read_direction(rig.kineme.take.direction)[0]


def stems(sounds):
    return [str(sound.path).replace("\\", "/").rpartition("/")[2].removesuffix(".wav") for sound in sounds]
