"""What a user can tell a reader that the file does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from ..core.errors import KinemeError
from ..core.options import Option, Settings, check_choice, check_range
from .limits import MAX_RATE_HZ

ROLES = ("time", "frame", "pitch", "yaw", "roll", "rx", "ry", "rz", "qw", "qx", "qy", "qz", "x", "y", "face")
SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
NEUTRALS = ("auto", "recorded", "median")
DIRECTIONS = ("x", "y", "z", "-x", "-y", "-z")
ORDERS = ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")


def _columns(text: str) -> dict[str, str]:
    pairs = [item.partition("=") for item in text.split(",") if item.strip()]
    if not all(name.strip() for _, _, name in pairs):
        raise KinemeError(f"--columns takes pairs such as time=t,pitch=2,yaw=3,roll=4, not {text!r}")
    return {role.strip().lower(): name.strip() for role, _, name in pairs}


def _unit(text: str) -> str:
    return {"deg": "degrees", "rad": "radians"}.get(text, text)


def _axis(text: str) -> str:
    return text.lower().lstrip("+")


def _neutral(text: str) -> str | float:
    return text.lower() if text[:1].isalpha() else float(text.replace(",", "."))


@dataclass(frozen=True)
class ReadOptions(Settings):
    """Everything is optional, and a reader ignores what does not apply to its format."""

    face: Annotated[int | None, Option("Which face, where the input has several.")] = None
    rate_hz: Annotated[
        float | None, Option("The input's frames a second, in place of its times.", 0.001, MAX_RATE_HZ, name="rate")
    ] = None
    columns: Annotated[
        Mapping[str, str],
        Option("A table's columns by name or number, such as time=t,pitch=2.", form="ROLE=NAME,...", parse=_columns),
    ] = field(default_factory=dict, hash=False)
    units: Annotated[str | None, Option("A table's unit of angle.", choices=("degrees", "radians"), parse=_unit)] = None
    time_unit: Annotated[str | None, Option("A table's unit of time.", choices=tuple(SECONDS_IN))] = None
    order: Annotated[
        str | None, Option("A table's Euler axes from the outermost in, as BVH lists them.", choices=ORDERS)
    ] = None
    flip: Annotated[
        tuple[str, ...], Option("The input's angles to reverse.", choices=("pitch", "yaw", "roll"), separator=",")
    ] = ()
    head: Annotated[str | None, Option("The input skeleton's head.", name="source_head", label="Head Joint")] = None
    chest: Annotated[
        str | None, Option("The joint that the head is measured against.", name="source_chest", label="Chest Joint")
    ] = None
    up: Annotated[
        str | None, Option("The input's axis to the crown.", choices=DIRECTIONS, name="source_up", parse=_axis)
    ] = None
    forward: Annotated[
        str | None, Option("The input's axis to the nose.", choices=DIRECTIONS, name="source_forward", parse=_axis)
    ] = None
    py_feat: Annotated[
        str | None, Option("The version of py-feat that wrote the input.", choices=("0.6", "0.7", "2"), label="Py-Feat")
    ] = None
    neutral: Annotated[
        str | float | None,
        Option(
            "The input's pose that looks straight ahead: as recorded, its median, or the one at that time.",
            automatic="recorded; median for a video on a character",
            form="recorded|median|SECONDS",
            parse=_neutral,
        ),
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for role in self.columns:
            check_choice("--columns", role, ROLES)
        if isinstance(self.neutral, str):
            check_choice("--neutral", self.neutral, NEUTRALS)
        else:
            check_range("--neutral", self.neutral or 0, 0)
