"""Blender's own engines, set up to hand over one frame at a time."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import cv2
import numpy as np

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError

from .preview import Preview, has_textures

PREVIEW_SAMPLES, LIT_SAMPLES = 4, 16
WORKBENCH_SAMPLES = (5, 8, 11, 16, 32)


def start_engine(scene: Any, settings: RenderSettings, own_look: bool, scratch: Path) -> Callable[[], Array]:
    """A function that renders the current frame as (height, width, 3) bytes.

    With `own_look`, a scene that was saved for the chosen engine keeps its samples and shading.
    """
    engine = settings.engine or ("workbench" if has_textures(scene) else "preview")
    if engine == "preview":
        return Preview(scene, settings.size, settings.samples or PREVIEW_SAMPLES)

    render = scene.render
    eevee = "BLENDER_EEVEE_NEXT" if bpy.app.version < (5, 0) else "BLENDER_EEVEE"
    name = {"workbench": "BLENDER_WORKBENCH", "eevee": eevee, "cycles": "CYCLES"}[engine]
    kept, render.engine = own_look and render.engine == name, name
    if engine == "workbench":
        if not kept:
            _show_colours(scene)
        if samples := settings.samples:
            enough = min(WORKBENCH_SAMPLES, key=lambda count: abs(count - samples))
            scene.display.render_aa = "FXAA" if samples == 1 else str(enough)
    elif settings.samples or not kept:
        scene.eevee.taa_render_samples = scene.cycles.samples = settings.samples or LIT_SAMPLES
    picture = scratch / "frame.bmp"
    _write_only(scene, picture)

    def draw() -> Array:
        try:
            bpy.ops.render.render(write_still=True)
        except RuntimeError as error:
            raise KinemeError(f"Blender cannot render with {engine}: {' '.join(str(error).split())}") from error
        # OpenCV cannot open every path that Python can on Windows, so it gets the bytes.
        return cv2.imdecode(np.fromfile(picture, np.uint8), cv2.IMREAD_COLOR_RGB)

    return draw


def _show_colours(scene: Any) -> None:
    meshes = [item.data for item in scene.objects if item.type == "MESH"]
    painted = meshes and all(mesh.color_attributes for mesh in meshes)
    scene.display.shading.color_type = "TEXTURE" if has_textures(scene) else "VERTEX" if painted else "MATERIAL"
    if scene.display.shading.color_type != "MATERIAL":
        # The default light is made for grey clay, and leaves painted skin dark and wet.
        scene.display.shading.studio_light, scene.display.shading.show_specular_highlight = "paint.sl", False


def _write_only(scene: Any, path: Path) -> None:
    """Make a render write the camera's whole view to `path`, and nothing anywhere else."""
    render = scene.render
    if hasattr(render.image_settings, "media_type"):
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format, render.filepath, render.use_persistent_data = "BMP", str(path), True
    render.use_border = render.use_sequencer = render.use_multiview = render.film_transparent = False
    render.use_render_cache = False
    for tree in (*bpy.data.node_groups, getattr(scene, "node_tree", None)):
        for node in tree.nodes if tree else ():
            node.mute |= node.type == "OUTPUT_FILE"
