"""FBX and glTF files into the current scene, with their animation on its true times."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix

from kineme_backend.core.errors import KinemeError
from kineme_backend.core.files import reading
from kineme_backend.core.options import check_suffix

from . import curves, fbx, gltf
from .clips import TAKE, keep_default_pose, owners, stash, value_of
from .clock import set_frame_rate

SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")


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
        suffix = check_suffix(path, SUFFIXES, "a rig")
        if not file.read(1):
            raise KinemeError(f"{path}: is empty; save or copy it again")
    with blender_errors(path, f"cannot be read as {suffix}"):
        yield suffix


@contextmanager
def handling(handlers: list[Any], handler: Callable[..., None]) -> Iterator[None]:
    handlers.append(handler)
    try:
        yield
    finally:
        handlers.remove(handler)


def operator(name: str) -> Any:
    """Such as `"import_scene.fbx"`."""
    group, _, verb = name.partition(".")
    if verb not in dir(getattr(bpy.ops, group)):
        raise KinemeError(f"Blender's {verb.upper()} add-on is off; turn it on in Preferences > Add-ons")
    return getattr(getattr(bpy.ops, group), verb)


def import_file(path: Path, scene: Any, rate_hz: float) -> None:
    """The scene takes the file's frame rate, or `rate_hz` if it has none. Time 0 is frame 0.

    The file's first clip plays, and the others are stashed.
    """
    known, is_fbx = set(bpy.data.actions), path.suffix.lower() == ".fbx"
    with _default_pose(scene) as defaults:
        if is_fbx:
            load = operator("import_scene.fbx")
            with fbx.keeping_prop_animation(scene), fbx.keeping_every_skin():
                load(filepath=str(path.resolve()), anim_offset=0)
        else:
            set_frame_rate(scene, gltf.key_rate(path) or rate_hz)
            with gltf.true_seconds(scene):
                operator("import_scene.gltf")(filepath=str(path.resolve()), disable_bone_shape=True)
    if is_fbx:
        for item in scene.objects:
            item.hide_render = item.hide_viewport
        actions = [action for action in bpy.data.actions if action not in known]
        for action in actions:
            # The importer places keys by `fps` alone, so at 29.97 they would play too slowly.
            curves.stretch(action, 1 / scene.render.fps_base)
        _sort_takes(actions, fbx.take_names(path) if actions else [], scene)
    else:
        _put_props_back(scene)
    for owner, values in defaults.items():
        keep_default_pose(owner, values)


@contextmanager
def _default_pose(scene: Any) -> Iterator[dict[Any, dict[curves.Channel, Any]]]:
    """What an importer gave the channels of the active actions, caught before those are first played over it."""
    defaults: dict[Any, dict[curves.Channel, Any]] = {}

    def catch(*_: Any) -> None:
        for owner in owners(scene):
            if owner not in defaults and (channels := curves.playing(owner.animation_data)):
                defaults[owner] = {channel: value_of(owner, channel) for channel in channels}

    with handling(bpy.app.handlers.depsgraph_update_pre, catch):
        yield defaults


def _put_props_back(scene: Any) -> None:
    """The glTF importer divides a bone's length by the armature's scale, but places its props by the old length."""
    for item in (item for item in scene.objects if item.parent_type == "BONE"):
        length = item.parent.data.bones[item.parent_bone].length
        item.matrix_parent_inverse = Matrix.Translation((0, length * (max(item.parent.scale) - 1), 0))


def _sort_takes(actions: list[Any], takes: list[str], scene: Any) -> None:
    """The importer makes an action named "owner|take" for each pair. It plays each owner's first, of whatever take."""
    found, animated = [], owners(scene)
    for action in actions:
        kind = action.slots[0].target_id_type if curves.HAS_SLOTS else action.id_root
        pairs = [(owner, take) for owner in animated if owner.id_type == kind for take in takes]
        if pairs := [(owner, take) for owner, take in pairs if _is_named(action, f"{owner.name}|{take}")]:
            owner, action[TAKE] = max(pairs, key=lambda pair: len(pair[1]))
            found.append((owner, action))
    found.sort(key=lambda pair: takes.index(pair[1][TAKE]))
    # A take in which no armature moves, such as the empty one that some programs add, is not the one to play.
    first = next((action[TAKE] for owner, action in found if getattr(owner, "pose", None)), None)
    # From the top down, tracks are in the file's order, as the glTF importer has them.
    for owner, action in reversed(found):
        if owner.animation_data.action == action and first not in (None, action[TAKE]):
            owner.animation_data.action = None
        elif first == action[TAKE] and (owner.animation_data.action or {}).get(TAKE) != first:
            curves.assign(owner.animation_data, action)
        if owner.animation_data.action != action:
            stash(owner, action[TAKE], action)


def _is_named(action: Any, name: str) -> bool:
    """The name of the take's layer may follow, and Blender cuts a long name short."""
    return f"{action.name}|".startswith(f"{name}|") or (
        len(action.name.encode()) >= 60 and name.startswith(action.name)
    )
