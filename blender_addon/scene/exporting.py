"""The current scene to FBX or glTF, which have no layers. It changes the scene, so that must be a scratch one."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import bpy

from kineme_backend.progress import report
from kineme_backend.retarget.settings import LAST_FRAME

from . import curves, gltf, stack
from .baking import bake_few_constraints, flatten, keys_say_all
from .evaluation import live_tracks
from .importing import operator

TASK = "Exporting"


def export_file(path: Path, scene: Any, armature: Any) -> None:
    """Write the scene's range as the first clip, and after it those that the armature keeps on muted tracks."""
    if not armature.visible_get():
        if armature.name not in scene.collection.objects:
            scene.collection.objects.link(armature)
        armature.hide_viewport = False
        armature.hide_set(False)
    data = armature.animation_data
    stashed = [strip for track in data.nla_tracks if track.mute for strip in track.strips]
    clips = [strip for strip in stashed if strip.action not in (None, data.action)]
    for item in scene.objects:
        if item == armature or (live_tracks(item.animation_data) and not item.library):
            flatten(item, scene)
    is_fbx = path.suffix.lower() == ".fbx"
    if not (clips or is_fbx):
        bake_few_constraints(armature, scene)
    with _progress(scene.frame_end - scene.frame_start + 1):
        (_export_fbx if is_fbx else _export_gltf)(path, scene, armature, clips)


@contextmanager
def _progress(total: int) -> Iterator[None]:
    """The exporters step through the frames, which is the only sign of how far they are."""
    done = count()

    def step(*_: Any) -> None:
        report(TASK, min(next(done), total - 1), total)

    bpy.app.handlers.frame_change_post.append(step)
    try:
        yield
    finally:
        bpy.app.handlers.frame_change_post.remove(step)
    report(TASK, total, total)


def _export_gltf(path: Path, scene: Any, armature: Any, clips: list[Any]) -> None:
    name, exported = armature.animation_data.action.name, path.with_name(f"{path.name}.glb")
    with gltf.true_seconds(scene):
        operator("export_scene.gltf")(
            filepath=str(exported),
            use_active_scene=True,
            use_visible=True,
            export_animation_mode="ACTIONS" if clips else "ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name=name,
            export_negative_frame="CROP",
            export_anim_single_armature=False,
            export_force_sampling=bool(clips) or not all(map(keys_say_all, scene.objects)),
        )
    gltf.finish(exported, path, name)


def _export_fbx(path: Path, scene: Any, armature: Any, clips: list[Any]) -> None:
    data = armature.animation_data
    bare = not any(item.find_armature() == armature for item in scene.objects)
    if clips or bare:
        takes = [(player.action, curves.slot_of(player)) for player in (data, *clips)]
        for track in list(data.nla_tracks):
            data.nla_tracks.remove(track)
        data.action = None
        for action, slot in takes:
            strip = stack.add_strip(data, action.name.removeprefix(f"{armature.name}|"), action, slot)
            strip.blend_type, strip.extrapolation = "REPLACE", "NOTHING"
        stack.play_range(data.nla_tracks[0].strips[0], scene.frame_start, scene.frame_end)
    if bare:
        # With no skin, the file's rest pose is the pose of the current frame, so go to one where no strip plays.
        scene.frame_set(-LAST_FRAME)
    operator("export_scene.fbx")(
        filepath=str(path),
        use_visible=True,
        add_leaf_bones=False,
        path_mode="COPY",
        embed_textures=True,
        bake_anim_use_nla_strips=bool(clips),
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
    )
