"""From the panel's controls to the backend's `Direction`."""

from typing import Any

import bpy

from kineme_backend.api.clips import read_timeline
from kineme_backend.api.generation import is_emotion
from kineme_backend.core.errors import KinemeError
from kineme_backend.synthesis.direction import Cue, Direction, Gesture, Sound

from .controls import DIRECTION, GESTURE, values_of
from .models import scene_model
from .scene.clock import frame_rate, to_seconds
from .scene.markers import own_markers
from .scene.sound import scene_sounds


def direction_from(
    controls: Any, scene: bpy.types.Scene, armature: bpy.types.Object, first: int, last: int
) -> Direction:
    """`controls` has the properties of `Feeling` and `Directing`. Time 0 is the frame `first`."""
    if last <= first:
        raise KinemeError(f"the last frame, {last}, must come after the first, {first}")
    blend = f"{controls.emotion}:{1 - controls.blend:.4f}+{controls.blend_with}:{controls.blend:.4f}"
    if controls.timeline == "FILE":
        file = _chosen(controls.timeline_file, "the span file of the emotion changes")
        cues, gestures, sequence = read_timeline(file, scene_model(scene))
    else:
        cues, gestures, sequence = tuple(_timeline(controls, scene, armature, first, last)), (), ()
    from_scene: dict[str, Any] = {
        "emotion": blend if controls.blend_with else controls.emotion,
        "seconds": to_seconds(last + 1, scene, first),
        "fps": frame_rate(scene),
        "timeline": cues,
        "sequence": sequence,
        "audio": _sounds(controls, scene, first),
        "listening": controls.listening and controls.dialogue != "NONE",
        "gestures": (*gestures, *_gestures(controls, scene, armature, first, last)),
    }
    return Direction(**values_of(controls, DIRECTION) | from_scene)


def _timeline(controls: Any, scene: bpy.types.Scene, armature: bpy.types.Object, first: int, last: int) -> list[Cue]:
    def seconds(start: int, end: int) -> tuple[float, float]:
        return to_seconds(start, scene, first), to_seconds(end, scene, first)

    if controls.timeline == "LIST":
        cues = armature.kineme.cues
        if backward := next((cue for cue in cues if cue.frame_end < cue.frame_start), None):
            raise KinemeError(f"in the list, {backward.emotion} ends before its start at frame {backward.frame_start}")
        return [Cue(*seconds(cue.frame_start, cue.frame_end + 1), cue.emotion, cue.intensity) for cue in cues]
    if controls.timeline == "MARKERS":
        model = scene_model(scene)
        marked = [(frame, name) for frame, name in own_markers(scene) if is_emotion(name, model)]
        if not marked:
            raise KinemeError("no marker names an emotion: rename one like joy, joy+fear or sad@2.5")
        ends = [next((later for later, _ in marked if later > frame), max(frame, last + 1)) for frame, _ in marked]
        return [Cue.parse(name, *seconds(frame, end)) for (frame, name), end in zip(marked, ends, strict=True)]
    return []


def _sounds(controls: Any, scene: bpy.types.Scene, first: int) -> tuple[Sound, ...] | None:
    if controls.dialogue == "SCENE":
        return scene_sounds(scene, controls.sound_strip, first)
    return (Sound(_chosen(controls.audio, "the dialogue's sound file")),) if controls.dialogue == "FILE" else None


def _gestures(
    controls: Any, scene: bpy.types.Scene, armature: bpy.types.Object, first: int, last: int
) -> list[Gesture]:
    listed = armature.kineme.gestures
    gestures = [Gesture(time=to_seconds(item.frame, scene, first), **values_of(item, GESTURE)) for item in listed]
    markers = own_markers(scene) if controls.marker_gestures else []
    gestures += filter(None, (Gesture.parse(name, to_seconds(frame, scene, first)) for frame, name in markers))
    return [gesture for gesture in gestures if 0 <= gesture.time <= to_seconds(last, scene, first)]


def _chosen(path: str, what: str) -> str:
    if not path:
        raise KinemeError(f"choose {what}")
    return str(bpy.path.abspath(path))
