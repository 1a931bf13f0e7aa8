"""Modifiers applied as they render, with the shape keys kept. Blender's exporters keep only one of the two."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from kineme_backend.core.arrays import Array
from kineme_backend.progress import steps

from .clips import all_objects

RENDER_SETTINGS = {"SUBSURF": "levels", "MULTIRES": "levels", "SCREW": "steps"}
"""Settings that have a twin for the render."""
AMOUNTS = (1, 0.02, 0.001)
"""A shape key that changes which vertices a modifier merges is tried more faintly, and the result is scaled up."""


def apply_modifiers(objects: Sequence[Any], scene: Any) -> None:
    """Leave these objects of a scratch scene with Armature modifiers alone. The rest are applied in the rest pose."""
    scene.render.use_simplify = False
    for item in objects:
        _as_rendered(item)
    changed = [item for item in objects if _needs_applying(item)]
    if not changed:
        return
    posed = {item.data for item in all_objects(scene.objects) if item.pose and item.data.pose_position == "POSE"}
    for armature in posed:
        armature.pose_position = "REST"
    # One object's modifiers may use another, so none is changed until all are evaluated.
    meshes = {item: _applied(item, scene) for item in changed if item.type == "MESH"}
    for item in changed:
        if item in meshes:
            _replace_mesh(item, meshes[item])
        else:
            with bpy.context.temp_override(active_object=item, selected_editable_objects=[item]):
                bpy.ops.object.convert(target="MESH")
    for armature in posed:
        armature.pose_position = "POSE"


def _as_rendered(item: Any) -> None:
    for modifier in list(item.modifiers):
        modifier.show_viewport = modifier.show_render
        if name := RENDER_SETTINGS.get(modifier.type):
            setattr(modifier, name, getattr(modifier, f"render_{name}"))
        if modifier.type == "ARMATURE" and not modifier.show_render:
            modifier.object = None


def _needs_applying(item: Any) -> bool:
    if item.type not in ("MESH", "CURVE", "SURFACE", "FONT"):
        return False
    shapes = item.data.shape_keys if item.type == "MESH" else None
    # The exporters know of no mask on a shape key either.
    masked = shapes and any(key.vertex_group or key.mute for key in shapes.key_blocks)
    return bool(masked) or any(modifier.show_render and modifier.type != "ARMATURE" for modifier in item.modifiers)


def _points(points: Any) -> Array:
    values = np.empty(3 * len(points), np.float32)
    points.foreach_get("co", values)
    return values.reshape(-1, 3)


def _corners(mesh: Any) -> bytes:
    indices = np.empty(len(mesh.loops), np.int32)
    mesh.loops.foreach_get("vertex_index", indices)
    return indices.tobytes()


def _applied(item: Any, scene: Any) -> Any:
    """A new mesh, whose shape keys follow the old ones by drivers and so keep their animation, however it is made."""
    double = item.copy()
    double.data = item.data.copy()
    scene.collection.objects.link(double)
    for modifier in [modifier for modifier in double.modifiers if modifier.type == "ARMATURE"]:
        double.modifiers.remove(modifier)
    if any(modifier.type == "NODES" for modifier in double.modifiers):
        _realize_instances(double)
    shapes = double.data.shape_keys
    keys = shapes.key_blocks[1:] if shapes and shapes.use_relative else []
    if keys:
        shapes.animation_data_clear()
        double.show_only_shape_key = False
    for key in keys:
        key.slider_min, key.slider_max, key.value = 0, 1, 0
    graph = bpy.context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(double.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph)
    for modifier in double.modifiers:
        if modifier.type == "SUBSURF":
            modifier.use_custom_normals = False  # They are slow, and shape keys have none.
    offsets = [_offsets(double, key, mesh) for key in (steps(keys, "Applying modifiers") if keys else ())]
    double.modifiers.clear()
    double.data = mesh
    if keys:
        double.shape_key_clear()
        basis = _points(double.shape_key_add(name=shapes.key_blocks[0].name).data)
        for old, offset in zip(item.data.shape_keys.key_blocks[1:], offsets, strict=True):
            new = double.shape_key_add(name=old.name, from_mix=False)
            new.data.foreach_set("co", (basis + offset).ravel())
            _follow(new, old)
    bpy.data.objects.remove(double)
    return mesh


def _offsets(item: Any, key: Any, basis: Any) -> Array:
    """(n, 3): how a shape key moves the vertices of `basis`, which is the object's mesh after its modifiers."""
    for amount in AMOUNTS:
        key.value = amount
        mesh = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        same = len(mesh.vertices) == len(basis.vertices) and _corners(mesh) == _corners(basis)
        offsets = (_points(mesh.vertices) - _points(basis.vertices)) / amount if same else None
        key.value = 0
        if offsets is not None:
            return offsets
    # Modifiers such as Decimate make another mesh of every shape, so each vertex moves as the nearest old one does.
    tree = KDTree(len(key.data))
    for index, point in enumerate(item.data.vertices):
        tree.insert(point.co, index)
    tree.balance()
    nearest = [tree.find(point.co)[1] for point in basis.vertices]
    return np.asarray((_points(key.data) - _points(key.relative_key.data))[nearest] * (not key.mute))


def _follow(new: Any, old: Any) -> None:
    new.slider_min, new.slider_max, new.value = old.slider_min, old.slider_max, old.value
    driver = new.driver_add("value").driver
    driver.type = "SUM"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "KEY", old.id_data, old.path_from_id("value")


def _realize_instances(item: Any) -> None:
    tree = bpy.data.node_groups.new("Realize", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    start, realize, end = map(tree.nodes.new, ("NodeGroupInput", "GeometryNodeRealizeInstances", "NodeGroupOutput"))
    tree.links.new(start.outputs[0], realize.inputs[0])
    tree.links.new(realize.outputs[0], end.inputs[0])
    item.modifiers.new("Realize", "NODES").node_group = tree


def _replace_mesh(item: Any, mesh: Any) -> None:
    old, name = item.data, item.data.name
    for key, value in old.items():
        mesh[key] = value
    # An override of a linked object cannot lose a modifier, but the exporters pass over one that is off.
    for modifier in item.modifiers:
        if modifier.type != "ARMATURE":
            modifier.show_viewport = modifier.show_render = False
    item.data = mesh
    if not (old.library or old.override_library):
        old.name = f"{name} before modifiers"
    mesh.name = name
