"""python -m benchmarks.render: the preview engine beside Workbench, and time and memory against length."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kineme_backend.formats import write_motion
from kineme_backend.motion import HeadMotion

from .measure import KINEME, process, table

FPS, SECONDS, TIMED_FRAMES = 30, 30, (5, 45)
WORKBENCH = """
import os, sys
import bpy
from kineme_backend.formats import read_motion
from kineme_blender.scene.character import add_character
from kineme_blender.scene.layer import apply_motion

motion, frames, output = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
render = scene.render
render.engine, render.fps, render.resolution_x, render.resolution_y = "BLENDER_WORKBENCH", 30, 512, 512
apply_motion(add_character(scene), read_motion(motion), scene)
scene.display.shading.color_type, scene.frame_end = "VERTEX", int(frames)
if hasattr(render.image_settings, "media_type"):
    render.image_settings.media_type = "VIDEO"
render.image_settings.file_format, render.filepath = "FFMPEG", output
render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
bpy.ops.render.render(animation=True)
os._exit(0)
"""
"""What a Blender user would script: the same character and motion, Blender's defaults, and its own MP4 writer."""


def _take(folder: Path, seconds: int) -> Path:
    """A head that never rests, since still frames are cheaper to encode."""
    times = np.arange(seconds * FPS)[:, None] / FPS
    angles = [8, 18, 5] * np.sin(times * [2.3, 1.1, 0.7]) + 2 * np.sin(times * [9, 5, 4])
    write_motion(HeadMotion.at_rate(angles, FPS), path := folder / f"{seconds}.csv")
    return path


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        take, output = _take(folder, SECONDS), folder / "out.mp4"

        def render(path: Path, *options: str) -> tuple[float, float]:
            return process(*KINEME, "render", path, "-o", output, *options)

        def workbench(frames: int) -> tuple[float, float]:
            return process(sys.executable, "-c", WORKBENCH, take, frames, output)

        # Mesa compiles each engine's shaders once, and keeps them on disk.
        workbench(1), render(_take(folder, 1))
        (few, _), (more, peak) = map(workbench, TIMED_FRAMES)
        scaled = few + (more - few) * (SECONDS * FPS - TIMED_FRAMES[0]) / (TIMED_FRAMES[1] - TIMED_FRAMES[0])
        ours = render(take)
        rows = [
            (f"Workbench, default anti-aliasing (scaled from {TIMED_FRAMES[1]} frames)", scaled, peak, 1.0),
            ("`kineme render`, with analysis and labels", *ours, scaled / ours[0]),
        ]
        table(f"Rendering {SECONDS} s at 512 x 512, as a whole process", ("", "seconds", "MB", "speed"), rows)
        lengths = [(seconds, *render(_take(folder, seconds), "--size", "128x128")) for seconds in (12, 120)]
        table("`kineme render` at 128 x 128, by length", ("seconds of motion", "seconds", "MB"), lengths)


if __name__ == "__main__":
    main()
