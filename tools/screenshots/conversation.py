"""Inside Blender: follow docs/conversations.md by real clicks, and count them."""

import json
from typing import Any

import bpy

from .panels import ADD_BUTTON, panels
from .tutorial import GENERATE, LAYER_ROW, changed_frames, head_path
from .window import Steps, Window, character

LINES = {"woman_1": 1, "man_1": 70, "woman_2": 150}
"""The frame on which each strip begins."""
CONVERSATION_BUTTON = GENERATE - LAYER_ROW + 31
SWAP, CONFIRM = (1000, 496), (930, 667)
"""In the dialog, as pixels of the window."""
MOST_CLICKS = 5


def cast() -> list[Any]:
    return sorted((item for item in bpy.data.objects if item.pose), key=lambda item: item.location.x)


def lines(name: str) -> list[list[str]]:
    """The names of the files that each character's take has as its `audio`, or has `heard`."""
    directions = [json.loads(rig.kineme.take.direction) for rig in cast() if rig.kineme.take]
    return [[bpy.path.display_name_from_filepath(sound["path"]) for sound in one[name]] for one in directions]


def undo(ui: Window) -> Steps:
    yield from ui.point("WINDOW", 0.3, 200)
    yield from ui.press("Z", ctrl=True)


def setting_up(ui: Window) -> Steps:
    bpy.data.batch_remove(list(bpy.data.objects))
    editor = ui.window.scene.sequence_editor_create()
    strips = editor.strips if bpy.app.version >= (4, 4) else editor.sequences
    for name, frame in LINES.items():
        strips.new_sound(name, str(ui.scratch / f"{name}.wav"), 1, frame)
    ui.view.spaces.active.show_region_ui = True
    yield from ui.settle()
    ui.region("UI").active_panel_category = "Kineme"
    yield from ui.settle()


def talking(ui: Window) -> Steps:
    yield from ui.click("UI", 0.5, ADD_BUTTON)
    yield from ui.until("a click adds a character", character, 20)
    yield from ui.settle()
    yield from ui.click("UI", 0.83, ADD_BUTTON)
    yield from ui.until("another adds the second", lambda: len(cast()) == 2, 20)
    yield from ui.settle()
    yield from ui.click("UI", 0.5, CONVERSATION_BUTTON)
    yield from ui.picture()
    ui.save("conversation-dialog", ui.last.crop((0, 80, ui.view.width, ui.view.height + 26)))
    yield from ui.click_at(*CONFIRM)
    hers, his = ["woman_1", "woman_2"], ["man_1"]
    yield from ui.until("each speaks its own lines", lambda: lines("audio") == [hers, his], 60)
    yield from ui.until("and hears the other's", lambda: lines("heard") == [his, hers], 0)
    yield from ui.until(f"that took {ui.clicks} clicks", lambda: ui.clicks <= MOST_CLICKS, 0)
    yield from ui.pause_at(90)
    yield from ui.picture(ui.view)
    ui.save("conversation", ui.last.crop((0, 54, ui.last.width, ui.last.height)))


def swapping(ui: Window) -> Steps:
    yield from undo(ui)
    yield from ui.until("one undo takes it all back", lambda: not (lines("audio") or character().rotation_euler.z), 20)
    yield from ui.click("UI", 0.5, CONVERSATION_BUTTON)
    yield from ui.click_at(*SWAP)
    yield from ui.click_at(*CONFIRM)
    yield from ui.until("Swap exchanges the lines", lambda: lines("audio")[:1] == [["man_1"]], 60)
    yield from ui.pause_at(90)
    yield from undo(ui)
    yield from ui.click("UI", 0.5, CONVERSATION_BUTTON)
    yield from ui.click_at(*CONFIRM)
    yield from ui.until("the guess is as before", lambda: lines("audio")[1:] == [["man_1"]], 60)
    yield from ui.pause_at(90)


def generating_both(ui: Window) -> Steps:
    def takes() -> list[int]:
        return [len(rig.kineme.takes) for rig in cast()]

    yield from ui.press("A")
    yield from ui.click("UI", 0.5, GENERATE)
    yield from ui.pause_at(90)
    before = head_path(character(), count=60)
    yield from ui.click("HUD", 0.3, 12)
    yield from ui.settle()
    yield from ui.point("HUD", 0.7, 86)
    yield from ui.press("WHEELUPMOUSE", ctrl=True)
    yield from ui.until("the redo panel gives both new takes", lambda: takes() == [2, 2], 30)
    yield from ui.pause_at(90)
    yield from ui.picture(ui.view)
    ui.save("crowd", ui.last.crop((0, 54, ui.last.width, ui.last.height)))
    yield from undo(ui)
    yield from ui.until("one undo takes both back", lambda: takes() == [1, 1] and not len(changed_frames(before)), 20)


def tour(ui: Window) -> Steps:
    for part in setting_up, talking, swapping, generating_both:
        yield from part(ui)
    yield from panels(ui, "conversation-panels", "generate dialogue", "character keying", height=480)
