"""The options of every command that reads motion."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from .options import option_group

if TYPE_CHECKING:
    from ..formats.options import ReadOptions


def _reading(
    face: Annotated[int | None, Option(help="Which face, where the input has several.")] = None,
    rate: Annotated[float | None, Option(help="Samples a second, where the input has no times.")] = None,
) -> "ReadOptions":
    from ..formats.options import ReadOptions

    return ReadOptions(face=face, rate_hz=rate)


with_reading = option_group("reading", _reading)
