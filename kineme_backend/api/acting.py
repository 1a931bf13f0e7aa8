"""What one character does in a shot: a take or a generated motion, after its notes, with a face to go with it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from ..core.errors import naming
from ..core.files import PathLike
from ..model import Model
from ..motion import HeadMotion
from ..spans import Span, cropped
from ..synthesis.direction import Direction, Sound
from ..synthesis.expression import expression_of
from ..synthesis.notes.kinds import Redo
from ..synthesis.notes.parsing import parse_note
from ..synthesis.speech import hear
from .generation import generate
from .revision import read_notes, revise


def act(
    direction: Direction,
    motion: HeadMotion | None,
    notes: Sequence[Span] | PathLike | None,
    model: Model | PathLike | None,
) -> tuple[HeadMotion, list[Span]]:
    """The motion, which is generated unless it is given, and the emotions that it was directed to show.

    The direction's sounds count from the motion's first sample.
    """
    file, spans = (notes, read_notes(notes)) if isinstance(notes, str | os.PathLike) else (None, notes or [])
    if motion is None:
        performance = generate(direction, model)
        motion, emotions = performance.motion, _acted(performance.emotions, spans)
    else:
        placed = direction.shifted(float(motion.times[0]))
        direction, emotions = replace(direction, audio=placed.audio, heard=placed.heard), []
    if spans:
        with naming(file):
            motion = revise(motion, spans, direction, model)
    return motion, emotions


def _acted(emotions: list[Span], notes: Sequence[Span]) -> list[Span]:
    """The directed emotions, with those of the redo notes in their place."""
    for note in map(parse_note, notes):
        if isinstance(note, Redo) and note.emotion:
            before, after = cropped(emotions, -inf, note.start), cropped(emotions, note.end, inf)
            emotions = [*before, Span(note.start, note.end, note.emotion), *after]
    return emotions


def with_expression(motion: HeadMotion, spoken: Sequence[Sound], emotions: Sequence[Span] = ()) -> HeadMotion:
    """With the face that the shipped characters show. The sounds and emotions count from the first sample."""
    times = motion.times - motion.times[0]
    return replace(motion, expression=expression_of(times, hear(spoken) if spoken else None, emotions))
