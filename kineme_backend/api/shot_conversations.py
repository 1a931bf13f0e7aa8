"""The rows of a shot list that share an output, as one conversation with a row for each line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from ..core.errors import KinemeError
from ..core.options import check_suffix, options_of
from ..formats.motions import read_for_character
from ..synthesis.direction import MAX_SECONDS, Cue, Direction
from .clips import with_timeline
from .conversation import OUTPUTS, Actor, stage_conversation
from .render_settings import CONVERSATION_SIZE, RenderSettings
from .shots import Shot

OF_THE_SCENE = ("size", "fps", "engine", "samples", "labels", "model", "seconds")
OF_A_LINE = ("output", "audio", "audio_start", "emotion", "intensity")
"""Every other column is the character's. One row's cell in it counts for them all, as it does for the scene."""
NOT_USED = ("armature", "head", "chest", "listening", "loop")


class Row(NamedTuple):
    """Its line in the file, its filled cells by column, and the shot that it would be alone."""

    line: int
    cells: Mapping[str, str]
    shot: Shot


@dataclass(frozen=True)
class Conversation:
    """`parts` has, for each character's name, all of its rows as one shot."""

    output: Path
    parts: Mapping[str, Shot]
    picture: RenderSettings
    rig: Path | None
    model: Path | None

    @property
    def written(self) -> Path:
        return next(iter(self.parts.values())).written

    @property
    def inputs(self) -> tuple[Path | None, ...]:
        return tuple(path for part in self.parts.values() for path in part.inputs)


def conversation_of(rows: Sequence[Row]) -> Conversation:
    output = rows[0].shot.output
    check_suffix(output, OUTPUTS, "a conversation")
    names = dict.fromkeys(row.cells["character"] for row in rows)
    if len(names) < 2:
        raise KinemeError("share an output, but a conversation takes two characters; add a row for who listens")
    for row in rows:
        if unused := [column for column in NOT_USED if column in row.cells]:
            raise KinemeError(f"on line {row.line}: a conversation does not use {unused[0]}; empty that cell")
    scene = _merged(rows, OF_THE_SCENE)
    picture = (
        scene.picture if any("size" in row.cells for row in rows) else replace(scene.picture, size=CONVERSATION_SIZE)
    )
    rig = _merged([row for row in rows if row.shot.rig.file] or rows[:1], ["rig"]).rig.file
    parts = {name: _part([row for row in rows if row.cells["character"] == name]) for name in names}
    parts = {
        name: replace(p, direction=replace(p.direction, seconds=scene.direction.seconds)) for name, p in parts.items()
    }
    return Conversation(output, parts, picture, rig, scene.model)


def _merged(rows: Sequence[Row], columns: Sequence[str]) -> Shot:
    """The first row's shot, with what any of the rows says in these columns."""
    shot = rows[0].shot
    for column in columns:
        said = [row for row in rows if column in row.cells]
        for row in said:
            if _taking(said[0].shot, row.shot, column) != said[0].shot:
                raise KinemeError(f"{column} differs on lines {said[0].line} and {row.line}; fill in only one")
            shot = _taking(shot, row.shot, column)
    return shot


def _taking(shot: Shot, other: Shot, column: str) -> Shot:
    """The shot with the other's value of one column."""
    changes: dict[str, Any] = {column: getattr(other, column)} if column in vars(shot) else {}
    for name in ("direction", "picture", "reading"):
        own, theirs = getattr(shot, name), getattr(other, name)
        kind: type = type(own)
        if fields := [option.field for option in options_of(kind) if option.name == column]:
            changes[name] = replace(own, **{fields[0]: getattr(theirs, fields[0])})
    return replace(shot, **changes)


def _part(rows: Sequence[Row]) -> Shot:
    """One character's rows as one shot. A later line's emotion holds from that line's start."""
    shot = _merged(rows, sorted({column for row in rows for column in row.cells} - {*OF_A_LINE, *OF_THE_SCENE}))
    for row in rows[1:]:
        if "audio_start" not in row.cells:
            raise KinemeError(f"on line {row.line}: a character's further row needs audio and an audio_start")
    rows = sorted(rows, key=_start_s)
    direction, changes = rows[0].shot.direction, []
    emotion, intensity = direction.emotion, direction.intensity
    for row in rows[1:]:
        if row.cells.keys() & {"emotion", "intensity"}:
            emotion = row.cells.get("emotion", emotion)
            intensity = row.shot.direction.intensity if "intensity" in row.cells else intensity
            changes.append(Cue(_start_s(row), MAX_SECONDS, emotion, intensity))
    if changes and shot.timeline:
        raise KinemeError(f"{rows[0].cells['character']} has both a timeline and emotions by line; keep one")
    cues = [replace(cue, end=after.start) for cue, after in pairwise(changes)] + changes[-1:]
    lines = tuple(sound for row in rows for sound in row.shot.direction.sounds)
    merged: Direction = replace(shot.direction, emotion=direction.emotion, intensity=direction.intensity)
    return replace(shot, direction=replace(merged, audio=lines, timeline=tuple(cues)))


def _start_s(row: Row) -> float:
    return min((sound.start_s for sound in row.shot.direction.sounds), default=-MAX_SECONDS)


def make_conversation(conversation: Conversation) -> None:
    actors = [
        Actor(
            name,
            with_timeline(part.direction, part.timeline, conversation.model),
            part.notes,
            read_for_character(part.motion, part.reading) if part.motion else None,
            part.picture.layer,
            part.rig.shipped if part.rig.path else None,
        )
        for name, part in conversation.parts.items()
    ]
    stage_conversation(
        actors, conversation.output, conversation.picture, rig=conversation.rig, model=conversation.model
    )
