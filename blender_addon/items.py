"""The items of a character's lists: cues, gestures, looks, kinemes, takes and notes."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, FloatProperty, IntProperty, PointerProperty

from kineme_backend.retarget.settings import LAST_FRAME
from kineme_backend.synthesis.notes.kinds import MAX_SCALE

from . import controls
from .controls import OVERRIDABLE, calling, control, switch, text
from .scene import migration


class CueItem(controls.Feeling, controls.Stretch, bpy.types.PropertyGroup):
    pass


class GestureItem(controls.Gesturing, bpy.types.PropertyGroup):
    pass


def _look_edited(look: Any, _context: bpy.types.Context) -> None:
    look.id_data.kineme.planned_looks = -1


class LookItem(bpy.types.PropertyGroup):
    frame: calling(_look_edited, controls.Looking.__annotations__["frame"])
    amount: calling(_look_edited, controls.Looking.__annotations__["amount"])
    target: PointerProperty(
        type=bpy.types.Object,
        name="Target",
        description="What the character looks at. Another character is looked in the eyes. If empty, it looks ahead",
        poll=lambda self, item: item != self.id_data,
        update=_look_edited,
        override=OVERRIDABLE,
    )


def _named_today(holder: Any, _context: bpy.types.Context) -> None:
    holder.format = migration.FORMAT


class Picked:
    kineme: calling(_named_today, controls.Picking.__annotations__["kineme"])
    format: control(IntProperty, "Format", "The version of the shipped kinemes' names that this one is among")


class KinemeItem(Picked, controls.Cueing, bpy.types.PropertyGroup):
    pass


def _note_edited(note: Any, context: bpy.types.Context) -> None:
    from .noting import after_edit
    from .scene.notes import is_editing

    if not is_editing():
        scenes = note.id_data.users_scene
        after_edit(note, context.scene if context.scene in scenes or not scenes else scenes[0])


def _note_frame(end: str, description: str) -> Any:
    """A view of a note's seconds, which stay true when the strip moves or the frame rate changes."""

    def get(note: Any) -> int:
        from .scene.notes import frame_of

        return frame_of(note, end)

    def put(note: Any, frame: int) -> None:
        from .scene.notes import set_frame

        set_frame(note, end, frame)

    limits = {"min": -LAST_FRAME, "max": LAST_FRAME}
    return control(IntProperty, end.title(), description, get=get, set=put, update=_note_edited, **limits)


def _set_scale(note: Any, factor: float) -> None:
    from .scene.notes import set_fields

    set_fields(note, {"factors": (factor,) * 3})


def _live(item: type) -> type:
    """Give a class the fields of a note, so that the layer follows each edit."""
    item.__annotations__ |= {name: calling(_note_edited, one) for name, one in controls.Noting.__annotations__.items()}
    return item


@_live
class NoteItem(bpy.types.PropertyGroup):
    start: control(FloatProperty, "Start", "Seconds from the take's first sample", update=_note_edited)
    end: control(FloatProperty, "End", "Seconds from the take's first sample", update=_note_edited)
    frame_start: _note_frame("start", "The frame at which the note begins")
    frame_end: _note_frame("end", "The frame at which the note ends")
    mute: calling(_note_edited, switch("Mute", "Leave this note out, to see the take without it"))
    scale: control(
        FloatProperty,
        "Scale",
        "How large the movement becomes on all three axes",
        get=lambda self: sum(self.factors) / 3,
        set=_set_scale,
        update=_note_edited,
        min=0,
        max=MAX_SCALE,
        soft_max=3,
    )
    direction: text("Direction", "What Redo Range was given, as JSON. If empty, a redo uses the take's direction")
    marker: text("Marker", "The frames and the name of the marker that the note came from")
    problem: text("Problem", "Why the note is left out, if it is")


def list_of(item: type) -> Any:
    return CollectionProperty(type=item, override=OVERRIDABLE | {"USE_INSERTION", "NO_PROPERTY_NAME"})


def _take_renamed(take: Any, _context: bpy.types.Context) -> None:
    from .scene.takes import free_name

    if (name := free_name(take.id_data, take.name or "Take", take)) != take.name:
        take.name = name


class TakeItem(bpy.types.PropertyGroup):
    name: calling(_take_renamed, text("Name", "The take's name. Double-click to change it"))
    key: text("Key", "Tells this take from the others, whatever it is called")
    action: PointerProperty(type=bpy.types.Action, description="The take's motion and keys", override=OVERRIDABLE)
    timing: text("Timing", "Where its strip was when it last played, as JSON")
    notes: list_of(NoteItem)
    notes_index: control(IntProperty, "Note", "Click to edit this note")
    version: text("Version", "The Kineme that made the take")
    model: text("Model", "The name of the model that generated it, and the start of that file's SHA-256")
    direction: text("Direction", "What it was generated with, as JSON")
