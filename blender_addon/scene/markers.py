"""Timeline markers: those that we make from labels, and the animator's own, which can direct the motion."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from math import ceil

import bpy

from kineme_backend.spans import Span

KEY = "kineme"


def _owner(marker: bpy.types.TimelineMarker) -> str | None:
    """The character whose label this is. A marker that the animator has moved or renamed is theirs."""
    made = marker.get(KEY)
    return made["character"] if made and (made["name"], made["frame"]) == (marker.name, marker.frame) else None


def add_markers(scene: bpy.types.Scene, armature: bpy.types.Object, tiers: Iterable[Sequence[Span]]) -> int:
    """Mark the first frame of each span, in place of the character's earlier markers. Returns how many."""
    remove_markers(scene, armature)
    starts = sorted((ceil(span.start), span.label) for spans in tiers for span in spans)
    frames = [(frame, [label for _, label in group]) for frame, group in groupby(starts, key=lambda start: start[0])]
    for frame, labels in frames:
        marker = scene.timeline_markers.new(" | ".join(labels), frame=frame)
        marker.select = False
        marker[KEY] = {"character": armature.name, "name": marker.name, "frame": marker.frame}
    return len(frames)


def remove_markers(scene: bpy.types.Scene, armature: bpy.types.Object) -> None:
    for marker in [marker for marker in scene.timeline_markers if _owner(marker) == armature.name]:
        scene.timeline_markers.remove(marker)


def own_markers(scene: bpy.types.Scene) -> list[tuple[int, str]]:
    """The frame and name of each of the animator's markers, in order."""
    return sorted((marker.frame, marker.name) for marker in scene.timeline_markers if _owner(marker) is None)
