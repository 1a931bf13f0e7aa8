"""Reading and writing spans in any format."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from itertools import count
from math import isfinite
from pathlib import Path
from typing import Any

from ..errors import KinemeError
from ..files import PathLike, reading
from ..progress import log
from ..spans import Span
from .tiers import ONLY_TIER, Tiers, from_lanes

SPAN_SUFFIXES = (".csv", ".eaf", ".TextGrid", ".anvil")
LATEST_S = (2**32 - 1) / 1000
"""The last time that ELAN can store."""
_MODULES = {".csv": "span_table", ".eaf": "elan", ".textgrid": "textgrid", ".anvil": "anvil"}
_SIGNS = {b"<ANNOTATION_DOCUMENT": ".eaf", b"<annotation>": ".anvil", b"ooTextFile": ".textgrid"}


def _function(verb: str, suffix: str) -> Callable[..., Any]:
    """Imported when needed, so that a command that writes CSV loads no XML parser."""
    name = _MODULES[suffix]
    function: Callable[..., Any] = getattr(import_module(f".{name}", __package__), f"{verb}_{name}")
    return function


def span_format(path: PathLike) -> str:
    """The suffix, in lower case, of the format that a file's first bytes show, or else that its name does."""
    with reading(path) as file, file.open("rb") as data:
        start = data.read(1000).replace(b"\0", b"")
    named = file.suffix.lower() if file.suffix.lower() in _MODULES else ".csv"
    marked = start.lstrip(b"\xef\xbb\xbf\xfe\xff \r\n").startswith((b"<", b"File type"))
    return next((suffix for sign, suffix in _SIGNS.items() if marked and sign in start), named)


def read_tiers(path: PathLike) -> dict[str, list[Span]]:
    """Every tier by name, each in order of time."""
    return from_lanes(_function("read", span_format(path))(Path(path)))


def read_spans(path: PathLike, tier: str | None = None) -> list[Span]:
    """One tier. It need not be named where only one holds spans."""
    tiers = read_tiers(path)
    filled = [name for name, spans in tiers.items() if spans]
    if tier in tiers:
        return tiers[str(tier)]
    if list(tiers) == [ONLY_TIER] or (tier is None and len(filled) < 2):
        return tiers[filled[0]] if filled else []
    problem = "has several tiers" if tier is None else f"has no tier {tier!r}"
    raise KinemeError(f"{path}: {problem}; choose with --tier among {', '.join(map(repr, tiers)) or 'none'}")


def write_spans(
    spans: Sequence[Span] | Tiers, path: PathLike, *, media: PathLike | None = None, add_to: PathLike | None = None
) -> None:
    """Write one tier, or several by name, in the format of the suffix. `media` is the recording to link.

    Every tier of the file `add_to` is kept. So is every tier of an editor's file at `path` that has other tiers than
    these. A new tier whose name is taken gets a number.
    """
    tiers: Tiers = spans if isinstance(spans, Mapping) else {ONLY_TIER: spans}
    target, suffix = Path(path), Path(path).suffix.lower()
    if suffix not in _MODULES:
        raise KinemeError(f"{path}: spans are written as {', '.join(SPAN_SUFFIXES)}; end the name with one of them")
    for span in (span for own in tiers.values() for span in own):
        if not (isfinite(span.start) and isfinite(span.end) and span.start <= span.end):
            raise KinemeError(f"{path}: the span {span.label!r} runs from {span.start:g} to {span.end:g} s")
        if suffix != ".csv" and (span.start < -0.001 or span.end > LATEST_S):
            raise KinemeError(
                f"{path}: this format counts from a recording's start, and cannot hold a span at {span.start:g} s; "
                "write CSV, or move the motion to 0 with `kineme convert`"
            )
    base = None if add_to is None else Path(add_to)
    if base is None and suffix != ".csv" and _holds_others(target, tiers):
        base = target
        log.info("%s: has tiers of its own, which were kept", path)
    if base:
        if span_format(base) != suffix:
            raise KinemeError(f"{path}: a tier is added in its file's own format; end the name as {base.name} does")
        tiers = _renamed(tiers, set(read_tiers(base)), target)
    _function("write", suffix)(tiers, target, None if media is None else Path(media), base)


def _holds_others(path: Path, tiers: Tiers) -> bool:
    try:
        return path.is_file() and not read_tiers(path).keys() <= tiers.keys()
    except KinemeError:
        return False


def _renamed(tiers: Tiers, taken: set[str], path: Path) -> Tiers:
    result: dict[str, Sequence[Span]] = {}
    for name, spans in tiers.items():
        names = (f"{name}-{number}" if number > 1 else name for number in count(1))
        free = next(new for new in names if not any(f"{old}.".startswith(f"{new}.") for old in taken | set(result)))
        if free != name:
            log.info("%s: already has a tier %s, so the new one is %s", path, name, free)
        result[free] = spans
    return result
