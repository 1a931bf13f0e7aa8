"""The options of every command that renders."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import KinemeError
from ..retarget.settings import RigChoice
from .options import option_group

if TYPE_CHECKING:
    from ..rendering import RenderSettings

_ENGINES = "preview, workbench, eevee or cycles.  [default: preview; workbench for a rig with image textures]"


def _rig(
    rig: Annotated[Path | None, Option(help="Your character's file.  [default: the shipped character]")] = None,
    armature: Annotated[str | None, Option(metavar="NAME", help="Which one, where the rig's file has several.")] = None,
    head: Annotated[str | None, Option(metavar="BONE", help="The rig's head, if it is not found.")] = None,
    chest: Annotated[str | None, Option(metavar="BONE", help="The bone that carries the rig's neck.")] = None,
) -> RigChoice:
    return RigChoice(rig, armature, head, chest)


with_rig = option_group("rig", _rig)


def with_picture(default_size: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def settings(
        size: Annotated[str, Option(metavar="WxH", help="Pixels of each picture.")] = default_size,
        fps: Annotated[float | None, Option(help="Frames a second.  [default: the motion's, up to 30]")] = None,
        engine: Annotated[str | None, Option(help=_ENGINES)] = None,
        samples: Annotated[int | None, Option(help="For each pixel: more are smoother and slower.")] = None,
        labels: Annotated[bool, Option(help="Burn in what the model sees.")] = True,
        eyes: Annotated[bool | None, Option(help="Let the eyes hold their gaze.  [default: the shipped ones]")] = None,
        per_row: Annotated[int | None, Option(help="Pictures in a row, where several stand side by side.")] = None,
    ) -> "RenderSettings":
        from ..rendering import RenderSettings

        if not (sides := re.fullmatch(r"(\d{1,9})(?:x(\d{1,9}))?", size.strip().lower())):
            raise KinemeError(f"--size is a width and a height such as 640x360, not {size!r}")
        pixels = int(sides[1]), int(sides[2] or sides[1])
        return RenderSettings(pixels, fps, engine and engine.lower(), samples, labels, eyes, per_row)

    return option_group("settings", settings)
