"""Giving notes on the character's take, and keeping its layer and labels in step with them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from kineme_backend.api.accompanying import rounds_of
from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.model import Model, load_model
from kineme_backend.progress import log
from kineme_backend.spans import Span
from kineme_backend.synthesis.direction import Direction, Sound
from kineme_backend.synthesis.notes.kinds import GestureNote, Hit, Note, Pose, Redo
from kineme_backend.synthesis.notes.parsing import describe, is_note, parse_label

from .models import scene_model
from .relabelling import relabelled
from .revising import Listed, Revised, Sources, read_direction, revise
from .scene.labels import clear_labels, kept_labels, show_labels
from .scene.layer import Layer, find_layer, revise_layer, still_tweaking
from .scene.markers import own_markers
from .scene.notes import LASTING, fields_of, frame_of, read_note, set_fields, set_frame, take_of
from .scene.record import read, write
from .scene.sampling import head_on
from .scene.sound import sound_file
from .scene.takes import current_take, listed_take, own_items, play_take

LENGTH_S = 2.0
"""Of a new note that needs a length and is given none."""
END_MARKER = "end"
MET_DEG = 0.02


def _layer(armature: bpy.types.Object) -> Layer:
    layer = find_layer(armature)
    assert layer
    return layer


def _model(scene: bpy.types.Scene) -> Model:
    try:
        return scene_model(scene)
    except KinemeError as error:
        log.warning("%s; the shipped model is used in its place", error)
        return load_model()


def with_sounds_found(direction: Direction) -> Direction:
    """With each packed sound at the place that it has in this session."""

    def found(sounds: Iterable[Sound]) -> tuple[Sound, ...]:
        return tuple(replace(sound, path=sound_file(Path(sound.path))) for sound in sounds)

    return replace(direction, audio=found(direction.sounds), heard=found(direction.heard))


def _with_files(direction: Direction) -> Direction:
    """Without the sounds and the table that have gone since it was given."""
    direction = with_sounds_found(direction)
    if gone := [path for path in direction.files if not path.exists()]:
        log.warning("%s: no such file, so the new motion is made without it", gone[0])
    own, heard = (
        tuple(s for s in sounds if Path(s.path) not in gone) for sounds in (direction.sounds, direction.heard)
    )
    table = None if direction.table and Path(direction.table) in gone else direction.table
    return replace(direction, audio=own, heard=heard, listening=direction.listening and bool(own), table=table)


def _revised(layer: Layer, take: Any, scene: bpy.types.Scene) -> Revised:
    listed = []
    for item in take.notes:
        note = read_note(item, layer)
        listed.append(Listed(note, f"{item.start!r} {item.end!r} {note.label}", item.direction, item.mute))
    sources = Sources(cache(partial(_model, scene)), _with_files)
    return revise(layer.original, listed, take.direction, read(layer.record, "results") or {}, sources)


def follow_notes(armature: bpy.types.Object, scene: bpy.types.Scene, required: Iterable[int] = ()) -> None:
    """Make the layer play its take after all its notes.

    A note that cannot be applied is left out and says why. If its place is among `required`, nothing changes.
    """
    take, layer = listed_take(armature, scene), _layer(armature)
    revised = _revised(layer, take, scene)
    if failed := sorted(revised.problems.keys() & required):
        raise KinemeError(f"{describe(read_note(take.notes[failed[0]], layer))}: {revised.problems[failed[0]]}")
    zero_s = layer.record["times"][0]
    marks = [note for note, _ in revised.applied if isinstance(note, Pose | Hit)]
    exact_s = [time - zero_s for note in marks for time in (note.start, note.end)]
    rounds = rounds_of(layer.original, [(result["rows"], result["angles"]) for _, result in revised.applied])
    redone = [result["emotions"] for note, result in revised.applied if isinstance(note, Redo) and note.emotion]
    emotions = [Span(*span) for spans in redone for span in json.loads(spans)]
    with still_tweaking(armature):
        layer = revise_layer(armature, scene, rounds, exact_s, emotions)
    write(layer.record, results=revised.results or None)
    for place, item in enumerate(take.notes):
        item.problem = revised.problems.get(place, "")
    _relabel(armature, scene, layer, revised)


def relabel(armature: bpy.types.Object, scene: bpy.types.Scene) -> None:
    """Show the labels of the layer's take."""
    layer, take = _layer(armature), current_take(armature)
    _relabel(armature, scene, layer, _revised(layer, take, scene) if take else Revised(layer.head.angles))


def _relabel(armature: bpy.types.Object, scene: bpy.types.Scene, layer: Layer, revised: Revised) -> None:
    if not (kept := kept_labels(layer)):
        if armature.kineme.labels.on_layer:
            clear_labels(armature)
        return
    try:
        labels = relabelled(*kept, layer.head, revised.applied, scene_model(scene))
    except KinemeError:
        labels = relabelled(*kept, layer.head, revised.applied, None)
    show_labels(armature, layer, labels)


def after_edit(item: Any, scene: bpy.types.Scene) -> None:
    """One of a note's fields has changed. Blender cannot report from there, so the note says what is wrong."""
    if item.kind in LASTING and item.end <= item.start:
        set_fields(item, {"end": item.start + LENGTH_S})
    if take_of(item) == current_take(item.id_data):
        try:
            follow_notes(item.id_data, scene)
        except KinemeError as error:
            item.problem = str(error)


def switch_take(armature: bpy.types.Object, scene: bpy.types.Scene, take: Any) -> None:
    with still_tweaking(armature):
        layer = play_take(armature, scene, take)
    revised = _revised(layer, current_take(armature), scene)
    # A script may have edited its notes while another take played.
    if revised.angles.tobytes() != layer.head.angles.tobytes():
        follow_notes(armature, scene)
    else:
        _relabel(armature, scene, layer, revised)


def add_notes(armature: bpy.types.Object, scene: bpy.types.Scene, notes: Sequence[dict[str, Any]]) -> Any:
    """Add notes with these fields to the end of the list, all or none, and return the last."""
    take = listed_take(armature, scene)
    count = len(take.notes)
    try:
        for fields in notes:
            set_fields(take.notes.add(), fields)
        follow_notes(armature, scene, range(count, len(take.notes)))
    except KinemeError:
        while len(take.notes) > count:
            take.notes.remove(count)
        raise
    take.notes_index = max(len(take.notes) - 1, 0)
    return take.notes[-1] if notes else None


def add_parsed(armature: bpy.types.Object, scene: bpy.types.Scene, notes: Sequence[Note]) -> None:
    """Their times are on the motion's clock."""
    add_notes(armature, scene, [fields_of(note, _layer(armature).record["times"][0]) for note in notes])


def remove_note(armature: bpy.types.Object, scene: bpy.types.Scene, index: int) -> None:
    take = listed_take(armature, scene)
    with own_items():
        take.notes.remove(index)
    take.notes_index = max(min(index, len(take.notes) - 1), 0)
    follow_notes(armature, scene)


def move_note(armature: bpy.types.Object, scene: bpy.types.Scene, index: int, target: int) -> None:
    take = listed_take(armature, scene)
    with own_items():
        take.notes.move(index, target)
    take.notes_index = target
    follow_notes(armature, scene)


def note_spans(armature: bpy.types.Object) -> list[Span]:
    """Those that act, for a span file."""
    items = take.notes if (take := current_take(armature)) else ()
    notes = [read_note(item, _layer(armature)) for item in items if not (item.mute or item.problem)]
    return [Span(note.start, note.end, note.label) for note in notes]


def meet_pose(armature: bpy.types.Object, scene: bpy.types.Scene, item: Any, frame: int, wanted: Array) -> None:
    """Give a pose note the angles with which the head is seen on this frame in the (1, 4) rotation `wanted`.

    Other animation, a look-at and edited keys all add to the note's angles, so those are corrected by what is seen.
    """
    place = take_of(item).notes[:].index(item)
    before = {name: getattr(item, name) for name in ("start", "end", "mute")} | {"pose": item.pose[:]}
    if not frame_of(item, "start") <= frame <= frame_of(item, "end"):
        set_frame(item, "start", frame)
        set_fields(item, {"end": item.start + before["end"] - before["start"]})
    try:
        set_fields(item, {"mute": False})
        follow_notes(armature, scene, [place])
    except KinemeError:
        set_fields(item, before)
        raise
    for _ in range(6):
        miss = quat.product(quat.inverse(head_on(armature, scene, frame)), wanted)
        if (degrees := quat.degrees_between(miss, quat.IDENTITY).max()) < MET_DEG:
            return
        angles = quat.to_angles(quat.product(quat.from_angles(np.array([item.pose])), miss))[0]
        set_fields(item, {"pose": angles.round(3).tolist()})
        follow_notes(armature, scene)
    if degrees > 0.1:
        log.warning("the head stays %.1f degrees from that pose; look for a later note or a strip over it", degrees)


def add_from_markers(armature: bpy.types.Object, scene: bpy.types.Scene) -> int:
    """A note for each marker that is named like one and has none yet, and the notes of moved markers moved with them.

    A note lasts until the next marker if that is named `end`. Returns how many were added or moved.
    """
    take, layer, markers = listed_take(armature, scene), _layer(armature), own_markers(scene, armature)
    generated = read_direction(take.direction)[0].gestures
    first, last = layer.frame_at(0), layer.stretched(layer.end_frame)
    found = {}
    for (frame, name), after in zip(markers, [*markers[1:], (0, "")], strict=False):
        if is_note(name) and first - 0.5 <= frame <= last + 0.5:
            start, ends = layer.time_at(frame), after[1].strip().lower() == END_MARKER and after[0] > frame
            note = parse_label(name, start, start)
            end = layer.time_at(after[0]) if ends else start + LENGTH_S * (note.kind.upper() in LASTING)
            # Generate may have made this marker's gesture already.
            if not any(isinstance(note, GestureNote) and abs(made.time - start) < 1e-3 for made in generated):
                found[f"{frame} {after[0] if ends else frame} {name}"] = replace(note, end=end)
    if not found:
        raise KinemeError("no marker on the take names a new note: rename one like hold, scale 0.5, hit or nod x2")
    new = {key: note for key, note in found.items() if key not in {item.marker for item in take.notes}}
    count = len(new)
    for item in (item for item in take.notes if item.marker and item.marker not in found):
        if key := next((key for key in new if key.split(" ", 2)[2] == item.marker.split(" ", 2)[2]), ""):
            set_fields(item, {"marker": key, "start": new[key].start, "end": new.pop(key).end})
    add_notes(armature, scene, [fields_of(note, 0) | {"marker": key} for key, note in new.items()])
    return count
