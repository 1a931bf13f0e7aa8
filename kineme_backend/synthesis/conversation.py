"""Characters who talk to each other: what each one hears, and who looks at whom when. The rules are authored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count, groupby
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..retarget.settings import Look
from .direction import MAX_SECONDS, Direction
from .gestures import luck_at
from .speech import hear

REACTION_S = (0.15, 0.55)
"""A listener turns to a new speaker after a time in this range."""
BRIEF_S, RESUMING_S = 0.9, 1.2
"""A remark is an interjection if it is this brief, and somebody else speaks within this time before and after it."""
SHORTEST_LOOK_S = 0.6


@dataclass(frozen=True)
class Role:
    """One character's part. The targets of its `looks` are the other characters' names."""

    direction: Direction
    looks: tuple[Look, ...]


class Turn(NamedTuple):
    """The speaker has the line from `start` until the next turn."""

    start: float
    speaker: str


def converse(directions: Mapping[str, Direction]) -> dict[str, Role]:
    """Each character's role, given directions on one clock whose `audio` holds each one's own lines.

    A role's direction also hears the others' lines, and keeps its seed unless an earlier character has the same.
    """
    if len(directions) < 2:
        raise KinemeError(f"a conversation takes at least two characters, not {len(directions)}")
    lines = {name: direction.spoken for name, direction in directions.items()}
    turns = _turns({name: hear(sounds).phrases for name, sounds in lines.items() if sounds})
    roles: dict[str, Role] = {}
    for (name, direction), seed in zip(directions.items(), _seeds(directions), strict=True):
        sounds = dict.fromkeys([*direction.heard, *(sound for own in lines.values() for sound in own)])
        heard = tuple(sound for sound in sounds if sound not in direction.sounds)
        other = next(other for other in directions if other != name)
        roles[name] = Role(replace(direction, heard=heard, seed=seed), _looks(name, turns, seed, other))
    return roles


def _seeds(directions: Mapping[str, Direction]) -> list[int]:
    given = [direction.seed for direction in directions.values()]
    seeds: list[int] = []
    for seed in given:
        seeds.append(next(n for n in count(seed) if n not in given + seeds) if seed in seeds else seed)
    return seeds


def _turns(phrases: Mapping[str, Array]) -> list[Turn]:
    """From each speaker's (n, 2) phrases. No two turns in a row are the same speaker's."""
    claims = sorted(claim for speaker in phrases for claim in _claims(speaker, phrases))
    return [next(own) for _, own in groupby(claims, key=lambda claim: claim.speaker)]


def _claims(speaker: str, phrases: Mapping[str, Array]) -> Iterator[Turn]:
    """The times at which a speaker takes the line, or has it back because somebody who talked over them stops."""
    others = [own for name, own in phrases.items() if name != speaker]
    ends = np.array([end for own in others for _, end in own])
    for start, end in phrases[speaker].tolist():
        if not _interjects(start, end, phrases[speaker], others):
            outlasted = ends[(start < ends) & (ends < end - BRIEF_S)]
            yield from (Turn(time, speaker) for time in (start, *outlasted.tolist()))


def _interjects(start: float, end: float, own: Array, others: list[Array]) -> bool:
    def speaks(phrases: Array, first: float, last: float) -> bool:
        return bool(((phrases[:, 0] < last) & (phrases[:, 1] > first)).any())

    # A short phrase may only begin a longer line.
    if speaks(own, start + BRIEF_S, max(end, start + BRIEF_S) + SHORTEST_LOOK_S):
        return False
    return any(speaks(them, start - RESUMING_S, start) and speaks(them, end, end + RESUMING_S) for them in others)


def _looks(name: str, turns: list[Turn], seed: int, otherwise: str) -> tuple[Look, ...]:
    """A speaker goes on facing whoever spoke last, so only the others' turns move the head."""
    theirs = [turn for turn in turns if turn.speaker != name]
    looks = [Look(0.0, theirs[0].speaker if theirs else otherwise)]
    for turn, following in zip(theirs[1:], [*theirs[2:], None], strict=False):
        time = turn.start + luck_at(turn.start, seed).uniform(*REACTION_S)
        if turn.speaker == looks[-1].target or (following and following.start - turn.start < SHORTEST_LOOK_S):
            continue
        if time <= 0:
            looks = [Look(0.0, turn.speaker)]
        elif time <= MAX_SECONDS:
            looks.append(Look(time, turn.speaker))
    return tuple(looks)
