"""The current scene to FBX or glTF, which have no layers. It changes the scene, so that must be a scratch one."""

from pathlib import Path
from typing import Any

import numpy as np

from kineme_backend.retarget.settings import LAST_FRAME

from . import curves, gltf, stack
from .armature import rotation_path
from .evaluation import posed, rotations
from .importing import operator


def export_file(path: Path, scene: Any, armature: Any) -> None:
    """Write the scene's range as the first clip, and after it those that the armature keeps on muted tracks."""
    if not armature.visible_get():
        if armature.name not in scene.collection.objects:
            scene.collection.objects.link(armature)
        armature.hide_viewport = False
        armature.hide_set(False)
    armature.data.pose_position = "POSE"
    _flatten(armature, scene)
    data = armature.animation_data
    clips = [strip for track in data.nla_tracks for strip in track.strips if strip.action not in (None, data.action)]
    (_export_fbx if path.suffix.lower() == ".fbx" else _export_gltf)(path, scene, armature, clips)


def _flatten(armature: Any, scene: Any) -> None:
    """Bake what the NLA plays into the active action, and remove the tracks that played."""
    data, frames = armature.animation_data, np.arange(scene.frame_start, scene.frame_end + 1.0)
    keyed = stack.keyed_by(stack.live_strips(data))
    paths = {path for path, _ in keyed}
    bones = {bone.name: rotation_path(bone) for bone in armature.pose.bones if rotation_path(bone) in paths}
    values = {bones[name]: found for name, found in rotations(armature, scene, list(bones), frames).items()}
    if others := [path for path in sorted(paths - set(values)) if _is_number(armature, path)]:
        rows = [[np.ravel(rig.path_resolve(path)) for path in others] for (rig,) in posed(armature, scene, frames)]
        values |= {path: np.array(column, float) for path, column in zip(others, zip(*rows, strict=True), strict=True)}
    for track in stack.live_tracks(data):
        data.nla_tracks.remove(track)
    if not data.action or not curves.playing(data):
        curves.assign(data, curves.new_action("Kineme", armature))
    elif any(item != armature and item.pose and _plays(item, data.action) for item in scene.objects):
        curves.assign(data, data.action.copy())
    data.action_blend_type, data.action.use_frame_range = "REPLACE", False
    for path, columns in values.items():
        for index, column in enumerate(columns.T):
            curves.set_keys(curves.new_curve(data.action, (path, index), slot=curves.slot_of(data)), frames, column)


def _is_number(armature: Any, path: str) -> bool:
    """Actions often hold paths of bones that are gone."""
    try:
        return not isinstance(armature.path_resolve(path), str)
    except ValueError:
        return False


def _plays(item: Any, action: Any) -> bool:
    return bool(item.animation_data and item.animation_data.action == action)


def _export_gltf(path: Path, scene: Any, armature: Any, clips: list[Any]) -> None:
    name, exported = armature.animation_data.action.name, path.with_name(f"{path.name}.glb")
    with gltf.true_seconds(scene):
        operator("export_scene.gltf")(
            filepath=str(exported),
            use_active_scene=True,
            use_visible=True,
            export_animation_mode="ACTIONS" if clips else "ACTIVE_ACTIONS",
            export_nla_strips_merged_animation_name=name,
            export_anim_single_armature=False,
            export_force_sampling=True,
            export_reset_pose_bones=False,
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
