"""What a layer's action keeps in a .blend beside its keys, in one custom property.

Format 1 had `format`, `source`, `times`, `angles`, `settings`, `first_frame`, `last_frame` and `checksum`. Format 2
has no `checksum`, and adds these:

    version            the Kineme that made the motion
    camera             whether the motion was tracked in a picture, and so has no true zero
    rate, keyed        the frame rate at which it was keyed, and the first and last frame that were
    channels           the motion's eyes, blinks, chest and expression, where it has them
    loop               present if it was generated as a loop
    shapes             the action that keys the meshes' shapes
    target, targets    the object to look at, and that of each later look
    look               the turns toward them on each frame
    faithful           whether the rig's constraints were found to pass the keys on as they are
    parts, polish      the keys that Kineme set, and the animator's edits of them
    revised, exact     the angles after the notes, and the times at which a note must be met exactly
    rounds             the angles on the way there, where notes lie near each other
    emotions           those that redo notes name, for the expression
    results            what each note did
    take, labels       which of the character's takes this is, and its labels before the latest notes
"""

from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np

from kineme_backend.motion import HeadMotion

from .curves import Channel
from .own_keys import Part
from .polish import Polish

FORMAT = 2
Polished = dict[Channel, list[Polish]]
_ARRAYS = ("keys", "under", "shown")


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


def write_motion(record: Any, motion: HeadMotion) -> None:
    record["times"], record["angles"] = np.ascontiguousarray(motion.times), motion.angles.ravel()
    record["camera"] = motion.from_camera
    further = {name: getattr(motion, name) for name in ("eyes", "blink", "chest", "expression")}
    write(record, channels={name: values for name, values in further.items() if values is not None} or None)


def _name(channel: Channel) -> str:
    return f"{channel[1]} {channel[0]}"


def _channel(name: str) -> Channel:
    index, _, path = name.partition(" ")
    return path, int(index)


def read_keyed(record: Any) -> tuple[list[Part], Polished]:
    parts = [
        Part(**{"solved": part["plain"]} | part | {"channels": tuple(map(_channel, part["channels"].split("\n")))})
        for _, part in sorted((read(record, "parts") or {}).items(), key=lambda item: int(item[0]))
    ]
    polished: Polished = {}
    if stored := read(record, "polish"):
        table = stored["table"]
        arrays = [np.split(stored[name], table[:-1, 2 + i].cumsum().astype(int)) for i, name in enumerate(_ARRAYS)]
        for name, (start, end), keys, under, shown in zip(
            stored["channels"].split("\n"), table[:, :2].tolist(), *arrays, strict=True
        ):
            polished.setdefault(_channel(name), []).append(Polish(start, end, keys, under, shown))
    return parts, polished


def write_keyed(record: Any, parts: list[Part], polished: Polished) -> None:
    """All the polish is stored in a few arrays, with a table of each one's start, end and lengths."""
    own = [vars(part) | {"channels": "\n".join(map(_name, part.channels))} for part in parts]
    own = [part | {"solved": None} if part["solved"] is part["plain"] else part for part in own]
    write(record, parts={str(number): part for number, part in enumerate(own)}, polish=None)
    if edits := [one for polish in polished.values() for one in polish]:
        stored: dict[str, Any] = {name: np.concatenate([getattr(one, name) for one in edits]) for name in _ARRAYS}
        stored["table"] = np.array([(one.start, one.end, *(len(getattr(one, n)) for n in _ARRAYS)) for one in edits])
        stored["channels"] = "\n".join(_name(channel) for channel, polish in polished.items() for _ in polish)
        write(record, polish=stored)
