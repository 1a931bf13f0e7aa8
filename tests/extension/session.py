"""What `check_installed.py` runs in a Python that has only bpy. The arguments are the zip and the reference data."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import bpy
import numpy as np

MODULE = "bl_ext.user_default.kineme"
HEAVY = {"scipy", "sklearn", "hmmlearn", "cv2", "av", "PIL"}


def do(operator, **options):
    assert getattr(bpy.ops.kineme, operator)(**options) == {"FINISHED"}, operator
    print("ok:", operator, options, flush=True)


def write_take(path, axis, hertz, seed=0):
    times = np.arange(240) / 24
    angles = np.random.default_rng(seed).normal(0, 0.05, (len(times), 3))
    angles[:, axis] += 12 * np.sin(2 * np.pi * hertz * times)
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, np.c_[times, angles], "%.5f", ",", header="time,pitch,yaw,roll", comments="")
    return angles


def yaws(rig):
    """Of the evaluated head, in degrees, on the first 48 frames."""
    found = []
    for frame in range(1, 49):
        bpy.context.scene.frame_set(frame)
        head = rig.pose.bones["head"]
        back = (head.matrix @ head.bone.matrix_local.inverted()).col[1]
        found.append(np.degrees(np.arctan2(-back.x, back.y)))
    return np.array(found)


def main(archive, shared):
    assert not any(map(find_spec, HEAVY | {"kineme_backend"})), "this Python has more than bpy"
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    assert MODULE in bpy.context.preferences.addons
    assert not HEAVY & set(sys.modules), "enabling the add-on loaded a heavy library"
    assert not find_spec("kineme_blender"), "the zip holds the add-on twice"

    do("add_character")
    scene, rig = bpy.context.scene, bpy.context.object
    read_labels = import_module(f"{MODULE}.scene.labels").read_labels
    shaking = write_take(Path("shake.csv"), 1, 0.5)[:48, 1]
    do("import_motion", filepath="shake.csv", neutral="RECORDED")
    assert np.abs(yaws(rig) - shaking).max() < 0.1
    do("export_motion", filepath="shake.glb")
    do("generate", emotion="joy", seed=1, frame_start=1, frame_end=240, body=False)
    assert np.ptp(yaws(rig)) > 0.1 and np.abs(yaws(rig) - shaking).max() > 1
    assert rig.kineme.take.version[0].isdigit()
    do("add_note", label="pose 0 30 0", frame_start=24)
    assert abs(yaws(rig)[23] - 30) < 0.1
    do("switch_take")
    assert np.abs(yaws(rig) - shaking).max() < 0.1
    do("switch_take")
    do("analyze")
    assert read_labels(rig).kinemes and abs(sum(read_labels(rig).probabilities.values()) - 1) < 1e-6

    for seed in range(6):
        write_take(Path(f"corpus/agreeing/{seed}.csv"), 0, 0.9 + seed / 10, seed)
        write_take(Path(f"corpus/refusing/{seed}.csv"), 1, 0.4 + seed / 20, seed)
    do("train", corpus="corpus", name="mine")
    assert Path(scene.kineme.model).is_file()
    do("import_motion", filepath="shake.glb")
    do("analyze")
    assert read_labels(rig).emotion == "refusing"
    do("generate", emotion="refusing", seed=1, frame_start=1, frame_end=240)
    assert np.ptp(yaws(rig)) > 5

    for library in HEAVY:
        import_module(library)
    if (video := Path(shared, "samples", "video", "head-pose-face-detection-female.gif")).exists():
        do("import_motion", filepath=str(video))
        assert np.ptp(yaws(rig)) > 1

    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(scene, "kineme")
    print(f"The extension works in Blender {bpy.app.version_string}.")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    finally:
        # bpy 4.5 can hang at exit while an add-on is enabled.
        if MODULE in bpy.context.preferences.addons:
            bpy.ops.preferences.addon_disable(module=MODULE)
