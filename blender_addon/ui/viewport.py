"""What an operator does to the windows after a person has pressed its button."""

import sys
from collections.abc import Iterator, Sequence
from math import radians

import bpy
from mathutils import Euler, Vector

from ..preferences import preference


def _views() -> Iterator[bpy.types.Area]:
    for window in bpy.context.window_manager.windows:
        yield from (area for area in window.screen.areas if area.type == "VIEW_3D")


def redraw() -> None:
    for area in _views():
        area.tag_redraw()


def complain(message: str) -> None:
    """For a refusal outside an operator, which has no reports."""
    if bpy.app.background:
        print(f"Kineme: {message}", file=sys.stderr)
    else:
        bpy.context.window_manager.popup_menu(
            lambda menu, _: menu.layout.label(text=message), title="Kineme", icon="ERROR"
        )


def play_from(context: bpy.types.Context, frame: float | None = None) -> None:
    if preference("autoplay") and context.screen:
        if frame is not None:
            context.scene.frame_set(round(frame))
        if not context.screen.is_animation_playing:
            bpy.ops.screen.animation_play()


def look_at_heads(
    context: bpy.types.Context,
    armatures: Sequence[bpy.types.Object],
    *,
    from_front: bool,
    beside: Sequence[Vector] = (),
) -> None:
    """Frame the characters' heads and the places `beside` in the part of the view that the sidebar leaves free."""
    from ..scene.armature import neck_chain

    if context.area is None or context.area.type != "VIEW_3D":
        return
    context.view_layer.update()
    heads = [(item.matrix_world, item.pose.bones[neck_chain(item).head]) for item in armatures]
    places = [*(matrix @ bone.head for matrix, bone in heads), *beside]
    size = max((matrix @ bone.tail - matrix @ bone.head).length for matrix, bone in heads)
    view = context.area.spaces.active.region_3d
    if from_front:
        view.view_rotation = Euler((radians(88), 0, 0)).to_quaternion()
    view.view_perspective = "PERSP"
    view.view_distance = 5.5 * size + 1.3 * (places[0] - places[-1]).length
    sidebar = sum(region.width for region in context.area.regions if region.type == "UI") / context.area.width
    aside = view.view_rotation @ Vector((0.55 * sidebar * view.view_distance, -0.1 * size, 0))
    view.view_location = sum(places, Vector()) / len(places) + aside


def show_skin(context: bpy.types.Context) -> None:
    """Show colour attributes in Solid shading, where the shipped character keeps its lips and brows."""
    if context.area and context.area.type == "VIEW_3D":
        shading = context.area.spaces.active.shading
        if shading.color_type == "MATERIAL":
            shading.color_type = "VERTEX"
