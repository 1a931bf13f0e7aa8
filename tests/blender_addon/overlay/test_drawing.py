from types import SimpleNamespace

import bpy
import gpu
import numpy as np
from kineme_blender.overlay.drawing import draw_overlay
from kineme_blender.render.canvas import Canvas
from kineme_blender.scene.labels import Labels, write_labels
from mathutils import Matrix

from kineme_backend.spans import Span

WIDTH, HEIGHT, SIDEBAR = 900, 200, 280


def view_context():
    """A 3D view with its sidebar open, which Blender as a module does not have."""
    sidebar = SimpleNamespace(type="UI", x=WIDTH - SIDEBAR, width=SIDEBAR)
    return SimpleNamespace(
        scene=bpy.context.scene,
        area=SimpleNamespace(regions=[sidebar]),
        region=SimpleNamespace(x=0, width=WIDTH),
        preferences=SimpleNamespace(system=SimpleNamespace(ui_scale=1)),
    )


def drawn(canvas, armature):
    with canvas.drawing((0, 0, 0, 1)), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(
            Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal((2 / WIDTH, 2 / HEIGHT, 1, 1))
        )
        draw_overlay(view_context(), armature)
    return canvas.pixels[..., :3].astype(int)


def test_the_strip_scrolls_with_the_playhead_and_keeps_clear_of_the_sidebar(hero):
    canvas, starts = Canvas(WIDTH, HEIGHT), []
    write_labels(hero, Labels(emotions=[Span(50, 60, "anger")]))
    for bpy.context.scene.frame_current in 30, 42, 55:
        pixels = drawn(canvas, hero)
        starts.append(np.flatnonzero((pixels[..., 0] > pixels[..., 2] + 60).any(axis=0))[0])
        lettered = (pixels[45:, 445:] > 200).all(axis=2).any()
        assert lettered == (bpy.context.scene.frame_current == 55) and not pixels[:, -SIDEBAR:].any()
    assert abs(starts[0] - starts[1] - 80) <= 1
