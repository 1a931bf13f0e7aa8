"""What the panels edit: `Scene.kineme`, and `Object.kineme` on each character's armature."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty

from . import controls, menus
from .controls import OVERRIDABLE, control, frame, path, switch, text
from .scene.selection import active_character
from .scene.stamp import KEY, begin_stamp, end_stamp, update_stamp


class CueItem(controls.Feeling, controls.Stretch, bpy.types.PropertyGroup):
    pass


class GestureItem(controls.Gesturing, bpy.types.PropertyGroup):
    pass


class KinemeItem(controls.Picking, bpy.types.PropertyGroup):
    pass


class StoredLabels(bpy.types.PropertyGroup):
    """Only scene/labels.py reads and writes these."""

    version: control(IntProperty, "Version", "The version of the stored labels' format; 0 for none")
    json: text("Labels", "The labels")
    digest: text("Digest", "Tells whether the labels have changed, without reading them")
    on_layer: switch("On the Layer", "Whether the labels describe the Kineme layer")
    layer_start: frame("Layer Start", "Where the layer began when it was labelled")


def _list_of(item: type) -> Any:
    return CollectionProperty(type=item, override=OVERRIDABLE | {"USE_INSERTION", "NO_PROPERTY_NAME"})


class CharacterSettings(
    controls.Feeling, controls.Directing, controls.Keying, controls.Stretch, bpy.types.PropertyGroup
):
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


def _character(_: object) -> CharacterSettings | None:
    armature = active_character(bpy.context)
    return armature.kineme if armature else None


def _cue(_: object) -> CueItem | None:
    settings = _character(_)
    return settings.cues[settings.cues_index] if settings and 0 <= settings.cues_index < len(settings.cues) else None


def _set_stamp(settings: "SceneSettings", wanted: bool) -> None:
    (begin_stamp if wanted else end_stamp)(settings.id_data)
    update_stamp(settings.id_data)


class SceneSettings(controls.Picking, controls.Training, controls.Sampling, controls.Styling, bpy.types.PropertyGroup):
    # The active character's menus are here, because a library override would save their numbers.
    emotion_menu: menus.emotion_menu(_character)
    blend_menu: menus.blend_menu(_character)
    cue_menu: menus.emotion_menu(_cue)
    kineme_menu: menus.kineme_menu()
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


CLASSES = (CueItem, GestureItem, KinemeItem, StoredLabels, CharacterSettings, SceneSettings)


@persistent
def _prepare_overrides(*_: object) -> None:
    """Blender 5 saves an override's group of properties only if the linked original has it. Reading it makes it."""
    for item in bpy.data.objects:
        if item.pose and item.override_library and item.override_library.reference:
            _labels = item.override_library.reference.kineme.labels


def attach() -> None:
    bpy.types.Object.kineme = PointerProperty(type=CharacterSettings, override=OVERRIDABLE)
    bpy.types.Scene.kineme = PointerProperty(type=SceneSettings)
    bpy.app.handlers.save_pre.append(_prepare_overrides)


def detach() -> None:
    bpy.app.handlers.save_pre.remove(_prepare_overrides)
    del bpy.types.Object.kineme, bpy.types.Scene.kineme
