"""What the panels edit: `Scene.kineme`, and `Object.kineme` on each character's armature."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, PointerProperty

from kineme_backend.core.errors import KinemeError
from kineme_backend.retarget.settings import LAST_FRAME
from kineme_backend.synthesis.notes.kinds import MAX_SCALE

from . import controls, menus
from .controls import OVERRIDABLE, calling, control, frame, path, switch, text
from .scene import migration
from .scene.selection import active_character
from .scene.stamp import KEY, begin_stamp, end_stamp, update_stamp
from .ui.viewport import complain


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


def _list_of(item: type) -> Any:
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
    notes: _list_of(NoteItem)
    notes_index: control(IntProperty, "Note", "Click to edit this note")
    version: text("Version", "The Kineme that made the take")
    model: text("Model", "The name of the model that generated it, and the start of that file's SHA-256")
    direction: text("Direction", "What it was generated with, as JSON")


class StoredLabels(bpy.types.PropertyGroup):
    """Only scene/labels.py reads and writes these."""

    version: control(IntProperty, "Version", "The version of the stored labels' format; 0 for none")
    json: text("Labels", "The labels")
    digest: text("Digest", "Tells whether the labels have changed, without reading them")
    on_layer: switch("On the Layer", "Whether the labels describe the Kineme layer")
    layer_start: frame("Layer Start", "Where the layer began when it was labelled")


def _look_named(settings: Any, _context: bpy.types.Context) -> None:
    if (target := bpy.data.objects.get(settings.look_at)) != settings.look_target:
        name, settings.look_target = settings.look_at, target
        if settings.look_at != name:
            settings.look_at = name


def _look_chosen(settings: Any, _context: bpy.types.Context) -> None:
    if (name := settings.look_target.name if settings.look_target else "") != settings.look_at:
        settings.look_at = name


class CharacterSettings(
    controls.Feeling, controls.Directing, controls.Keying, controls.Stretch, bpy.types.PropertyGroup
):
    look_at: calling(_look_named, controls.Keying.__annotations__["look_at"])
    look_target: PointerProperty(
        type=bpy.types.Object,
        name="Look At",
        description="An object that the head faces",
        poll=lambda self, item: item != self.id_data,
        update=_look_chosen,
        override=OVERRIDABLE,
    )
    looks: _list_of(LookItem)
    looks_index: control(IntProperty, "Look", "Click to edit this look")
    planned_looks: control(IntProperty, "Planned Looks", "How many a conversation made; -1 once edited", default=-1)
    conversation: text("Conversation", "The same for all the characters who talk with each other; else empty")
    takes: _list_of(TakeItem)
    previous_take: text("Previous Take", "The key of the take that played before this one")
    custom_range: switch("Custom Range", "Generate other frames than the scene's")
    redo_start: frame("Start", "The first frame to make anew", 50)
    redo_end: frame("End", "The last frame to make anew", 100)
    cues: _list_of(CueItem)
    cues_index: control(IntProperty, "Emotion", "Click to edit this emotion")
    gestures: _list_of(GestureItem)
    gestures_index: control(IntProperty, "Gesture", "Click to edit this gesture")
    sequence: _list_of(KinemeItem)
    sequence_index: control(IntProperty, "Kineme", "Click to move or remove this kineme")
    labels: PointerProperty(type=StoredLabels, override=OVERRIDABLE)
    stand_in_for: PointerProperty(type=bpy.types.Object, description="The character that this one stands beside")
    imported_from: text("Imported From", "The last file imported, which an export must not replace")
    auditioning: switch("Auditioning", "The Kineme layer holds only a kineme from the browser")

    @property
    def take(self) -> TakeItem | None:
        """The take that the layer plays."""
        from .scene.takes import current_take

        return current_take(self.id_data)  # type: ignore[no-any-return]


def _character(_: object) -> CharacterSettings | None:
    armature = active_character(bpy.context)
    return armature.kineme if armature else None


def _cue(_: object) -> CueItem | None:
    settings = _character(_)
    return settings.cues[settings.cues_index] if settings and 0 <= settings.cues_index < len(settings.cues) else None


def _note(_: object) -> NoteItem | None:
    take = (settings := _character(_)) and settings.take
    return take.notes[take.notes_index] if take and 0 <= take.notes_index < len(take.notes) else None


def _take_index(_: object) -> int:
    settings = _character(_)
    return settings.takes[:].index(take) if settings and settings.takes and (take := settings.take) else -1


def _play_take(scene_settings: Any, index: int) -> None:
    from .noting import switch_take

    if (settings := _character(scene_settings)) and 0 <= index < len(settings.takes):
        try:
            switch_take(settings.id_data, scene_settings.id_data, settings.takes[index])
        except KinemeError as error:
            complain(str(error))


def _at_once(name: str) -> Any:
    """A view of one of the active character's keying settings. Changing it keys the present take again."""

    def get(_: object) -> Any:
        from .performing import keying_of, moves_chest

        if not (armature := active_character(bpy.context)):
            return False
        return moves_chest(armature) if name == "body" else keying_of(armature)[name]

    def put(scene_settings: Any, value: Any) -> None:
        from .generating import key_with

        try:
            if armature := active_character(bpy.context):
                key_with(armature, scene_settings.id_data, name, value)
        except KinemeError as error:
            complain(str(error))

    declared = controls.Keying.__annotations__[name]
    return declared.function(**declared.keywords, get=get, set=put)


def _set_stamp(settings: "SceneSettings", wanted: bool) -> None:
    (begin_stamp if wanted else end_stamp)(settings.id_data)
    update_stamp(settings.id_data)


class SceneSettings(Picked, controls.Training, controls.Sampling, controls.Styling, bpy.types.PropertyGroup):
    # The active character's menus are here, because a library override would save their numbers.
    emotion_menu: menus.emotion_menu(_character)
    blend_menu: menus.blend_menu(_character)
    cue_menu: menus.emotion_menu(_cue)
    kineme_menu: menus.kineme_menu()
    note_emotion_menu: menus.redo_menu(_note)
    note_kineme_menu: menus.kineme_menu(_note)
    take_index: control(IntProperty, "Take", "Click to play this take", get=_take_index, set=_play_take)
    eyes: _at_once("eyes")
    body: _at_once("body")
    body_amount: _at_once("body_amount")
    expression: _at_once("expression")
    lines_index: control(IntProperty, "Line", "Tick a strip to give it to the character", default=-1)
    model_menu: menus.model_menu()
    model: path("File", "The .kineme file in use. If empty, the shipped model")
    model_name: text("Name", "What to call the new model", "My Model")
    style_name: text("Name", "What to call the style", "My Style")
    last_character: text("Last Character", "The character that the panels stay with while something else is selected")
    show_overlay: switch("Viewport", "Show the labels at the playhead over the 3D view", True)
    show_in_renders: control(
        BoolProperty,
        "Renders",
        "Burn the labels into rendered frames, as the note under Output > Metadata",
        get=lambda self: KEY in self.id_data,
        set=_set_stamp,
    )


CLASSES = (
    CueItem,
    GestureItem,
    LookItem,
    KinemeItem,
    NoteItem,
    TakeItem,
    StoredLabels,
    CharacterSettings,
    SceneSettings,
)


@persistent
def _prepare_overrides(*_: object) -> None:
    """Blender 5 saves an override's group of properties only if the linked original has it. Reading it makes it."""
    for item in bpy.data.objects:
        if item.pose and item.override_library and item.override_library.reference:
            _labels = item.override_library.reference.kineme.labels


@persistent
def _upgrade(*_: object) -> None:
    migration.upgrade_file()


STRIP = bpy.types.Strip if bpy.app.version >= (4, 4) else bpy.types.Sequence
HANDLERS = {"save_pre": _prepare_overrides, "load_post": _upgrade}


def attach() -> None:
    bpy.types.Object.kineme = PointerProperty(type=CharacterSettings, override=OVERRIDABLE)
    bpy.types.Scene.kineme = PointerProperty(type=SceneSettings)
    # On the strip, it outlasts a new name for either, and both halves of a strip that is cut have it.
    STRIP.kineme_speaker = PointerProperty(
        type=bpy.types.Object,
        name="Speaker",
        description="The character whose lines these are",
        poll=lambda _, item: item.type == "ARMATURE" and not item.kineme.stand_in_for,
    )
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)
    bpy.app.handlers.blend_import_post.append(_upgrade_soon)
    _upgrade_soon()


@persistent
def _upgrade_soon(*_: object) -> None:
    """For a file that was open before Kineme was enabled, and for what is appended. Neither can be changed at once."""
    if not bpy.app.background and not bpy.app.timers.is_registered(_upgrade):
        bpy.app.timers.register(_upgrade)


def detach() -> None:
    if bpy.app.timers.is_registered(_upgrade):
        bpy.app.timers.unregister(_upgrade)
    bpy.app.handlers.blend_import_post.remove(_upgrade_soon)
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    del bpy.types.Object.kineme, bpy.types.Scene.kineme, STRIP.kineme_speaker
