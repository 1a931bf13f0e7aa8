"""The add-on: the overlay's cost for a redraw, and each operator on a short and a long take."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import kineme_blender
from kineme_blender.overlay.drawing import draw
from kineme_blender.overlay.layout import lay_out
from kineme_blender.render.canvas import Canvas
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
        count = len(labels.kinemes) + len(labels.emotions) + len(labels.movements)
        yield length_s, count, 1000 * seconds(lambda middle=length_s * FPS // 2: redraws(middle)) / REDRAWS


def operator_times(length_s: int, folder: Path) -> dict[str, float]:
    bpy.context.scene.frame_end, take = length_s * FPS, str(folder / f"{length_s}.csv")
    calls = {
        "generate": lambda: ops.generate(emotion="joy"),
        "redo_range, 5 s": lambda: ops.redo_range(frame_start=50, frame_end=50 + 5 * FPS),
        "refresh": ops.refresh,
        "analyze": ops.analyze,
        "add_markers": ops.add_markers,
        "replay": ops.replay,
        "export_motion, CSV": lambda: ops.export_motion(filepath=take),
        "import_motion, CSV, with its analysis": lambda: ops.import_motion(filepath=take),
    }
    return {name: 1000 * seconds(call) for name, call in calls.items()}


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    kineme_blender.register()
    ops.add_character()
    with TemporaryDirectory() as folder:
        short, long = (operator_times(length_s, Path(folder)) for length_s in (10, 600))
    overlay = list(overlay_rows())
    rows = [(name, short[name], long[name]) for name in short]
    table("Operators on the shipped character", ["bpy.ops.kineme", "10 s take, ms", "10 min take, ms"], rows)
    table("The overlay", ["Take, s", "Labels", "ms a redraw"], overlay)


if __name__ == "__main__":
    main()
