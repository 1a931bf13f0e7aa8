"""Takes from FBX and .blend files, and into those and glTF. The session that is open is left as it was."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from kineme_backend.cleaning import in_order
from kineme_backend.core import rotations as quat
from kineme_backend.core.errors import KinemeError, naming
from kineme_backend.core.files import PathLike
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.outputs.writing import whole_file
from kineme_backend.progress import log
from kineme_backend.retarget.timing import angles_at

from . import curves, fbx
from .armature import find_armature, set_chain
from .clock import set_frame_rate, to_seconds
from .evaluation import animated_range, refuse_stray_keys
from .exporting import export_file
from .importing import blender_errors, import_file, loading
from .layer import last_frame
from .rest_pose import from_true_rest
from .sampling import sample_frames

FORMATS = {".blend": "Blender", ".fbx": "FBX"}
FIGURE = {"Chest": (1.2, 1.45), "Neck": (1.45, 1.55), "Head": (1.55, 1.75)}
"""The heights of each bone's ends in a written take. Upright bones have the subject's own axes."""


def _all_data() -> set[Any]:
    kinds = (getattr(bpy.data, kind.identifier) for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION")
    return {item for kind in kinds for item in kind}


@contextmanager
def _scratch_scene() -> Iterator[Any]:
    """An empty scene as the current one. Afterwards it goes, with all other data that was added meanwhile."""
    before, window = _all_data(), bpy.context.window or bpy.context.window_manager.windows[0]
    shown, layer = window.scene, window.view_layer
    window.scene = scene = bpy.data.scenes.new("Take")
    try:
        with bpy.context.temp_override(window=window):
            yield scene
    finally:
        window.scene, window.view_layer = shown, layer
        # Shape keys go with their mesh.
        bpy.data.batch_remove([item for item in _all_data() - before if not isinstance(item, bpy.types.Key)])


def read_take(path: PathLike, *, head: str | None = None, chest: str | None = None) -> HeadMotion:
    """The head against the chest on each frame of an FBX or .blend file. `head` may be "armature/bone"."""
    path = Path(path)
    with _scratch_scene() as scene:
        with loading(path) as suffix:
            if suffix == ".blend":
                scene = _append_scene(path)
            else:
                import_file(path, scene, 30)
        with naming(path):
            motion = _sample(scene, head or "", chest or "", path if suffix == ".fbx" else None)
    return replace(motion, source=Source(str(path), FORMATS[suffix], motion.source.details))


def _append_scene(path: Path) -> Any:
    """The file's first scene with an animated armature. Appending runs no text, and no driver gets to run Python."""
    if bpy.data.filepath and path.samefile(bpy.data.filepath):
        raise KinemeError(f"{path}: is the file that is open; use the character's animation directly")
    before = _all_data()
    with bpy.data.libraries.load(str(path.resolve())) as (stored, appended):
        appended.scenes = stored.scenes
    for item in _all_data() - before:
        for owner in item, getattr(item, "node_tree", None):
            data = getattr(owner, "animation_data", None)
            for curve in data.drivers if data else ():
                curve.mute |= curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression
    scenes = [scene for scene in appended.scenes if scene]
    if not scenes:
        raise KinemeError(f"{path}: has no scene")
    return max(scenes, key=lambda scene: bool(animated_range(item for item in scene.objects if item.pose)))


def _sample(scene: Any, head: str, chest: str, fbx_path: Path | None) -> HeadMotion:
    armatures = [item for item in scene.objects if item.type == "ARMATURE"]
    if named := [item for item in armatures if head.startswith(f"{item.name}/")]:
        armatures, head = named[:1], head.removeprefix(f"{named[0].name}/")
    armature = find_armature([item for item in armatures if animated_range([item])] or armatures, "--source-head NAME/")
    if head or chest:
        set_chain(armature, head, chest)
    moving = [armature] if animated_range([armature]) else list(scene.objects)
    if not (span := animated_range(moving)):
        raise KinemeError("has no animation")
    refuse_stray_keys(moving, scene)
    frames = np.round(span[0] + np.arange(round(span[1] - span[0]) + 1), 3)
    motion = sample_frames(armature, scene, frames).starting_at(to_seconds(frames[0], scene))
    if fbx_path and (orients := fbx.joint_orients(fbx_path)) is not None:
        motion = from_true_rest(motion, armature, orients)
    return replace(motion, source=replace(motion.source, details={"armature": armature.name, **motion.source.details}))


def write_take(motion: HeadMotion, path: PathLike) -> None:
    """A figure of three bones whose head performs the motion from time 0, on even frames at the motion's own rate."""
    path, motion = Path(path), in_order(motion)[0]
    suffix = path.suffix.lower()
    motion.require_angles()
    if missing := int((~motion.present).sum()):
        log.warning("%s: cannot mark a pose as missing, so the head holds still over %d samples", path, missing)
    with whole_file(path) as scratch, _scratch_scene() as scene, blender_errors(path, "cannot be written"):
        rate_hz = float(np.clip(motion.rate_hz or 30, 1, 1000))
        # Times in whole milliseconds put a rate slightly off.
        whole = abs(round(rate_hz) / rate_hz - 1) * motion.duration_s < 0.0007
        set_frame_rate(scene, round(rate_hz) if whole else rate_hz)
        scene.frame_start, scene.frame_end = 0, last_frame(motion, scene, 0)
        armature, frames = _add_figure(scene), np.arange(scene.frame_end + 1.0)
        turns = quat.continuous(quat.from_angles(angles_at(motion, motion.times[0] + to_seconds(frames, scene))))
        action = curves.new_action(path.stem, armature)
        for index, column in enumerate(turns.T):
            curve = curves.new_curve(action, ('pose.bones["Head"].rotation_quaternion', index), "Head")
            curves.set_keys(curve, frames, column)
        curves.assign(armature.animation_data_create(), action)
        if suffix == ".blend":
            bpy.data.libraries.write(str(scratch), {scene}, compress=True)
        else:
            export_file(scratch, scene, armature)


def _add_figure(scene: Any) -> Any:
    """Its head is a wedge that points forward. Without a skinned mesh, an FBX file would not record the rest pose."""
    armature = bpy.data.objects.new("Take", bpy.data.armatures.new("Take"))
    wedge = bpy.data.objects.new("Head", bpy.data.meshes.new("Head"))
    for item in armature, wedge:
        scene.collection.objects.link(item)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for name, (low, high) in FIGURE.items():
        bone = armature.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent, parent = (0, 0, low), (0, 0, high), parent, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    corners = [(0, -0.14, 1.6), (0.08, 0.06, 1.55), (-0.08, 0.06, 1.55), (0, 0.06, 1.77)]
    wedge.data.from_pydata(corners, [], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    wedge.vertex_groups.new(name="Head").add(range(4), 1, "REPLACE")
    wedge.parent = wedge.modifiers.new("Armature", "ARMATURE").object = armature
    return armature
