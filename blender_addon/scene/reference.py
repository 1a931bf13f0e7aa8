"""A video's picture beside a character and its sound in the sequencer, in step with the motion tracked from it."""

from math import floor
from pathlib import Path
from typing import Any

import bpy
from mathutils import Matrix, Vector

from kineme_backend.core.errors import KinemeError
from kineme_backend.media.reference import Timing

from .armature import read_neck
from .clock import frame_rate, to_frames
from .sound import all_strips, top_strips

KEY = "kineme_reference"
"""On the picture's object and on the sound strip: the character that they were brought in for."""
SIZE_HEADS, GAP_HEADS = 2.2, 1.3
"""The picture's height, and how far its edge is from the head's middle, in lengths of the head."""


def add_reference(
    armature: bpy.types.Object, scene: bpy.types.Scene, video: Path, timing: Timing, zero: float
) -> Vector:
    """In place of the character's last one. `zero` is the frame, with its fraction, on which the file's clock is 0.

    Returns the place of the picture's far edge.
    """
    _remove_reference(armature, scene)
    picture = _add_picture(armature, scene, video, timing, to_frames(timing.first_s, scene, zero))
    if timing.sound_s is not None:
        _add_sound(armature, scene, video, to_frames(timing.sound_s, scene, zero))
    width, height = picture.data.size
    return picture.matrix_world @ Vector((-picture.empty_display_size / 2 * min(width / height, 1), 0, 0))


def _remove_reference(armature: bpy.types.Object, scene: bpy.types.Scene) -> None:
    bpy.data.batch_remove([item for item in scene.objects if item.type == "EMPTY" and item.get(KEY) == armature])
    for strip in [strip for strip in top_strips(scene) if strip.get(KEY) == armature]:
        top_strips(scene).remove(strip)


def _add_picture(armature: bpy.types.Object, scene: bpy.types.Scene, video: Path, timing: Timing, first: float) -> Any:
    image = bpy.data.images.load(str(video))
    if image.source != "MOVIE" or not all(image.size):
        bpy.data.images.remove(image)
        raise KinemeError(f"{video}: Blender cannot show this video; save it again as MP4")
    item = bpy.data.objects.new(f"{video.name} Reference", None)
    item.empty_display_type, item.data, item[KEY] = "IMAGE", image, armature
    item.matrix_world, item.empty_display_size = _beside(armature, image.size[0] / image.size[1])
    scene.collection.objects.link(item)
    _keep_time(item.image_user, scene, image.frame_duration, timing.rate_hz, first)
    return item


def _beside(armature: bpy.types.Object, aspect: float) -> tuple[Matrix, float]:
    """The place of a picture to the right of the head, facing the same way, and the length of its longer side."""
    neck, world = read_neck(armature), armature.matrix_world
    head = armature.pose.bones[neck.head.name]
    length = (world @ head.tail - world @ head.head).length
    up, ahead = ((world.to_3x3() @ Vector(axis)).normalized() for axis in neck.axes.T[1:])
    across, height = up.cross(ahead), SIZE_HEADS * length
    place = Matrix((across, up, ahead)).transposed().to_4x4()
    place.translation = world @ head.head - across * (GAP_HEADS * length + height * aspect / 2)
    return place, height * max(aspect, 1)


def _keep_time(user: Any, scene: bpy.types.Scene, pictures: int, rate_hz: float, first: float) -> None:
    """Blender shows one picture a frame whatever the rates, so a driver sets the offset that gives the right one.

    Its expression is a simple one, which needs neither Kineme nor permission to run Python.
    """
    # With a duration of one frame, the picture that is shown is the offset, counted from 0.
    user.frame_start, user.frame_duration, user.use_cyclic, user.use_auto_refresh = 1, 1, True, True
    driver = user.driver_add("frame_offset").driver
    for name in "fps", "fps_base":
        variable = driver.variables.new()
        variable.name, target = name, variable.targets[0]
        target.id_type, target.id, target.data_path = "SCENE", scene, f"render.{name}"
    driver.expression = f"min(max(round((frame - {first:.3f}) * {rate_hz:.6f} * fps_base / fps), 0), {pictures - 1})"


def _add_sound(armature: bpy.types.Object, scene: bpy.types.Scene, video: Path, first: float) -> None:
    channel = max((strip.channel for strip in all_strips(scene)), default=0) + 1
    strip = top_strips(scene).new_sound(video.name, str(video), channel, floor(first))
    strip.sound_offset = (first - floor(first)) / frame_rate(scene)
    strip.kineme_speaker = strip[KEY] = armature
