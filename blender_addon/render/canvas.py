"""Drawing with Blender's `gpu` module where there is no window, and reading the result."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import bpy
import gpu
import numpy as np

from kineme_backend.core.arrays import Array


@cache
def start_gpu() -> None:
    if hasattr(gpu, "init"):
        gpu.init()
        return

    # Blender 4.5 makes its context at the first render. An engine that does nothing has no shaders to compile.
    class Idle(bpy.types.RenderEngine):
        bl_idname = bl_label = "KINEME_IDLE"
        bl_use_gpu_context = True

        def render(self, depsgraph: Any) -> None:
            pass

    bpy.utils.register_class(Idle)
    scene, lens = bpy.data.scenes.new("Idle"), bpy.data.cameras.new("Idle")
    scene.camera = bpy.data.objects.new("Idle", lens)
    scene.render.engine, scene.render.resolution_percentage = Idle.bl_idname, 1
    bpy.ops.render.render(scene=scene.name)
    bpy.data.batch_remove([scene.camera, lens, scene])
    bpy.utils.unregister_class(Idle)


class Canvas:
    """`pixels` is (height, width, 4) bytes, bottom row first, and holds what was last drawn."""

    def __init__(self, width: int, height: int) -> None:
        start_gpu()
        self._target = gpu.types.GPUOffScreen(width, height)
        self._buffer = gpu.types.Buffer("UBYTE", height * width * 4)
        self.pixels: Array = np.asarray(self._buffer).reshape(height, width, 4)

    @contextmanager
    def drawing(self, background: tuple[float, ...]) -> Iterator[None]:
        with self._target.bind():
            frame = gpu.state.active_framebuffer_get()
            gpu.state.depth_mask_set(True)
            frame.clear(color=background, depth=1.0)
            yield
            frame.read_color(0, 0, self._target.width, self._target.height, 4, 0, "UBYTE", data=self._buffer)
