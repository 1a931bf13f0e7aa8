"""What the panels edit: `Scene.kineme`, and `Object.kineme` on each character's armature."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, PointerProperty, StringProperty

from . import menus
from .controls import STATIC, Directing, Feeling, Gesturing, Keying, Picking, Stretch, Training, frame, path, switch
from .scene.stamp import KEY, begin_stamp, end_stamp, update_stamp


class CueItem(Feeling, Stretch, bpy.types.PropertyGroup):
    pass


class GestureItem(Gesturing, bpy.types.PropertyGroup):
    pass


class KinemeItem(Picking, bpy.types.PropertyGroup):
    pass


class CharacterSettings(Feeling, Directing, Keying, Stretch, Picking, bpy.types.PropertyGroup):
    custom_range: switch("Custom Range", "Generate other frames than the scene's")
    redo_start: frame("Start", "The first frame to make anew", 50)
    redo_end: frame("End", "The last frame to make anew", 100)
    cues: CollectionProperty(type=CueItem)
    cues_index: IntProperty(name="Emotion", options=STATIC)
    gestures: CollectionProperty(type=GestureItem)
    gestures_index: IntProperty(name="Gesture", options=STATIC)
    sequence: CollectionProperty(type=KinemeItem)
    sequence_index: IntProperty(name="Kineme", options=STATIC)
    stand_in_for: PointerProperty(type=bpy.types.Object, description="The character that this one stands beside")
    imported_from: StringProperty(description="The last file imported, which an export must not replace")
    auditioning: BoolProperty(description="The Kineme layer holds only a kineme from the browser")


def _set_stamp(settings: "SceneSettings", wanted: bool) -> None:
    (begin_stamp if wanted else end_stamp)(settings.id_data)
    update_stamp(settings.id_data)


class SceneSettings(Training, bpy.types.PropertyGroup):
    model: path("File", "The .kineme file in use. If empty, the shipped model")
    model_menu: menus.menu_for("model", menus.models, "Model", "The model or style that generates and analyses")
    model_name: StringProperty(name="Name", description="What to call the new model", default="My Model")
    last_character: StringProperty()
    show_overlay: switch("Viewport", "Show the labels at the playhead over the 3D view", True)
    show_in_renders: BoolProperty(
        name="Renders",
        description="Burn the labels into rendered frames, as the note under Output > Metadata",
        get=lambda self: KEY in self.id_data,
        set=_set_stamp,
        options=STATIC,
    )


CLASSES = (CueItem, GestureItem, KinemeItem, CharacterSettings, SceneSettings)


def attach() -> None:
    bpy.types.Object.kineme = PointerProperty(type=CharacterSettings)
    bpy.types.Scene.kineme = PointerProperty(type=SceneSettings)


def detach() -> None:
    del bpy.types.Object.kineme, bpy.types.Scene.kineme
