"""From a direction to a performance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike
from ..core.options import check_range
from ..kinemes.codebook import Codebook
from ..model import Model, load_model
from ..motion import HeadMotion, Source
from ..spans import Span, cropped
from ..synthesis.accompaniment import Accompaniment, tick_times
from ..synthesis.curves import within_limits
from ..synthesis.direction import DEFAULT_SECONDS, MAX_FRAMES, MAX_SECONDS, Cue, Direction, KinemeCue
from ..synthesis.expression import expression_of
from ..synthesis.generator.track import generate_tracks
from ..synthesis.generator.trajectory import Parts, Trajectory
from ..synthesis.hmm import MotionHmms
from ..synthesis.speech import Speech, hear
from ..synthesis.traits import EmotionNames, load_traits
from .accompanying import chest_of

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
    return generate_many([direction or Direction()], model)[0]


def generate_many(directions: Iterable[Direction], model: Model | PathLike | None = None) -> list[Performance]:
    """What `generate` gives for each direction, but several times as fast, because they are sampled together."""
    model = load_model(model)
    takes, tracks = [planned(direction, model) for direction in directions], []
    for trajectory, times in takes:
        # Also without eyes or a chest, so that asking for them cannot change one bit of the head.
        tracks += trajectory.want(np.union1d(times, tick_times(trajectory)))
    generate_tracks(tracks, model.performer, model.codebook)
    return [_performance(trajectory, times, model) for trajectory, times in takes]


def planned(direction: Direction, model: Model) -> tuple[Trajectory, Array]:
    """The direction's trajectory, of which nothing is sampled yet, and the times of its frames."""
    parts = Parts(model.codebook, motion_hmms(model), model.performer)
    speech = hear(direction.sounds) if direction.sounds else None
    seconds = direction.seconds or _natural_seconds(direction, speech, model)
    frames = max(1, round(seconds * direction.fps))
    if frames > MAX_FRAMES or frames / direction.fps > MAX_SECONDS + 1:
        raise KinemeError(f"a clip can have {MAX_FRAMES:,} frames and last {MAX_SECONDS / 3600:g} hours at most")
    trajectory = Trajectory(direction, parts, _names(parts.hmms, direction.table), frames / direction.fps, speech)
    return trajectory, np.arange(frames) / direction.fps


def _performance(trajectory: Trajectory, times: Array, model: Model) -> Performance:
    direction = trajectory.direction
    motion = HeadMotion(times, within_limits(trajectory.angles(times)), source=Source("the generated motion"))
    emotions, gestures, sampled = trajectory.labels()
    if direction.eyes or direction.body:
        motion = Accompaniment(trajectory).added_to(motion, chest_of(model) if direction.body else None)
    if direction.expression:
        motion = replace(motion, expression=expression_of(times, trajectory.speaking, emotions))
    return Performance(motion, emotions, gestures, sampled, model.codebook)


def motion_hmms(model: Model) -> MotionHmms:
    """The model's HMMs, once it is sure that they, the codebook and the generator belong together."""
    generator, hmms = model.performer, model.hmms
    if not isinstance(hmms, MotionHmms) or any(
        (hmm.emissions.shape[1], len(model.codebook.names), len(hmm.speakers))
        != (generator.kinemes, generator.kinemes, len(generator.offsets))
        for hmm in hmms.by_emotion.values()
    ):
        raise KinemeError(f"{model.name}: its generator, HMMs and codebook do not match; get or train it again")
    return hmms


def _names(hmms: MotionHmms, table: PathLike | None = None) -> EmotionNames:
    names = EmotionNames(hmms.emotions, load_traits(table))
    if strangers := [name for name in names.table if name not in load_traits() and names.find(name) is None]:
        raise KinemeError(f"{table}: unknown emotion {strangers[0]!r}: the model has {', '.join(names.names)}")
    return names


def _natural_seconds(direction: Direction, speech: Speech | None, model: Model) -> float:
    heard = [own for own in (speech, hear(direction.heard) if direction.heard else None) if own]
    if (end_s := max((own.end_s for own in heard), default=0)) > 0:
        return end_s
    if direction.kinemes:
        settings = model.codebook.settings
        return ((len(direction.kinemes) - 1) * settings.hop + settings.window) / settings.rate_hz / direction.tempo
    seconds = max((cue.end for cue in direction.timeline if cue.end > 0), default=DEFAULT_SECONDS)
    cued = [gesture.time for gesture in direction.gestures] + [cue.time for cue in direction.sequence]
    return max([seconds, *(time + AFTER_GESTURE_S for time in cued if time >= seconds)])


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
    return _names(motion_hmms(load_model(model))).names


def is_emotion(text: str, model: Model | PathLike | None = None) -> bool:
    """Whether a label, such as a marker's name, is an emotion, a synonym or a blend, with or without an intensity."""
    names = _names(motion_hmms(load_model(model)))
    try:
        return bool(names.blend(Cue.parse(text, 0, 0).emotion))
    except KinemeError:
        return False
