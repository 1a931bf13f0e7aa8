"""From a direction to a performance."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..core.options import check_range
from ..kinemes.codebook import Codebook
from ..model import Model, load_model
from ..motion import HeadMotion, Source
from ..spans import Span
from ..synthesis.curves import within_limits
from ..synthesis.direction import DEFAULT_SECONDS, MAX_FRAMES, MAX_SECONDS, Cue, Direction, KinemeCue
from ..synthesis.generator.trajectory import Parts, Trajectory, cropped
from ..synthesis.speech import Speech, hear
from ..synthesis.traits import Cast, load_traits

AFTER_GESTURE_S = 3.0


@dataclass(frozen=True, eq=False)
class Performance:
    """Generated motion and its labels, on the motion's clock.

    emotions, gestures: as directed.
    sampled: the kinemes that the HMMs, or the direction, asked for.
    """

    motion: HeadMotion
    emotions: list[Span]
    gestures: list[Span]
    sampled: list[Span]
    codebook: Codebook = field(repr=False)
    within: tuple[float, float] = (-np.inf, np.inf)

    @cached_property
    def kinemes(self) -> list[Span]:
        """The kinemes that were performed: what analysis finds in the finished motion, after every control."""
        return cropped(self.codebook.encode(self.motion).spans(), *self.within)


def generate(direction: Direction | None = None, model: Model | PathLike | None = None) -> Performance:
    """`round(seconds * fps)` frames from time 0. The same direction and model give the same motion."""
    direction, model = direction or Direction(), load_model(model)
    speech = hear(direction.sounds) if direction.sounds else None
    seconds = direction.seconds or _natural_seconds(direction, speech, model)
    frames = max(1, round(seconds * direction.fps))
    if frames > MAX_FRAMES or frames / direction.fps > MAX_SECONDS + 1:
        raise KinemeError(f"a clip can have {MAX_FRAMES:,} frames and last {MAX_SECONDS / 3600:g} hours at most")
    trajectory, times = (
        Trajectory(direction, _parts(model), frames / direction.fps, speech, direction.loop),
        np.arange(frames) / direction.fps,
    )
    motion = HeadMotion(times, within_limits(trajectory.angles(times)), source=Source("the generated motion"))
    return Performance(motion, *trajectory.labels(), model.codebook)


def _parts(model: Model) -> Parts:
    kinemes = {len(model.codebook.names), model.performer.network.gate.shape[1]}
    hmms = [model.hmms.by_emotion.get(name) for name in model.performer.emotions]
    if kinemes != {hmm and hmm.emissions.shape[1] for hmm in hmms}:
        raise KinemeError(f"{model.name}: its performer, HMMs and codebook do not match; get or train it again")
    return Parts(model.codebook, model.hmms, model.performer)


def _natural_seconds(direction: Direction, speech: Speech | None, model: Model) -> float:
    if speech and speech.end_s > 0:
        return speech.end_s
    if direction.kinemes:
        settings = model.codebook.settings
        return ((len(direction.kinemes) - 1) * settings.hop + settings.window) / settings.rate_hz / direction.tempo
    seconds = max((cue.end for cue in direction.timeline if cue.end > 0), default=DEFAULT_SECONDS)
    return max(
        [seconds, *(gesture.time + AFTER_GESTURE_S for gesture in direction.gestures if gesture.time >= seconds)]
    )


def perform(
    kinemes: Sequence[int] | Sequence[KinemeCue],
    direction: Direction | None = None,
    model: Model | PathLike | None = None,
) -> Performance:
    """Perform these kinemes for as long as they take: each cue at its time, or numbers one a hop."""
    if not len(kinemes):
        raise KinemeError("there are no kinemes to perform")
    direction = replace(direction or Direction(), seconds=None, audio=None)
    if cues := tuple(cue for cue in kinemes if isinstance(cue, KinemeCue)):
        check_range("the number of cues among the kinemes", len(cues), len(kinemes))
        seconds = max(cue.time for cue in cues) + AFTER_GESTURE_S
        return generate(replace(direction, sequence=cues, seconds=seconds), model)
    return generate(replace(direction, kinemes=tuple(k for k in kinemes if not isinstance(k, KinemeCue))), model)


def emotions_of(model: Model | PathLike | None = None) -> list[str]:
    """The emotions that a model can perform."""
    return Cast(load_model(model).performer.emotions, load_traits()).names


def is_emotion(text: str, model: Model | PathLike | None = None) -> bool:
    """Whether a label, such as a marker's name, is an emotion, a synonym or a blend, with or without an intensity."""
    cast = Cast(emotions_of(model), load_traits())
    try:
        return bool(cast.blend(Cue.parse(text, 0, 0).emotion))
    except KinemeError:
        return False
