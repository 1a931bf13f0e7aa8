"""`kineme info`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.errors import KinemeError
from ..formats.options import ReadOptions
from .options import PrintJson


def command(
    reading: ReadOptions,
    files: Annotated[
        list[Path] | None, Argument(help="Motion, models, corpora or spans.  [default: the shipped model]")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw one motion as .png, .svg or .pdf.")] = None,
    as_json: PrintJson = False,
) -> None:
    """Say how a file is read: its format, joints or columns, rate, length, gaps and ranges.

    For a model, its emotions, settings and credit. For a corpus, its clips by emotion and speaker.

    Example: kineme info take.bvh --plot take.png
    """
    from ..api.info import as_lines, describe
    from ..model import model_path

    paths = files or [model_path(None)]
    if plot and len(paths) > 1:
        raise KinemeError("--plot draws one motion; name one file")
    for number, path in enumerate(paths):
        facts = describe(path, reading, plot)
        print(json.dumps(facts) if as_json else "\n" * bool(number) + as_lines(facts))
