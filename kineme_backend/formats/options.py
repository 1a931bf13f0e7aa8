"""What a user can tell a reader that the file does not."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ..errors import KinemeError
from .limits import MAX_RATE_HZ

ROLES = ("time", "frame", "pitch", "yaw", "roll", "rx", "ry", "rz", "qw", "qx", "qy", "qz", "x", "y", "face")
SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
NEUTRALS = ("auto", "recorded", "median")
DIRECTIONS = ("x", "y", "z", "-x", "-y", "-z")


@dataclass(frozen=True)
class ReadOptions:
    """Everything is optional, and a reader ignores what does not apply to its format.

    face: which face, where the input has several.
    rate_hz: frames a second, in place of the file's own times.
    columns: a table's column, by name or by number from 1, for each of the `ROLES` that its header does not give.
    units: `degrees` or `radians`.
    time_unit: one of `SECONDS_IN`.
    order: a table's Euler axes from the outermost in, as BVH lists them. Kineme's own is `YXZ`.
    flip: the angles whose sign to reverse.
    head, chest: a skeleton's joints, by name.
    up, forward: where the subject's crown and nose point among the file's axes, such as `z` and `-y`.
    py_feat: the version of py-feat that wrote the file: `0.6`, `0.7` or `2`.
    neutral: the pose that looks straight ahead: `recorded`, `median`, or the one at so many seconds from the start.
        `auto`, which `apply` and `render` use, is the median for a video and otherwise as recorded.
    """

    face: int | None = None
    rate_hz: float | None = None
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    units: str | None = None
    time_unit: str | None = None
    order: str | None = None
    flip: tuple[str, ...] = ()
    head: str | None = None
    chest: str | None = None
    up: str | None = None
    forward: str | None = None
    py_feat: str | None = None
    neutral: str | float | None = None

    def __post_init__(self) -> None:
        if self.rate_hz is not None and not 0.001 <= self.rate_hz <= MAX_RATE_HZ:
            raise KinemeError(f"--rate must be from 0.001 to {MAX_RATE_HZ} frames a second, not {self.rate_hz}")
        _choose("--columns", ROLES, *self.columns)
        _choose("--units", ("degrees", "radians"), self.units)
        _choose("--time-unit", SECONDS_IN, self.time_unit)
        _choose("--order", ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"), self.order)
        _choose("--flip", ("pitch", "yaw", "roll"), *self.flip)
        _choose("--source-up", DIRECTIONS, self.up)
        _choose("--source-forward", DIRECTIONS, self.forward)
        _choose("--py-feat", ("0.6", "0.7", "2"), self.py_feat)
        if not (self.neutral >= 0 if isinstance(self.neutral, int | float) else self.neutral in (None, *NEUTRALS)):
            raise KinemeError(f"--neutral takes {', '.join(NEUTRALS)} or seconds from the start, not {self.neutral!r}")


def neutral_from(text: str) -> str | float:
    """As a command or a shot list spells it."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text.strip().lower()


def _choose(option: str, known: Collection[str], *values: str | None) -> None:
    for value in values:
        if value is not None and value not in known:
            raise KinemeError(f"{option} takes {', '.join(known)}, not {value!r}")
