"""FBX and glTF files into the current scene, with their animation on its true times."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from kineme_backend.errors import KinemeError
from kineme_backend.files import reading

from . import curves, gltf, stack
from .clock import set_frame_rate

SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")


def check_suffix(path: Path) -> str:
    if path.suffix.lower() not in SUFFIXES:
        raise KinemeError(f"{path}: a rig's file ends in one of {', '.join(SUFFIXES)}")
    return path.suffix.lower()


@contextmanager
def blender_errors(path: Path, trouble: str) -> Iterator[None]:
    """Turn what Blender's operators raise, often a whole traceback, into one line."""
    try:
        yield
    except (RuntimeError, OSError) as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")]
        reason = lines[-1].removeprefix("Error: ").strip() if lines else repr(error)
        raise KinemeError(f"{path}: {trouble}: {reason}") from None


@contextmanager
def loading(path: Path) -> Iterator[str]:
    """Check a file that Blender is about to load, and yield its suffix."""
    with reading(path), path.open("rb") as file:
        suffix = check_suffix(path)
        if not file.read(1):
            raise KinemeError(f"{path}: is empty; save or copy it again")
    with blender_errors(path, f"cannot be read as {suffix}"):
        yield suffix


def operator(name: str) -> Any:
    """Such as `"import_scene.fbx"`."""
    group, _, verb = name.partition(".")
    if verb not in dir(getattr(bpy.ops, group)):
        raise KinemeError(f"Blender's {verb.upper()} add-on is off; turn it on in Preferences > Add-ons")
    return getattr(getattr(bpy.ops, group), verb)


def import_file(path: Path, scene: Any, rate_hz: float) -> None:
    """The scene takes the file's frame rate, or `rate_hz` if it has none. Time 0 is frame 0."""
    if path.suffix.lower() == ".fbx":
        _import_fbx(path, scene)
    else:
        set_frame_rate(scene, gltf.key_rate(path) or rate_hz)
        with gltf.true_seconds(scene):
            operator("import_scene.gltf")(filepath=str(path.resolve()), disable_bone_shape=True)


def _import_fbx(path: Path, scene: Any) -> None:
    known = set(bpy.data.actions)
    operator("import_scene.fbx")(filepath=str(path.resolve()), anim_offset=0)
    for action in [action for action in bpy.data.actions if action not in known]:
        # The importer places keys by `fps` alone, so at 29.97 they would play too slowly.
        curves.stretch(action, 1 / scene.render.fps_base)
        # It also leaves all takes but the first unattached. They go on muted tracks, as glTF's do.
        owner = next((item for item in scene.objects if action.name.startswith(f"{item.name}|")), None)
        if owner and owner.animation_data and owner.animation_data.action != action:
            stack.add_strip(owner.animation_data, action.name, action).blend_type = "REPLACE"
            owner.animation_data.nla_tracks[-1].mute = True
