"""A take's notes, between the fields that the panel edits and the backend's notes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from kineme_backend.core.errors import KinemeError
from kineme_backend.synthesis.notes.kinds import GestureNote, Hit, Hold, KinemeNote, Note, Pose, Redo, Scale

from . import stack
from .strip import Layer, find_layer
from .takes import current_take

LASTING = ("SCALE", "HOLD", "REDO")
"""The kinds that need a length. A pose may have one."""
_unfinished: list[None] = []


@contextmanager
def editing() -> Iterator[None]:
    """While several fields are set, the layer does not follow each of them."""
    _unfinished.append(None)
    try:
        yield
    finally:
        _unfinished.pop()


def is_editing() -> bool:
    return bool(_unfinished)


def take_of(item: Any) -> Any:
    return item.id_data.path_resolve(item.path_from_id().rpartition(".")[0])


def _clock(item: Any) -> tuple[float, float]:
    """The frame on which the note's take begins, and its frames a second."""
    take, layer = take_of(item), find_layer(item.id_data)
    if layer and take == current_take(item.id_data):
        return layer.frame_at(0), layer.record["rate"] * layer.strip.scale
    record = take.action.get(stack.LAYER, {}) if take.action else {}
    return record.get("first_frame", 0), record.get("rate", 1)


def frame_of(item: Any, name: str) -> int:
    """`name` is `start` or `end`."""
    first, rate_hz = _clock(item)
    return round(first + getattr(item, name) * rate_hz)


def set_frame(item: Any, name: str, frame: int) -> None:
    """An instant moves as a whole, and one end of a range pushes the other."""
    first, rate_hz = _clock(item)
    seconds, least = (frame - first) / rate_hz, 2 / rate_hz * (item.kind in LASTING)
    with editing():
        if name == "end":
            item.start, item.end = min(item.start, seconds - least), seconds
        else:
            item.start, item.end = seconds, max(item.end, seconds + least) if item.start < item.end else seconds + least


def _typed(number: float) -> float:
    """Blender's single precision makes 0.3 into 0.30000001."""
    return float(str(np.float32(number)))


def read_note(item: Any, layer: Layer) -> Note:
    """On the motion's clock."""
    record = layer.record

    def time(seconds: float) -> float:
        on_frame = round(seconds * record["rate"]) / record["rate"]
        return float(record["times"][0] + (on_frame if np.float32(on_frame) == seconds else _typed(seconds)))

    start, end = time(item.start), time(max(item.start, item.end))
    match item.kind:
        case "SCALE":
            pitch, yaw, roll = map(_typed, item.factors)
            return Scale(start, end, (pitch, yaw, roll))
        case "POSE":
            pitch, yaw, roll = map(_typed, item.pose)
            return Pose(start, end, (pitch, yaw, roll))
        case "HOLD":
            return Hold(start, end)
        case "HIT":
            return Hit(start, end, _typed(item.size))
        case "GESTURE":
            return GestureNote(start, end, item.gesture, _typed(item.size), item.repeats)
        case "KINEME":
            return KinemeNote(
                start, end, int(item.kineme) if item.kineme.isdecimal() else item.kineme or 0, _typed(item.size)
            )
    intensity, seed = None if item.intensity < 0 else _typed(item.intensity), None if item.seed < 0 else item.seed
    return Redo(start, end, item.emotion or None, intensity, seed)


def fields_of(note: Note, zero_s: float) -> dict[str, Any]:
    """The inverse of `read_note`, for a motion whose first sample is at `zero_s`."""
    fields: dict[str, Any] = {"kind": note.kind.upper(), "start": note.start - zero_s, "end": note.end - zero_s}
    match note:
        case Scale():
            fields["factors"] = note.factors
        case Pose():
            fields["pose"] = note.angles
        case Hit():
            fields["size"] = note.size
        case GestureNote():
            fields |= {"gesture": note.name, "size": note.size, "repeats": note.repeats}
        case KinemeNote():
            fields |= {"kineme": str(note.kineme), "size": note.size}
        case Redo():
            if (note.seed or 0) >= 2**31:
                raise KinemeError(f"the seed {note.seed} is too large for Blender; use one below {2**31}")
            own = {"emotion": note.emotion, "intensity": note.intensity, "seed": note.seed}
            fields |= {name: value for name, value in own.items() if value is not None}
    return fields


def set_fields(item: Any, fields: dict[str, Any]) -> None:
    with editing():
        for name, value in fields.items():
            setattr(item, name, value)
