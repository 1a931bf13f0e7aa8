"""A character's takes. Each is the action of a layer, with its notes, and the layer's strip plays one of them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from kineme_backend.core.errors import KinemeError

from . import curves, stack
from .format_1 import OLD_VERSION
from .labels import clear_labels, keep_labels, read_labels
from .layer import Layer, find_layer, follow_layer, own_layer, play_action, remove_layer
from .obstacles import obstacle, protection
from .record import FORMAT, read, write, write_motion
from .shapes import discard_unused


def current_take(armature: Any) -> Any:
    """The take that the layer plays, if any. It is known by a key, since Blender may copy its action with the rig."""
    layer = find_layer(armature)
    key = layer and layer.action[stack.LAYER].get("take")
    return next((take for take in armature.kineme.takes if take.key == key), None)


def find_take(armature: Any, name: str) -> Any:
    takes = armature.kineme.takes
    if take := next((take for take in takes if take.name == name), None):
        return take
    raise KinemeError(f"{armature.name} has no take named {name!r}; it has {', '.join(repr(t.name) for t in takes)}")


def other_take(armature: Any) -> Any:
    """The take that played before the current one, or else the latest of the others, if there is any."""
    others = [take for take in armature.kineme.takes if take != current_take(armature) and take.action]
    return next((take for take in others if take.key == armature.kineme.previous_take), others[-1] if others else None)


def free_name(armature: Any, wanted: str, take: Any = None) -> str:
    taken = {other.name for other in armature.kineme.takes if other != take}
    names = (f"{wanted} ({number})" if number > 1 else wanted for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def add_take(armature: Any, layer: Layer, name: str, model: str = "", direction: str = "") -> Any:
    """List the layer as a new take."""
    name, take = free_name(armature, name), armature.kineme.takes.add()
    take.name, take.key, take.action = name, uuid4().hex, layer.action
    take.version, take.model, take.direction = layer.record["version"], model, direction
    write(layer.record, take=take.key)
    armature.kineme.auditioning = False
    return take


def listed_take(armature: Any, scene: Any) -> Any:
    """The layer's take. A layer that an earlier version or a command made becomes one here."""
    if take := current_take(armature):
        take.action = find_layer(armature).action  # type: ignore[union-attr]
        return take
    layer = own_layer(armature, scene)
    record = layer.record
    if "revised" in record:
        # The strip was given another character's action, whose notes did not come with it.
        _merge_notes(layer)
    if armature.kineme.labels.on_layer and "labels" not in record:
        # Format 1 kept a layer's labels on the character. Under a later layer, those are another take's.
        if record["version"] == OLD_VERSION and (labels := read_labels(armature, muted=True)):
            keep_labels(layer, labels.changed(layer.time_at))
        else:
            clear_labels(armature)
    source = record["source"]
    return add_take(armature, layer, "Take" if source.startswith("the ") else source)


def _merge_notes(layer: Layer) -> None:
    """Make what the notes did a part of the motion."""
    record, parts = layer.record, read(layer.record, "parts")
    write_motion(record, layer.motion)
    for part in parts.values():
        part |= {"plain": part.pop("solved", part["plain"]), "plain_keys": part.get("keys")}
    write(record, parts=parts, revised=None, rounds=None, results=None, labels=None)


def put_aside(armature: Any, scene: Any) -> None:
    """Before the layer plays something else, or goes: keep it as a take, unless it only shows a kineme."""
    layer, settings = find_layer(armature), armature.kineme
    if layer and (current_take(armature) or not (settings.auditioning or settings.stand_in_for)):
        take = listed_take(armature, scene)
        take.timing, armature.kineme.previous_take = json.dumps(stack.timing_of(layer.strip)), take.key


def play_take(armature: Any, scene: Any, take: Any) -> Layer:
    if not take.action or stack.LAYER not in take.action:
        raise KinemeError(f"the action of the take {take.name!r} has been deleted; undo that, or delete the take")
    if take.action[stack.LAYER]["format"] > FORMAT:
        raise KinemeError(f"the take {take.name!r} was made by a newer Kineme; update Kineme to work on it")
    if reason := obstacle(armature):
        raise KinemeError(reason)
    key, previous = take.key, armature.kineme.previous_take
    put_aside(armature, scene)
    if armature.kineme.previous_take == key:
        armature.kineme.previous_take = previous
    take = next(take for take in armature.kineme.takes if take.key == key)
    layer = play_action(armature, scene, take.action)
    if take.timing:
        stack.set_timing(layer.strip, json.loads(take.timing))
        follow_layer(armature)
    armature.kineme.auditioning = False
    return layer


@contextmanager
def own_items() -> Iterator[None]:
    """Blender refuses to remove or move an item that a library override has from its library."""
    try:
        yield
    except (TypeError, RuntimeError):
        raise KinemeError("this comes with the linked character; change it in that character's own file") from None


def delete_take(armature: Any, take: Any) -> None:
    """With the layer, if that plays it."""
    takes, playing = armature.kineme.takes, take == current_take(armature)
    if playing and (reason := protection(armature)):
        raise KinemeError(reason)
    action = find_layer(armature).action if playing else take.action  # type: ignore[union-attr]
    with own_items():
        takes.remove(takes[:].index(take))
    if playing:
        remove_layer(armature, keep_edits=False)
    elif action:
        curves.discard(action)
    discard_unused()
