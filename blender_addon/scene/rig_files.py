"""A rig's file opened, given a motion and written again. This replaces the session, so it is for a child process."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy

from kineme_backend.core.errors import KinemeError, naming
from kineme_backend.core.files import PathLike
from kineme_backend.core.options import check_suffix
from kineme_backend.motion import HeadMotion
from kineme_backend.outputs.writing import whole_file
from kineme_backend.progress import log
from kineme_backend.retarget.settings import LayerSettings, RigChoice

from .armature import find_armature, is_mirrored, set_chain
from .character import CHARACTERS, add_character
from .clips import DEFAULT_POSE, owners, stash_loose_actions, whole_frames
from .clock import set_frame_rate
from .evaluation import animated_range, refuse_stray_keys, stray_key
from .exporting import export_file
from .importing import SUFFIXES, blender_errors, import_file, loading
from .layer import apply_motion, find_layer, last_frame


def empty_scene() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


def open_rig(path: PathLike, armature: str | None = None, rate_hz: float = 30) -> tuple[Any, Any]:
    """The scene and its character. No script in the file is run. `rate_hz` is for a file that has no frame rate."""
    path = Path(path)
    if not path.suffix and not path.exists():
        raise KinemeError(f"{path}: no such file, and the shipped characters are {' and '.join(CHARACTERS)}")
    with loading(path) as suffix:
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path.resolve()), use_scripts=False)
        else:
            import_file(path, empty_scene(), rate_hz)
    if bpy.context.mode.startswith("EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
    scene = _scene_with(armature)
    if suffix != ".blend" and (span := animated_range(owners(scene))) and stray_key(owners(scene), scene) is None:
        scene.frame_start, scene.frame_end = whole_frames(span)
    armatures = [item for item in scene.objects if item.type == "ARMATURE"]
    if not armatures and any(item.type == "ARMATURE" and item.library for item in bpy.data.objects):
        raise KinemeError(f"{path}: its character is only linked from another file; make a library override of it")
    if armature:
        return scene, armature_named(scene, armature, path)
    with naming(path):
        return scene, armature_named(scene, find_armature(armatures, "--armature NAME").name, path)


def armature_named(scene: Any, name: str, path: PathLike) -> Any:
    """The armature, out of its rest position."""
    armatures = {item.name: item for item in scene.objects if item.type == "ARMATURE"}
    if name not in armatures:
        raise KinemeError(f"{path}: has no armature named {name!r}; it has {', '.join(map(repr, armatures)) or 'none'}")
    armatures[name].data.pose_position = "POSE"
    return armatures[name]


def _scene_with(armature: str | None) -> Any:
    """The scene that the file was saved in, unless only another has the character. It is made the current one."""
    for scene in bpy.context.scene, *bpy.data.scenes:
        if any(item.type == "ARMATURE" and armature in (None, "", item.name) for item in scene.objects):
            bpy.context.window_manager.windows[0].scene = scene
            break
    return bpy.context.scene


def apply_to_file(motion: HeadMotion, output: Path, rig: RigChoice, settings: LayerSettings, rate_hz: float) -> None:
    """The Blender half of `kineme_backend.api.applying.apply`."""
    is_blend = check_suffix(output, SUFFIXES, "a rig") == ".blend"
    if rig.shipped:
        scene = empty_scene()
        set_frame_rate(scene, rate_hz)
        armature = add_character(scene, rig.shipped, camera=is_blend, lights=is_blend)
    else:
        scene, armature = open_rig(str(rig.path), rig.armature, rate_hz)
    if not is_blend:
        prepare_export(scene, armature, output, rig.file)
    settings = replace(settings, start_frame=fit_range(scene, [armature], motion, settings.start_frame, is_blend))
    with naming(rig.path):
        if rig.head or rig.chest:
            set_chain(armature, rig.head, rig.chest)
        apply_motion(armature, motion, scene, settings)
    write_scene(scene, armature, output, rig.file)


def prepare_export(scene: Any, armature: Any, output: Path, source: PathLike | None) -> None:
    """Before a character of the file `source` is keyed for FBX or glTF."""
    if is_mirrored(armature) and output.suffix.lower() in (".glb", ".gltf"):
        raise KinemeError(f"{source}: is mirrored, which Blender's glTF gets wrong; write .fbx or .blend")
    with naming(source):
        refuse_stray_keys(owners(scene), scene)
    stash_loose_actions(armature)


def write_scene(scene: Any, armature: Any, output: Path, source: PathLike | None) -> None:
    losses = []
    with whole_file(output, [source]) as scratch, blender_errors(output, "cannot be written"):
        if output.suffix.lower() == ".blend":
            for owner in owners(scene):
                owner.pop(DEFAULT_POSE, None)
            _save(scratch)
        else:
            with naming(source):
                losses = export_file(scratch, scene, armature)
    if losses:
        log.warning("%s: leaves out %s; a .blend would keep it all", output, "; ".join(losses))


def fit_range(scene: Any, armatures: Sequence[Any], motion: HeadMotion, start: int | None, is_blend: bool) -> int:
    """Make the scene's range cover the motion, and return the frame on which that starts."""
    animated = animated_range(owners(scene), [old.strip for old in map(find_layer, armatures) if old])
    if not (animated or is_blend):
        scene.frame_start = 0  # In FBX and glTF, a clip starts at time 0.
    start = scene.frame_start if start is None else start
    frames = [scene.frame_start, start, last_frame(motion, scene, start)]
    if not is_blend and min(start, *(animated or [0])) < 0:
        log.warning("a clip in FBX or glTF starts at time 0, so what happens before frame 0 is left out")
    if animated:
        # An export has nowhere to keep what lies outside the range.
        frames += [scene.frame_end, *(() if is_blend else whole_frames(animated))]
    scene.frame_start, scene.frame_end = min(frames), max(frames)
    return start


def _save(scratch: Path) -> None:
    # Blender makes the paths of textures and libraries relative to where it saves, so that must be the final folder.
    beside = scratch.parent.with_name(f"{scratch.parent.name}.blend")
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(beside), copy=True, compress=True)
        beside.replace(scratch)
    finally:
        for unfinished in beside, beside.with_suffix(".blend@"):
            unfinished.unlink(missing_ok=True)
