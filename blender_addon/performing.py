"""Put motion on a character, as a take with its labels."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from kineme_backend.api.analysis import Analysis, analyze
from kineme_backend.api.generation import Performance
from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.settings import LayerSettings
from kineme_backend.synthesis.direction import Direction

from .controls import KEYING, values_of
from .models import model_identity, scene_model
from .noting import follow_notes, relabel
from .relabelling import described
from .revising import direction_text
from .scene.clock import to_frames
from .scene.labels import STORED_TIERS, Labels, clear_labels, keep_labels, show_labels, write_labels
from .scene.layer import Layer, apply_motion, find_layer, is_untouched, own_layer, refresh_layer, still_tweaking
from .scene.takes import add_take, current_take, delete_take, put_aside


def keying_of(armature: bpy.types.Object) -> dict[str, Any]:
    """The character's keying controls. Those never touched follow its layer, which a command may have made."""
    layer = find_layer(armature)
    settings = layer.settings if layer else LayerSettings()
    eyes = bool(armature.get("kineme_character")) if settings.eyes is None else settings.eyes
    settings = replace(settings, eyes=eyes, look_at=settings.look_at or "")
    own = armature.kineme
    found = {
        o.name: getattr(own, o.name) if own.is_property_set(o.name) else getattr(settings, o.field) for o in KEYING
    }
    return found | ({"look_at": own.look_target.name} if own.look_target else {})


def layer_settings(controls: Any, start_frame: int) -> LayerSettings:
    """`controls` has the properties of `Keying`."""
    return LayerSettings(start_frame=start_frame, **values_of(controls, KEYING))


def is_keyed_as(armature: bpy.types.Object, controls: Any) -> bool:
    """Whether the layer has the settings of these controls."""
    layer = find_layer(armature)
    assert layer
    own, wanted = layer.settings, layer_settings(controls, layer.start_frame)
    eyes = bool(armature.get("kineme_character")) if own.eyes is None else own.eyes
    numbers = [(one.neck_share, one.tolerance_deg, one.look_amount) for one in (own, wanted)]
    return (eyes, own.look_at) == (wanted.eyes, wanted.look_at) and np.allclose(numbers[0], numbers[1])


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
        layer = refresh_layer(armature, scene, layer_settings(keying, layer.start_frame), keep_edits=keep_edits)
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
