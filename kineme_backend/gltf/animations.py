"""Adding a clip to a document, and taking one of ours out again."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from .accessors import COMPONENTS, FLOAT, WIDTHS
from .clips import RECORD, Channel, Record
from .curves import Curve
from .document import Document, Json

TYPES = {"rotation": "VEC4", "translation": "VEC3", "weights": "SCALAR"}
VIEW = "Kineme keys"
"""The name of the one buffer view that holds a new clip's keys."""


def add_clip(document: Document, name: str, channels: Sequence[Channel], record: Record) -> None:
    """As the first, which is the one that players start. A channel without new keys shares the accessors it had."""
    keys = _Keys(document)
    samplers = [c.sampler | keys.sampler(c.keys, c.sampler, c.target[1]) if c.keys else c.sampler for c in channels]
    entries = [channel.entry | {"sampler": index} for index, channel in enumerate(channels)]
    animation = {"name": name, "channels": entries, "samplers": samplers, "extras": {RECORD: record._asdict()}}
    document.json["animations"] = [animation, *document.all("animations")]
    view = {"name": VIEW, **document.append(bytes(keys.content)), "byteLength": len(keys.content)}
    document.json["bufferViews"] = [*document.all("bufferViews"), view]


class _Keys:
    """Accessors for the buffer view that the document gets next."""

    def __init__(self, document: Document) -> None:
        self.document, self.content = document, bytearray()
        self._inputs: dict[bytes, int] = {}

    def sampler(self, curve: Curve, old: Json, path: str) -> Json:
        """`old` is the sampler that the values came from, or is empty for keys of ours on the property `path`."""
        like: Json = {"type": TYPES.get(path), "componentType": FLOAT}
        like = self.document.item("accessors", old["output"]) if old else like
        # Whole numbers, such as a node's visibility, must stay so.
        component = FLOAT if like.get("normalized") else like["componentType"]
        # Far into a clip, single precision can no longer tell close keys apart.
        times, rows = np.unique(curve.times.astype("<f4"), return_index=True)
        if (stamp := times.tobytes()) not in self._inputs:
            self._inputs[stamp] = self._add(times, "SCALAR", FLOAT, min=times[:1].tolist(), max=times[-1:].tolist())
        output = self._add(curve.values[rows], like["type"], component)
        return {
            "input": self._inputs[stamp],
            "output": output,
            "interpolation": "STEP" if curve.is_stepped else "LINEAR",
        }

    def _add(self, values: Array, shape: str, component: int, **bounds: list[float]) -> int:
        accessors = self.document.json.setdefault("accessors", [])
        place = {"bufferView": len(self.document.json.get("bufferViews", ())), "byteOffset": len(self.content)}
        accessors.append(
            place | {"componentType": component, "type": shape, "count": values.size // WIDTHS[shape]} | bounds
        )
        self.content += values.astype(COMPONENTS[component]).tobytes()
        self.content += bytes(-len(self.content) % 4)
        return len(accessors) - 1


def remove_clip(document: Document, index: int, kept: Sequence[Channel]) -> None:
    """Its keys go too where they are the file's last, so that a file does not grow each time that a clip is redone."""
    removed = _accessors(document.json["animations"].pop(index)["samplers"])
    views, accessors = document.all("bufferViews"), document.all("accessors")
    own = [place for place, accessor in enumerate(accessors) if accessor.get("bufferView") == len(views) - 1]
    samplers = [sampler for animation in document.all("animations") for sampler in animation["samplers"]]
    needed = _accessors([*samplers, *(channel.sampler for channel in kept if channel.sampler)])
    is_last = own and own == list(range(own[0], len(accessors))) and views[-1].get("name") == VIEW
    if is_last and removed.issuperset(own) and needed.isdisjoint(own):
        del document.json["accessors"][own[0] :]
        document.cut_off(document.json["bufferViews"].pop())


def _accessors(samplers: Sequence[Json]) -> set[int]:
    return {sampler[role] for sampler in samplers for role in ("input", "output")}
