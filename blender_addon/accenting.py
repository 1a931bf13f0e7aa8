"""Turning a take's accents into notes."""

from dataclasses import replace

import bpy

from kineme_backend.api.accents import accent_notes
from kineme_backend.api.generation import generate
from kineme_backend.core.errors import KinemeError
from kineme_backend.progress import log
from kineme_backend.synthesis.notes.parsing import parse_note

from .controls import Noting, names
from .models import model_identity, scene_model
from .noting import follow_notes, with_sounds_found
from .performing import put_take
from .revising import read_direction
from .scene import stack
from .scene.changes import copied
from .scene.layer import Layer, find_layer
from .scene.notes import fields_of, set_fields
from .scene.record import read, write
from .scene.takes import listed_take

NOTE_FIELDS = (*names(Noting), "start", "end", "mute", "direction", "marker")


def accents_to_notes(armature: bpy.types.Object, scene: bpy.types.Scene) -> int:
    """Add the take again without accents, and with a hit for each before its other notes. Returns how many."""
    take, layer, model = listed_take(armature, scene), find_layer(armature), scene_model(scene)
    assert layer
    direction = with_sounds_found(read_direction(take.direction)[0])
    hits = [fields_of(parse_note(span), 0) for span in accent_notes(direction, model)] if direction.spoken else []
    if not hits:
        raise KinemeError(f"the take {take.name!r} has no accents: generate one that speaks, with Accents above 0")
    if take.model != model_identity(scene):
        raise KinemeError(f"the take {take.name!r} was made with another model: choose that one, or generate again")
    others = [{name: copied(getattr(note, name)) for name in NOTE_FIELDS} for note in take.notes]
    timing, results, plain = _timing(layer), read(layer.record, "results"), replace(direction, accents=0)
    if layer.is_edited:
        log.warning("the keys that you edited by hand stay with the take %r", take.name)
    performance = generate(plain, model)
    layer = put_take(armature, scene, performance.motion, layer.settings, f"{take.name}, hits", performance, plain)
    if timing:
        stack.set_timing(layer.strip, timing)
    # So that each redo keeps the motion that it has.
    write(layer.record, results=results)
    for fields in (*hits, *others):
        set_fields(listed_take(armature, scene).notes.add(), fields)
    follow_notes(armature, scene)
    return len(hits)


def _timing(layer: Layer) -> dict[str, float] | None:
    """Of a strip that was trimmed or stretched, for keys that begin where the layer now does."""
    timing = stack.timing_of(layer.strip)
    moved = {name: timing[name] + layer.shift for name in ("action_frame_start", "action_frame_end")}
    return timing | moved if layer.reshaped else None
