"""Everything that enabling adds to Blender, and that disabling takes away again."""

import atexit
import sys

import bpy
from bpy.app.handlers import persistent

from . import overlay, properties
from .child import stop_all
from .operators import (
    analyse,
    background,
    character,
    conversation,
    files,
    generate,
    kinemes,
    learn,
    lists,
    notes,
    takes,
)
from .preferences import Preferences
from .ui import character as character_panels, generate as generate_panels, study as study_panels, takes as take_panels

MODULES = (
    properties,
    background,
    character,
    files,
    generate,
    conversation,
    takes,
    notes,
    lists,
    kinemes,
    analyse,
    learn,
)
PANELS = (character_panels, generate_panels, take_panels, study_panels)
CLASSES = (Preferences, *(item for module in (*MODULES, *PANELS) for item in module.CLASSES))
ENTRIES = {"TOPBAR_MT_file_import": files.import_entry, "TOPBAR_MT_file_export": files.export_entry}


@persistent
def _follow_strips(_scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    """The blinks are in strips on the meshes, which must go along when the animator moves or mutes the layer's."""
    for item in [update.id.original for update in graph.updates]:
        if isinstance(item, bpy.types.Object) and item.pose and "kineme_stack" in item:
            from .scene.layer import follow_layer

            follow_layer(item)


def register() -> None:
    for item in CLASSES:
        bpy.utils.register_class(item)
    properties.attach()
    overlay.register()
    bpy.app.handlers.depsgraph_update_post.append(_follow_strips)
    for menu, entry in ENTRIES.items():
        getattr(bpy.types, menu).append(entry)
    if not bpy.app.binary_path:
        # Blender 4.5 as a Python module never exits while an add-on is registered.
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    if not Preferences.is_registered:
        return
    stop_all()
    for menu, entry in ENTRIES.items():
        getattr(bpy.types, menu).remove(entry)
    bpy.app.handlers.depsgraph_update_post.remove(_follow_strips)
    overlay.unregister()
    properties.detach()
    for item in reversed(CLASSES):
        bpy.utils.unregister_class(item)
    # Importing it only to find it empty would load numpy and Pillow.
    if thumbnails := sys.modules.get(f"{__package__}.ui.thumbnails"):
        thumbnails.forget()
