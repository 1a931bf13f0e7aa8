"""Labels in the viewport and in renders."""

import bpy
from bpy.app.handlers import persistent

from ..scene.selection import active_character
from ..scene.stamp import update_stamp

_handles: list[object] = []


def _draw() -> None:
    context = bpy.context
    shown = context.scene.kineme.show_overlay and context.space_data.overlay.show_overlays
    if shown and (armature := active_character(context)):
        from .drawing import draw_overlay

        draw_overlay(context, armature)


@persistent
def _stamp(scene: bpy.types.Scene, *_: object) -> None:
    update_stamp(scene)


@persistent
def _blank_stamps(*_: object) -> None:
    """Without the add-on, one frame's labels would be burnt into every frame."""
    for scene in bpy.data.scenes:
        update_stamp(scene, blank=True)


HANDLERS = {"frame_change_pre": _stamp, "render_init": _stamp, "save_pre": _blank_stamps}


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    for event, handler in HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    _blank_stamps()
