"""Put motion on a character, with its labels."""

from dataclasses import replace
from typing import Any

import bpy

from kineme_backend.api.analysis import Analysis, analyze
from kineme_backend.api.generation import Performance
from kineme_backend.api.revision import redo
from kineme_backend.motion import HeadMotion
from kineme_backend.retarget.settings import LayerSettings
from kineme_backend.synthesis.direction import Direction

from .controls import KEYING, values_of
from .models import scene_model
from .scene.clock import to_frames, to_seconds
from .scene.labels import Labels, clear_labels, read_labels, write_labels
from .scene.layer import Layer, apply_motion, find_layer, mute_layer, refresh_layer


def keying_of(armature: bpy.types.Object) -> dict[str, Any]:
    """The character's keying controls. Those never touched follow its layer, which a command may have made."""
    layer = find_layer(armature)
    settings = layer.settings if layer else LayerSettings()
    eyes = bool(armature.get("kineme_character")) if settings.eyes is None else settings.eyes
    settings = replace(settings, eyes=eyes, look_at=settings.look_at or "")
    own = armature.kineme
    return {o.name: getattr(own, o.name) if own.is_property_set(o.name) else getattr(settings, o.field) for o in KEYING}


def layer_settings(controls: Any, start_frame: int) -> LayerSettings:
    """`controls` has the properties of `Keying`."""
    return LayerSettings(start_frame=start_frame, **values_of(controls, KEYING))


def in_frames(found: Analysis | Performance, scene: bpy.types.Scene, zero_frame: float) -> Labels:
    """The labels of a motion whose time 0 is at `zero_frame`."""
    if isinstance(found, Analysis):
        labels = Labels(found.emotion, found.probabilities, found.emotions, found.kinemes, found.movements)
    else:
        labels = Labels(None, {}, found.emotions, found.kinemes, found.gestures)
    return labels.changed(lambda seconds: round(float(to_frames(seconds, scene, zero_frame)), 3))


def put_motion(
    armature: bpy.types.Object, scene: bpy.types.Scene, motion: HeadMotion, settings: LayerSettings
) -> Layer:
    layer = apply_motion(armature, motion, scene, settings)
    clear_labels(armature)
    armature.kineme.auditioning = False
    return layer


def put_labelled(
    armature: bpy.types.Object,
    scene: bpy.types.Scene,
    motion: HeadMotion,
    found: Analysis | Performance,
    settings: LayerSettings,
) -> None:
    layer = put_motion(armature, scene, motion, settings)
    write_labels(armature, in_frames(found, scene, layer.start_frame))


def redo_frames(
    armature: bpy.types.Object, scene: bpy.types.Scene, first: int, last: int, direction: Direction, keying: Any
) -> None:
    """Make these frames of the Kineme layer anew. The direction's time 0 is the layer's first frame."""
    layer = find_layer(armature)
    assert layer
    zero = round(layer.stretched(layer.start_frame))
    start_s, end_s = (to_seconds(frame, scene, zero) for frame in (first, last))
    performance = redo(layer.played(scene, zero), start_s, end_s, direction, scene_model(scene))
    motion = replace(layer.motion, angles=performance.motion.angles)
    refresh_layer(armature, scene, layer_settings(keying, layer.start_frame), motion)
    mute_layer(armature, False)
    armature.kineme.auditioning = False
    old = read_labels(armature) or Labels()
    write_labels(armature, old.spliced(in_frames(performance, scene, zero), first, last))


def refresh(armature: bpy.types.Object, scene: bpy.types.Scene, keying: Any) -> None:
    """Key the layer again. At a new frame rate it takes other frames, and so do its labels."""
    layer, labels = find_layer(armature), read_labels(armature)
    assert layer
    first, last = layer.start_frame, layer.end_frame
    before = layer.stretched(first), layer.stretched(last)
    layer = refresh_layer(armature, scene, layer_settings(keying, first))
    if labels and armature.kineme.labels.on_layer and first < last != layer.end_frame:
        growth = (layer.end_frame - first) / (before[1] - before[0])
        write_labels(armature, labels.changed(lambda frame: first + (frame - before[0]) * growth))


def label(armature: bpy.types.Object, scene: bpy.types.Scene, motion: HeadMotion, first_frame: float) -> Labels:
    """Analyse a motion that begins at `first_frame`, and keep the labels on the character."""
    labels = in_frames(analyze(motion.starting_at(0), scene_model(scene), allow_short=True), scene, first_frame)
    write_labels(armature, labels)
    return labels
