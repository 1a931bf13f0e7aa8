"""What of a scratch scene goes into an FBX or glTF file, and the names of what such a file cannot hold."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from . import curves, stack

HELPERS = ("EMPTY", "CAMERA", "LATTICE")
"""Objects of these types never show in a render."""
UNSUPPORTED = ("CURVES", "POINTCLOUD", "VOLUME", "GREASEPENCIL", "GPENCIL", "SPEAKER")
SIMULATIONS = ("CLOTH", "SOFT_BODY", "WAVE", "OCEAN", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "PARTICLE_SYSTEM")
DEFORMERS = ("HOOK", "LATTICE", "MESH_DEFORM", "SURFACE_DEFORM", "CURVE", "WARP")
"""Modifiers of these two kinds move a mesh in ways that neither bones nor shape keys record."""
HIDING = ("hide_render", "hide_viewport")


def _rendered_collections(layer: Any) -> Iterator[Any]:
    if not (layer.exclude or layer.collection.hide_render):
        yield layer.collection
        for child in layer.children:
            yield from _rendered_collections(child)


def _keyed_paths(owner: Any) -> set[str]:
    """The paths whose value changes as the scene plays."""
    data = getattr(owner, "animation_data", None)
    players = [data, *stack.live_strips(data)] if data else []
    keyed = (item for player in players for item in curves.playing(player).items())
    return {path for (path, _), curve in keyed if curve.modifiers or len(set(curves.key_points(curve)[:, 1])) > 1}


def _needs_python(owner: Any) -> bool:
    data = getattr(owner, "animation_data", None)
    drivers = [curve.driver for curve in data.drivers if not curve.mute] if data else []
    return any(driver.type == "SCRIPTED" and not driver.is_simple_expression for driver in drivers)


def _widgets(scene: Any) -> set[Any]:
    return {bone.custom_shape for item in scene.objects if item.pose for bone in item.pose.bones}


def choose_objects(scene: Any, armature: Any) -> list[Any]:
    """What renders or shows in the viewport, with the armatures that move it."""
    collections = _rendered_collections(bpy.context.view_layer.layer_collection)
    rendered = {item for collection in collections for item in collection.objects}
    rendered = {item for item in rendered if not item.hide_render or "hide_render" in _keyed_paths(item)}
    chosen = {armature}
    for item in set(scene.objects) - _widgets(scene):
        if item.visible_get() or (item in rendered and item.type != "ARMATURE"):
            movers = item.parent, *(getattr(modifier, "object", None) for modifier in item.modifiers)
            chosen |= {item, *(mover for mover in movers if mover and mover.type == "ARMATURE")}
    return [item for item in scene.objects if item in chosen]


def show_only(objects: Sequence[Any], scene: Any) -> None:
    """The exporters go by what the viewport shows."""
    for item in objects:
        if data := item.animation_data:
            players = data, *(strip for track in data.nla_tracks for strip in track.strips)
            for curve in (*data.drivers, *(curve for player in players for curve in curves.playing(player).values())):
                curve.mute |= curve.data_path in HIDING
        item.hide_viewport = False
        if not item.visible_get() and item.name not in scene.collection.objects:
            scene.collection.objects.link(item)
    bpy.context.view_layer.update()
    shown = set(objects)
    for item in list(bpy.context.view_layer.objects):
        item.hide_set(item not in shown)


def left_out(objects: Sequence[Any], scene: Any, is_fbx: bool) -> list[str]:
    """A few words for each thing that the file will lack."""
    hidden = set(scene.objects) - set(objects) - _widgets(scene)
    names = sorted(item.name for item in hidden if item.type not in (*HELPERS, "ARMATURE"))
    losses = [f"{name!r}, which is hidden" for name in names]
    for item in objects:
        losses += [f"{loss} {item.name!r}" for loss in _losses(item, is_fbx)]
    for material in dict.fromkeys(slot.material for item in objects for slot in item.material_slots if slot.material):
        if _keyed_paths(material) or _keyed_paths(material.node_tree):
            losses.append(f"the animation of the material {material.name!r}")
    return losses


def _losses(item: Any, is_fbx: bool) -> Iterator[str]:
    if item.type in UNSUPPORTED:
        yield f"the {item.type.lower()} object"
    if item.type == "LIGHT" and item.data.type == "AREA" and not is_fbx:
        yield "the area light"
    keyed, shapes = _keyed_paths(item), getattr(item.data, "shape_keys", None)
    if "hide_render" in keyed:
        yield "the keys that hide"
    held = {"lens", "dof.focus_distance"} if is_fbx else set()
    if item.type in ("LIGHT", "CAMERA") and _keyed_paths(item.data) - held:
        yield "the keys on the settings of"
    if shapes and _keyed_paths(shapes) and not (item.type == "MESH" and shapes.use_relative):
        yield "the shape animation of"
    if _needs_python(item) or _needs_python(shapes):
        yield "the Python drivers, which are never run, of"
    for modifier in (modifier for modifier in item.modifiers if modifier.show_render):
        is_keyed = any(path.startswith(modifier.path_from_id()) for path in keyed)
        if is_keyed or modifier.type in (*SIMULATIONS, *DEFORMERS):
            yield f"the movement that the modifier {modifier.name!r} gives"
        if getattr(modifier, "use_deform_preserve_volume", False):
            yield "Preserve Volume on"
    if item.pose and any(bone.use_deform and bone.bbone_segments > 1 for bone in item.data.bones):
        yield "the curve of the bendy bones of"
