"""The shipped MakeHuman characters, and a camera and lights for any head."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from kineme_backend.core.shipped import CHARACTER_FILES, asset_path

CHARACTERS = tuple(CHARACTER_FILES)
LENS_MM, SENSOR_MM, VIEW_HEADS = 85, 36, 2.8
"""The portrait's lens and sensor, and its shorter side in lengths from the base of the skull to the crown."""
GROUP_LENS_MM, GROUP_HEADS = 50, {"above": 1.5, "below": 2.0, "beside": 1.7}
"""A group's lens, and what its picture holds at least around the skulls, in the same lengths."""
BACKDROP = (0.56, 0.6, 0.66)
SUNS = {
    "Key": ((-0.6, -1, 0.65), 2.4, (1, 0.96, 0.9)),
    "Fill": ((1, -0.7, 0.1), 0.35, (0.9, 0.95, 1)),
    "Rim": ((0.7, 1, 0.6), 2.0, (1, 0.97, 0.95)),
}
"""Where each light is, for a head that faces -Y with Z up; its strength; its colour."""


def add_character(scene: Any, name: str = CHARACTERS[0], *, camera: bool = True, lights: bool = True) -> Any:
    """Append one of `CHARACTERS`, standing on the origin, and return its armature.

    `camera` adds a portrait camera and makes it the scene's; `lights` adds three lights, and a world if there is none.
    """
    with bpy.data.libraries.load(str(asset_path(CHARACTER_FILES[name]))) as (held, appended):
        appended.collections = held.collections[:1]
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
    lens.lens, lens.sensor_width, lens.sensor_height = LENS_MM, SENSOR_MM, SENSOR_MM
    lens.sensor_fit = "VERTICAL" if scene.render.resolution_x >= scene.render.resolution_y else "HORIZONTAL"
    distance = VIEW_HEADS * size * LENS_MM / SENSOR_MM
    lens.clip_start, lens.clip_end, lens.display_size = distance / 10, distance * 100, size
    # At the height of the eyes, and shifted down rather than tilted, so that a level head looks level.
    lens.shift_y = -0.07
    eyes = skull + facing @ Vector((0, -0.3 * size, 0.25 * size))
    scene.camera = _aimed(lens, collection, eyes, Vector((0, -distance, 0)), facing)


def add_group_camera(scene: Any, heads: Sequence[tuple[Vector, float, Matrix]]) -> None:
    """Frame several heads and shoulders, level, from the side that they face. Each head is as `add_camera` takes it."""
    skulls, size = np.array([skull for skull, _, _ in heads]), max(size for _, size, _ in heads)
    front = -np.array([facing for _, _, facing in heads])[:, :2, 1].sum(axis=0)
    if len(heads) == 2:
        # Square to the line between the two, or one would hide the other.
        square = (skulls[1] - skulls[0])[[1, 0]] * (1, -1)
        front = square if square @ (front + np.array([0, -1e-3])) >= 0 else -square
    facing = Matrix.Rotation(np.arctan2(front[0], -front[1]), 3, "Z")
    places = skulls @ np.array(facing)
    (left, near, bottom), (right, _, top) = places.min(axis=0), places.max(axis=0)
    level = facing @ Vector(((left + right) / 2, near, (top + bottom) / 2 + 0.25 * size))
    top, bottom = top + GROUP_HEADS["above"] * size, bottom - GROUP_HEADS["below"] * size
    aspect = scene.render.resolution_x / scene.render.resolution_y
    width = max((top - bottom) * aspect, right - left + 2 * GROUP_HEADS["beside"] * size)

    lens, distance = bpy.data.cameras.new("Kineme Camera"), width * GROUP_LENS_MM / SENSOR_MM
    lens.lens, lens.sensor_width, lens.sensor_fit = GROUP_LENS_MM, SENSOR_MM, "HORIZONTAL"
    lens.clip_start, lens.clip_end, lens.display_size = distance / 10, distance * 100, size
    # Of the height to spare, most goes to the bodies.
    lens.shift_y = ((top + bottom) / 2 - 0.3 * (width / aspect - top + bottom) - level.z) / width
    scene.camera = _aimed(lens, scene.collection, level, Vector((0, -distance, 0)), facing)


def add_lights(scene: Any, collection: Any, skull: Vector, size: float, facing: Matrix) -> None:
    """Soft key, fill and rim lights, which look the same at any scale. The arguments are those of `add_camera`."""
    for name, (place, strength, colour) in SUNS.items():
        sun = bpy.data.lights.new(f"Kineme {name}", "SUN")
        sun.energy, sun.color, sun.angle = strength, colour, np.radians(35)
        _aimed(sun, collection, skull, Vector(place) * 8 * size, facing)
    if scene.world is None:
        scene.world = _backdrop()


def _backdrop() -> Any:
    """A world that is light to look at, but too dim to wash out the key light."""
    world = bpy.data.worlds.new("Kineme World")
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    nodes, links = world.node_tree.nodes, world.node_tree.links
    background = next(node for node in nodes if node.type == "BACKGROUND")
    rays, strength = nodes.new("ShaderNodeLightPath"), nodes.new("ShaderNodeMath")
    rays.location, strength.location = (-400, 300), (-200, 300)
    strength.operation, strength.inputs[1].default_value = "MAXIMUM", 0.5
    links.new(rays.outputs["Is Camera Ray"], strength.inputs[0])
    links.new(strength.outputs[0], background.inputs["Strength"])
    world.color, background.inputs["Color"].default_value = BACKDROP, (*BACKDROP, 1)
    return world
