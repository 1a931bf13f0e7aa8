"""The shipped characters, placed for a conversation before one camera."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from kineme_backend.core.arrays import Array

from .character import add_character, add_group_camera, add_lights

APART_M = 0.66
"""From one character to the next."""
TURNED_DEG = 35
"""How far the outermost bodies turn from the camera toward the middle."""
CHEAT = 0.5
"""Heads turn only this much of the way to each other, as actors' do before a camera, so that their faces show.
The eyes do the rest."""
TOPS = ("Jumper", "Shirt")


def place_characters(scene: Any, shipped: Sequence[str]) -> list[Any]:
    """Stand two or more on an arc that opens toward a new camera, and return their armatures from left to right."""
    turns = np.radians(np.linspace(TURNED_DEG, -TURNED_DEG, len(shipped)))
    radius = APART_M / 2 / np.sin((turns[0] - turns[1]) / 2)
    armatures, heads = [], []
    for place, (name, turn) in enumerate(zip(shipped, turns, strict=True)):
        armature = add_character(scene, name, camera=False, lights=False)
        armature.location = -radius * np.sin(turn), radius * (np.cos(turn) - np.cos(turns[0])), 0
        armature.rotation_euler.z = turn
        _recolour(armature, shipped[:place].count(name))
        armatures.append(armature)
        head = armature.data.bones["head"]
        heads.append((armature.matrix_basis @ head.head_local, head.length, armature.matrix_basis.to_3x3()))
    add_group_camera(scene, heads)
    add_lights(scene, scene.collection, Vector((0, 0, heads[0][0].z)), heads[0][1], Matrix.Identity(3))
    scene.view_settings.view_transform = "Standard"
    return armatures


def _recolour(armature: Any, earlier: int) -> None:
    """A character who appears again wears another colour."""
    for mesh in (item.data for item in armature.children if earlier and any(top in item.name for top in TOPS)):
        colours = mesh.color_attributes.active_color.data
        values = np.empty((len(colours), 4), np.float32)
        colours.foreach_get("color", values.ravel())
        values[:, :3] = _other_colour(values[:, :3], earlier)
        colours.foreach_set("color", values.ravel())
        for material in mesh.materials:
            material.diffuse_color[:3] = _other_colour(np.array(material.diffuse_color[:3]), earlier)


def _other_colour(colours: Array, step: int) -> Array:
    return 0.7 * np.roll(colours, -step, axis=-1) + 0.3 * colours.mean(axis=-1, keepdims=True)
