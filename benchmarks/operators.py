"""The add-on: the overlay's cost for a redraw, each operator on a short and a long take, notes, and a crowd."""

import statistics
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import kineme_blender
from kineme_blender.overlay.drawing import draw
from kineme_blender.overlay.layout import lay_out
from kineme_blender.render.canvas import Canvas
from kineme_blender.scene.curves import curves_of
from kineme_blender.scene.labels import read_labels

from .measure import seconds, table

FPS, REDRAWS = 24, 200
ops = bpy.ops.kineme


def overlay_rows() -> Iterator[tuple[object, ...]]:
    canvas, armature = Canvas(64, 64), bpy.context.object

    def redraws(middle: int) -> None:
        with canvas.drawing((0, 0, 0, 1)):
            for frame in range(middle - REDRAWS // 2, middle + REDRAWS // 2):
                draw(lay_out(read_labels(armature), frame, FPS, 800), 0, 0, 1)

    for length_s in (20, 600, 3600):
        ops.generate(emotion="joy", frame_end=length_s * FPS)
        ops.analyze()
        labels = read_labels(armature)
        spans = len(labels.kinemes) + len(labels.emotions) + len(labels.movements)
        yield length_s, spans, 1000 * seconds(lambda middle=length_s * FPS // 2: redraws(middle)) / REDRAWS


def operator_times(length_s: int, folder: Path) -> dict[str, float]:
    bpy.context.scene.frame_end, take = length_s * FPS, str(folder / f"{length_s}.csv")
    seeds = count()
    calls = {
        "generate": lambda: ops.generate(emotion="joy", seed=next(seeds)),
        "switch_take": ops.switch_take,
        "redo_range, 5 s": lambda: ops.redo_range(frame_start=50, frame_end=50 + 5 * FPS, seed=next(seeds)),
        "refresh": lambda: ops.refresh(neck_share=0.5 + next(seeds) / 100),
        "analyze": ops.analyze,
        "add_markers": ops.add_markers,
        "replay": ops.replay,
        "export_motion, CSV": lambda: ops.export_motion(filepath=take),
        "import_motion, CSV, with its analysis": lambda: ops.import_motion(filepath=take),
    }
    return {name: 1000 * seconds(call) for name, call in calls.items()}


def note_times(tolerance: float, polished: bool) -> dict[str, float]:
    """Median milliseconds until the scene is evaluated again, on a 10-minute take that has 20 notes already."""
    armature, scene = bpy.context.object, bpy.context.scene
    scene.frame_end = 600 * FPS
    ops.generate(emotion="joy", seed=1 + polished, tolerance=tolerance)
    labels = ["scale 0.5", "hold", "pose 10 -25 0", "hit", "nod x2", "redo anger"]
    for number in range(20):
        ops.add_note(label=labels[number % len(labels)], frame_start=200 + 300 * number)
    frames = range(7000, 14_000, 700)
    for (path, _), curve in curves_of(armature.kineme.take.action).items():
        for frame in frames if polished and '"head"' in path else ():
            curve.keyframe_points.insert(frame + 10, curve.evaluate(frame + 10) + 0.01)

    def median(work: Callable[[int], object], undo: Callable[[], object] = lambda: None) -> float:
        times = []
        for frame in frames:
            times.append(seconds(lambda frame=frame: (work(frame), bpy.context.view_layer.update()), 1))
            undo()
        return 1000 * statistics.median(times)

    times = {
        f"add {label}": median(lambda frame, label=label: ops.add_note(label=label, frame_start=frame), ops.remove_note)
        for label in labels
    }
    ops.add_note(label="nod x2", frame_start=frames[0] - 5)
    note = armature.kineme.take.notes[-1]
    times["change a size"] = median(lambda frame: setattr(note, "size", frame / 7000 + 0.1))
    times["mute or unmute"] = median(lambda _: setattr(note, "mute", not note.mute))
    return times


def crowd_rows(size: int = 50, length_s: int = 30) -> Iterator[tuple[object, ...]]:
    """One press of Generate on that many shipped characters, until the scene is evaluated again."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.frame_end = length_s * FPS
    for _ in range(size):
        ops.add_character()
    bpy.ops.object.select_all(action="SELECT")
    bpy.context.view_layer.update()
    for name, seed in ("The first takes", 0), ("Another take each", size):
        start = time.process_time()
        wall = seconds(lambda seed=seed: (ops.generate(emotion="joy", seed=seed), bpy.context.view_layer.update()), 1)
        yield name, wall, time.process_time() - start


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    kineme_blender.register()
    ops.add_character()
    with TemporaryDirectory() as folder:
        short, long = (operator_times(length_s, Path(folder)) for length_s in (10, 600))
    overlay = list(overlay_rows())
    notes = [note_times(tolerance, polished) for tolerance in (0, 0.5) for polished in (False, True)]
    rows = [(name, short[name], long[name]) for name in short]
    table("Operators on the shipped character", ["bpy.ops.kineme", "10 s take, ms", "10 min take, ms"], rows)
    header = ["A note, ms", "Every frame keyed", "over edited head keys", "Simplify 0.5", "over edited head keys"]
    table("Notes on a 10-minute take", header, [(name, *(times[name] for times in notes)) for name in notes[0]])
    table("The overlay", ["Take, s", "Labels", "ms a redraw"], overlay)
    table("Fifty characters for 30 s, with eyes, chest and expression", ["Generate", "s", "CPU s"], crowd_rows())


if __name__ == "__main__":
    main()
