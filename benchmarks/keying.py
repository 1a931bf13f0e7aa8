"""Putting motion on a rig, beside Blender's own `keyframe_insert` and BVH importer."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .measure import KINEME, process, seconds, table

RATE_HZ, BVH_FRAMES, BVH_JOINTS = 30, 70_000, 60
NECK = ("neck01", "neck02", "neck03", "head")


def character(mode: str = "QUATERNION") -> tuple[Any, Any]:
    import bpy
    from kineme_blender.scene.character import add_character

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = RATE_HZ, 1
    armature = add_character(scene)
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    return armature, scene


def sway(frames: int, columns: int, rate_hz: float) -> Any:
    """(frames, columns) degrees: a few sines in each, from slow turns to quick nods."""
    rng, times = np.random.default_rng(0), np.arange(frames)[:, None] / rate_hz
    hertz = (rng.uniform(0.7, 1.3, columns) * base for base in (0.1, 0.4, 1.6))
    return sum(size * np.sin(2 * np.pi * times * rate) for size, rate in zip((10, 4, 1), hertz, strict=True))


def keyframe_insert(frames: int) -> float:
    """Each key costs more than the last, so this times 30 frames in the middle of each tenth of the take."""
    from kineme_blender.scene import curves

    armature, total = character()[0], 0.0
    for done in ((np.arange(10) + 0.5) * frames / 10 - 15).astype(int):
        action = curves.new_action("Keys so far", armature)
        for name, index in ((name, index) for name in NECK for index in range(4)):
            curve = curves.new_curve(action, (f'pose.bones["{name}"].rotation_quaternion', index))
            curves.set_keys(curve, np.arange(done), np.zeros(done), np.zeros(done))
        curves.assign(armature.animation_data_create(), action)
        start = time.perf_counter()
        for frame in range(done, done + 30):
            for name in NECK:
                armature.pose.bones[name].keyframe_insert("rotation_quaternion", frame=frame)
        total += (time.perf_counter() - start) * frames / 300
    return total


def keying() -> Iterator[list[object]]:
    from kineme_blender.scene.layer import apply_motion
    from kineme_blender.scene.sampling import sample_motion

    from kineme_backend.motion import HeadMotion
    from kineme_backend.retarget.settings import LayerSettings

    takes = [HeadMotion.at_rate(sway(minutes * 60 * RATE_HZ, 3, RATE_HZ), RATE_HZ) for minutes in (1, 10)]
    peer = [keyframe_insert(len(take)) for take in takes]
    yield ["keyframe_insert on 4 bones (300 frames timed, spread over the take)", *peer, ""]
    for name, mode, body, settings in (
        ("Kineme, 4 bones", "QUATERNION", False, LayerSettings(eyes=False)),
        ("Kineme, Euler bones and eyes over a keyed head", "XYZ", True, LayerSettings()),
        ("Kineme, reduced to Bezier keys within 0.5 degree", "QUATERNION", False, LayerSettings(tolerance_deg=0.5)),
    ):
        armature, scene = character(mode)
        for frame in range(0, len(takes[-1]), 600) if body else ():
            armature.pose.bones["head"].rotation_euler = np.sin([frame, 2 * frame, 3 * frame]) / 4
            armature.pose.bones["head"].keyframe_insert("rotation_euler", frame=frame)
        times = [seconds(partial(apply_motion, armature, take, scene, settings), 2) for take in takes]
        yield [name, *times, peer[1] / times[1]]
    reading = (partial(sample_motion, armature, scene, 1, len(take)) for take in takes)
    yield ["Kineme, reading those keys back", *map(seconds, reading), ""]


def write_bvh(path: Path) -> None:
    """A spine with a neck and a head, and chains of joints that stand for the limbs and fingers."""

    def joints(names: list[str], offset: str, inner: str = "End Site\n{\nOFFSET 0 1 0\n}\n") -> str:
        opening = (f"JOINT {name}\n{{\nOFFSET {offset}\nCHANNELS 3 Zrotation Xrotation Yrotation\n" for name in names)
        return "".join(opening) + inner + "}\n" * len(names)

    sides = ("Left", 5), ("Right", -5)
    arms = "".join(joints([f"{side}Arm{n}" for n in range((BVH_JOINTS - 6) // 2)], f"{x} 0 0") for side, x in sides)
    body = joints(["Spine", "Spine1"], "0 20 0", joints(["Neck", "Neck1", "Head"], "0 5 0") + arms)
    root = "ROOT Hips\n{\nOFFSET 0 0 0\nCHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
    header = f"HIERARCHY\n{root}{body}}}\nMOTION\nFrames: {BVH_FRAMES}\nFrame Time: {1 / 120:.8f}"
    np.savetxt(path, sway(BVH_FRAMES, 3 + 3 * BVH_JOINTS, 120), "%.4f", header=header, comments="")


def blender_importer(path: str) -> Callable[[], object]:
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return partial(bpy.ops.import_anim.bvh, filepath=path)


def kineme_importer(path: str) -> Callable[[], object]:
    armature, scene = character()
    scene.render.fps = 120

    def work() -> None:
        from kineme_blender.scene.layer import apply_motion

        from kineme_backend.formats import read_motion

        apply_motion(armature, read_motion(path), scene)

    return work


def long_bvh(folder: Path) -> Iterator[list[object]]:
    def in_blender(importer: Callable[..., object]) -> tuple[float, float, float]:
        wall, peak = process(sys.executable, "-m", __spec__.name, importer.__name__, take, folder / "time")
        return wall, float((folder / "time").read_text()), peak

    write_bvh(take := folder / "take.bvh")
    theirs, (_, first, inside_peak) = in_blender(blender_importer), in_blender(kineme_importer)
    wall, peak = process(*KINEME, "apply", take, "-o", folder / "take.blend")
    yield ["Whole process, seconds (only Kineme also saves a .blend)", theirs[0], wall, theirs[0] / wall]
    yield ["Inside Blender, on first use, seconds", theirs[1], first, theirs[1] / first]
    yield ["Peak MB, whole process", theirs[2], peak, theirs[2] / peak]
    yield ["Peak MB, inside Blender", theirs[2], inside_peak, theirs[2] / inside_peak]


def main() -> None:
    table(f"Keying at {RATE_HZ} frames a second", ["", "1 minute, s", "10 minutes, s", "Times as fast"], keying())
    with TemporaryDirectory() as folder:
        title = f"A BVH of {BVH_FRAMES:,} frames and {BVH_JOINTS} joints, every frame keyed"
        table(title, ["", "Blender's importer", "Kineme", "Ratio"], long_bvh(Path(folder)))


if __name__ == "__main__":
    if sys.argv[1:]:
        importer, take, result = sys.argv[1:]
        Path(result).write_text(str(seconds(globals()[importer](take), repeats=1)))
    else:
        main()
