"""A take's labels after its notes. Times are seconds from the motion's first sample."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from kineme_backend.api.analysis import analyze
from kineme_backend.core.arrays import Array
from kineme_backend.emotion.description import describe
from kineme_backend.model import Model
from kineme_backend.motion import HeadMotion, Source
from kineme_backend.spans import Span
from kineme_backend.synthesis.notes.kinds import GestureNote, Hold, Note, Pose, Redo, Scale

from .revising import Result
from .scene.labels import Labels, spliced
from .scene.own_keys import stretches

CONTEXT_S = 4.0
"""How much of the motion on either side of a change is looked at with it."""
TOO_SMALL = 0.25
"""A gesture that is scaled to this or less no longer reads."""
AXES = {"nod": 0, "shake": 1, "turn": 1, "tilt": 2}


def relabelled(
    labels: Labels, labelled: Array, motion: HeadMotion, applied: Sequence[tuple[Note, Result]], model: Model | None
) -> Labels:
    """`labels` describe the angles `labelled`. Where `motion` has others, they are found again, or else left out."""
    zero_s, motion = float(motion.times[0]), motion.starting_at(0)
    differs = ((motion.angles != labelled) & np.isfinite(motion.angles)).any(axis=1)
    if not differs.any():
        return labels
    analysed = any(span.confidence is not None for span in (*labels.emotions, *labels.movements))
    emotions, kinemes, movements = labels.emotions, labels.kinemes, labels.movements
    for first, stop in stretches(differs, round(motion.rate_hz)):
        start, end = float(motion.times[first]), float(motion.times[stop - 1])
        found = _found(motion, start, end, model, analysed) if model else Labels()
        near = [span for span in found.kinemes if span.end > start - 0.25 and span.start < end + 0.25]
        kinemes = spliced(kinemes, near, *((near[0].start, near[-1].end) if near else (start, end)))
        if analysed:
            crossing = [span for span in (*movements, *found.movements) if span.end > start and span.start < end]
            low, high = min([start, *(s.start for s in crossing)]), max([end, *(s.end for s in crossing)])
            movements = spliced(movements, found.movements, low, high)
            emotions = spliced(emotions, found.emotions, start, end)
    for note, result in applied:
        start, end = max(note.start - zero_s, 0), note.end - zero_s
        if isinstance(note, Redo) and differs[result["rows"]].any():
            new = [Span(*span) for span in json.loads(result["emotions"])]
            emotions = spliced(emotions, new, new[0].start, new[-1].end) if new else emotions
        if not analysed:
            movements = _gestures(movements, note, result, start, end, motion.times)
    named = Labels(None, {}, emotions, kinemes, movements)
    return described(named, motion) if labels.energies else named


def described(labels: Labels, motion: HeadMotion) -> Labels:
    """With the motion's energy and posture."""
    found = describe(motion)
    return replace(labels, energies=found.energies, postures=found.postures)


def _gestures(
    spans: Sequence[Span], note: Note, result: Result, start: float, end: float, times: Array
) -> Sequence[Span]:
    """The gestures that were directed, after one more note."""
    if isinstance(note, Redo):
        return spliced(spans, [Span(*span) for span in json.loads(result["gestures"])], start, end)
    if isinstance(note, GestureNote) and len(result["rows"]):
        end = float(times[result["rows"].max()])
        return spliced(spans, [Span(start, end, note.name)], start, end)
    if isinstance(note, Hold | Pose) and start < end:
        return spliced(spans, (), start, end)
    if isinstance(note, Scale):
        left = [span for span in spans if note.factors[AXES.get(span.label.partition("-")[0], 0)] > TOO_SMALL]
        return spliced(spans, left, start, end) if len(left) < len(spans) else spans
    return spans


def _found(motion: HeadMotion, start: float, end: float, model: Model, analysed: bool) -> Labels:
    """Its windows lie where those of the whole take do."""
    settings = model.codebook.settings
    first = max(int((start - CONTEXT_S) * settings.rate_hz) // settings.hop * settings.hop, 0)
    last = int(min(end + CONTEXT_S, motion.duration_s) * settings.rate_hz + 0.05)
    times = np.arange(first, last + 1) / settings.rate_hz
    excerpt = motion.between(times[0] - 1, times[-1] + 1).at(times)
    return (
        _analysis(excerpt.angles.tobytes(), first, model, analysed, motion.source.format)
        if excerpt.has_angles
        else Labels()
    )


@lru_cache(maxsize=256)
def _analysis(angles: bytes, first: int, model: Model, analysed: bool, format: str) -> Labels:
    """Kept, since an edit of one note leaves the motion at the others as it was."""
    rate_hz = model.codebook.settings.rate_hz
    motion = HeadMotion.at_rate(np.frombuffer(angles).reshape(-1, 3), rate_hz, first / rate_hz)
    if not analysed:
        return replace(Labels(), kinemes=model.codebook.encode(motion).spans())
    found = analyze(replace(motion, source=Source(format=format)), model, allow_short=True)
    return Labels(None, {}, found.emotions, found.kinemes, found.movements)
