"""What Blender's glTF add-on leaves to us: a file's frame rate, the order of its clips, and the .gltf form."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

HEADER = struct.Struct("<4sIII4s")
"""A .glb starts with its magic, version and length, and the length and type of its JSON chunk."""


def _read(path: Path) -> tuple[dict[str, Any], bytes]:
    """The JSON, and a .glb's binary chunk with that chunk's header."""
    content = path.read_bytes()
    if not content.startswith(b"glTF"):
        return json.loads(content), b""
    end = HEADER.size + HEADER.unpack_from(content)[3]
    return json.loads(content[HEADER.size : end]), content[end:]


def key_rate(path: Path) -> float | None:
    """Keys a second on the densest curve of the first clip, where they are dense enough to be its frames."""
    try:
        document = _read(path)[0]
        inputs = [document["accessors"][sampler["input"]] for sampler in document["animations"][0]["samplers"]]
        times = max(inputs, key=lambda accessor: accessor["count"])
        rate = float((times["count"] - 1) / (times["max"][0] - times["min"][0]))
    except (LookupError, ValueError, TypeError, ZeroDivisionError, RecursionError, struct.error):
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


def finish(exported: Path, output: Path, first_clip: str) -> None:
    """Write a .glb again in the form of `output`'s suffix, with one clip first: players start that one."""
    document, binary = _read(exported)
    document.get("animations", []).sort(key=lambda clip: clip.get("name") != first_clip)
    if output.suffix.lower() == ".gltf":
        document["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(binary[8:]).decode()
        output.write_text(json.dumps(document))
    else:
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        output.write_bytes(
            HEADER.pack(b"glTF", 2, HEADER.size + len(text + binary), len(text), b"JSON") + text + binary
        )
