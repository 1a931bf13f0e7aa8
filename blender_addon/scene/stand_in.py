"""A copy of a character that stands beside it, to show other motion while the character keeps its own."""

import bpy
from mathutils import Matrix, Vector

from .cast import find_stand_in
from .stack import BEFORE


def stand_in(armature: bpy.types.Object, scene: bpy.types.Scene) -> bpy.types.Object:
    """The character's stand-in, made if need be: at rest, with no animation, and sharing the character's meshes."""
    if (found := find_stand_in(armature)) and found.name in scene.objects:
        return found
    remove_stand_in(armature)
    skinned = (item for item in scene.objects if item.find_armature() == armature)
    parts = [item for item in {*armature.children_recursive, *skinned} if item.type in {"MESH", "CURVES"}]
    copies = {item: item.copy() for item in (armature, *parts)}
    collection = bpy.data.collections.new(f"{armature.name} Stand-in")
    scene.collection.children.link(collection)
    for item, copy in copies.items():
        copy.name = f"{item.name} Stand-in"
        collection.objects.link(copy)
        copy.hide_render = True
        copy.hide_set(not item.visible_get())
        copy.select_set(False)
        copy.parent = copies.get(item.parent)
        for modifier in copy.modifiers:
            if getattr(modifier, "object", None) in copies:
                modifier.object = copies[modifier.object]
    twin = copies[armature]
    _put_at_rest(twin)
    twin.property_unset("kineme")
    twin.kineme.stand_in_for = armature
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
        parts = [item for item in bpy.data.objects if item.find_armature() == twin and item.hide_render]
        collections = list(twin.users_collection)
        bpy.data.batch_remove({twin, *twin.children_recursive, *parts})
        bpy.data.batch_remove([c for c in collections if not c.all_objects and c.name.endswith("Stand-in")])
