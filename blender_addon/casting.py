"""A guess at whose lines the sound strips are, from their names, their channels and their order."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import cycle

from .scene.names import mentioned, words

NOT_SPEECH = {"music", "score", "song", "bgm", "sfx", "fx", "foley", "ambience", "ambiance", "ambient", "roomtone"}


@dataclass(frozen=True)
class Line:
    """
    names: the strip's, its file's, and those of its channel and the meta strips around it.
    channel: the same for strips on one channel.
    speaker: if it is known already.
    """

    names: tuple[str, ...]
    channel: Hashable
    speaker: str | None = None

    @property
    def stem(self) -> tuple[str, ...]:
        """The first word of its name, which `waiter_01` and `waiter_02` share."""
        return tuple(words(self.names[0])[:1])


def guess_speakers(lines: Sequence[Line], characters: Sequence[str]) -> list[str | None]:
    """A character or nobody for each of the lines, which are in the order of time."""
    speakers = [line.speaker or _named(line, characters) for line in lines]
    for place in _open(lines, speakers):
        beside = {
            one for line, one in zip(lines, speakers, strict=True) if one and line.channel == lines[place].channel
        }
        # Where the speakers take turns on one channel, it says nothing.
        if len(beside) == 1 and len({line.channel for line in lines if _may_be_speech(line)}) > 1:
            speakers[place] = beside.pop()
    silent, places = [one for one in characters if one not in speakers], _open(lines, speakers)
    keys: list[Callable[[Line], Hashable]] = [lambda line: line.stem, lambda line: line.channel]
    groupings = [[key(lines[place]) for place in places] for key in keys]
    groups = next((found for found in groupings if min(2, len(silent)) <= len(set(found)) <= len(silent)), places)
    speaker_of = dict(zip(dict.fromkeys(groups), cycle(silent), strict=False))
    for place, group in zip(places, groups, strict=True):
        speakers[place] = speaker_of.get(group)
    return speakers


def _named(line: Line, characters: Sequence[str]) -> str | None:
    return next(filter(None, (mentioned(name, characters) for name in line.names)), None)


def _may_be_speech(line: Line) -> bool:
    return all(NOT_SPEECH.isdisjoint(words(name)) for name in line.names)


def _open(lines: Sequence[Line], speakers: Sequence[str | None]) -> list[int]:
    return [place for place, line in enumerate(lines) if not speakers[place] and _may_be_speech(line)]
