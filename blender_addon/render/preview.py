"""The preview engine: the evaluated meshes in their plain colours, under fixed studio lights, supersampled."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import cv2
import gpu
import numpy as np
from mathutils import Vector

from kineme_backend.api.render_settings import MAX_SIDE
from kineme_backend.core.arrays import Array

from ..scene.character import BACKDROP
from .canvas import Canvas

CLAY = (0.5, 0.39, 0.32, 0.6)
"""The colour and roughness of a surface without a material."""


@cache
def _shader() -> Any:
    passed, info = gpu.types.GPUStageInterfaceInfo("passed"), gpu.types.GPUShaderCreateInfo()
    passed.smooth("VEC3", "colour")
    info.push_constant("MAT4", "model_view")
    info.push_constant("MAT4", "projection")
    for slot, (kind, name) in enumerate([("VEC3", "position"), ("VEC3", "normal"), ("VEC4", "paint")]):
        info.vertex_in(slot, kind, name)
    info.vertex_out(passed)
    info.fragment_out(0, "VEC4", "pixel")
    info.vertex_source(Path(__file__).with_suffix(".glsl").read_text())
    info.fragment_source("void main() { pixel = vec4(colour, 1.0); }")
    return gpu.shader.create_from_info(info)


def read_array(items: Any, name: str, width: int = 1, kind: type = np.float32) -> Array:
    values: Array = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def shown_meshes() -> Iterator[tuple[Any, Any]]:
    """Each evaluated object that has faces, good only until the next, and its place in the world."""
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        item = instance.object
        shown = instance.show_self and item.visible_camera and not item.hide_render
        if shown and item.type == "MESH" and item.data.polygons:
            yield item, instance.matrix_world


def _vertices(**attributes: Array) -> Any:
    layout = gpu.types.GPUVertFormat()
    for name, values in attributes.items():
        layout.attr_add(id=name, comp_type="F32", len=values.shape[1], fetch_mode="FLOAT")
    buffer = gpu.types.GPUVertBuf(layout, len(values))
    for name, values in attributes.items():
        buffer.attr_fill(name, values)
    return buffer


def _nodes(material: Any) -> list[Any]:
    return list(material.node_tree.nodes) if material and material.node_tree else []


def has_textures(scene: Any) -> bool:
    """Whether the scene's look depends on pictures, which this engine does not show. A missing one has no size."""
    materials = {slot.material for item in scene.objects for slot in item.material_slots}
    images = (node.image for material in materials for node in _nodes(material) if node.type == "TEX_IMAGE")
    return any(image and image.size[0] for image in images)


def _paint(material: Any) -> tuple[float, ...]:
    """Colour and roughness."""
    for node in _nodes(material):
        if node.type == "BSDF_PRINCIPLED" and not node.inputs["Base Color"].is_linked:
            return (*node.inputs["Base Color"].default_value[:3], node.inputs["Roughness"].default_value)
    # The white that importers put under a texture would hide the surface's shape.
    if not material or (
        min(material.diffuse_color[:3]) > 0.79 and any(n.type == "TEX_IMAGE" for n in _nodes(material))
    ):
        return CLAY
    return (*material.diffuse_color[:3], material.roughness)


class _Surface:
    """What stays the same while a mesh deforms."""

    def __init__(self, mesh: Any, materials: list[Any]) -> None:
        corners = read_array(mesh.loop_triangles, "loops", 3, np.int32).ravel()
        slots = read_array(mesh.loop_triangles, "material_index", 1, np.int32).repeat(3).clip(0, len(materials) - 1)
        points = read_array(mesh.loops, "vertex_index", 1, np.int32)[corners]
        colours = mesh.color_attributes.active_color
        self.smooth = mesh.normals_domain == "POINT"
        shared = self.smooth and not (colours and colours.domain == "CORNER")
        _, first, triangles = np.unique(points if shared else corners, return_index=True, return_inverse=True)
        self.points, self.corners, slots = points[first], corners[first], slots[first]

        paint = np.array([_paint(material) for material in materials], np.float32)[slots]
        if colours:
            kinds = [{node.type for node in _nodes(material)} for material in materials]
            used = np.array([not kind or bool(kind & {"VERTEX_COLOR", "ATTRIBUTE"}) for kind in kinds])[slots]
            where = self.corners if colours.domain == "CORNER" else self.points
            paint[used, :3] = read_array(colours.data, "color", 4)[where[used], :3]
        self.paint = _vertices(paint=paint)
        self.triangles = gpu.types.GPUIndexBuf(type="TRIS", seq=triangles.astype(np.int32).reshape(-1, 3))
        self.one_sided = all(material and material.use_backface_culling for material in materials)

    def draw(self, mesh: Any, mirrored: bool) -> None:
        positions = read_array(mesh.attributes["position"].data, "vector", 3).take(self.points, axis=0)
        normals = read_array(mesh.vertex_normals if self.smooth else mesh.corner_normals, "vector", 3)
        moving = _vertices(
            position=positions, normal=normals.take(self.points if self.smooth else self.corners, axis=0)
        )
        batch = gpu.types.GPUBatch(type="TRIS", buf=moving, elem=self.triangles)
        batch.vertbuf_add(self.paint)
        gpu.state.face_culling_set(("FRONT" if mirrored else "BACK") if self.one_sided else "NONE")
        batch.draw(_shader())


def _out_of_view(item: Any, to_clip: Any) -> bool:
    corners = np.array([to_clip @ Vector((*corner, 1)) for corner in item.bound_box])
    return bool(
        (corners[:, :3] > corners[:, 3:]).all(axis=0).any() or (corners[:, :3] < -corners[:, 3:]).all(axis=0).any()
    )


class Preview:
    """Call it for the scene's current frame as (height, width, 3) bytes. `samples` are rounded to a square."""

    def __init__(self, scene: Any, size: tuple[int, int], samples: int) -> None:
        self.scene, self.size = scene, size
        self.scale = max(1, min(round(samples**0.5), MAX_SIDE // max(size)))
        self.canvas = Canvas(size[0] * self.scale, size[1] * self.scale)
        self.background = (*(channel ** (1 / 2.2) for channel in (scene.world.color if scene.world else BACKDROP)), 1)
        self.surfaces: dict[tuple[Any, ...], _Surface] = {}
        # How a quad is split depends on its pose, so settle that before any take has posed the rig.
        self()

    def __call__(self) -> Array:
        graph, shader = bpy.context.evaluated_depsgraph_get(), _shader()
        camera = self.scene.camera.evaluated_get(graph)
        projection = camera.calc_matrix_camera(graph, x=self.size[0], y=self.size[1])
        view, known, self.surfaces = camera.matrix_world.normalized().inverted(), self.surfaces, {}
        with self.canvas.drawing(self.background):
            gpu.state.depth_test_set("LESS_EQUAL")
            gpu.state.blend_set("NONE")
            shader.bind()
            shader.uniform_float("projection", projection)
            for item, matrix in shown_meshes():
                mesh, model_view = item.data, view @ matrix
                if _out_of_view(item, projection @ model_view):
                    continue
                key = item.name_full, mesh.name_full, len(mesh.vertices), len(mesh.loops)
                if key not in self.surfaces:
                    materials = [slot.material for slot in item.material_slots] or [None]
                    self.surfaces[key] = known.get(key) or _Surface(mesh, materials)
                shader.uniform_float("model_view", model_view)
                self.surfaces[key].draw(mesh, model_view.is_negative)
            gpu.state.face_culling_set("NONE")
            gpu.state.depth_test_set("NONE")
        pixels = self.canvas.pixels
        # The plain mean of only four samples would leave steps in the edges, which a bell-shaped filter does not.
        small = cv2.pyrDown(pixels) if self.scale == 2 else cv2.resize(pixels, self.size, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(cv2.flip(small, 0), cv2.COLOR_RGBA2RGB)
