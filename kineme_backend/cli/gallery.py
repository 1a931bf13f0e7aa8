"""`kineme gallery`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..api.render_settings import GALLERY_SIZE, RenderSettings
from ..retarget.settings import RigChoice
from .options import ModelFile, flags_of


def command(
    output: Annotated[Path, Option("--output", "-o", help="An .mp4 or a .gif, or NAME.png for a folder of frames.")],
    settings: Annotated[RenderSettings, flags_of(RenderSettings, size=GALLERY_SIZE)],
    rig: RigChoice,
    model: ModelFile = None,
) -> None:
    """Render all of a model's kinemes side by side.

    Example: kineme gallery -o kinemes.gif
    """
    from ..api.rendering import render_gallery

    render_gallery(output, settings, rig=rig, model=model)
