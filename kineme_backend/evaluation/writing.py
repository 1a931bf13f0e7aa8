"""An evaluation's report as a file."""

import json
from collections.abc import Iterable

from ..core.files import PathLike
from ..core.options import check_suffix
from ..outputs.writing import whole_file
from .recognition import Result
from .report import Sweeps, as_json, as_text

REPORT_SUFFIXES = (".html", ".json", ".txt")


def write_report(result: Result, path: PathLike, sweeps: Sweeps | None = None, inputs: Iterable[PathLike] = ()) -> None:
    """As self-contained HTML, JSON or text, by the suffix."""
    suffix = check_suffix(path, REPORT_SUFFIXES, "a report")
    if suffix == ".html":
        from .page import as_html

        text = as_html(result, sweeps or {})
    else:
        text = json.dumps(as_json(result, sweeps), indent=1) if suffix == ".json" else as_text(result, sweeps)
    with whole_file(path, inputs) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8", errors="replace")
