"""`kineme info`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import KinemeError
from .reading import with_reading

if TYPE_CHECKING:
    from ..formats.options import ReadOptions


@with_reading
def command(
    reading: "ReadOptions",
    files: Annotated[
        list[Path] | None, Argument(help="Motion, models, corpora or spans.  [default: the shipped model]")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw one motion as .png, .svg or .pdf.")] = None,
    as_json: Annotated[bool, Option("--json", help="One JSON object a line.")] = False,
) -> None:
    """Say how a file is read: its format, joints or columns, rate, length, gaps and ranges.

    For a model, its emotions, settings and credit. For a corpus, its clips by emotion and speaker.

    Example: kineme info take.bvh --plot take.png
    """
    from ..formats.info import as_lines, describe
    from ..model import model_path

    paths = files or [model_path(None)]
    if plot and len(paths) > 1:
        raise KinemeError("--plot draws one motion; name one file")
    for number, path in enumerate(paths):
        facts = describe(path, reading, plot)
        print(json.dumps(facts) if as_json else "\n" * bool(number) + as_lines(facts))
