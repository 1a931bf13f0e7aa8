"""The scene to render: the shipped character or the user's, with a camera and lights where it has none."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.core.errors import KinemeError
from kineme_backend.core.files import PathLike
from kineme_backend.retarget.settings import RigChoice

from ..scene.armature import BLENDER_AXES, Neck, read_neck, set_chain
from ..scene.character import add_camera, add_character, add_group_camera, add_lights
from ..scene.clock import set_frame_rate
from ..scene.layer import find_layer, mute_layer
from ..scene.rig_files import empty_scene, open_rig
from .preview import read_array, shown_meshes


def set_stage(rig: RigChoice, settings: RenderSettings, fps: float) -> tuple[Any, Any]:
    """Replace the open file, and return the scene and its armature."""
    if rig.shipped:
        scene = empty_scene()
        scene.render.resolution_x, scene.render.resolution_y = settings.size
        scene.view_settings.view_transform = "Standard"
        armature = add_character(scene, rig.shipped)
    else:
        scene, armature = open_rig(str(rig.path), rig.armature, fps)
    if rig.head or rig.chest:
        set_chain(armature, rig.head or "", rig.chest or "")
    prepare_scene(scene, [armature], settings, fps, rig.file)
    return scene, armature


def prepare_scene(
    scene: Any, armatures: Sequence[Any], settings: RenderSettings, fps: float, source: PathLike | None
) -> None:
    """Make the scene, which came from the file `source`, ready to be keyed and rendered."""
    # Nothing is saved, so a locked layer may give way to the take.
    for data in filter(None, (armature.animation_data for armature in armatures)):
        for track in data.nla_tracks:
            track.lock = False
    # The file's own animation keeps its speed, and is sampled between its frames.
    if not bpy.data.actions:
        set_frame_rate(scene, fps)
    render = scene.render
    render.resolution_x, render.resolution_y, render.resolution_percentage = *settings.size, 100
    render.pixel_aspect_x = render.pixel_aspect_y = 1
    _show_what_renders(scene)
    scene.frame_set(scene.frame_start)
    if next(shown_meshes(), None) is None:
        raise KinemeError(f"{source}: has no mesh to render; use a file with the character's skin, or leave out --rig")

    armature = armatures[0]
    neck = read_neck(armature)
    head = _head(armature, neck)
    scene.camera = scene.camera or next((item for item in scene.objects if item.type == "CAMERA"), None)
    if scene.camera is None and len(armatures) > 1:
        add_group_camera(scene, [_head(each, read_neck(each)) for each in armatures])
    elif scene.camera is None:
        add_camera(scene, scene.collection, *head)
        if neck.chest:
            _follow(scene.camera, armature, neck.chest.name)
    if not any(item.type == "LIGHT" and not item.hide_render for item in scene.objects) and not _lit_by_world(scene):
        add_lights(scene, scene.collection, *head)
        scene.view_settings.view_transform = "Standard"


def _show_what_renders(scene: Any) -> None:
    """The preview and the framing see the viewport's scene, so make that the render's."""
    for collection in scene.collection.children_recursive:
        collection.hide_viewport = collection.hide_render
    for item in scene.objects:
        item.hide_viewport = False
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        layer.hide_viewport = False
        layers += layer.children
    bpy.context.view_layer.update()
    for item in bpy.context.view_layer.objects:
        item.hide_set(False)


def _lit_by_world(scene: Any) -> bool:
    tree = scene.world and scene.world.node_tree
    return bool(tree) and any(node.type in ("TEX_ENVIRONMENT", "TEX_SKY") for node in tree.nodes)


def _head(armature: Any, neck: Neck) -> tuple[Vector, float, Matrix]:
    """Where the head turns, how far its crown is above that, and which way the chest faces."""
    bones, turned = armature.pose.bones, armature.matrix_world.to_3x3().normalized()
    if neck.chest:
        chest = bones[neck.chest.name]
        turned = turned @ chest.matrix.to_3x3().normalized() @ chest.bone.matrix_local.to_3x3().inverted()
    _, up, forward = (np.array(turned) @ neck.axes).T
    facing = np.c_[np.cross(up, forward), up, forward] @ BLENDER_AXES.T
    skull = armature.matrix_world @ bones[neck.head.name].head

    # Bones of imported rigs have no real length, so the crown is found on the meshes that the armature moves.
    heights = []
    for item, matrix in shown_meshes():
        if armature in (item.original.parent, item.original.find_armature()):
            place = np.array(matrix)
            points = (read_array(item.data.vertices, "co", 3) @ place[:3, :3].T + place[:3, 3] - skull) @ facing
            heights += points[np.hypot(points[:, 0], points[:, 1]) < points[:, 2], 2].tolist()
    size = max(heights, default=bones[neck.head.name].length * armature.matrix_world.median_scale)
    return skull, size, Matrix(facing.tolist())


def _follow(camera: Any, armature: Any, bone: str) -> None:
    """Keep a character who walks in the picture, by following a copy of it that our layer does not move."""
    double = armature.copy()
    if find_layer(double):
        mute_layer(double)
    camera.location -= armature.matrix_world @ armature.pose.bones[bone].head
    following = camera.constraints.new("COPY_LOCATION")
    following.target, following.subtarget, following.use_offset = double, bone, True
