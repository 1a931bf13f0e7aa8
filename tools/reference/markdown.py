"""The pieces that the pages are put together from."""

import re
from collections.abc import Iterable, Sequence

from kineme_backend.core.options import Option


def page(title: str, introduction: str, parts: Iterable[str]) -> str:
    notice = "<!-- Made from the code by `python3 build.py reference`. Change the code, and run that again. -->"
    return "\n\n".join([f"# {title}", notice, introduction, *filter(None, parts)]) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Without the columns that are empty, and nothing if there are no rows."""
    cells = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    filled = [column for column in range(len(header)) if any(row[column] for row in cells)]
    lines = ([row[column] for column in filled] for row in (header, ["---"] * len(header), *cells))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if cells else ""


def links(names: Iterable[str]) -> str:
    """To the headings of the same names."""
    return ", ".join(f"[`{name}`](#{anchor(name)})" for name in names)


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def code(text: str) -> str:
    return f"`{text}`" if text else ""


def accepted(option: Option) -> str:
    """The values that an option takes."""
    return ", ".join(map(code, option.choices)) or option.range
