"""Labels in the viewport and in renders."""

import atexit

import bpy
from bpy.app.handlers import persistent

from ..scene.cast import active_character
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


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))
    bpy.app.handlers.frame_change_pre.append(_stamp)
    # With a handler left in place, Blender 4.5 as a Python module never exits.
    atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    if _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
        bpy.app.handlers.frame_change_pre.remove(_stamp)
