"""A copy of a character that stands beside it, to show other motion while the character keeps its own."""

import bpy
from mathutils import Matrix, Vector

from .selection import find_stand_in
from .stack import BEFORE

SUFFIX = "Stand-in"


def stand_in(armature: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object:
    """The character's stand-in, made if need be: at rest, with no animation, and sharing the character's meshes."""
    if (found := find_stand_in(armature)) and found.name in scene.objects:
        return found
    remove_stand_in(armature)
    skinned = (item for item in scene.objects if item.find_armature() == armature)
    parts = [item for item in {*armature.children_recursive, *skinned} if item.type in {"MESH", "CURVES"}]
    copies = {item: item.copy() for item in (armature, *parts)}
    collection = bpy.data.collections.new(f"{armature.name} {SUFFIX}")
    scene.collection.children.link(collection)
    for item, copy in copies.items():
        copy.name = f"{item.name} {SUFFIX}"
        collection.objects.link(copy)
        copy.hide_render = True
        copy.property_unset("kineme")
        copy.kineme.stand_in_for = armature
        copy.hide_set(not item.visible_get())
        copy.select_set(False)
        copy.parent = copies.get(item.parent)
        for modifier in copy.modifiers:
            if getattr(modifier, "object", None) in copies:
                modifier.object = copies[modifier.object]
    twin = copies[armature]
    _put_at_rest(twin)
    step = Matrix.Translation(_step_aside(armature, parts))
    for item, copy in copies.items():
        if copy.parent is None:
            copy.matrix_world = step @ item.matrix_world
    return twin


def _put_at_rest(armature: bpy.types.Object) -> None:
    if data := armature.animation_data:
        # Its drivers stay, because a control rig needs them.
        data.action = None
        for track in list(data.nla_tracks):
            data.nla_tracks.remove(track)
    armature.pop(BEFORE, None)
    for bone in armature.pose.bones:
        bone.matrix_basis = Matrix.Identity(4)


def _step_aside(armature: bpy.types.Object, parts: list[bpy.types.Object]) -> Vector:
    """To the character's left, and a little behind it so that their arms do not cross."""
    corners = [item.matrix_world @ Vector(corner) for item in parts or [armature] for corner in item.bound_box]
    height = max(corner.z for corner in corners) - min(corner.z for corner in corners)
    left = armature.matrix_world.col[0].xyz.normalized()
    return (0.3 * left + 0.12 * Vector((0, 0, 1)).cross(left)) * height


def remove_stand_in(armature: bpy.types.Object) -> None:
    if twin := find_stand_in(armature):
        collections, data = list(twin.users_collection), twin.animation_data
        actions = {strip.action for track in data.nla_tracks for strip in track.strips} if data else set()
        bpy.data.batch_remove([item for item in bpy.data.objects if item.kineme.stand_in_for == armature])
        bpy.data.batch_remove([action for action in actions if action and not action.users])
        bpy.data.batch_remove([one for one in collections if not one.all_objects and SUFFIX in one.name])
