"""Inside Blender: direct one shot of 20 s through six notes, by the panel, with a picture after each.

A picture has the frame that the note is about, over the head bone's curves. The dim ones are those before the note.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Euler

from .tutorial import FIELD, changed_frames, head_path
from .window import Steps, Window, character

LAST, REACH = 480, 48
ADD, ROW, GROUP = 152, 21, 26
"""Pixels: from the top of the sidebar to the notes' +, from one field to the next, and to the next group's first."""
MENU = {"scale": "ONE", "hold": "TWO", "pose": "THREE", "hit": "FOUR", "gesture": "FIVE", "redo": "SEVEN"}


def notes() -> Any:
    return character().kineme.take.notes


def first_field() -> int:
    """The list is taller once it has two notes."""
    return 241 if len(notes()) < 2 else 304


def head_curves() -> list[Any]:
    curves = character().kineme.take.action.fcurves
    return [curve for curve in curves if '"head"' in curve.data_path and curve.array_index]


def head_against_chest() -> Any:
    bones = character().pose.bones
    return (bones["spine01"].matrix.inverted() @ bones["head"].matrix).to_quaternion()


def in_graph(ui: Window) -> Any:
    graph = ui.area("GRAPH_EDITOR")
    region = next(region for region in graph.regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=ui.window, area=graph, region=region)


def setting_up(ui: Window) -> Steps:
    bpy.data.batch_remove(list(bpy.data.objects))
    ui.window.scene.frame_end, ui.view.spaces.active.show_region_ui = LAST, True
    yield from ui.raise_timeline(240)
    ui.region("UI").active_panel_category = "Kineme"
    yield from ui.invoke("add_character")
    for emotion in "neutral", "joy":
        yield from ui.invoke("generate", emotion=emotion)
    yield from ui.pause_at(1)
    yield from ui.show("takes", "notes")
    data, area = character().animation_data, ui.area("DOPESHEET_EDITOR")
    data.nla_tracks.active = data.nla_tracks["Kineme"]
    data.nla_tracks["Kineme"].strips[0].select = data.use_tweak_mode = True
    area.ui_type = "FCURVES"
    graph = area.spaces.active
    graph.dopesheet.show_only_selected = graph.show_handles = graph.show_region_ui = graph.show_region_channels = False
    bpy.context.preferences.themes[0].graph_editor.vertex_size = 1
    for curve in data.action.fcurves:
        curve.hide = curve not in head_curves()
    yield from ui.settle()


def note(ui: Window, kind: str, first: int, last: int, shown: int, fields: Callable[[], Steps] | None = None) -> Steps:
    before = head_path(character(), count=LAST)
    for curve in head_curves():
        curve.select = True
    with in_graph(ui):
        bpy.ops.graph.ghost_curves_create()
    yield from ui.pause_at(first)
    if kind == "pose":
        character().pose.bones["head"].rotation_quaternion = Euler((0.1, 0.5, 0.1)).to_quaternion()
        yield from ui.settle()
    posed, count = head_against_chest(), len(notes())
    yield from ui.click("UI", 0.83, ADD)
    yield from ui.press(MENU[kind])
    yield from ui.until(f"+ adds a {kind} note", lambda: len(notes()) > count and notes()[-1].kind == kind.upper(), 10)
    yield from ui.settle()
    if first < last:
        yield from ui.enter(FIELD, first_field() + ROW, last)
    if fields:
        yield from fields()
    yield from ui.until("on its frames", lambda: (notes()[-1].frame_start, notes()[-1].frame_end) == (first, last), 0)
    changed, reach = changed_frames(before), REACH * (kind != "redo")
    yield from ui.until("only those change", lambda: first - reach <= changed[0] < changed[-1] <= last + reach, 0)
    yield from ui.pause_at(shown)
    if kind == "pose":
        miss = head_against_chest().rotation_difference(posed)
        yield from ui.until("the head is as posed", partial(np.less, np.degrees(2 * np.linalg.norm(miss[1:])), 0.1), 0)
    with in_graph(ui):
        bpy.ops.graph.view_all()
        bpy.ops.graph.select_all(action="DESELECT")
    for curve in head_curves():
        curve.select = True
    yield from ui.picture()
    ui.save(f"notes-{len(notes())}", ui.last.crop((0, 80, ui.view.width, ui.last.height - 24)))


def directing(ui: Window) -> Steps:
    def field(row: int, value: float) -> Steps:
        yield from ui.enter(FIELD, first_field() + GROUP + row * ROW, value)

    def emotion() -> Steps:
        yield from ui.choose(FIELD, first_field() + GROUP + ROW, "TWO")
        yield from field(3, 3)
        yield from ui.until("the redo has an emotion", lambda: notes()[-1].emotion and notes()[-1].seed == 3, 0)

    yield from note(ui, "scale", 25, 100, 60, partial(field, 1, 0.3))
    yield from note(ui, "hold", 150, 190, 180)
    yield from note(ui, "hit", 235, 235, 235, partial(field, 0, 1.5))
    yield from note(ui, "gesture", 265, 265, 273, partial(field, 1, 2))
    yield from note(ui, "redo", 320, 410, 365, emotion)
    yield from note(ui, "pose", 460, LAST, 479)


def changing_one_s_mind(ui: Window) -> Steps:
    directed = head_path(character(), count=LAST)
    yield from ui.click("UI", 0.7, ADD + 6 + ROW)
    yield from ui.until("the eye mutes a note", lambda: notes()[1].mute and len(changed_frames(directed)), 0)
    yield from ui.point("WINDOW", 0.3, 200)
    yield from ui.press("Z", ctrl=True)
    yield from ui.until("one undo unmutes it", lambda: not notes()[1].mute and not len(changed_frames(directed)), 10)
    yield from ui.click("UI", 0.5, 52)
    yield from ui.until("a click plays another take", lambda: not notes() and len(changed_frames(directed)) > 400, 0)
    yield from ui.point("WINDOW", 0.3, 200)
    yield from ui.press("Z", ctrl=True)
    yield from ui.until("one undo goes back", lambda: len(notes()) == 6 and not len(changed_frames(directed)), 10)


def tour(ui: Window) -> Steps:
    for part in setting_up, directing, changing_one_s_mind:
        yield from part(ui)
