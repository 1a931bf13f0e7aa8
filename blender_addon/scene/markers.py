"""Timeline markers: those that we make from labels, and the animator's own, which can direct the motion."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from math import ceil
from typing import Any

import bpy

from kineme_backend.spans import Span

KEY = "kineme_markers"
"""On the scene, since markers hold no data of their own: the frame and name of those made for each character."""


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


def own_markers(scene: bpy.types.Scene) -> list[tuple[int, str]]:
    """The frame and name of each of the animator's markers, in order."""
    ours = Counter((frame, name) for markers in _made(scene).values() for frame, name in markers)
    return sorted((Counter((marker.frame, marker.name) for marker in scene.timeline_markers) - ours).elements())
