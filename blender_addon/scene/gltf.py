"""What Blender's glTF add-on leaves to us: a file's frame rate."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kineme_backend.errors import KinemeError
from kineme_backend.gltf.document import opened


def key_rate(path: Path) -> float | None:
    """Keys a second on the densest curve of the first clip, where they are dense enough to be its frames."""
    try:
        with opened(path) as document:
            samplers = document.item("animations", 0)["samplers"]
            inputs = [document.item("accessors", sampler["input"]) for sampler in samplers]
            times = max(inputs, key=lambda accessor: accessor["count"])
            rate = float((times["count"] - 1) / (times["max"][0] - times["min"][0]))
    except (KinemeError, ZeroDivisionError):
        return None  # It has no clip, or the importer will say what is wrong with it.
    return (round(rate) if abs(rate - round(rate)) < 1e-4 * rate else rate) if 10 <= rate <= 1000 else None


@contextmanager
def true_seconds(scene: Any) -> Iterator[None]:
    """The add-on multiplies `fps` by `fps_base` where it should divide."""
    base = scene.render.fps_base
    scene.render.fps_base = 1 / base
    try:
        yield
    finally:
        scene.render.fps_base = base
