"""Blender as a module draws no panel, so they are drawn here into a layout that checks every call against Blender's."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from kineme_blender import registration
from kineme_blender.controls import NOTE_KINDS
from kineme_blender.ui import common, dialogue, takes
from kineme_blender.ui.thumbnails import thumbnail

from tests.blender_addon.operators.stage import add_line, select
from tests.blender_addon.scene.rigs import build_rig

CALLS = bpy.types.UILayout.bl_rna.functions


class Layout:
    def __init__(self):
        self.seen = []

    def __getattr__(self, name):
        parameters = CALLS[name].parameters

        def call(*args, **options):
            assert set(options) <= set(parameters.keys())
            assert "icon" not in options or options["icon"] in parameters["icon"].enum_items
            if name in {"prop", "prop_search", "template_icon_view"}:
                getattr(args[0], args[1])
                assert args[0].bl_rna.properties[args[1]].description
            if name in {"operator", "operator_menu_enum"}:
                getattr(bpy.ops.kineme, args[0].removeprefix("kineme.")).get_rna_type()
            self.seen += [item for item in (*args, options.get("text")) if isinstance(item, str)]
            return SimpleNamespace() if name == "operator" else self

        return call


@pytest.fixture
def sidebar(ops, monkeypatch):
    """Draws every panel that shows, and returns the names and texts in them."""
    view = SimpleNamespace(
        region=SimpleNamespace(width=280), preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1))
    )
    monkeypatch.setattr(common, "bpy", SimpleNamespace(context=view))

    def draw():
        layout = Layout()
        for panel in registration.CLASSES:
            if issubclass(panel, bpy.types.Panel) and getattr(panel, "poll", bool)(bpy.context):
                own = {
                    name: value
                    for name, value in vars(panel).items()
                    if name in {"draw", "fill", "fields", "lines", "switches"}
                }
                type("Drawn", panel.__bases__[:1], own | {"layout": layout})().draw(bpy.context)
        if "KINEME_MT_notes" in layout.seen:
            takes.KINEME_MT_notes.draw(SimpleNamespace(layout=layout), bpy.context)
        return layout.seen

    return draw


def test_an_empty_scene_offers_the_character(sidebar):
    assert "kineme.add_character" in sidebar() and "kineme.generate" not in sidebar()


def test_every_operator_and_control_is_in_a_panel(ops, hero, sidebar, tmp_path):
    ops.generate()
    for operator in ops.analyze, ops.replay, ops.add_cue, ops.add_gesture, ops.add_look, ops.add_kineme, ops.add_kineme:
        operator()
    line, other = add_line(tmp_path, "line", 1), build_rig(bpy.context.scene, name="Other")
    select(hero, other)
    hero.kineme.conversation = other.kineme.conversation = "talk"
    hero.kineme.sound_strip, hero.kineme.listening = "line", True
    settings, seen = hero.kineme, set()
    settings.blend_with, settings.look_at, settings.custom_range, settings.marker_gestures = "joy", "Hero", True, True
    for settings.timeline, settings.dialogue in ("LIST", "SCENE"), ("FILE", "FILE"), ("MARKERS", "NONE"):
        seen |= set(sidebar())
    for kind, *_ in NOTE_KINDS:
        ops.add_note(kind=kind)
        seen |= set(sidebar())
    dialogue.KINEME_UL_lines.draw_item(None, bpy.context, layout := Layout(), None, line, 0, None, "")
    seen |= set(layout.seen)
    assert {"head", "neck1", "chest", "eye.L", "Generate 2 Characters", "With Other"} <= seen
    assert {f"kineme.{name}" for name in dir(ops)} - seen == {"kineme.stop"}
    behind_menus = {"emotion", "blend_with", "look_at"}
    only_when_shipped = {"expression"}
    bookkeeping = {"rna_type", "name", "labels", "stand_in_for", "imported_from", "auditioning", "previous_take"}
    bookkeeping |= {"conversation", "planned_looks"}
    assert set(settings.bl_rna.properties.keys()) - seen == behind_menus | only_when_shipped | bookkeeping
    unseen = set(settings.take.notes[0].bl_rna.properties.keys()) - seen - {"rna_type", "name"}
    assert unseen == {"start", "end", "mute", "emotion", "kineme", "direction", "marker", "problem"}


def test_the_lists_name_each_take_and_note(ops, hero, sidebar):
    ops.generate(emotion="joy", seed=3, tempo=1.5)
    ops.add_note(label="scale 1 0.3 0", frame_start=10, frame_end=30)
    ops.add_note(label="turn left x2", frame_start=50)
    layout, take = Layout(), hero.kineme.take
    takes.KINEME_UL_takes.draw_item(None, None, layout, None, take, 0, None, "")
    for note in take.notes:
        takes.KINEME_UL_notes.draw_item(None, None, layout, None, note, 0, None, "")
    assert {"2 notes", "Scale 1 0.3 0", "10\N{EN DASH}30", "Turn Left x2", "50"} <= set(layout.seen)
    assert "emotion: joy, intensity: 2, seed: 3, tempo: 1.5" in " ".join(sidebar())


def test_a_missing_model_and_a_headless_rig_are_explained(ops, sidebar):
    bpy.ops.object.armature_add()
    bpy.context.scene.kineme.model = "gone.kineme"
    text = " ".join(sidebar())
    assert "gone.kineme: no such file" in text and "Choose the Bones" in text


def test_a_rig_without_lids_says_so_once_its_eyes_are_on(hero, sidebar):
    assert "has no" not in " ".join(sidebar())
    bpy.context.scene.kineme.eyes = True
    assert "has no lids or blink shapes" in " ".join(sidebar())


def test_a_menu_stores_the_name_and_shows_one_that_it_lacks(hero):
    hero.kineme.emotion = "happy"
    last = bpy.context.scene.kineme.emotion_menu
    bpy.context.scene.kineme.emotion_menu = "0"
    assert int(last) > 3 and hero.kineme.emotion.isalpha() and hero.kineme.emotion != "happy"


@pytest.mark.parametrize(("axis", "way"), [(0, (-1, 0)), (1, (0, 1))])
def test_a_thumbnail_s_nose_goes_the_way_that_a_viewer_sees(axis, way):
    waveform = np.outer(np.linspace(0, 8, 30), np.eye(3)[axis])
    still, moved = (np.asarray(thumbnail(curves, 8).convert("L")) > 250 for curves in (0 * waveform, waveform))
    shift = np.argwhere(moved).mean(axis=0) - np.argwhere(still).mean(axis=0)
    assert shift / np.linalg.norm(shift) == pytest.approx(way, abs=0.1)
