"""A character as a shot gets it from a library."""

import bpy


def overridden(rig, folder):
    """Replace the rig with an active library override of it, linked from a file in the folder."""
    name, path = rig.name, str(folder / "rig.blend")
    bpy.data.libraries.write(path, {rig})
    bpy.data.objects.remove(rig)
    with bpy.data.libraries.load(path, link=True) as (_, linked):
        linked.objects = [name]
    rig = linked.objects[0].override_create()
    rig.override_library.is_system_override = False
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    return rig
