"""The options of every command that reads motion."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import KinemeError
from .options import option_group

if TYPE_CHECKING:
    from ..formats.options import ReadOptions


def _reading(
    face: Annotated[int | None, Option(help="Which face, where the input has several.")] = None,
    rate: Annotated[float | None, Option(help="The input's frames a second, in place of its times.")] = None,
    columns: Annotated[
        str | None, Option(metavar="ROLE=NAME,...", help="A table's columns, such as time=t,pitch=2,yaw=3,roll=4.")
    ] = None,
    units: Annotated[str | None, Option(metavar="degrees|radians", help="A table's unit of angle.")] = None,
    time_unit: Annotated[str | None, Option(metavar="s|ms|us|ns", help="A table's unit of time.")] = None,
    order: Annotated[str | None, Option(metavar="YXZ", help="A table's Euler axes, from the outermost in.")] = None,
    flip: Annotated[str | None, Option(metavar="pitch,yaw,roll", help="The input's angles to reverse.")] = None,
    source_head: Annotated[str | None, Option(metavar="JOINT", help="The input skeleton's head.")] = None,
    source_chest: Annotated[str | None, Option(metavar="JOINT", help="What the head is measured against.")] = None,
    source_up: Annotated[str | None, Option(metavar="AXIS", help="The input's up, such as z.")] = None,
    source_forward: Annotated[str | None, Option(metavar="AXIS", help="Where the subject faces, such as -y.")] = None,
    py_feat: Annotated[str | None, Option(metavar="0.6|0.7|2", help="The py-feat that wrote the input.")] = None,
    neutral: Annotated[
        str | None,
        Option(
            metavar="recorded|median|SECONDS",
            help="The input's pose that looks straight ahead.  [default: recorded; median for a video on a character]",
        ),
    ] = None,
) -> "ReadOptions":
    from ..formats.options import ReadOptions, neutral_from

    pairs = [item.partition("=") for item in _items(columns)]
    if not all(name for _, _, name in pairs):
        raise KinemeError(f"--columns takes pairs such as time=t,pitch=2,yaw=3,roll=4, not {columns!r}")
    return ReadOptions(
        face=face,
        rate_hz=rate,
        columns={role.strip().lower(): name.strip() for role, _, name in pairs},
        units={"deg": "degrees", "rad": "radians"}.get(units or "", units),
        time_unit=time_unit,
        order=order,
        flip=tuple(item.lower() for item in _items(flip)),
        head=source_head,
        chest=source_chest,
        up=source_up and source_up.lower().lstrip("+"),
        forward=source_forward and source_forward.lower().lstrip("+"),
        py_feat=py_feat,
        neutral=None if neutral is None else neutral_from(neutral),
    )


def _items(text: str | None) -> list[str]:
    return [item.strip() for item in text.split(",")] if text else []


with_reading = option_group("reading", _reading)
