"""Draw the overlay into the 3D view."""

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ..scene.clock import frame_rate
from ..scene.labels import read_labels
from .layout import CARD_WIDTH, ROW, Picture, lay_out

FONT, FONT_POINTS = 0, 11
MARGIN = 10
CORNERS = ((0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1))


def draw_overlay(context: bpy.types.Context, armature: bpy.types.Object) -> None:
    if labels := read_labels(armature):
        scale = context.preferences.system.ui_scale
        left, right = _free_stretch(context.area, context.region)
        if (width := (right - left) / scale - 2 * MARGIN) >= CARD_WIDTH:
            picture = lay_out(labels, context.scene.frame_current_final, frame_rate(context.scene), width)
            draw(picture, left + MARGIN * scale, MARGIN * scale, scale)


def _free_stretch(area: bpy.types.Area, view: bpy.types.Region) -> tuple[int, int]:
    """The pixels of the view that the toolbar, the sidebar and the redo panel leave free."""
    left, right = 0, view.width
    for region in area.regions:
        start = region.x - view.x
        if region.type in {"TOOLS", "UI", "HUD"} and region.width > 1 and -region.width < start < view.width:
            if start + region.width / 2 < view.width / 2:
                left = max(left, start + region.width)
            else:
                right = min(right, start)
    return left, right


def draw(picture: Picture, x: float, y: float, scale: float) -> None:
    """Draw with the picture's corner at pixel (x, y), and `scale` pixels to a point."""
    corners = [
        (x + (box.x + across * box.width) * scale, y + (box.y + up * box.height) * scale)
        for box in picture.boxes
        for across, up in CORNERS
    ]
    colours = [box.colour for box in picture.boxes for _ in CORNERS]
    if corners:
        shader = gpu.shader.from_builtin("SMOOTH_COLOR")
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, "TRIS", {"pos": corners, "color": colours}).draw(shader)
        gpu.state.blend_set("NONE")
    blf.size(FONT, FONT_POINTS * scale)
    baseline = (ROW - FONT_POINTS) / 2 + 1.5
    for text in picture.texts:
        blf.color(FONT, *text.colour)
        blf.position(FONT, round(x + text.x * scale), round(y + (text.y + baseline) * scale), 0)
        blf.draw(FONT, _shortened(text.words, text.width * scale))


def _shortened(words: str, pixels: float) -> str:
    needed = blf.dimensions(FONT, words)[0]
    if needed <= pixels or not words:
        return words
    letters = int(len(words) * pixels / needed) - 2
    return words[:letters].rstrip(" ,") + "…" if letters >= 3 else ""
