"""The shipped MakeHuman character, and a camera and lights for any head."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from kineme_backend.shipped import asset_path

CHARACTER = "Kineme Character"
"""The name of the shipped collection, and of its armature."""
LENS_MM, VIEW_HEADS = 85, 2.75
"""The portrait's lens, and its height in lengths from the base of the skull to the crown."""
BACKDROP = (0.56, 0.6, 0.66)
SUNS = {"Key": ((-0.5, -1, 0.65), 2.3, (1, 0.96, 0.9)), "Fill": ((1, -0.7, 0.1), 0.45, (0.9, 0.95, 1))}
SUNS["Rim"] = ((0.7, 1, 0.6), 2.2, (1, 0.97, 0.95))
"""Where each light is, for a head that faces -Y with Z up; its strength; its colour."""


def add_character(scene: Any, *, camera: bool = True, lights: bool = True) -> Any:
    """Append the character, standing on the origin, and return its armature.

    `camera` adds a portrait camera and makes it the scene's; `lights` adds three lights, and a world if there is none.
    """
    with bpy.data.libraries.load(str(asset_path("character.blend"))) as (_, appended):
        appended.collections = [CHARACTER]
    collection = appended.collections[0]
    scene.collection.children.link(collection)
    armature = next(item for item in collection.objects if item.type == "ARMATURE")
    head = armature.data.bones["head"]
    if camera:
        add_camera(scene, collection, head.head_local, head.length, Matrix.Identity(3))
    if lights:
        add_lights(scene, collection, head.head_local, head.length, Matrix.Identity(3))
    return armature


def _aimed(data: Any, collection: Any, target: Vector, offset: Vector, facing: Matrix) -> Any:
    item = bpy.data.objects.new(data.name, data)
    item.location = target + facing @ offset
    item.rotation_euler = (facing @ offset.to_track_quat("Z", "Y").to_matrix()).to_euler()
    collection.objects.link(item)
    return item


def add_camera(scene: Any, collection: Any, skull: Vector, size: float, facing: Matrix) -> None:
    """Frame head and shoulders, level and from the front.

    The head turns about `skull`, and its crown is `size` above that. `facing` turns -Y to its front and Z to its up.
    """
    lens = bpy.data.cameras.new("Kineme Camera")
    lens.lens, lens.sensor_fit, lens.sensor_height = LENS_MM, "VERTICAL", 36
    distance = VIEW_HEADS * size * LENS_MM / lens.sensor_height
    lens.clip_start, lens.clip_end, lens.display_size = distance / 10, distance * 100, size
    target = skull + facing @ Vector((0, -0.3 * size, 0.02 * size))
    scene.camera = _aimed(lens, collection, target, Vector((0, -distance, 0)), facing)


def add_lights(scene: Any, collection: Any, skull: Vector, size: float, facing: Matrix) -> None:
    """Soft key, fill and rim lights, which look the same at any scale. The arguments are those of `add_camera`."""
    for name, (place, strength, colour) in SUNS.items():
        sun = bpy.data.lights.new(f"Kineme {name}", "SUN")
        sun.energy, sun.color, sun.angle = strength, colour, np.radians(35)
        _aimed(sun, collection, skull, Vector(place) * 8 * size, facing)
    if scene.world is None:
        scene.world = bpy.data.worlds.new("Kineme World")
        scene.world.color = BACKDROP
        if scene.world.node_tree:
            scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*BACKDROP, 1)
