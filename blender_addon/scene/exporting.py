"""The current scene to FBX or glTF, which have no layers. It changes the scene, so that must be a scratch one."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import bpy

from kineme_backend.gltf.document import opened
from kineme_backend.gltf.writing import encode
from kineme_backend.progress import report

from . import curves, fbx, stack
from .clips import Clips, all_objects, owners
from .contents import choose_objects, left_out, show_only
from .gltf_clips import add_clips, mark_objects
from .importing import handling, operator
from .modifiers import apply_modifiers

TASK = "Exporting"


def export_file(path: Path, scene: Any, armature: Any) -> list[str]:
    """Write the scene's range as the first clip, and the stashed clips after it. Return what the file cannot hold."""
    is_fbx = path.suffix.lower() == ".fbx"
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    scene.frame_set(scene.frame_start)
    objects = choose_objects(scene, armature)
    losses = left_out(objects, scene, is_fbx)
    show_only(objects, scene)
    clips = Clips(scene, armature)
    instanced = [item for item in all_objects(objects) if item not in objects and item.type == "MESH"]
    apply_modifiers([*objects, *instanced], scene)
    for holder in scene, *objects, *owners(scene):
        for name in [name for name in holder.keys() if name.startswith("kineme")]:  # noqa: SIM118 (not a dict)
            del holder[name]
    with _progress(sum(round(clip.last - clip.first) + 1 for clip in clips.all)):
        if is_fbx:
            _export_fbx(path, scene, armature, clips)
        else:
            _export_gltf(path, scene, clips)
    return losses


@contextmanager
def _progress(total: int) -> Iterator[None]:
    """An export steps through the frames, which is the only sign of how far it is."""
    done = count()
    with handling(bpy.app.handlers.frame_change_post, lambda *_: report(TASK, min(next(done), total - 1), total)):
        yield
    report(TASK, total, total)


def _export_gltf(path: Path, scene: Any, clips: Clips) -> None:
    still = path.with_name(f"{path.name}.glb")
    mark_objects(scene)
    scene.frame_set(scene.frame_start)
    operator("export_scene.gltf")(
        filepath=str(still),
        use_active_scene=True,
        use_visible=True,
        export_animations=False,
        export_current_frame=True,
        export_cameras=True,
        export_lights=True,
        export_extras=True,
    )
    with opened(still) as document:
        add_clips(document, scene, clips)
    path.write_bytes(b"".join(encode(document, path)))


def _export_fbx(path: Path, scene: Any, armature: Any, clips: Clips) -> None:
    """The exporter records the whole scene for each strip in turn. Empty strips tell us which clip it is at."""
    several = len(clips.all) > 1
    tracks = [track for item in scene.objects if item.animation_data for track in item.animation_data.nla_tracks]
    playing = [track for track in tracks if several and not track.mute]
    for track in playing:
        track.mute = True
    for strip in (strip for track in armature.animation_data.nla_tracks for strip in track.strips):
        strip.name = "Strip"  # A take gets the name of its strip, which no other strip may have.
    cues = [_add_cue(armature, clip.name, *clip.whole_frames) for clip in clips.all] if several else []
    scene.name = clips.all[0].name
    # The file's default pose is that of the current frame. With no skin, it is all that tells of the rest pose.
    bare = not any(item.find_armature() == armature for item in scene.objects)
    outside = min(clip.whole_frames[0] for clip in clips.all) - 1
    scene.frame_set(outside)

    def follow(*_: Any) -> None:
        recording = scene.frame_current != outside
        if recording and playing:
            # By now the exporter has listed the strips, and has taken the active actions off.
            while playing:
                playing.pop().mute = False
            clips.forget()
        cued = [clip for clip, cue in zip(clips.all, cues, strict=False) if recording and not cue.mute]
        clips.play(cued[0] if cued else clips.all[0])
        position = "REST" if bare and not recording else "POSE"
        if armature.data.pose_position != position:
            armature.data.pose_position = position

    export = operator("export_scene.fbx")
    with handling(bpy.app.handlers.frame_change_pre, follow), fbx.armatures_first():
        export(
            filepath=str(path),
            use_visible=True,
            use_custom_props=True,
            add_leaf_bones=False,
            path_mode="COPY",
            embed_textures=True,
            bake_anim_use_nla_strips=several,
            bake_anim_use_all_actions=False,
            bake_anim_simplify_factor=0,
        )


def _add_cue(armature: Any, name: str, first: int, last: int) -> Any:
    strip = stack.add_strip(armature.animation_data, name, curves.new_action("Cue", armature))
    stack.play_range(strip, first, last)
    return strip
