"""A character's labels, kept on its armature so that they are saved, undone and duplicated with it."""

import json
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from hashlib import sha256
from math import inf
from statistics import fmean

import bpy

from kineme_backend.core.arrays import Array
from kineme_backend.emotion.calibration import UNCERTAIN
from kineme_backend.emotion.captions import each_second, in_words, lingering
from kineme_backend.spans import Span, span_at, spans_between

from .record import read, write
from .strip import Layer, find_layer, newer_layer

VERSION = 1
TIERS = ("emotions", "kinemes", "movements")
STORED_TIERS = (*TIERS, "energies", "postures")
"""The last two are measured and not named, and labels of 0.1.0 lack them."""
REMEMBERED = 16
CONTEXT_S = 6
"""Spans that are further away do not change which one is shown."""
OVERLAPPING = 8
"""Directed gestures can overlap, but not by more than this many."""


@dataclass(frozen=True)
class Labels:
    """As in `Analysis`, but spans are in frames: like keys, they stay put when the scene's rate changes."""

    emotion: str | None = None
    probabilities: Mapping[str, float] = field(default_factory=dict)
    emotions: Sequence[Span] = ()
    kinemes: Sequence[Span] = ()
    movements: Sequence[Span] = ()
    energies: Sequence[Span] = ()
    postures: Sequence[Span] = ()

    @cached_property
    def energy(self) -> float:
        """The mean of `energies`, of which there must be some."""
        return fmean(float(span.extra["energy"]) for span in self.energies)

    def at(self, frame: float) -> dict[str, Span]:
        """The span of each tier that has one at this frame."""
        return {tier: span for tier in TIERS if (span := span_at(getattr(self, tier), frame))}

    def around(self, frame: float, reach: float) -> "Labels":
        """Only the spans within `reach` frames."""
        near = {tier: spans_between(getattr(self, tier), frame - reach, frame + reach) for tier in STORED_TIERS}
        return Labels(self.emotion, self.probabilities, **near)

    def readable_at(self, frame: float, fps: float) -> dict[str, Span]:
        """As `at`, with every stored tier, and with kinemes and movements that stay long enough to be read."""
        near = self.around(frame, CONTEXT_S * fps)
        near = replace(near, kinemes=each_second(near.kinemes, 0, fps), movements=lingering(near.movements, fps))
        return {tier: span for tier in STORED_TIERS if (span := span_at(getattr(near, tier), frame))}

    def words_at(self, frame: float, fps: float) -> list[str]:
        """The emotion, or the energy and posture where that is uncertain, then the kineme and the movement."""
        now = self.readable_at(frame, fps)
        plain = in_words(now.get("energies"), now.get("postures"))
        return [plain if now[tier].label == UNCERTAIN else now[tier].label for tier in TIERS if tier in now]

    def changed(self, change: Callable[[float], float]) -> "Labels":
        """With every start and end passed through `change`."""

        def moved(spans: Sequence[Span]) -> list[Span]:
            return [Span(change(s.start), change(s.end), s.label, s.confidence, s.extra) for s in spans]

        return Labels(self.emotion, self.probabilities, *(moved(getattr(self, tier)) for tier in STORED_TIERS))


def spliced(spans: Sequence[Span], new: Sequence[Span], start: float, end: float) -> list[Span]:
    """With the time from `start` to `end` labelled as in `new`."""

    def cut(spans: Sequence[Span], low: float, high: float) -> list[Span]:
        return [
            s if low <= s.start and s.end <= high else replace(s, start=max(s.start, low), end=min(s.end, high))
            for s in spans
            if s.end > low + 1e-6 and s.start < high - 1e-6
        ]

    last = bisect_left(spans, end, key=lambda span: span.start)
    first = max(bisect_left(spans, start, key=lambda span: span.start) - OVERLAPPING, 0)
    near = spans[first:last]
    return [*spans[:first], *cut(near, -inf, start), *cut(new, start, end), *cut(near, end, inf), *spans[last:]]


def newer_data(armature: bpy.types.Object) -> str | None:
    """Why this version must leave the character alone, if a later one has stored its labels or its layer."""
    if armature.kineme.labels.version > VERSION:
        return f"the labels of {armature.name} were made by a newer Kineme; update Kineme to work on it"
    return newer_layer(armature)


def _text(labels: Labels, change: Callable[[float], float] = float) -> str:
    tiers = {
        tier: [[change(s.start), change(s.end), s.label, s.confidence, dict(s.extra)] for s in getattr(labels, tier)]
        for tier in STORED_TIERS
    }
    content = {"emotion": labels.emotion, "probabilities": dict(labels.probabilities), "tiers": tiers}
    return json.dumps(content, separators=(",", ":"), check_circular=False, default=lambda number: number.item())


def _store(armature: bpy.types.Object, text: str, layer: Layer | None) -> None:
    stored = armature.kineme.labels
    stored.json, stored.version, stored.digest = text, VERSION, sha256(text.encode()).hexdigest()
    stored.on_layer, stored.layer_start = bool(layer), layer.start_frame if layer else 0


def write_labels(armature: bpy.types.Object, labels: Labels) -> None:
    """Those of the character's own animation."""
    _store(armature, _text(labels), None)


def show_labels(armature: bpy.types.Object, layer: Layer, labels: Labels) -> None:
    """Those of the layer, given in seconds from its first sample."""
    first, rate_hz = layer.start_frame, layer.record["rate"]
    _store(armature, _text(labels, lambda seconds: round(1000 * (first + seconds * rate_hz)) / 1000), layer)


def keep_labels(layer: Layer, labels: Labels | None) -> None:
    """Keep labels in seconds with the layer's take, and the angles that they describe if notes have changed those."""
    write(layer.record, labels=labels and {"json": _text(labels), "angles": read(layer.record, "revised")})


def kept_labels(layer: Layer) -> tuple[Labels, Array] | None:
    kept = read(layer.record, "labels")
    labels = kept and _parse_kept(kept["json"])
    return (labels, kept["angles"] if "angles" in kept else layer.original.angles) if labels else None


@lru_cache(maxsize=2)
def _parse_kept(text: str) -> Labels | None:
    return _parse(text, 0, 1)


_parsed: dict[tuple[str, float, float], Labels | None] = {}


def read_labels(armature: bpy.types.Object, *, muted: bool = False) -> Labels | None:
    """The labels, if there are any that this version can read. Only the first call's cost grows with the take.

    Labels of a Kineme layer follow its strip, and are gone while it is removed or, unless asked for, muted.
    """
    stored, offset, scale = armature.kineme.labels, 0.0, 1.0
    if stored.version != VERSION or newer_layer(armature):
        return None
    if stored.on_layer:
        if (layer := find_layer(armature)) is None or (layer.muted and not muted):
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
        stored = {"energies": (), "postures": ()} | content["tiers"]
        tiers = (
            [Span(offset + scale * start, offset + scale * end, *rest) for start, end, *rest in stored[tier]]
            for tier in STORED_TIERS
        )
        return Labels(content["emotion"], content["probabilities"], *tiers)
    except (ValueError, TypeError, KeyError):
        return None


def clear_labels(armature: bpy.types.Object) -> None:
    armature.kineme.labels.version, armature.kineme.labels.json = 0, ""
