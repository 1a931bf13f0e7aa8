"""Setting up a conversation among a scene's characters."""

from collections.abc import Mapping, Sequence
from uuid import uuid4

import bpy

from kineme_backend.api.generation import is_emotion
from kineme_backend.core.errors import KinemeError
from kineme_backend.progress import log
from kineme_backend.synthesis.direction import Gesture

from .casting import Line, guess_speakers
from .generating import Request, generate_takes, panel_controls
from .models import scene_model
from .scene.cast import different_seeds, looks_follow_lines
from .scene.changes import Change, all_or_nothing
from .scene.clock import to_frames
from .scene.facing import turned_toward
from .scene.markers import addressed_markers
from .scene.obstacles import obstacle
from .scene.sound import (
    all_strips,
    channel_of,
    find_strip,
    heard_frames,
    is_heard,
    lineage,
    own_lines,
    sound_strips,
    speaker_of,
)

AFTER_LAST_LINE_S = 1.0


def speakers(scene: bpy.types.Scene, cast: Sequence[bpy.types.Object]) -> dict[str, str]:
    """The name of the character who has each strip now, by the strip's name."""
    found: dict[str, str] = {}
    for armature in (one for one in cast if not one.kineme.listening):
        lines = own_lines(scene, armature, armature.kineme.sound_strip, armature.kineme.sound_channel)
        found |= {strip.name: armature.name for strip in lines}
    return found


def guess(scene: bpy.types.Scene, cast: Sequence[bpy.types.Object]) -> dict[str, str]:
    """A speaker's name, or none, for each strip that is heard and is not an outsider's."""
    known = speakers(scene, cast)
    strips = [s for s in sound_strips(scene) if s.name in known or (is_heard(s) and not speaker_of(s))]
    lines = [
        Line(
            (
                strip.name,
                bpy.path.basename(strip.sound.filepath),
                *(meta.name for meta in lineage(strip)[1:]),
                *(channel_of(one).name for one in lineage(strip) if channel_of(one).name != f"Channel {one.channel}"),
            ),
            (strip.parent_meta() and strip.parent_meta().name, strip.channel),
            known.get(strip.name),
        )
        for strip in strips
    ]
    found = guess_speakers(lines, [armature.name for armature in cast])
    return {strip.name: speaker or "" for strip, speaker in zip(strips, found, strict=True)}


def has_own_looks(armature: bpy.types.Object) -> bool:
    return bool(armature.kineme.looks) and not looks_follow_lines(armature)


def set_up(
    scene: bpy.types.Scene,
    cast: Sequence[bpy.types.Object],
    lines: Mapping[str, str],
    *,
    turn: bool,
    fit_scene: bool,
    replace_looks: bool,
) -> None:
    """Generate a take for each of the cast. `lines` gives a speaker's name, or none, for strips by their names."""
    if len(cast) < 2:
        raise KinemeError("a conversation takes two characters or more: add one, or select them")
    for armature in cast:
        if reason := obstacle(armature):
            raise KinemeError(reason)
    with all_or_nothing() as change:
        _give_lines(scene, cast, lines, change)
        key = uuid4().hex
        for armature, seed in zip(cast, different_seeds(cast, scene), strict=True):
            change(armature.kineme, conversation=key, seed=seed, dialogue="SCENE", listening=False)
            _use_own_markers(scene, armature, change)
            if replace_looks or not has_own_looks(armature):
                change(armature.kineme, planned_looks=len(armature.kineme.looks))
            else:
                log.info("%s keeps the looks that you edited", armature.name)
        if not (spoken := speakers(scene, cast)):
            raise KinemeError("nobody has a line: add sound strips in the Video Sequencer, and give each its speaker")
        if (
            fit_scene
            and (end := max(heard_frames(all_strips(scene)[name])[1] for name in spoken)) > scene.frame_end + 1
        ):
            change(scene, frame_end=round(to_frames(AFTER_LAST_LINE_S, scene, end)))
        for armature, rotation in turned_toward(cast) if turn else ():
            change(armature, **rotation)
        generate_takes([Request(armature, panel_controls(armature, scene)) for armature in cast], scene)


def leave(armature: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """It keeps its lines, its takes and any looks that were edited."""
    panel = armature.kineme
    if looks_follow_lines(armature):
        panel.looks.clear()
    if panel.dialogue == "SCENE" and not speakers(scene, [armature]):
        panel.dialogue = "NONE"
    panel.conversation, panel.planned_looks = "", -1


def _give_lines(
    scene: bpy.types.Scene, cast: Sequence[bpy.types.Object], lines: Mapping[str, str], change: Change
) -> None:
    """A channel, a meta strip or a named strip stays a character's for as long as all of it is theirs."""
    characters, strips, before = {one.name: one for one in cast}, all_strips(scene), speakers(scene, cast)
    wanted = before | {name: speaker if speaker in characters else "" for name, speaker in lines.items()}
    losers = [characters[speaker] for name, speaker in before.items() if wanted[name] != speaker]
    for armature in {*losers, *(one for one in cast if one.kineme.listening)}:
        change(armature.kineme, sound_strip="", sound_channel=0)
        for meta in (one for one in strips if one.type == "META" and one.kineme_speaker == armature):
            change(meta, kineme_speaker=None)
    kept = speakers(scene, cast)
    for name in (name for name, speaker in wanted.items() if kept.get(name, "") != speaker):
        change(find_strip(scene, name), kineme_speaker=characters.get(wanted[name]))


def _use_own_markers(scene: bpy.types.Scene, armature: bpy.types.Object, change: Change) -> None:
    """A marker with the character's name is meant to direct it."""
    panel, own = armature.kineme, [text for _, owner, text in addressed_markers(scene) if owner == armature.name]
    if panel.timeline == "NONE" and any(is_emotion(text, scene_model(scene)) for text in own):
        change(panel, timeline="MARKERS")
    if any(Gesture.parse(text, 0) for text in own):
        change(panel, marker_gestures=True)
