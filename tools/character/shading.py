"""Materials, and the soft shadows that are baked into the colours so that the fast engines show depth too."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from kineme_backend.core.arrays import Array

from .part import Part, ramp, unit

COLOURS = "Colour"
ROUGHNESS = {"Skin": 0.55, "Lips": 0.38, "Eye": 0.2, "Iris": 0.1, "Pupil": 0.1, "Hair": 0.5, "Teeth": 0.4}
"""What is not listed is matt."""
RAYS, REACH_MM = 200, 120
KEPT_BELOW_MM = -18
"""Hidden skin below this can still show: between the lips, or by sliding out of the collar."""


def _openness(part: Part, others: Part, points: Array) -> Array:
    """(n, 1) the share of a sky, brightest above and in front, that each of these points sees."""
    scene = BVHTree.FromPolygons(others.points.tolist(), others.quads.tolist())
    index = np.arange(RAYS) + 0.5
    z, turn = 1 - 2 * index / RAYS, np.pi * (1 + 5**0.5) * index
    rays = np.c_[np.sqrt(1 - z**2) * np.cos(turn), np.sqrt(1 - z**2) * np.sin(turn), z]
    normals = part.normals[points]
    light = (normals @ rays.T).clip(0) * (1.15 + rays @ unit(np.array([0, -0.6, 1]))) ** 2 + 1e-12
    seen, origins, directions = np.zeros_like(light), (part.points[points] + 0.4 * normals).tolist(), rays.tolist()
    for point, ray in np.argwhere(light > 1e-3).tolist():
        seen[point, ray] = scene.ray_cast(origins[point], directions[ray], REACH_MM)[0] is None
    return (seen * light).sum(axis=1, keepdims=True) / light.sum(axis=1, keepdims=True)


def shaded(part: Part, others: Part, trim: bool) -> Part:
    """Darker where `others` hide the sky, and redder too, as light that has passed through skin is.

    `trim` drops what no pose can bring into view, such as the scalp.
    """
    sharp = _openness(part, others, np.arange(len(part.points)))
    # A blink unfolds skin that lay in the lid's crease.
    shut = {"eyeBlinkLeft": 1.0, "eyeBlinkRight": 1.0}
    travel = np.linalg.norm(part.showing(**shut).points - part.points, axis=1)
    if len(lids := np.flatnonzero(travel > 0.3)):
        unfolded = _openness(part.showing(**shut), others.showing(**shut), lids)
        sharp[lids] = np.maximum(sharp[lids], unfolded * ramp(travel[lids, None], 0, 3))
    openness = part.blurred(sharp, 2)
    # Eyeballs turn under their lids, and would take a baked shadow with them.
    openness[part.quads[np.isin(part.materials, ("Eye", "Iris", "Pupil", "Glint"))]] = 1
    part = replace(part, colours=part.colours * (0.16 + 0.84 * openness) ** np.array([0.72, 0.95, 1.02]))
    x, y, z = part.centres.T
    inside = np.isin(part.materials, ("Skin", "Lips")) & (openness[part.quads].mean(axis=(1, 2)) < 0.15)
    part = replace(part, materials=np.where(inside & (abs(z + 70) < 27) & (y < 35), "Mouth", part.materials))
    near_light = part.blurred(sharp, 1)[part.quads].max(axis=(1, 2)) > 0
    # An eye that turns can uncover the corners of its socket.
    socket = np.linalg.norm([abs(x) - 29, y, z], axis=0) < 24
    return part.only(near_light | socket | (z < KEPT_BELOW_MM)) if trim else part


def material(prefix: str, name: str, colour: Array) -> Any:
    """Coloured by the mesh in renders, and by `colour` in the solid viewport."""
    if made := bpy.data.materials.get(f"{prefix} {name}"):
        return made
    made = bpy.data.materials.new(f"{prefix} {name}")
    made.use_nodes = True
    made.diffuse_color, made.roughness = (*colour, 1), ROUGHNESS.get(name, 0.9)
    made.use_backface_culling = True
    nodes, links = made.node_tree.nodes, made.node_tree.links
    surface, painted = nodes["Principled BSDF"].inputs, nodes.new("ShaderNodeVertexColor")
    painted.layer_name, painted.location = COLOURS, (-250, 250)
    links.new(painted.outputs["Color"], surface["Base Color"])
    surface["Roughness"].default_value = made.roughness
    surface["Specular IOR Level"].default_value = 0.25 if name in ROUGHNESS else 0.05
    if name == "Glint":
        surface["Emission Strength"].default_value = 1
    return made
