"""A character's labels, kept on its armature so that they are saved, undone and duplicated with it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

import bpy

from kineme_backend.spans import Span, span_at

from .layer import find_layer, newer_layer

VERSION = 1
TIERS = ("emotions", "kinemes", "movements")
REMEMBERED = 16


@dataclass(frozen=True)
class Labels:
    """As in `Analysis`, but spans are in frames: like keys, they stay put when the scene's rate changes."""

    emotion: str | None = None
    probabilities: Mapping[str, float] = field(default_factory=dict)
    emotions: Sequence[Span] = ()
    kinemes: Sequence[Span] = ()
    movements: Sequence[Span] = ()

    def at(self, frame: float) -> dict[str, Span]:
        """The span of each tier that has one at this frame."""
        return {tier: span for tier in TIERS if (span := span_at(getattr(self, tier), frame))}

    def changed(self, change: Callable[[float], float]) -> "Labels":
        """With every start and end passed through `change`."""

        def moved(spans: Sequence[Span]) -> list[Span]:
            return [replace(span, start=change(span.start), end=change(span.end)) for span in spans]

        return Labels(self.emotion, self.probabilities, *(moved(getattr(self, tier)) for tier in TIERS))

    def spliced(self, other: "Labels", start: float, end: float) -> "Labels":
        """With the frames from `start` to `end` labelled as in `other`, and no verdict on the whole take."""

        def cut(spans: Sequence[Span], low: float, high: float) -> list[Span]:
            kept = (span for span in spans if span.end > low and span.start < high)
            return [replace(span, start=max(span.start, low), end=min(span.end, high)) for span in kept]

        def splice(old: Sequence[Span], new: Sequence[Span]) -> list[Span]:
            return cut(old, -float("inf"), start) + cut(new, start, end) + cut(old, end, float("inf"))

        return Labels(None, {}, *(splice(getattr(self, tier), getattr(other, tier)) for tier in TIERS))


def newer_data(armature: bpy.types.Object) -> str | None:
    """Why this version must leave the character alone, if a later one has stored its labels or its layer."""
    if armature.kineme.labels.version > VERSION:
        return f"the labels of {armature.name} were made by a newer Kineme; update Kineme to work on it"
    return newer_layer(armature)


def write_labels(armature: bpy.types.Object, labels: Labels) -> None:
    stored, layer = armature.kineme.labels, find_layer(armature)
    if layer and not layer.muted:
        labels = labels.changed(layer.unstretched)
    tiers = {
        tier: [[span.start, span.end, span.label, span.confidence, dict(span.extra)] for span in getattr(labels, tier)]
        for tier in TIERS
    }
    content = {"emotion": labels.emotion, "probabilities": dict(labels.probabilities), "tiers": tiers}
    stored.json = text = json.dumps(content, separators=(",", ":"), default=lambda number: number.item())
    stored.version, stored.digest = VERSION, sha256(text.encode()).hexdigest()
    stored.on_layer, stored.layer_start = bool(layer and not layer.muted), layer.start_frame if layer else 0


_parsed: dict[tuple[str, float, float], Labels | None] = {}


def read_labels(armature: bpy.types.Object) -> Labels | None:
    """The labels, if there are any that this version can read. Only the first call's cost grows with the take.

    Labels of a Kineme layer follow its strip, and are gone while it is muted or removed.
    """
    stored, offset, scale = armature.kineme.labels, 0.0, 1.0
    if stored.version != VERSION or newer_layer(armature):
        return None
    if stored.on_layer:
        if (layer := find_layer(armature)) is None or layer.muted:
            return None
        offset, scale = layer.stretched(layer.start_frame - stored.layer_start), layer.strip.scale
    key = stored.digest, offset, scale
    if key not in _parsed:
        if len(_parsed) >= REMEMBERED:
            del _parsed[next(iter(_parsed))]
        _parsed[key] = _parse(stored.json, offset, scale)
    return _parsed[key]


def _parse(text: str, offset: float, scale: float) -> Labels | None:
    try:
        content = json.loads(text)
        tiers = (
            [Span(offset + scale * start, offset + scale * end, *rest) for start, end, *rest in content["tiers"][tier]]
            for tier in TIERS
        )
        return Labels(content["emotion"], content["probabilities"], *tiers)
    except (ValueError, TypeError, KeyError):
        return None


def clear_labels(armature: bpy.types.Object) -> None:
    armature.kineme.labels.version, armature.kineme.labels.json = 0, ""
