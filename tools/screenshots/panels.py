"""Inside Blender: from an empty scene through every panel. It fails if a step does not do what it should."""

import sys

import bpy

from .window import Steps, Window, character

ADD_BUTTON, GENERATE_BUTTON = 50, 375
"""Pixels under the top of the sidebar."""


def head_pose() -> tuple[float, ...]:
    return tuple(round(value, 4) for value in character().pose.bones["head"].rotation_quaternion)


def busy(ui: Window) -> bool:
    return any(operator.bl_idname.startswith("KINEME") for operator in ui.window.modal_operators)


def first_motion(ui: Window) -> Steps:
    bpy.data.batch_remove(list(bpy.data.objects))
    with ui.inside():
        bpy.ops.ed.undo_push()
    ui.view.spaces.active.show_region_ui = True
    yield from ui.settle()
    ui.region("UI").active_panel_category = "Kineme"
    yield from ui.settle()
    yield from ui.click("UI", 0.5, ADD_BUTTON)
    yield from ui.until("the first click adds the character", character, 10)
    yield from ui.settle()
    yield from ui.click("UI", 0.5, GENERATE_BUTTON)
    yield from ui.until("the second click plays its motion", lambda: ui.window.scene.frame_current > 3, 20)
    yield from ui.picture(ui.region("WINDOW"))
    playing = ui.last
    yield from ui.picture(ui.region("WINDOW"))
    strip = (300, playing.height - 30, 800, playing.height - 10)
    yield from ui.until("the overlay follows playback", lambda: playing.crop(strip) != ui.last.crop(strip), 0)
    yield from ui.pause_at(84)


def redo_and_undo(ui: Window) -> Steps:
    before = head_pose()
    yield from ui.click("HUD", 0.3, 12)
    yield from ui.settle()
    yield from ui.point("HUD", 0.7, 42)
    yield from ui.press("WHEELUPMOUSE", ctrl=True)
    yield from ui.until("the redo panel changes the emotion", lambda: character().kineme.emotion != "neutral", 10)
    yield from ui.until("and adds no take", lambda: len(character().kineme.takes) == 1, 0)
    yield from ui.pause_at(84)
    yield from ui.until("and so the pose", lambda: head_pose() != before, 0)
    yield from ui.picture()
    ui.save("first-motion", ui.last)
    yield from ui.press("Z", ctrl=True)
    yield from ui.until("one undo takes the motion away", lambda: head_pose() == (1, 0, 0, 0), 10)


def panels(ui: Window, name: str, *columns: str, height: int | None = None) -> Steps:
    pictures = []
    for column in columns:
        yield from ui.show(*column.split())
        yield from ui.picture(ui.region("UI"))
        pictures.append(ui.last.crop((0, 0, ui.last.width, height or ui.last.height)))
    ui.save(name, *pictures)


def directing(ui: Window) -> Steps:
    settings, operators = character().kineme, bpy.ops.kineme
    operators.add_cue(emotion="joy", frame_start=1, frame_end=100)
    operators.add_cue(emotion="sadness", frame_start=130, frame_end=250)
    operators.add_gesture(kind="nod", frame=40, repeats=2)
    operators.add_gesture(kind="shake", frame=160)
    settings.timeline, settings.marker_gestures = "LIST", True
    yield from ui.invoke("generate")
    yield from ui.until(
        "Generate follows the panel", lambda: '"shake"' in settings.labels.json and settings.timeline == "LIST", 0
    )
    yield from ui.invoke("redo_range")
    yield from ui.pause_at(45)
    settings.dialogue, settings.audio = "FILE", "//line_04.wav"
    columns = "character chain files", "character keying", "generate emotions manner", "generate dialogue gestures redo"
    yield from panels(ui, "panels", *columns)


def importing(ui: Window) -> Steps:
    yield from ui.show("character", "files", "analyse")
    yield from ui.point("WINDOW", 0.7, 200)
    yield from ui.invoke("import_motion", filepath=str(ui.scratch / "take.bvh"))
    yield from ui.press("RET")
    yield from ui.until("a dropped file is imported", lambda: character().kineme.imported_from, 20)
    yield from ui.pause_at(120)
    yield from ui.picture(ui.view)
    ui.save("import", ui.last)
    yield from ui.raise_timeline(70)
    yield from ui.invoke("analyze")
    yield from ui.invoke("add_markers")
    yield from ui.picture()
    ui.save("analyse", ui.last)


def browsing(ui: Window) -> Steps:
    """Out and in again through the file browser."""
    for operator in ("export_motion", "import_motion"):
        with ui.inside("UI"):
            getattr(bpy.ops.kineme, operator)("INVOKE_DEFAULT", True)
        yield from ui.browse("out.bvh")
        yield from ui.accept()
    yield from ui.until("the export is imported", lambda: character().kineme.imported_from.endswith("out.bvh"), 20)


def kinemes(ui: Window) -> Steps:
    yield from ui.show("kinemes")
    for number in (3, 8, 5, 1):
        ui.window.scene.kineme.kineme_menu = str(number)
        bpy.ops.kineme.add_kineme()
    yield from ui.invoke("replay")
    yield from ui.pause_at(120)
    yield from ui.picture(ui.view)
    ui.save("replay", ui.last)
    yield from ui.click("UI", 0.5, 90)
    yield from ui.picture()
    ui.save("kinemes", ui.last.crop((0, 50, ui.last.width, 620)))
    yield from ui.press("ESC")


def learning(ui: Window) -> Steps:
    settings = ui.window.scene.kineme
    bpy.ops.wm.save_as_mainfile(filepath=str(ui.scratch / "shot.blend"))
    settings.corpus = "//takes/"
    yield from ui.show("learn", "style", "train")
    yield from ui.invoke("train")
    yield from ui.until("training runs in the background", lambda: busy(ui), 0)
    yield from ui.point("WINDOW", 0.3, 200)
    yield from ui.press("ESC")
    yield from ui.until("Esc stops it and keeps the model", lambda: not busy(ui) and not settings.model, 5)
    yield from ui.invoke("train")
    running = sys.modules[bpy.types.KINEME_OT_train.__module__].running
    yield from ui.until("training shows its progress", lambda: 0.2 < (running[0].share or 0) < 1, 120)
    yield from ui.picture(ui.region("UI"))
    ui.save("learn", ui.last.crop((0, 0, ui.last.width, 420)))
    yield from ui.until("training ends with the new model in use", lambda: settings.model and not busy(ui), 600)


def tour(ui: Window) -> Steps:
    for part in (first_motion, redo_and_undo, directing, importing, browsing, kinemes, learning):
        yield from part(ui)
