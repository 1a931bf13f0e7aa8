"""Put motion on a character, as a take with its labels."""

import json
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from kineme_backend.api.analysis import Analysis, analyze
from kineme_backend.api.generation import Performance
from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.settings import LayerSettings, Look
from kineme_backend.storage.plain import to_plain
from kineme_backend.synthesis.direction import Direction

from .controls import KEYING, values_of
from .models import model_identity, scene_model
from .noting import follow_notes, relabel
from .relabelling import described
from .revising import direction_text
from .scene.clock import frame_rate, to_frames
from .scene.labels import STORED_TIERS, Labels, clear_labels, keep_labels, show_labels, write_labels
from .scene.layer import Layer, apply_motion, find_layer, is_untouched, own_layer, refresh_layer, still_tweaking
from .scene.moved import is_shipped
from .scene.record import write
from .scene.takes import add_take, current_take, delete_take, put_aside


def keying_of(armature: bpy.types.Object) -> dict[str, Any]:
    """The character's keying controls. Those never touched follow its layer, which a command may have made.

    `body` is left out while a shipped character's chest moves only in the takes that have one.
    """
    own, layer = armature.kineme, find_layer(armature)
    settings = _decided(armature, layer.settings if layer else LayerSettings(), layer)
    found = {
        o.name: getattr(own, o.name) if own.is_property_set(o.name) else getattr(settings, o.field) for o in KEYING
    }
    found["look_at"] = own.look_target.name if own.look_target else found["look_at"] or ""
    return {name: value for name, value in found.items() if value is not None}


def _decided(armature: bpy.types.Object, settings: LayerSettings, layer: Layer | None) -> LayerSettings:
    """With the switches that a command left to the take set as they came out."""
    shipped, channels = is_shipped(armature), layer.channels if layer else ()
    eyes = (shipped or "eyes" in channels or "blink" in channels) if settings.eyes is None else settings.eyes
    return replace(
        settings, eyes=eyes, body="chest" in channels if settings.body is None and not shipped else settings.body
    )


def moves_chest(armature: bpy.types.Object) -> bool:
    """What the Chest switch shows."""
    layer = find_layer(armature)
    return bool(keying_of(armature).get("body", layer is None or "chest" in layer.channels))


def _body(controls: Any) -> bool | None:
    """None where an operator was not given it, and where `keying_of` leaves it out."""
    unset = isinstance(controls, bpy.types.Operator) and not controls.properties.is_property_set("body")
    return None if unset else getattr(controls, "body", None)


def to_generate(controls: Any, armature: bpy.types.Object) -> dict[str, Any]:
    """The parts of a `Direction` that say what moves. A take has them even if they are off, for when they go on."""
    return {"eyes": True, "body": True, "expression": is_shipped(armature)}


def layer_settings(controls: Any, start_frame: int, armature: bpy.types.Object) -> LayerSettings:
    """`controls` has the properties of `Keying`."""
    rate_hz, others = frame_rate(bpy.context.scene), [option for option in KEYING if option.name != "body"]
    looks = tuple(
        Look((look.frame - start_frame) / rate_hz, look.target.name if look.target else "", look.amount)
        for look in armature.kineme.looks
    )
    return LayerSettings(start_frame=start_frame, looks=looks, body=_body(controls), **values_of(controls, others))


def is_keyed_as(armature: bpy.types.Object, controls: Any) -> bool:
    """Whether the layer has the settings of these controls."""
    layer = find_layer(armature)
    assert layer

    def rounded(settings: LayerSettings) -> Any:
        """Blender keeps numbers in single precision."""
        return json.loads(json.dumps(to_plain(settings)), parse_float=lambda number: round(float(number), 4))

    own, wanted = _decided(armature, layer.settings, layer), layer_settings(controls, layer.start_frame, armature)
    return rounded(own) == rounded(wanted)


def _labels(found: Analysis | Performance) -> Labels:
    if isinstance(found, Analysis):
        return Labels(found.emotion, found.probabilities, *(getattr(found, tier) for tier in STORED_TIERS))
    return described(Labels(None, {}, found.emotions, found.kinemes, found.gestures), found.motion)


def put_motion(
    armature: bpy.types.Object,
    scene: bpy.types.Scene,
    motion: HeadMotion,
    settings: LayerSettings,
    found: Analysis | Performance | None = None,
) -> Layer:
    """As the layer, with the labels that were `found` for it. The take that the layer played stays in the list."""
    put_aside(armature, scene)
    layer = apply_motion(armature, motion, scene, settings)
    clear_labels(armature)
    armature.kineme.auditioning = False
    if found:
        keep_labels(layer, _labels(found))
        show_labels(armature, layer, _labels(found))
    return layer


def put_take(
    armature: bpy.types.Object,
    scene: bpy.types.Scene,
    motion: HeadMotion,
    settings: LayerSettings,
    name: str,
    found: Analysis | Performance | None = None,
    direction: Direction | None = None,
) -> Layer:
    """As a new take. `direction` is what generated it. The very same motion again takes the last one's place."""
    old, take = find_layer(armature), current_take(armature)
    repeats = (
        old
        and take
        and not take.notes
        and old.start_frame == settings.start_frame
        and np.array_equal(old.original.angles, motion.angles, equal_nan=True)
        and is_untouched(old)
    )
    previous = armature.kineme.previous_take
    layer = put_motion(armature, scene, motion, settings, found)
    write(layer.record, loop=True if direction and direction.loop else None)
    if repeats:
        name, armature.kineme.previous_take = take.name, previous
        delete_take(armature, take)
    add_take(armature, layer, name, *((model_identity(scene), direction_text(direction)) if direction else ()))
    return layer


def refresh(armature: bpy.types.Object, scene: bpy.types.Scene, keying: Any, *, keep_edits: bool = True) -> None:
    """Key the layer again. At a new frame rate it takes other frames, and so do its labels."""
    layer = find_layer(armature)
    assert layer
    muted = layer.muted
    with still_tweaking(armature):
        layer = refresh_layer(
            armature, scene, layer_settings(keying, layer.start_frame, armature), keep_edits=keep_edits
        )
    if not muted and (take := current_take(armature)) and any(note.problem for note in take.notes):
        follow_notes(armature, scene)
    elif armature.kineme.labels.on_layer and "labels" in layer.record:
        relabel(armature, scene)


def label(
    armature: bpy.types.Object, scene: bpy.types.Scene, motion: HeadMotion, first_frame: float, *, on_layer: bool = True
) -> Labels:
    """Analyse a motion that begins at `first_frame`, and keep the labels on the character.

    With `on_layer` they describe the layer, if one plays, and stay with its take.
    """
    labels = _labels(analyze(motion.starting_at(0), scene_model(scene), allow_short=True))
    labels = labels.changed(lambda seconds: round(float(to_frames(seconds, scene, first_frame)), 3))
    if on_layer and not armature.library and (layer := find_layer(armature)) and not layer.muted:
        layer = own_layer(armature, scene)
        keep_labels(layer, in_seconds := labels.changed(layer.time_at))
        show_labels(armature, layer, in_seconds)
    else:
        write_labels(armature, labels)
    return labels
