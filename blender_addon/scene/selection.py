"""Which character the panels and operators are about."""

import bpy

from kineme_backend.core.errors import KinemeError


def _stood_in_for(armature: bpy.types.Object) -> bpy.types.Object | None:
    """A stand-in whose character has been deleted is a character like any other."""
    original = armature.kineme.stand_in_for
    return original if original and original.users_scene else None


def armatures(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [item for item in scene.objects if item.type == "ARMATURE" and not _stood_in_for(item)]


def _character_of(item: bpy.types.Object) -> bpy.types.Object | None:
    for candidate in (item, item.find_armature(), item.parent):
        if candidate and candidate.type == "ARMATURE":
            return _stood_in_for(candidate) or candidate
    return None


def selected_characters(context: bpy.types.Context) -> list[bpy.types.Object]:
    """Those whose armature or mesh is selected: the active one first, and then by name."""
    found, active = set(map(_character_of, context.view_layer.objects.selected)), active_character(context)
    return sorted(filter(None, found), key=lambda armature: (armature != active, armature.name))


def active_character(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active armature or the one that moves the active object; else the last one used, or the only one."""
    if (item := context.view_layer.objects.active) and (armature := _character_of(item)):
        return armature
    last = context.scene.objects.get(context.scene.kineme.last_character)
    if last and last.type == "ARMATURE":
        return last
    found = armatures(context.scene)
    return found[0] if len(found) == 1 else None


def partners(armature: bpy.types.Object, scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """The others in the character's conversation."""
    if not (key := armature.kineme.conversation):
        return []
    return [other for other in armatures(scene) if other.kineme.conversation == key and other != armature]


def speaking_characters(context: bpy.types.Context) -> list[bpy.types.Object]:
    """Who a new conversation is among, from left to right: the selected characters, or else all that can be seen."""
    if len(found := selected_characters(context)) < 2:
        seen = {
            _character_of(item) for item in context.view_layer.objects if item.type == "MESH" and item.visible_get()
        }
        # A rig's template moves no mesh.
        found = [armature for armature in armatures(context.scene) if armature in seen]
    return sorted(found if len(found) > 1 else armatures(context.scene), key=lambda one: (one.location.x, one.name))


def named_character(context: bpy.types.Context, name: str) -> bpy.types.Object:
    """The armature of that name, or without a name the active character."""
    armature = context.scene.objects.get(name) if name else active_character(context)
    if armature is None or armature.type != "ARMATURE":
        raise KinemeError(f"the scene has no armature named {name!r}" if name else "select the character's armature")
    return armature


def find_stand_in(armature: bpy.types.Object) -> bpy.types.Object | None:
    return next((item for item in bpy.data.objects if item.pose and item.kineme.stand_in_for == armature), None)
