"""`kineme style`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from .options import ModelFile
from .reading import with_reading

if TYPE_CHECKING:
    from ..formats.options import ReadOptions


@with_reading
def command(
    takes: Annotated[list[Path], Argument(help="Motion files of one person, or their folder: a minute or more.")],
    output: Annotated[Path, Option("--output", "-o", help="The .kineme file to write.")],
    reading: "ReadOptions",
    name: Annotated[str | None, Option(help="[default: the output's stem]")] = None,
    model: ModelFile = None,
) -> None:
    """Adapt a model to your own motion. Use the style with `kineme generate --model`.

    Example: kineme style interview.bvh -o mine.kineme
    """
    from ..batch.jobs import find_inputs
    from ..formats.motions import MOTION_SUFFIXES, read_motions
    from ..model import load_model, model_path
    from ..outputs import refuse_overwrite
    from ..synthesis.style import adapt_style

    files = find_inputs(takes, MOTION_SUFFIXES)
    refuse_overwrite(output, [*files, model_path(model)])
    base = load_model(model)
    adapt_style(read_motions(files, reading), base, name or output.stem).save(output)
