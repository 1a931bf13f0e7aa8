"""Annotated recordings as frames to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..corpus import Clip
from ..progress import log
from ..spans import Span
from .signals import RATE_HZ, Piece, Space, even_pieces, space_of

UNNAMED = "movement"
UNANNOTATED_S = 30.0
"""What lies further than this before a recording's first label, or after its last, was probably never annotated."""
LEAST_S = 1.0
MOST_LABELS = 50


@dataclass(frozen=True, eq=False)
class AnnotatedTake:
    """classes: for each frame of the pieces in turn, 0 at rest, or 1 plus the index of its label."""

    pieces: list[Piece]
    classes: Array


@dataclass(frozen=True)
class Examples:
    space: Space
    labels: tuple[str, ...]
    takes: list[AnnotatedTake]

    @classmethod
    def of(cls, clips: Sequence[Clip]) -> "Examples":
        space, labels = space_of(clip.motion for clip in clips), labels_of(clips)
        takes = []
        for clip in clips:
            if pieces := even_pieces(clip.motion, space):
                times = np.concatenate([piece.times for piece in pieces])
                takes.append(AnnotatedTake(pieces, frame_classes(times, clip.labels or (), labels)))
        moving = sum(int((take.classes > 0).sum()) for take in takes) / RATE_HZ
        resting = sum(int((take.classes == 0).sum()) for take in takes) / RATE_HZ
        if min(moving, resting) < LEAST_S:
            raise KinemeError(
                f"the corpus has {moving:.1f} s of labelled movement and {resting:.1f} s without, and needs "
                f"{LEAST_S:g} s of each; label only the movements, in seconds on the recording's clock"
            )
        return cls(space, labels, takes)


def annotated(clips: Sequence[Clip]) -> list[Clip]:
    """The clips that have labels, less the long ends that have none."""
    if not clips:
        raise KinemeError("the corpus is empty; give a manifest with the columns path, labels and speaker")
    kept = []
    for clip in clips:
        motion = clip.motion
        if clip.labels is None:
            raise KinemeError(f"{motion.source.name}: has no annotations; name their file in a `labels` column")
        if not clip.labels:
            log.warning("%s: is left out, as its tier of annotations is empty", motion.source.name)
            continue
        first, last = min(span.start for span in clip.labels), max(span.end for span in clip.labels)
        if first > motion.times[-1] or last < motion.times[0]:
            raise KinemeError(
                f"{motion.source.name}: runs from {motion.times[0]:g} to {motion.times[-1]:g} s, but its labels "
                f"from {first:g} to {last:g} s; put both on one clock"
            )
        near = (motion.times >= first - UNANNOTATED_S) & (motion.times <= last + UNANNOTATED_S)
        if near.any() and not near.all():
            motion = motion[near]
            start, end = motion.times[[0, -1]]
            log.info(f"{motion.source.name}: only {start:.0f} to {end:.0f} s is used, as the rest has no labels")
        kept.append(replace(clip, motion=motion))
    if not kept:
        raise KinemeError("the corpus has no labelled movement: every tier is empty; name the right one with --tier")
    return kept


def label_of(span: Span) -> str:
    return span.label.strip() or UNNAMED


def labels_of(clips: Sequence[Clip]) -> tuple[str, ...]:
    """One spelling of each, in lower case if that occurs."""
    spellings = sorted({label_of(span) for clip in clips for span in clip.labels or ()})
    labels = sorted({label.casefold(): label for label in spellings}.values())
    if len(labels) > MOST_LABELS:
        raise KinemeError(
            f"the corpus has {len(labels)} different labels, and the limit is {MOST_LABELS}; "
            "name the tier of head movements with --tier"
        )
    return tuple(labels)


def frames_of(times: Array, span: Span) -> slice:
    """The slack is for times that were rounded to milliseconds."""
    return slice(*np.searchsorted(times, [span.start - 1e-3, span.end - 1e-3]))


def frame_classes(times: Array, spans: Sequence[Span], labels: Sequence[str]) -> Array:
    classes, folded = np.zeros(len(times), int), [label.casefold() for label in labels]
    for span in spans:
        classes[frames_of(times, span)] = 1 + folded.index(label_of(span).casefold())
    return classes
