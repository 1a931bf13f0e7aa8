"""What an animator asks for. Times are seconds from the clip's first frame."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..core.options import FRAME_RATES, Option, Settings, check_range

NEUTRAL = "neutral"
GESTURES = ("nod", "shake", "tilt-left", "tilt-right", "turn-left", "turn-right")
MAX_INTENSITY = 3.0
DEFAULT_SECONDS = 10.0
MAX_SECONDS = 86_400.0
MAX_FRAMES = 10_000_000

_GESTURE = re.compile(
    r"(?P<kind>nod|shake|tilt|turn)(?:[-_ ](?P<side>left|right))?"
    r"(?:[ ,]*(?:x(?P<repeats>\d{1,6})|size[= ]?(?P<size>\d*\.?\d+)))*"
)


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
class Gesture(Settings):
    """A gesture that begins at `time`."""

    kind: Annotated[str, Option("What the head does.", choices=GESTURES, label="Gesture")]
    time: Annotated[float, Option("When the gesture begins.", -MAX_SECONDS, MAX_SECONDS, unit="s")]
    size: Annotated[float, Option("1 is clear but everyday.", 0, 4)] = 1.0
    repeats: Annotated[int, Option("How many times the head does it.", 1, 100)] = 1

    @classmethod
    def parse(cls, label: str, time: float) -> "Gesture | None":
        """From a label such as `nod`, `turn right` or `shake x3 size=1.5`; None if it names no gesture."""
        found = _GESTURE.fullmatch(label.strip().lower())
        if not found:
            return None
        kind = found["kind"] if found["kind"] in GESTURES else f"{found['kind']}-{found['side'] or 'left'}"
        return cls(kind, time, float(found["size"] or 1), int(found["repeats"] or 1))


@dataclass(frozen=True)
class KinemeCue(Settings):
    """One of the model's kinemes, performed from `time` on."""

    kineme: Annotated[int, Option("The kineme's number in the model.", 0)]
    time: Annotated[float, Option("When the kineme begins.", -MAX_SECONDS, MAX_SECONDS, unit="s")]
    size: Annotated[float, Option("1 is large enough to read.", 0, 4)] = 1.0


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
class Direction(Settings):
    """Every control of generation."""

    emotion: Annotated[
        str, Option("A name, a synonym or a blend such as joy:2+surprise:1. It plays wherever there is no cue.")
    ] = NEUTRAL
    seconds: Annotated[
        float | None,
        Option("The length.", 0.001, MAX_SECONDS, automatic=f"the sound's or the timeline's, or {DEFAULT_SECONDS:g}"),
    ] = None
    intensity: Annotated[
        float, Option("0 is neutral, 1 is as recorded, and more leans toward what is typical.", 0, MAX_INTENSITY)
    ] = 2.0
    seed: Annotated[int, Option("Each seed gives another take, and the same seed the same one.", 0)] = 0
    fps: Annotated[float, Option("Frames a second. The movement is the same at every rate.", *FRAME_RATES)] = 30.0
    timeline: tuple[Cue, ...] = ()
    transition_s: Annotated[
        float, Option("How long a change of emotion takes.", 0, 600, unit="s", name="transition", slider_end=10)
    ] = 1.0
    amount: Annotated[
        tuple[float, float, float],
        Option("Scales pitch, yaw and roll. Gestures keep their own size.", 0, 3, separator=","),
    ] = (1.0, 1.0, 1.0)
    tempo: Annotated[float, Option("2 plays the same movements twice as fast.", 0.25, 4)] = 1.0
    stillness: Annotated[float, Option("About the share of the time for which the head is held.", 0, 1)] = 0.0
    loop: Annotated[bool, Option("Make the last frame lead smoothly into the first.")] = False
    audio: Annotated[
        PathLike | tuple[Sound, ...] | None, Option("Dialogue to move with: a sound or a video.", label="File")
    ] = None
    listening: Annotated[bool, Option("Hear the dialogue and not speak it: quieter, with nods as phrases end.")] = False
    gestures: tuple[Gesture, ...] = ()
    kinemes: Annotated[
        tuple[int, ...], Option("Perform these kinemes, by number and one a hop, and not sampled ones.", separator=",")
    ] = ()
    table: Annotated[
        PathLike | None,
        Option("A CSV of posture and energy for each emotion, whose rows replace the shipped ones.", label="Own Table"),
    ] = None
    sequence: tuple[KinemeCue, ...] = ()
    accents: Annotated[float, Option("How plainly the head marks the stressed words. 0 marks none.", 0, 3)] = 1.0
    eyes: Annotated[bool, Option("Also generate the gaze and the blinks.")] = False
    body: Annotated[bool, Option("Also generate the chest's movement and breathing.")] = False
    heard: tuple[Sound, ...] = ()
    """Other people's lines, to which the character listens."""
    expression: bool = False
    """Also generate the shipped characters' jaw, brows and mouth."""

    @property
    def sounds(self) -> tuple[Sound, ...]:
        """`audio`, in whichever way it was given."""
        return tuple(self.audio) if isinstance(self.audio, tuple | list) else (Sound(self.audio),) if self.audio else ()

    @property
    def spoken(self) -> tuple[Sound, ...]:
        """The character's own lines."""
        return () if self.listening else self.sounds

    @property
    def listened_to(self) -> tuple[Sound, ...]:
        """The lines to which it listens."""
        return (*(self.sounds if self.listening else ()), *self.heard)

    @property
    def files(self) -> list[Path]:
        """Those that it reads."""
        return [Path(path) for path in (*(sound.path for sound in (*self.sounds, *self.heard)), self.table) if path]

    def shifted(self, seconds: float) -> "Direction":
        """With the timeline, the gestures, the sequence and the sounds that much later."""
        return replace(
            self,
            timeline=tuple(replace(cue, start=cue.start + seconds, end=cue.end + seconds) for cue in self.timeline),
            gestures=tuple(replace(gesture, time=gesture.time + seconds) for gesture in self.gestures),
            sequence=tuple(replace(cue, time=cue.time + seconds) for cue in self.sequence),
            audio=tuple(replace(sound, start_s=sound.start_s + seconds) for sound in self.sounds),
            heard=tuple(replace(sound, start_s=sound.start_s + seconds) for sound in self.heard),
        )
