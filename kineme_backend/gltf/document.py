"""A glTF file as it is stored: its JSON, kept whole so that unknown extensions survive, and its buffers."""

import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import KinemeError, naming
from ..core.files import reading
from . import uris

Json = dict[str, Any]
HEADER = struct.Struct("<4sII")
"""A binary file's magic, version and length."""
CHUNK = struct.Struct("<I4s")
"""A chunk's length and type."""
MAGIC, JSON_CHUNK, BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"


@dataclass(eq=False)
class Document:
    """`binary` is a .glb's own buffer, and `other_chunks` are those of its extensions, with their types."""

    path: Path
    json: Json
    binary: bytes | None = None
    other_chunks: list[tuple[bytes, bytes]] = field(default_factory=list)
    _buffers: dict[int, bytes | None] = field(default_factory=dict)

    def all(self, kind: str) -> list[Json]:
        return list(self.json.get(kind) or ())

    def item(self, kind: str, index: int) -> Json:
        """Such as `item("nodes", 3)`."""
        items: list[Json] = self.json.get(kind) or []
        if not 0 <= index < len(items):
            raise ValueError(f"it refers to {kind}[{index}], which it does not have")
        return items[index]

    def buffer(self, index: int) -> bytes | None:
        """None for one that has no bytes, or has them where a file may not reach."""
        if index not in self._buffers:
            entry = self.item("buffers", index)
            own = self.binary if index == 0 else None
            content = uris.content(entry["uri"], self.path.parent) if "uri" in entry else own
            if content is not None and len(content) < entry["byteLength"]:
                raise ValueError(f"buffers[{index}] is cut short")
            self._buffers[index] = content and content[: entry["byteLength"]]
        return self._buffers[index]

    def span(self, view: Json) -> memoryview:
        """The bytes that a buffer view covers."""
        content, start = self.buffer(view["buffer"]), view.get("byteOffset", 0)
        if content is None:
            if not (uri := self.item("buffers", view["buffer"]).get("uri")):
                raise ValueError("its binary data is missing")
            raise KinemeError(
                f"its data is in {uri!r}, outside its own folder; put that beside it, and correct the uri"
            )
        if not 0 <= start <= start + view["byteLength"] <= len(content):
            raise ValueError("a buffer view reaches past its buffer")
        return memoryview(content)[start : start + view["byteLength"]]

    def append(self, content: bytes) -> Json:
        """Store these bytes after all others, and return where a buffer view finds them. No other file changes."""
        buffers = self.json.setdefault("buffers", [])
        # A buffer without a URI is ours to extend: a .glb's own, or one that was added here.
        index = next((i for i, entry in enumerate(buffers) if "uri" not in entry and self.buffer(i)), len(buffers))
        if index == len(buffers):
            buffers.append({})
            self._store(index, b"")
        old = self.buffer(index) or b""
        start = len(old) + -len(old) % 4
        self._store(index, old.ljust(start, b"\0") + content)
        return {"buffer": index, "byteOffset": start}

    def cut_off(self, view: Json) -> None:
        """Undo the `append` that this buffer view covers, if nothing was stored after it."""
        index, start, buffers = view["buffer"], view.get("byteOffset", 0), self.json["buffers"]
        if start + view["byteLength"] != buffers[index]["byteLength"]:
            return
        if start and "uri" not in buffers[index]:
            self._store(index, (self.buffer(index) or b"")[:start])
        elif not start and index == len(buffers) - 1 and all(v["buffer"] != index for v in self.all("bufferViews")):
            buffers.pop()
            self._buffers.pop(index, None)

    def _store(self, index: int, content: bytes) -> None:
        self._buffers[index], self.json["buffers"][index]["byteLength"] = content, len(content)


@contextmanager
def opened(path: Path) -> Iterator[Document]:
    """The file's document. Whatever the block finds wrong with it becomes one line that names the file."""
    with reading(path):
        content = path.read_bytes()
    try:
        with naming(path), np.errstate(all="ignore"):
            yield _parse(path, content)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError, struct.error) as error:
        reason = f"the property {error} is missing" if isinstance(error, KeyError) else error
        raise KinemeError(f"{path}: cannot be read as glTF: {reason}; export it again") from error


def _parse(path: Path, content: bytes) -> Document:
    if not content:
        raise KinemeError("is empty; save or copy it again")
    (_, text), *chunks = _chunks(content) if content.startswith(MAGIC) else [(JSON_CHUNK, content)]
    binary = chunks.pop(0)[1] if chunks and chunks[0][0] == BINARY_CHUNK else None
    # Some exporters pad the text with zeros.
    root = json.loads(text.rstrip(b"\0"))
    if not (isinstance(root, dict) and str(root["asset"]["version"]).startswith("2")):
        raise ValueError("it is not glTF 2")
    return Document(path, root, binary, chunks)


def _chunks(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    _, version, length = HEADER.unpack_from(content)
    if version != 2:
        raise ValueError("it is not glTF 2")
    end = HEADER.size
    while end + CHUNK.size <= min(length, len(content)):
        size, kind = CHUNK.unpack_from(content, end)
        start, end = end + CHUNK.size, end + CHUNK.size + size
        if end > len(content):
            raise ValueError("it is cut short")
        yield kind, content[start:end]
