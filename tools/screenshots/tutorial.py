"""Inside Blender: follow docs/tutorial-animator.md click by click. It fails if a step does not do what the page says.

The numbers are pixels under the top of the sidebar. They change when a panel gains or loses a row.
"""

from functools import partial

import bpy
import numpy as np

from .window import Steps, Window, character

FIELD = 0.62
"""How far across the sidebar a field is."""
HEADING, EMOTION, SEED, GENERATE, DIALOGUE, SECOND_TAKE = 272, 303, 349, 402, 490, 626
"""Where these are once the character has a layer, with the sections above them closed."""
ADD_NOTE, REPEATS, NOTE_END, SECOND_NOTE = 483, 619, 656, 510
"""Where these are with three takes, and the Generate panel closed."""
LAYER_ROW = 26
NOD_FRAME, REDO_START, REDO_END = 150, 60, 120


def head_path(rig: bpy.types.Object, first: int = 1, count: int = 250) -> np.ndarray:
    """(count, 3): the direction in which the head points up, on each frame."""
    path = []
    for frame in range(first, first + count):
        bpy.context.scene.frame_set(frame)
        path.append(tuple((rig.matrix_world @ rig.pose.bones["head"].matrix).col[1].xyz.normalized()))
    return np.array(path)


def changed_frames(before: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.abs(head_path(character(), count=len(before)) - before).max(axis=1) > 1e-4) + 1


def play_by(ui: Window, button: int, across: float = 0.5) -> Steps:
    yield from ui.click("UI", across, button)
    yield from ui.until("the button starts playback", lambda: ui.window.screen.is_animation_playing, 20)
    yield from ui.point("WINDOW", 0.3, 200)
    yield from ui.press("SPACE")
    yield from ui.until("Space stops it", lambda: not ui.window.screen.is_animation_playing, 5)


def picture(ui: Window, name: str, frame: int) -> Steps:
    yield from ui.pause_at(frame)
    yield from ui.picture(ui.view)
    ui.save(f"tutorial-{name}", ui.last.crop((0, 54, ui.last.width, ui.last.height)))


def installing(ui: Window) -> Steps:
    view, bpy.context.preferences.active_section = ui.view, "EXTENSIONS"
    view.type = "PREFERENCES"
    yield from ui.settle()
    yield from ui.click_at(view.width - 20, 73)
    yield from ui.picture()
    ui.save("tutorial-install", ui.last.crop((0, 27, ui.last.width, 330)))
    yield from ui.press("ESC")
    view.type = "VIEW_3D"
    yield from ui.settle()


def adding(ui: Window) -> Steps:
    yield from ui.point("WINDOW", 0.3, 200)
    for key in "A", "DEL", "N":
        yield from ui.press(key)
    yield from ui.settle()
    yield from ui.click("UI", 0.96, 126)
    yield from ui.click("UI", 0.5, 50)
    yield from ui.until("Add Character adds one", character, 10)
    bpy.ops.wm.save_as_mainfile(filepath=str(ui.scratch / "line.blend"))
    yield from picture(ui, "character", 1)


def speaking(ui: Window) -> Steps:
    yield from ui.click("UI", 0.3, DIALOGUE - LAYER_ROW)
    yield from ui.choose(FIELD, 493, "F")
    yield from ui.click("UI", 0.8, 517)
    yield from ui.browse("line.wav")
    yield from ui.accept()
    yield from play_by(ui, GENERATE - LAYER_ROW)
    speeds = np.linalg.norm(np.diff(head_path(character()), axis=0), axis=1)
    yield from ui.until("the head slows after the line", lambda: speeds[215:].mean() < speeds[:190].mean(), 0)
    yield from picture(ui, "dialogue", 84)
    yield from ui.click("UI", 0.3, DIALOGUE)


def hearing(ui: Window) -> Steps:
    timeline = ui.area("DOPESHEET_EDITOR")
    timeline.ui_type = "SEQUENCE_EDITOR"
    ui.window.scene.frame_set(1)
    yield from ui.settle()
    with bpy.context.temp_override(window=ui.window, area=timeline, region=timeline.regions[-1]):
        bpy.ops.sequencer.sound_strip_add("INVOKE_DEFAULT", True)
    yield from ui.browse("line.wav")
    yield from ui.accept()
    strips = ui.window.scene.sequence_editor.sequences_all
    yield from ui.until("the sound starts with the motion", lambda: strips[0].frame_final_start == 1, 0)
    ui.area("SEQUENCE_EDITOR").ui_type = "TIMELINE"


def feeling(ui: Window) -> Steps:
    neutral = head_path(character())
    yield from ui.choose(FIELD, EMOTION, "J")
    yield from play_by(ui, GENERATE)
    yield from ui.until("joy moves otherwise", lambda: len(changed_frames(neutral)) > 200, 0)
    first_take = head_path(character())
    yield from play_by(ui, SEED, across=0.81)
    yield from ui.until("the arrows give another take", lambda: len(changed_frames(first_take)) > 200, 0)
    yield from ui.click("UI", 0.5, SECOND_TAKE)
    yield from ui.until("the list gives the first one back", lambda: not len(changed_frames(first_take)), 0)
    yield from picture(ui, "emotion", 84)


def nodding(ui: Window) -> Steps:
    before = head_path(character())
    yield from ui.pause_at(NOD_FRAME)
    yield from ui.click("UI", 0.3, HEADING)
    yield from ui.settle()
    yield from ui.choose(0.83, ADD_NOTE, "G")
    yield from ui.settle()
    yield from ui.enter(FIELD, REPEATS, 2)
    nod, changed = character().kineme.take.notes[0], changed_frames(before)
    yield from ui.until("the nod is listed", lambda: (nod.frame_start, nod.repeats) == (NOD_FRAME, 2), 0)
    yield from ui.until("only it is new", lambda: NOD_FRAME <= changed.min() < changed.max() <= NOD_FRAME + 48, 0)
    yield from picture(ui, "nod", NOD_FRAME + 6)


def redoing(ui: Window) -> Steps:
    before = head_path(character())
    yield from ui.pause_at(REDO_START)
    yield from ui.choose(0.83, ADD_NOTE, "R")
    yield from ui.settle()
    yield from ui.enter(FIELD, NOTE_END, REDO_END)
    changed = changed_frames(before)
    yield from ui.until(
        "only the range changes", lambda: REDO_START <= changed.min() < 110 < changed.max() <= REDO_END, 0
    )
    yield from picture(ui, "redo", 90)
    yield from ui.click("UI", 0.7, SECOND_NOTE)
    yield from ui.until("the eye brings the old frames back", lambda: not len(changed_frames(before)), 10)
    yield from ui.click("UI", 0.7, SECOND_NOTE)


def exporting(ui: Window) -> Steps:
    yield from ui.click("UI", 0.7, 238)
    yield from ui.browse("line.csv")
    yield from ui.click_at(ui.window.width - 80, 88)
    yield from ui.press("B")
    browser = ui.area("FILE_BROWSER")
    yield from ui.until("the name follows the format", lambda: browser.spaces.active.params.filename == "line.bvh", 5)
    yield from ui.picture(browser)
    ui.save("tutorial-export", ui.last.crop((ui.last.width - 245, 0, ui.last.width, 170)))
    yield from ui.accept()
    yield from ui.until("Export writes the take", lambda: "Frames: 250" in (ui.scratch / "line.bvh").read_text(), 0)


def exporting_the_character(ui: Window) -> Steps:
    wanted, file = head_path(character()), str(ui.scratch / "line")
    with ui.inside():
        bpy.ops.export_scene.gltf(filepath=f"{file}.glb", export_animation_mode="SCENE")
        bpy.ops.export_scene.fbx(
            filepath=f"{file}.fbx", bake_anim_use_nla_strips=False, bake_anim_use_all_actions=False
        )
    for suffix, load in (".glb", bpy.ops.import_scene.gltf), (".fbx", bpy.ops.import_scene.fbx):
        bpy.data.batch_remove(list(bpy.data.objects))
        with ui.inside():
            load(filepath=file + suffix)
        rig = next(item for item in bpy.data.objects if item.pose)
        error = np.abs(head_path(rig, round(rig.animation_data.action.frame_range[0])) - wanted).max()
        yield from ui.until(f"{suffix} holds the motion, to {error:.4f}", partial(np.less, error, 0.01), 0)


def tour(ui: Window) -> Steps:
    for part in (installing, adding, speaking, hearing, feeling, nodding, redoing, exporting, exporting_the_character):
        yield from part(ui)
