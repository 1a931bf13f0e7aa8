"""What the panels edit: `Scene.kineme`, and `Object.kineme` on each character's armature."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, IntProperty, PointerProperty

from kineme_backend.core.errors import KinemeError

from . import controls, menus
from .controls import OVERRIDABLE, calling, control, frame, path, switch, text
from .items import CueItem, GestureItem, KinemeItem, LookItem, NoteItem, Picked, TakeItem, list_of
from .scene import migration
from .scene.selection import active_character
from .scene.stamp import KEY, begin_stamp, end_stamp, update_stamp
from .ui.viewport import complain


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
    looks: list_of(LookItem)
    looks_index: control(IntProperty, "Look", "Click to edit this look")
    planned_looks: control(IntProperty, "Planned Looks", "How many a conversation made; -1 once edited", default=-1)
    conversation: text("Conversation", "The same for all the characters who talk with each other; else empty")
    takes: list_of(TakeItem)
    previous_take: text("Previous Take", "The key of the take that played before this one")
    custom_range: switch("Custom Range", "Generate other frames than the scene's")
    redo_start: frame("Start", "The first frame to make anew", 50)
    redo_end: frame("End", "The last frame to make anew", 100)
    cues: list_of(CueItem)
    cues_index: control(IntProperty, "Emotion", "Click to edit this emotion")
    gestures: list_of(GestureItem)
    gestures_index: control(IntProperty, "Gesture", "Click to edit this gesture")
    sequence: list_of(KinemeItem)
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
