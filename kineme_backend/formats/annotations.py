"""Reading and writing spans in any format."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from math import isfinite
from pathlib import Path

from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..core.options import check_suffix
from ..outputs.writing import forcing, is_own
from ..progress import log
from ..spans import Span
from .anvil import read_anvil, write_anvil
from .elan import read_elan, write_elan
from .elan_export import write_elan_export
from .tables.span_table import read_span_table, read_typed_rows, write_span_table
from .textgrid import read_textgrid, write_textgrid
from .tiers import ONLY_TIER, Document, Tiers, description, from_lanes, in_lanes

SPAN_SUFFIXES = (".csv", ".eaf", ".TextGrid", ".anvil", ".txt")
LATEST_S = (2**32 - 1) / 1000
"""The last time that ELAN can store."""
_FORMATS: dict[str, tuple[Callable[[Path], Tiers], Callable[[Tiers, Path, Document], None]]] = {
    ".csv": (read_span_table, write_span_table),
    ".eaf": (read_elan, write_elan),
    ".textgrid": (read_textgrid, write_textgrid),
    ".anvil": (read_anvil, write_anvil),
}
"""The reader and the writer for each suffix."""
_TABLES = (".csv", ".txt")
"""Both are read as tables. Spans that are written to a .txt file take the form of ELAN's tab-delimited text."""
_SIGNS = {b"<ANNOTATION_DOCUMENT": ".eaf", b"<annotation>": ".anvil", b"ooTextFile": ".textgrid"}


def span_format(path: PathLike) -> str:
    """The suffix, in lower case, of the format that a file's first bytes show, or else that its name does."""
    with reading(path) as file, file.open("rb") as data:
        start = data.read(1000).replace(b"\0", b"")
    named = file.suffix.lower() if file.suffix.lower() in _FORMATS else ".csv"
    marked = start.lstrip(b"\xef\xbb\xbf\xfe\xff \r\n").startswith((b"<", b"File type"))
    return next((suffix for sign, suffix in _SIGNS.items() if marked and sign in start), named)


def read_tiers(path: PathLike) -> dict[str, list[Span]]:
    """Every tier by name, each in order of time."""
    read, _ = _FORMATS[span_format(path)]
    return from_lanes(read(Path(path)))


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
    spans: Sequence[Span] | Tiers,
    path: PathLike,
    *,
    media: PathLike | None = None,
    add_to: PathLike | None = None,
    end_s: float = 0.0,
    choices: Mapping[str, Sequence[str]] | None = None,
    force: bool = False,
) -> None:
    """Write one tier, or several by name, in the format of the suffix.

    Every tier of the file `add_to` is kept. So is every tier of an ELAN, ANVIL or Praat file at `path`, unless that is
    Kineme's own untouched output with no other tiers than these. A new tier whose name is taken gets a number.

    media: the recording to link.
    end_s: where the recording ends, and so a TextGrid.
    choices: all the labels that each tier could hold, for ANVIL's specification. `tier.name` gives a further value's.
    force: keep no backup of another file at `path`.
    """
    tiers: Tiers = spans if isinstance(spans, Mapping) else {ONLY_TIER: spans}
    target, suffix = Path(path), check_suffix(path, SPAN_SUFFIXES, "spans")
    _check_times(tiers, path, suffix)
    base, known = None if add_to is None else Path(add_to), dict(choices or {})
    if base is None and suffix not in _TABLES and _holds_other_work(target, tiers):
        base = target
    if base:
        if span_format(base) != (".csv" if suffix in _TABLES else suffix):
            raise KinemeError(f"{path}: a tier is added in its file's own format; end the name as {base.name} does")
        names = _new_names(tiers, read_tiers(base), target)
        if not names and Document(base=base).is_added_to(target):
            return
        if add_to is None:
            log.info("%s: has tiers of its own, which were kept", path)
        tiers = {new: tiers[old] for old, new in names.items()}
        known = {
            new + key.removeprefix(old): labels
            for old, new in names.items()
            for key, labels in known.items()
            if key == old or key.startswith(f"{old}.")
        }
    with forcing(force):
        _write(suffix, tiers, target, Document(None if media is None else Path(media), base, end_s, known))


def read_in_order(path: PathLike, tier: str) -> list[Span]:
    """Spans whose order matters: a table's rows from the top, or else tier after tier, each in order of time.

    Where some tiers are called `tier`, with or without a number, the others are left out.
    """
    rows = read_typed_rows(Path(path)) if span_format(path) == ".csv" else None
    if rows is None:
        # These formats store an instant as one millisecond.
        rows = [
            (name, span if span.end - span.start > 0.0015 else replace(span, end=span.start))
            for name, spans in read_tiers(path).items()
            for span in spans
            if span.label.strip()
        ]
    named = [span for name, span in rows if name.casefold().rstrip("s0123456789 -_") == tier.rstrip("s")]
    return named or [span for _, span in rows]


def write_in_order(spans: Sequence[Span], path: PathLike, tier: str, *, force: bool = False) -> None:
    """Write a whole new file for `read_in_order`. Outside CSV, a span that goes back in time begins another tier."""
    suffix = check_suffix(path, SPAN_SUFFIXES, "spans")
    runs: list[list[Span]] = [[]]
    for span in spans:
        if suffix != ".csv" and runs[-1] and span.start < runs[-1][-1].end + 0.002:
            runs.append([])
        runs[-1].append(span)
    tiers = {f"{tier} {number}" if number > 1 else tier: run for number, run in enumerate(runs, 1)}
    _check_times(tiers, path, suffix)
    with forcing(force):
        _write(suffix, tiers, Path(path), Document())


def _write(suffix: str, tiers: Tiers, path: Path, document: Document) -> None:
    if suffix == ".txt":
        write_elan_export({**read_tiers(document.base), **tiers} if document.base else tiers, path)
    else:
        _FORMATS[suffix][1](tiers, path, document)


def _check_times(tiers: Tiers, path: PathLike, suffix: str) -> None:
    for span in (span for own in tiers.values() for span in own):
        if not (isfinite(span.start) and isfinite(span.end) and span.start <= span.end):
            raise KinemeError(f"{path}: the span {span.label!r} runs from {span.start:g} to {span.end:g} s")
        if suffix != ".csv" and (span.start < -0.001 or span.end > LATEST_S):
            raise KinemeError(
                f"{path}: this format counts from a recording's start, and cannot hold a span at {span.start:g} s; "
                "write CSV, or move the motion to 0 with `kineme convert`"
            )


def _holds_other_work(path: Path, tiers: Tiers) -> bool:
    """Whether there is a readable file of the suffix's format that these tiers must not simply replace."""
    try:
        if not path.is_file() or span_format(path) != path.suffix.lower():
            return False
        return not (read_tiers(path).keys() <= tiers.keys() and is_own(path))
    except KinemeError:
        return False


def _new_names(tiers: Tiers, old: Tiers, path: Path) -> dict[str, str]:
    """A free name for each tier. One that an earlier run has added already is left out."""
    result: dict[str, str] = {}
    for name, spans in tiers.items():
        taken = [*old, *result.values()]
        for new in (f"{name}-{number}" if number > 1 else name for number in count(1)):
            if new in old and _same(spans, old[new]):
                log.info("%s: already has these spans, in its tier %s", path, new)
                break
            if not any(f"{other}.".startswith(f"{new}.") for other in taken):
                if new != name:
                    log.info("%s: already has a tier %s, so the new one is %s", path, name, new)
                result[name] = new
                break
    return result


def _same(first: Sequence[Span], second: Sequence[Span]) -> bool:
    """As far as every format can tell."""

    def stored(spans: Sequence[Span]) -> list[tuple[float, float, str]]:
        return sorted((s.start, s.end, description(s)) for lane in in_lanes({"": spans}).values() for s in lane)

    return stored(first) == stored(second)
