"""The accents of speech, as notes."""

from dataclasses import replace

from ..core.files import PathLike
from ..model import Model, load_model
from ..spans import Span
from ..synthesis.direction import Direction
from ..synthesis.notes.kinds import MAX_SIZE
from .generation import planned


def accent_notes(direction: Direction, model: Model | PathLike | None = None) -> list[Span]:
    """The accents in the direction's take, as `hit` notes in order of time.

    Generating with `accents=0` and revising with these notes gives the take back, with accents that can be edited.
    """
    if not direction.spoken:
        return []
    trajectory = planned(direction, load_model(model))[0]
    last_s = trajectory.seconds - 0.5 / direction.fps * (not direction.loop)
    hits = (hit for hit in trajectory.hits if hit.start <= last_s)
    scaled = (replace(hit, size=min(round(hit.size * direction.amount[0], 2), MAX_SIZE)) for hit in hits)
    return [Span(hit.start, hit.end, hit.label) for hit in scaled if hit.size]
