"""`kineme style`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..formats.options import ReadOptions
from .options import ModelFile, ModelOutput


def command(
    takes: Annotated[
        list[Path], Argument(help="Motion files of one person, or their folder: 30 s at least, and better a minute.")
    ],
    output: ModelOutput,
    reading: ReadOptions,
    name: Annotated[str | None, Option(help="What to call the style.  [default: the output's stem]")] = None,
    model: ModelFile = None,
) -> None:
    """Adapt a model to your own motion. Use the style with `kineme generate --model`.

    Example: kineme style interview.bvh -o mine.kineme
    """
    from ..api.style import adapt_style
    from ..formats.motions import MOTION_SUFFIXES, read_motions
    from ..model import load_model, model_path
    from ..outputs.writing import refuse_overwrite
    from ..parallel.jobs import find_inputs

    files = find_inputs(takes, MOTION_SUFFIXES)
    refuse_overwrite(output, [*files, model_path(model)])
    base = load_model(model)
    adapt_style(read_motions(files, reading), base, name or output.stem).save(output)
