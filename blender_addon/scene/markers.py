"""Timeline markers: those that we make from labels, and the animator's own, which can direct the motion."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from math import ceil
from typing import Any

import bpy

from kineme_backend.spans import Span

from .names import called
from .selection import armatures

KEY = "kineme_markers"
"""On the scene, since markers hold no data of their own: the frame and name of those made for each character."""
NAME_END = re.compile(r":\s*(?=[^\s\d.])")
"""A colon before a number belongs to a blend, such as joy:2+fear:1."""


def _made(scene: bpy.types.Scene) -> dict[str, list[Any]]:
    return dict(json.loads(scene.get(KEY, "{}")))


def add_markers(scene: bpy.types.Scene, armature: bpy.types.Object, tiers: Iterable[Sequence[Span]]) -> int:
    """Mark each frame at which a label begins, in place of the character's earlier markers. Returns how many."""
    remove_markers(scene, armature)
    starts = sorted(
        (ceil(span.start), span.label)
        for spans in tiers
        for before, span in pairwise([None, *spans])
        if span and not (before and (before.label, before.end) == (span.label, span.start))
    )
    made = []
    for frame, group in groupby(starts, key=lambda start: start[0]):
        marker = scene.timeline_markers.new(" | ".join(label for _, label in group), frame=frame)
        marker.select = False
        made.append([marker.frame, marker.name])
    scene[KEY] = json.dumps(_made(scene) | {armature.name: made})
    return len(made)


def remove_markers(scene: bpy.types.Scene, armature: bpy.types.Object) -> None:
    """A marker that the animator has moved or renamed is theirs, and stays."""
    made = _made(scene)
    # Those of a character that has been renamed would else stay for good.
    owners = [name for name in made if name == armature.name or name not in scene.objects]
    ours = Counter(tuple(marker) for name in owners for marker in made.pop(name))
    for marker in list(scene.timeline_markers):
        if ours[marker.frame, marker.name]:
            ours[marker.frame, marker.name] -= 1
            scene.timeline_markers.remove(marker)
    scene[KEY] = json.dumps(made)


def addressed_markers(scene: bpy.types.Scene) -> list[tuple[int, str, str]]:
    """Each of the animator's markers, in order: its frame, the character that it is for, if any, and what it says.

    `Ann: joy` says `joy` to Ann. Where no character is called Ann, it says `Ann: joy`.
    """
    ours = Counter((frame, name) for markers in _made(scene).values() for frame, name in markers)
    theirs = Counter((marker.frame, marker.name) for marker in scene.timeline_markers) - ours
    characters = [armature.name for armature in armatures(scene)]
    return [(frame, *_addressed(name, characters)) for frame, name in sorted(theirs.elements())]


def _addressed(name: str, characters: Sequence[str]) -> tuple[str, str]:
    for colon in reversed(list(NAME_END.finditer(name))):
        if character := called(name[: colon.start()], characters):
            return character, name[colon.end() :]
    return "", name


def own_markers(scene: bpy.types.Scene, armature: bpy.types.Object) -> list[tuple[int, str]]:
    """The frame and the words of each marker that is for this character or for everybody, in order."""
    return [(frame, text) for frame, owner, text in addressed_markers(scene) if owner in ("", armature.name)]
