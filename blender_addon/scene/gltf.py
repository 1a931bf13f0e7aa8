"""What Blender's glTF add-on leaves to us: a file's frame rate."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from kineme_backend.core.errors import KinemeError
from kineme_backend.gltf.accessors import Accessors
from kineme_backend.gltf.clips import read_clips
from kineme_backend.gltf.document import opened


def key_rate(path: Path) -> float | None:
    """That of the first clip, where its keys are dense enough to be its frames."""
    # If the file cannot be read, the importer will say what is wrong with it.
    with suppress(KinemeError), opened(path) as document:
        return next((clip.rate_hz for clip in read_clips(Accessors(document))), None)
    return None


@contextmanager
def true_seconds(scene: Any) -> Iterator[None]:
    """The add-on multiplies `fps` by `fps_base` where it should divide."""
    base = scene.render.fps_base
    scene.render.fps_base = 1 / base
    try:
        yield
    finally:
        scene.render.fps_base = base
