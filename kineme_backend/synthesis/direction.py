"""What an animator asks for. Times are seconds from the clip's first frame."""

import re
from dataclasses import dataclass, replace
from numbers import Integral, Real

from ..errors import KinemeError
from ..files import PathLike

NEUTRAL = "neutral"
EMOTIONS = (
    NEUTRAL,
    "joy",
    "sadness",
    "anger",
    "fear",
    "surprise",
    "disgust",
    "amusement",
    "pride",
    "shame",
    "idle",
)
"""Those of the shipped model."""
GESTURES = ("nod", "shake", "tilt-left", "tilt-right", "turn-left", "turn-right")
DEFAULT_INTENSITY = 2.0
MAX_INTENSITY = 3.0
DEFAULT_SECONDS = 10.0
MAX_SECONDS = 86_400.0
MAX_FRAMES = 10_000_000

_GESTURE = re.compile(
    r"(?P<kind>nod|shake|tilt|turn)(?:[-_ ](?P<side>left|right))?"
    r"(?:[ ,]*(?:x(?P<repeats>\d{1,6})|size[= ]?(?P<size>\d*\.?\d+)))*"
)


def check_range(name: str, value: object, low: float, high: float, kind: type = Real) -> None:
    if not isinstance(value, kind) or not low <= value <= high:  # type: ignore[operator]
        what = "a whole number" if kind is Integral else "a number"
        raise KinemeError(f"{name} must be {what} from {low:.10g} to {high:.10g}, not {value}")


@dataclass(frozen=True)
class Cue:
    """An emotion, or a blend such as `joy:2+surprise:1`, from `start` to `end`. Cues that overlap blend."""

    start: float
    end: float
    emotion: str
    intensity: float | None = None

    def __post_init__(self) -> None:
        check_range(f"the start of {self.emotion!r}", self.start, -MAX_SECONDS, MAX_SECONDS)
        check_range(f"the end of {self.emotion!r}", self.end, self.start, MAX_SECONDS)
        if self.intensity is not None:
            check_range(f"the intensity of {self.emotion!r}", self.intensity, 0, MAX_INTENSITY)

    @classmethod
    def parse(cls, label: str, start: float, end: float) -> "Cue":
        """From a label such as `joy`, `joy+fear` or, with an intensity, `sad@2.5`."""
        emotion, marked, intensity = label.partition("@")
        try:
            return cls(start, end, emotion.strip(), float(intensity) if marked else None)
        except ValueError:
            raise KinemeError(f"{label!r}: an intensity must follow the @, as in sadness@2") from None


@dataclass(frozen=True)
class Gesture:
    """One of `GESTURES`, which begins at `time`. Size 1 is clear but everyday."""

    kind: str
    time: float
    size: float = 1.0
    repeats: int = 1

    def __post_init__(self) -> None:
        if self.kind not in GESTURES:
            raise KinemeError(f"unknown gesture {self.kind!r}: choose from {', '.join(GESTURES)}")
        check_range(f"the time of a {self.kind}", self.time, -MAX_SECONDS, MAX_SECONDS)
        check_range(f"the size of a {self.kind}", self.size, 0, 4)
        check_range(f"the repeats of a {self.kind}", self.repeats, 1, 100, Integral)

    @classmethod
    def parse(cls, label: str, time: float) -> "Gesture | None":
        """From a label such as `nod`, `turn right` or `shake x3 size=1.5`; None if it names no gesture."""
        found = _GESTURE.fullmatch(label.strip().lower())
        if not found:
            return None
        kind = found["kind"] if found["kind"] in GESTURES else f"{found['kind']}-{found['side'] or 'left'}"
        return cls(kind, time, float(found["size"] or 1), int(found["repeats"] or 1))


@dataclass(frozen=True)
class Sound:
    """A sound file that is heard from `start_s`, without its first `skip_s` seconds, for `length_s` or to its end."""

    path: PathLike
    start_s: float = 0.0
    skip_s: float = 0.0
    length_s: float | None = None

    def __post_init__(self) -> None:
        check_range(f"{self.path}: its start", self.start_s, -MAX_SECONDS, MAX_SECONDS)
        check_range(f"{self.path}: the part to skip", self.skip_s, 0, MAX_SECONDS)
        check_range(f"{self.path}: its length", self.length_s or 0, 0, MAX_SECONDS)


@dataclass(frozen=True)
class Direction:
    """Every control of generation.

    emotion: a name, a synonym or a blend. It plays wherever the timeline has no cue.
    seconds: by default as long as the sound, the timeline or the kinemes, or else `DEFAULT_SECONDS`.
    intensity: 0 is neutral, 1 is as recorded, and more leans toward what is typical of the emotion.
    transition_s: how long a change of emotion takes.
    amount: scales pitch, yaw and roll. Gestures keep their own size.
    tempo: 2 plays the same kinemes twice as fast.
    stillness: about the share of the time for which the head is held.
    audio: dialogue that the head speaks or, with `listening`, hears.
    kinemes: numbers in the codebook, one a hop, to perform instead of sampled ones.
    table: a CSV of posture and energy per emotion, whose rows replace the shipped ones.
    """

    emotion: str = NEUTRAL
    seconds: float | None = None
    intensity: float = DEFAULT_INTENSITY
    seed: int = 0
    fps: float = 30.0
    timeline: tuple[Cue, ...] = ()
    transition_s: float = 1.0
    amount: tuple[float, float, float] = (1.0, 1.0, 1.0)
    tempo: float = 1.0
    stillness: float = 0.0
    loop: bool = False
    audio: PathLike | tuple[Sound, ...] | None = None
    listening: bool = False
    gestures: tuple[Gesture, ...] = ()
    kinemes: tuple[int, ...] = ()
    table: PathLike | None = None

    def __post_init__(self) -> None:
        if self.seconds is not None:
            check_range("seconds", self.seconds, 0.001, MAX_SECONDS)
        check_range("intensity", self.intensity, 0, MAX_INTENSITY)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise KinemeError(f"seed must be a whole number, 0 or more, not {self.seed}")
        check_range("fps", self.fps, 0.01, 10_000)
        check_range("the transition", self.transition_s, 0, 600)
        check_range("tempo", self.tempo, 0.25, 4)
        check_range("stillness", self.stillness, 0, 1)
        if len(self.amount) != 3:
            raise KinemeError(f"amount needs three numbers, for pitch, yaw and roll, not {len(self.amount)}")
        for amount in self.amount:
            check_range("amount", amount, 0, 3)

    @property
    def sounds(self) -> tuple[Sound, ...]:
        return tuple(self.audio) if isinstance(self.audio, tuple | list) else (Sound(self.audio),) if self.audio else ()

    def shifted(self, seconds: float) -> "Direction":
        """With the timeline, the gestures and the sounds that much later."""
        return replace(
            self,
            timeline=tuple(replace(cue, start=cue.start + seconds, end=cue.end + seconds) for cue in self.timeline),
            gestures=tuple(replace(gesture, time=gesture.time + seconds) for gesture in self.gestures),
            audio=tuple(replace(sound, start_s=sound.start_s + seconds) for sound in self.sounds),
        )
