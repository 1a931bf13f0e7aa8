"""`kineme gallery`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..retarget.settings import RigChoice
from .options import ModelFile
from .picture import with_picture, with_rig

if TYPE_CHECKING:
    from ..rendering import RenderSettings


@with_rig
@with_picture("240x240")
def command(
    output: Annotated[Path, Option("--output", "-o", help="An .mp4 or a .gif, or NAME.png for a folder of frames.")],
    settings: "RenderSettings",
    rig: RigChoice,
    model: ModelFile = None,
) -> None:
    """Render all of a model's kinemes side by side.

    Example: kineme gallery -o kinemes.gif
    """
    from ..rendering import render_gallery

    render_gallery(output, settings, rig=rig, model=model)
