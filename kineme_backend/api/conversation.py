"""Characters who talk to each other, as one video or one scene."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..cleaning import clean
from ..core.errors import KinemeError, naming
from ..core.files import PathLike
from ..core.options import check_choice, check_suffix
from ..core.shipped import CHARACTER_FILES
from ..formats.motions import BLENDER_SUFFIXES
from ..media import writer
from ..media.mixing import mixed
from ..model import Model
from ..motion import HeadMotion
from ..outputs.writing import forcing, refuse_overwrite
from ..parallel.blender_child import call_blender
from ..retarget.settings import LayerSettings
from ..retarget.timing import usual_rate
from ..spans import Span
from ..synthesis.conversation import Role, converse
from ..synthesis.direction import DEFAULT_SECONDS, Direction, Sound
from ..synthesis.speech import hear
from .acting import act, with_expression
from .render_settings import CONVERSATION_SIZE, RenderSettings
from .rendering import Shot, Take, count_frames

OUTPUTS = (*BLENDER_SUFFIXES, *writer.SUFFIXES)
TAIL_S = 1.0
"""A conversation goes on this long after its last line."""


@dataclass(frozen=True)
class Actor:
    """One character in a conversation.

    name: that of its armature, in a rig's file or as it is given to a shipped character.
    direction: its `audio` holds the character's own lines. All directions are on one clock.
    notes: a span file or spans. motion: a take, in place of a generated motion.
    settings: how it is keyed; by default as the render's settings say. A `look_at` or `looks` there replaces looking
        at the speaker.
    shipped: which shipped character plays it, where there is no rig; by default they take turns.
    """

    name: str
    direction: Direction = field(default_factory=Direction)
    notes: Sequence[Span] | PathLike | None = None
    motion: HeadMotion | None = None
    settings: LayerSettings | None = None
    shipped: str | None = None


@dataclass(frozen=True)
class Player:
    """An actor with everything decided, as Blender receives it.

    eyes_unasked: whether the motion's eyes are only for a shipped character, which Blender alone can tell.
    """

    name: str
    shipped: str | None
    motion: HeadMotion
    emotions: list[Span]
    lines: tuple[Sound, ...]
    settings: LayerSettings
    eyes_unasked: bool


def stage_conversation(
    actors: Sequence[Actor],
    output: PathLike,
    settings: RenderSettings | None = None,
    *,
    rig: PathLike | None = None,
    model: Model | PathLike | None = None,
    force: bool = False,
) -> None:
    """Write a scene in which whoever has the line speaks, and the others look at them, listen and nod.

    The output is a video, which `settings` describe, or a .blend, .glb, .gltf or .fbx file. `rig` is a file that holds
    an armature for each actor; without one, the shipped characters are placed before a camera. `force` keeps no
    backup of another file at `output`.
    """
    settings = settings or RenderSettings(CONVERSATION_SIZE)
    is_video = check_suffix(output, OUTPUTS, "a conversation") in writer.SUFFIXES
    _check(actors, rig)
    files = [rig, model, *(path for actor in actors for path in (actor.notes, *actor.direction.files))]
    written = writer.written_path(output) if is_video else output
    refuse_overwrite(written, [path for path in files if isinstance(path, str | os.PathLike)])

    fps, seconds = settings.fps or usual_rate(actors[0].direction.fps), _seconds(actors)
    roles = converse({actor.name: replace(actor.direction, seconds=seconds, fps=fps) for actor in actors})
    players = []
    for actor, shipped in zip(actors, [None] * len(actors) if rig else _casting(actors), strict=True):
        with naming(actor.name):
            players.append(_player(actor, roles[actor.name], shipped, actor.settings or settings.layer, model))
    with forcing(force):
        if is_video:
            _render(players, Path(output), settings, rig, fps)
        else:
            call_blender("scene.conversation:write_conversation", players, Path(output), rig, settings.size, fps)


def _check(actors: Sequence[Actor], rig: PathLike | None) -> None:
    names = [actor.name for actor in actors]
    for actor in actors:
        if names.count(actor.name) > 1 or not actor.name:
            raise KinemeError(f"each character in a conversation needs a name of its own, unlike {actor.name!r}")
        if actor.shipped and rig:
            raise KinemeError(f"{actor.name}: a shipped character cannot join those of {rig}; add it to that file")
        if actor.shipped:
            check_choice(f"{actor.name}: a shipped character's name", actor.shipped, CHARACTER_FILES)


def _seconds(actors: Sequence[Actor]) -> float:
    if given := [actor.direction.seconds for actor in actors if actor.direction.seconds]:
        return max(given)
    ends = [hear(actor.direction.sounds).end_s + TAIL_S for actor in actors if actor.direction.sounds]
    ends += [actor.motion.duration_s for actor in actors if actor.motion is not None]
    ends = ends or [cue.end for actor in actors for cue in actor.direction.timeline]
    return max((end for end in ends if end > 0), default=DEFAULT_SECONDS)


def _casting(actors: Sequence[Actor]) -> list[str]:
    """The shipped character that each asks for or is named after, or else the one that has the fewest parts."""
    cast = [actor.shipped or actor.name.casefold() for actor in actors]
    for place, name in enumerate(cast):
        if name not in CHARACTER_FILES:
            cast[place] = min(CHARACTER_FILES, key=cast.count)
    return cast


def _player(
    actor: Actor, role: Role, shipped: str | None, settings: LayerSettings, model: Model | PathLike | None
) -> Player:
    direction = replace(
        role.direction, eyes=settings.eyes is not False, body=role.direction.body or bool(settings.body)
    )
    motion, emotions = act(direction, actor.motion, actor.notes, model)
    motion.require_angles()
    motion = with_expression(clean(motion).starting_at(0), direction.spoken, emotions)
    settings = settings if settings.look_at or settings.looks else replace(settings, looks=role.looks)
    unasked = actor.motion is None and settings.eyes is None and not actor.direction.eyes
    return Player(actor.name, shipped, motion, emotions, direction.sounds, settings, unasked)


def _render(players: list[Player], output: Path, settings: RenderSettings, rig: PathLike | None, fps: float) -> None:
    longest = max((player.motion for player in players), key=lambda motion: motion.duration_s)
    labels = {player.name: player.emotions for player in players if settings.labels}
    shot = Shot([Take(longest, labels=labels)], settings, fps, count_frames(longest, fps), 1)
    lines = dict.fromkeys(line for player in players for line in player.lines)
    with mixed(list(lines) if output.suffix.lower() in writer.WITH_SOUND else [], shot.frames / fps) as sound:
        call_blender("render.video:render_conversation", players, shot, output, rig, sound)
