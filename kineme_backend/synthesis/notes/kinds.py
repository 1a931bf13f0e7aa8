"""The kinds of note. Times are seconds on the motion's clock, and angles are degrees of pitch, yaw and roll."""

from dataclasses import dataclass, field
from typing import ClassVar

from ...core.errors import KinemeError
from ...core.options import check_range
from ..direction import Cue, Gesture

REACH_S = 2.0
"""Nothing further than this from a note changes."""
MAX_SCALE = 10.0
MAX_SIZE = 4.0
MAX_POSE_DEG = 360.0


@dataclass(frozen=True)
class Note:
    """`end` equals `start` for an instant. `kind` is the first word of the label, or `gesture`."""

    start: float
    end: float
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        if not -1e12 < self.start <= self.end < 1e12:
            raise KinemeError(f"a note runs from {self.start:g} to {self.end:g} s; correct its times")

    @property
    def label(self) -> str:
        """The text that parses back to this note."""
        return self.kind


@dataclass(frozen=True)
class Scale(Note):
    """The movement about the posture is this much as large on each axis."""

    factors: tuple[float, float, float]
    kind = "scale"

    def __post_init__(self) -> None:
        super().__post_init__()
        for factor in self.factors:
            check_range("a scale", factor, 0, MAX_SCALE)

    @property
    def label(self) -> str:
        return "scale " + " ".join(map(_text, self.factors if len(set(self.factors)) > 1 else self.factors[:1]))


@dataclass(frozen=True)
class Hold(Note):
    """A moving hold of the pose at `start`."""

    kind = "hold"


@dataclass(frozen=True)
class Pose(Note):
    """The head has these angles from `start` to `end`."""

    angles: tuple[float, float, float]
    kind = "pose"

    def __post_init__(self) -> None:
        super().__post_init__()
        for angle in self.angles:
            check_range("a pose's angle", angle, -MAX_POSE_DEG, MAX_POSE_DEG)

    @property
    def label(self) -> str:
        return "pose " + " ".join(map(_text, self.angles))


@dataclass(frozen=True)
class Hit(Note):
    """A dip of the chin whose lowest point is at `start`."""

    size: float = 1.0
    kind = "hit"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the size", self.size, 0, MAX_SIZE)

    @property
    def label(self) -> str:
        return "hit" + _size(self.size)


@dataclass(frozen=True)
class GestureNote(Note):
    """A gesture that begins at `start`. `name` is one of `GESTURES`."""

    name: str
    size: float = 1.0
    repeats: int = 1
    gesture: Gesture = field(init=False, repr=False, compare=False)
    """The same, at time 0."""
    kind = "gesture"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the size", self.size, 0, MAX_SIZE)
        check_range("the number of repeats", self.repeats, 1, 100, whole=True)
        object.__setattr__(self, "gesture", Gesture(self.name, 0.0, self.size, self.repeats))

    @property
    def label(self) -> str:
        return self.name + f" x{self.repeats}" * (self.repeats > 1) + _size(self.size)


@dataclass(frozen=True)
class KinemeNote(Note):
    """One of the model's kinemes, by number or by name, which begins at `start`."""

    kineme: int | str
    size: float = 1.0
    kind = "kineme"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("the size", self.size, 0, MAX_SIZE)

    @property
    def label(self) -> str:
        return f"kineme {self.kineme}{_size(self.size)}"


@dataclass(frozen=True)
class Redo(Note):
    """New motion. What is None comes from the take's direction."""

    emotion: str | None = None
    intensity: float | None = None
    seed: int | None = None
    kind = "redo"

    def __post_init__(self) -> None:
        super().__post_init__()
        Cue(0, 0, self.emotion or "redo", self.intensity)
        check_range("the seed", self.seed or 0, 0, whole=True)

    @property
    def label(self) -> str:
        mood = (self.emotion or "") + ("" if self.intensity is None else f"@{_text(self.intensity)}")
        return " ".join(filter(None, ["redo", mood, "" if self.seed is None else f"seed={self.seed}"]))


def _text(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")


def _size(size: float) -> str:
    return f" size={_text(size)}" * (size != 1)
