"""How fast motion is generated, beside what Blender takes just to key it."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import soundfile

from kineme_backend.api.generation import generate
from kineme_backend.api.style import adapt_style
from kineme_backend.synthesis.direction import Cue, Direction, Gesture

from .measure import KINEME, process, seconds, table

BONES = 4


def key_a_minute() -> float:
    """Seconds for `keyframe_insert` on a neck of four bones at 30 frames a second."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.object.armature_add(enter_editmode=True)
    armature = bpy.context.object
    for number in range(1, BONES):
        armature.data.edit_bones.new(f"neck{number}").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")

    def key() -> None:
        armature.animation_data_clear()
        for frame in range(60 * 30):
            for bone in armature.pose.bones:
                bone.rotation_quaternion = (1, frame * 1e-4, 0, 0)
                bone.keyframe_insert("rotation_quaternion", frame=frame)

    return seconds(key)


def every_control(folder: Path) -> Direction:
    times = np.arange(60 * 16_000) / 16_000
    voice = np.sin(2 * np.pi * 220 * times) * np.sin(4 * np.pi * times) ** 2 * (times % 3 < 2.3)
    soundfile.write(folder / "speech.wav", 0.3 * voice, 16_000)
    return Direction(
        seconds=60,
        timeline=(Cue(0, 20, "joy"), Cue(20, 40, "anger+fear"), Cue(40, 60, "sadness")),
        gestures=tuple(Gesture("nod", time) for time in range(5, 60, 10)),
        audio=folder / "speech.wav",
        stillness=0.1,
        loop=True,
    )


def main() -> None:
    minute, keying = Direction("joy", 60), key_a_minute()
    with TemporaryDirectory() as name:
        folder = Path(name)
        directed = every_control(folder)
        works = {
            "Generate": lambda: generate(minute),
            "Generate, and label the kinemes": lambda: generate(minute).kinemes,
            "Generate with a timeline, gestures, speech, stillness and a loop": lambda: generate(directed),
        }
        times = {"`keyframe_insert` on 4 bones": keying} | {label: seconds(work, 7) for label, work in works.items()}
        rows = ((label, 1000 * time, time / keying) for label, time in times.items())
        table("A minute of motion at 30 fps", ("Work", "ms", "Share of keying"), rows)

        lengths = {m: seconds(lambda m=m: generate(replace(minute, seconds=60 * m)), 1) for m in (1, 10, 60)}
        table("Length", ("Minutes", "s", "ms a minute"), ((m, time, 1000 * time / m) for m, time in lengths.items()))

        take = generate(minute).motion
        table("Style", ("Work", "s"), [("Adapt to a minute's take", seconds(lambda: adapt_style([take])))])

        commands = {
            "10 s": ("--seconds", 10, "-o", folder / "one.csv"),
            "An hour": ("--seconds", 3600, "-o", folder / "hour.csv"),
            "200 clips of 10 s, one worker": ("--count", 200, "--workers", 1, "-o", folder / "serial"),
            "200 clips of 10 s, all cores": ("--count", 200, "-o", folder / "parallel"),
        }
        rows = ((label, *process(*KINEME, "generate", "--emotion", "joy", *words)) for label, words in commands.items())
        table("`kineme generate` to CSV, as a whole process", ("Clip", "s", "Peak MB"), rows)


if __name__ == "__main__":
    main()
