"""Everything that a model can say about a take."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..cleaning import clean
from ..core.arrays import Array
from ..core.files import PathLike
from ..core.signals import smooth
from ..emotion.calibration import name_emotions
from ..emotion.description import describe
from ..emotion.excerpts import Excerpt
from ..emotion.features import Features
from ..emotion.recogniser import Recogniser
from ..kinemes.sequence import KinemeSequence
from ..model import Model, load_model
from ..motion import HeadMotion
from ..movement.detection import detect
from ..spans import Span

NEIGHBOURS = np.array([1.0, 2.0, 1.0])
"""The weights with which an excerpt's scores are averaged with those on either side, for the labels over time."""


@dataclass(frozen=True)
class Analysis:
    """Spans are in order, do not overlap within a list, and keep the motion's clock.

    emotion, probabilities: of the whole take. The emotion is `UNCERTAIN` where the probabilities support none.
    kinemes: labelled with the kineme's name; `extra["kineme"]` is its number.
    emotions: labels over time; `extra` maps each emotion to its probability, and `confidence` is the greatest.
    sequence: the windows behind `kinemes`, with their histogram and reconstruction errors.
    energy, posture: of the whole take, from 0 to 1 and in words. A take without a true zero has no posture.
    energies: a span for about each second, with a word as its label and the number as `extra["energy"]`.
    postures: in words over time. Without a true zero, they are measured from the take's median pose.
    """

    emotion: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    kinemes: list[Span] = field(default_factory=list)
    emotions: list[Span] = field(default_factory=list)
    movements: list[Span] = field(default_factory=list)
    sequence: KinemeSequence | None = field(default=None, repr=False, compare=False)
    energy: float | None = None
    posture: str | None = None
    energies: list[Span] = field(default_factory=list)
    postures: list[Span] = field(default_factory=list)


def analyze(
    motion: HeadMotion,
    model: Model | PathLike | None = None,
    *,
    allow_short: bool = False,
    baseline: Features | None = None,
    movements: bool = True,
    posture: bool | None = None,
) -> Analysis:
    """Label a take. One that is too short is refused or, with `allow_short`, lacks the labels that it cannot have.

    `baseline` comes from `speaker_baseline`. Without `movements`, nods and shakes are not looked for.
    `posture` says whether the take's zero is a level head. By default it is, unless the take is from a camera.
    """
    model = load_model(model)
    motion.require_angles()
    true_zero = not motion.from_camera if posture is None else posture
    motion, recogniser = clean(motion), model.recogniser
    if baseline:
        recogniser = recogniser.given(baseline)
    elif not true_zero:
        recogniser = recogniser.for_cameras() if posture is None else recogniser.without_posture()
    sequence = model.codebook.encode(motion)
    excerpts = recogniser.excerpts(motion, sequence)
    if not excerpts and not allow_short:
        raise recogniser.too_short(motion, model.codebook)
    found = detect(motion, model) if movements and len(sequence) else []
    described = vars(describe(motion, true_zero))
    if not excerpts:
        return Analysis(kinemes=sequence.spans(), movements=found, sequence=sequence, **described)
    scores = recogniser.scores(excerpts)
    whole = recogniser.pooled(scores, excerpts)
    return Analysis(
        name_emotions(whole[None], recogniser.emotions)[0],
        dict(zip(recogniser.emotions, whole.tolist(), strict=True)),
        sequence.spans(),
        _over_time(scores, excerpts, recogniser),
        found,
        sequence,
        **described,
    )


def speaker_baseline(motions: Sequence[HeadMotion], model: Model | PathLike | None = None) -> Features:
    """A speaker's habits, from recordings in a variety of moods with the same zero as those to be analysed."""
    model = load_model(model)
    takes = model.recogniser.excerpts_of_all([clean(motion) for motion in motions], model.codebook)
    return model.recogniser.baseline([excerpt for take in takes for excerpt in take])


def _over_time(scores: Array, excerpts: Sequence[Excerpt], recogniser: Recogniser) -> list[Span]:
    """Neighbouring excerpts with the same label are one span. Nothing is averaged across a gap."""
    gaps = [index for index in range(1, len(excerpts)) if excerpts[index].start > excerpts[index - 1].end]
    scores = np.concatenate([smooth(part, NEIGHBOURS) for part in np.split(scores, gaps)])
    labels = name_emotions(recogniser.calibration.probabilities(scores), recogniser.emotions)
    changes = [index for index in range(1, len(labels)) if labels[index] != labels[index - 1]]
    spans = []
    for first, last in pairwise([0, *sorted({*gaps, *changes}), len(excerpts)]):
        probabilities = recogniser.pooled(scores[first:last], excerpts[first:last]).tolist()
        named = dict(zip(recogniser.emotions, probabilities, strict=True))
        spans.append(Span(excerpts[first].start, excerpts[last - 1].end, labels[first], max(probabilities), named))
    return spans
