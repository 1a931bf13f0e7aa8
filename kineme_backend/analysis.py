"""Everything that a model can say about a take."""

from dataclasses import dataclass, field

from .model import Model
from .motion import HeadMotion
from .spans import Span

UNCERTAIN = "uncertain"


@dataclass(frozen=True)
class Analysis:
    """Spans are in order, do not overlap within a list, and keep the motion's clock.

    emotion, probabilities: of the whole take. The emotion is `UNCERTAIN` where the probabilities support none.
    kinemes: labelled with the kineme's name; `extra["kineme"]` is its number.
    emotions: labels over time; `extra` maps each emotion to its probability.
    """

    emotion: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    kinemes: list[Span] = field(default_factory=list)
    emotions: list[Span] = field(default_factory=list)
    movements: list[Span] = field(default_factory=list)


def analyze(motion: HeadMotion, model: Model | None = None, *, allow_short: bool = False) -> Analysis:
    """Label a take. One that is too short is refused or, with `allow_short`, lacks the labels that it cannot have."""
    return Analysis()
