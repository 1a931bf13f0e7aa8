"""From the panel's controls to the backend's `Direction`."""

from typing import Any

import bpy

from kineme_backend.api.clips import read_timeline
from kineme_backend.api.generation import is_emotion
from kineme_backend.core.errors import KinemeError
from kineme_backend.progress import log
from kineme_backend.synthesis.direction import Cue, Direction, Gesture, Sound

from .controls import DIRECTION, GESTURE, values_of
from .models import scene_model
from .scene.clock import frame_rate, to_seconds
from .scene.markers import NAME_END, addressed_markers, own_markers
from .scene.selection import partners
from .scene.sound import as_sounds, find_strip, is_heard, own_lines, sound_strips, speaker_of


def direction_from(
    controls: Any, scene: bpy.types.Scene, armature: bpy.types.Object, first: int, last: int
) -> Direction:
    """`controls` has the properties of `Feeling` and `Directing`. Time 0 is the frame `first`."""
    if last <= first:
        raise KinemeError(f"the last frame, {last}, must come after the first, {first}")
    blend = f"{controls.emotion}:{1 - controls.blend:.4f}+{controls.blend_with}:{controls.blend:.4f}"
    if controls.timeline == "MARKERS" or controls.marker_gestures:
        _warn_of_strangers(scene)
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
        "audio": lines_of(controls, scene, armature, first) or None,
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
        marked = _marked_emotions(scene, armature)
        ends = [next((later for later, _ in marked if later > frame), max(frame, last + 1)) for frame, _ in marked]
        return [Cue.parse(name, *seconds(frame, end)) for (frame, name), end in zip(marked, ends, strict=True)]
    return []


def _warn_of_strangers(scene: bpy.types.Scene) -> None:
    """A misspelt name, or a character that was renamed, would else lose its markers unnoticed."""
    for frame, _, text in addressed_markers(scene):
        name, *said = NAME_END.split(text, 1)
        if said and (Gesture.parse(said[0], 0) or is_emotion(said[0], scene_model(scene))):
            log.warning("the marker %r at frame %d is left out, since no one character is called %r", text, frame, name)


def _marked_emotions(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[tuple[int, str]]:
    """On one frame, the character's own marker takes the place of everybody's."""
    model, everybody = scene_model(scene), ""
    marked = [(frame, owner, text) for frame, owner, text in addressed_markers(scene) if is_emotion(text, model)]
    if not marked:
        raise KinemeError(f"no marker names an emotion: rename one like joy, sad@2.5 or {armature.name}: joy+fear")
    own = {frame for frame, owner, _ in marked if owner == armature.name}
    return [(frame, text) for frame, owner, text in marked if owner == (armature.name if frame in own else everybody)]


def lines_of(controls: Any, scene: bpy.types.Scene, armature: bpy.types.Object, first: int) -> tuple[Sound, ...]:
    """The character's dialogue. Time 0 is the frame `first`."""
    if controls.dialogue != "SCENE":
        return (Sound(_chosen(controls.audio, "the dialogue's sound file")),) if controls.dialogue == "FILE" else ()
    name, channel = controls.sound_strip, controls.sound_channel
    if name:
        find_strip(scene, name)
    strips = own_lines(scene, armature, name, channel)
    # In a conversation, a character without lines only listens.
    if not strips and not partners(armature, scene):
        if name or channel or any(speaker_of(strip) == armature for strip in sound_strips(scene)):
            raise KinemeError(f"no sound strip of {armature.name} can be heard: unmute one, or choose other lines")
        strips = [one for one in sound_strips(scene) if is_heard(one) and (controls.listening or not speaker_of(one))]
        if not strips:
            raise KinemeError(
                "the scene has no sound strip that is not muted or another character's: "
                "add one in the Video Sequencer, or choose a file"
            )
    return as_sounds(strips, first)


def _gestures(
    controls: Any, scene: bpy.types.Scene, armature: bpy.types.Object, first: int, last: int
) -> list[Gesture]:
    listed = armature.kineme.gestures
    gestures = [Gesture(time=to_seconds(item.frame, scene, first), **values_of(item, GESTURE)) for item in listed]
    markers = own_markers(scene, armature) if controls.marker_gestures else []
    gestures += filter(None, (Gesture.parse(name, to_seconds(frame, scene, first)) for frame, name in markers))
    return [gesture for gesture in gestures if 0 <= gesture.time <= to_seconds(last, scene, first)]


def _chosen(path: str, what: str) -> str:
    if not path:
        raise KinemeError(f"choose {what}")
    return str(bpy.path.abspath(path))
