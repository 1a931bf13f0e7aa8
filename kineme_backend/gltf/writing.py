"""A document as a .gltf, .glb or .vrm file that finds, or holds, all that the original did."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.errors import KinemeError
from ..progress import log
from . import meshopt, uris
from .document import BINARY_CHUNK, CHUNK, HEADER, JSON_CHUNK, MAGIC, Document, Json

IMAGE_TYPES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/ktx2": rb"\xabKTX 20",
    "image/avif": rb"....ftypavi[fs]",
    "image/vnd-ms.dds": rb"DDS ",
}
"""How each kind of image starts. A file that is none of these is never taken in, whatever it is called."""
MAX_BINARY_BYTES = 2**32 - 1


def named_files(document: Document) -> list[Path | None]:
    """The files that the document refers to."""
    return [uris.named_file(entry["uri"], document.path.parent) for entry in _links(document)]


def encode(document: Document, output: Path) -> list[bytes]:
    """The parts of the file `output`. This changes the document.

    A .gltf beside the original shares that one's buffers and images. Any other output takes them in.
    """
    folder, new_folder = document.path.parent, output.resolve().parent
    is_text, is_beside = output.suffix.lower() == ".gltf", folder.resolve() == new_folder
    if not (is_text and is_beside):
        _take_in_images(document, is_text)
    if is_text:
        _embed_buffers(document, keep_links=is_beside)
    else:
        _merge_buffers(document)
    for entry in () if is_beside else _links(document):
        log.warning("%s: does not hold %s, and only refers to it", output, entry["uri"])
        entry["uri"] = uris.moved(entry["uri"], folder, new_folder)
    text = json.dumps(document.json, separators=(",", ":")).encode()
    return [text] if is_text else _binary_parts(document, text)


def _links(document: Document) -> list[Json]:
    """What has its content in another file: buffers, images, and the sounds or light profiles of extensions."""

    def inside(value: Any) -> Iterator[Json]:
        if isinstance(value, dict) and isinstance(value.get("uri"), str):
            yield value
        elif isinstance(value, dict | list):
            for member in value.values() if isinstance(value, dict) else value:
                yield from inside(member)

    entries = inside([document.json.get(kind) for kind in ("buffers", "images", "extensions")])
    return [entry for entry in entries if not uris.is_data(entry["uri"])]


def _take_in_images(document: Document, is_text: bool) -> None:
    for image in document.all("images"):
        if "uri" not in image or (is_text and uris.is_data(image["uri"])):
            continue
        try:
            content = uris.content(image["uri"], document.path.parent) or b""
        except KinemeError:
            continue  # The character still moves without it, and the link stays.
        kind = next((kind for kind, start in IMAGE_TYPES.items() if re.match(start, content, re.DOTALL)), None)
        if kind and is_text:
            image["uri"] = uris.as_data(content, kind)
        elif kind:
            views = document.json.setdefault("bufferViews", [])
            views.append({**document.append(content), "byteLength": len(content)})
            del image["uri"]
            image.update(bufferView=len(views) - 1, mimeType=kind)


def _embed_buffers(document: Document, keep_links: bool) -> None:
    if document.other_chunks:
        raise KinemeError("holds chunks of an extension, which a .gltf has no place for; write .glb")
    for index, entry in enumerate(document.all("buffers")):
        if not (keep_links and "uri" in entry) and (content := document.buffer(index)):
            entry["uri"] = uris.as_data(content)


def _merge_buffers(document: Document) -> None:
    """A binary file holds one buffer, its first. Those without bytes to take in follow it as they are."""
    entries = document.all("buffers")
    held = {index: content for index in range(len(entries)) if (content := document.buffer(index))}
    others = [index for index in range(len(entries)) if index not in held]
    places, merged = {index: (place, 0) for place, index in enumerate(others, 1)}, bytearray()
    for index, content in held.items():
        merged += bytes(-len(merged) % 4)
        places[index] = 0, len(merged)
        merged += content
    views = document.all("bufferViews")
    for view in (*views, *filter(None, map(meshopt.compression, views))):
        view["buffer"], offset = places[view["buffer"]]
        if offset:
            view["byteOffset"] = view.get("byteOffset", 0) + offset
    first = {key: value for key, value in entries[min(held)].items() if key != "uri"} | {"byteLength": len(merged)}
    document.json["buffers"], document.binary = [first, *(entries[index] for index in others)], bytes(merged)


def _binary_parts(document: Document, text: bytes) -> list[bytes]:
    parts = []
    for kind, content in (JSON_CHUNK, text), (BINARY_CHUNK, document.binary or b""), *document.other_chunks:
        padding = (b" " if kind == JSON_CHUNK else b"\0") * (-len(content) % 4)
        parts += [CHUNK.pack(min(len(content) + len(padding), MAX_BINARY_BYTES), kind), content, padding]
    if (length := HEADER.size + sum(map(len, parts))) > MAX_BINARY_BYTES:
        raise KinemeError("is past the 4 GiB that a binary glTF file can hold; write a .gltf beside it")
    return [HEADER.pack(MAGIC, 2, length), *parts]
