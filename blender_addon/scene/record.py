"""What a layer's action keeps in a .blend beside its keys, in one custom property.

Format 1 had `format`, `source`, `times`, `angles`, `settings`, `first_frame`, `last_frame` and `checksum`. Format 2
has no `checksum`, and adds these:

    version            the Kineme that made the motion
    rate, keyed        the frame rate at which it was keyed, and the first and last frame that were
    target, look       the object to look at, and the turn of the head and of the gaze toward it on each frame
    parts, polish      the keys that Kineme set, and the animator's edits of them
    revised, exact     the angles after the notes, and the times at which a note must be met exactly
    results            what each note did
    take, labels       which of the character's takes this is, and its labels before the latest notes
"""

from dataclasses import fields
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from kineme_backend.core.arrays import Array

from .curves import Channel
from .own_keys import Part
from .polish import Polish

FORMAT = 2
Polished = dict[Channel, list[Polish]]


@cache
def kineme_version() -> str:
    try:
        return version("kineme")
    except PackageNotFoundError:
        return "unknown"


def packed(value: Any) -> Any:
    """As a custom property can hold it. An array becomes bytes: a line with its type and shape, and its values."""
    if isinstance(value, dict):
        return {name: packed(item) for name, item in value.items() if item is not None}
    if not isinstance(value, np.ndarray):
        return value
    return f"{' '.join([value.dtype.str, *map(str, value.shape)])}\n".encode() + value.tobytes()


def unpacked(value: Any) -> Any:
    """The arrays cannot be written to."""
    if not isinstance(value, bytes):
        return {name: unpacked(item) for name, item in value.items()} if hasattr(value, "items") else value
    header, _, values = value.partition(b"\n")
    kind, *shape = header.decode().split()
    return np.frombuffer(values, kind).reshape([*map(int, shape)])


def read(record: Any, name: str) -> Any:
    return unpacked(record.get(name))


def write(record: Any, **values: Any) -> None:
    """None removes an entry."""
    for name, value in values.items():
        if name in record:
            del record[name]
        if value is not None:
            record[name] = packed(value)


def _name(channel: Channel) -> str:
    return f"{channel[1]} {channel[0]}"


def _channel(name: str) -> Channel:
    index, _, path = name.partition(" ")
    return path, int(index)


def _values(item: Any) -> dict[str, Any]:
    return {field.name: getattr(item, field.name) for field in fields(item)}


def _in_order(group: dict[str, Any] | None) -> list[Any]:
    return [group[str(number)] for number in range(len(group))] if group else []


def _numbered(items: list[Any]) -> dict[str, Any]:
    return {str(number): item for number, item in enumerate(items)}


def read_keyed(record: Any) -> tuple[list[Part], Polished]:
    parts = [
        Part(**{"solved": part["plain"]} | part | {"channels": tuple(map(_channel, part["channels"].split("\n")))})
        for part in _in_order(read(record, "parts"))
    ]
    polished: Polished = {}
    for one in _in_order(read(record, "polish")):
        polished.setdefault(_channel(one.pop("channel")), []).append(Polish(**{"shown": one["keys"]} | one))
    return parts, polished


def write_keyed(record: Any, parts: list[Part], polished: Polished) -> None:
    def unless(values: Array, same: Array) -> Array | None:
        return None if values is same else values

    own = [
        _values(part) | {"channels": "\n".join(map(_name, part.channels)), "solved": unless(part.solved, part.plain)}
        for part in parts
    ]
    edits = [
        _values(one) | {"channel": _name(channel), "shown": unless(one.shown, one.keys)}
        for channel, polish in polished.items()
        for one in polish
    ]
    write(record, parts=_numbered(own), polish=_numbered(edits))
