"""A manifest's further columns, which hold groups or scores, with the marks that people use for a missing value."""

import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isfinite

from ..core.errors import KinemeError
from ..progress import log
from .tables.cells import lone_number
from .tables.table import split_heading

Row = tuple[str, Mapping[str, str]]
"""Where a recording is listed, for messages, and its cells by column."""

ROLES = {
    "path": ("path", "file", "filepath", "filename", "video", "videofile", "videopath", "track", "recording"),
    "emotion": ("emotion", "emotions", "emotionlabel"),
    "speaker": (
        *("speaker", "speakers", "speakerid", "speakername", "actor", "subject", "participant", "person", "personid"),
        *("actorid", "subjectid", "participantid", "patientid", "subj", "pid"),
    ),
    "labels": ("labels",),
    "tier": ("tier",),
    "valence": ("valence",),
    "arousal": ("arousal", "activation"),
    "face": ("face", "faceid"),
    "head_size": ("headsize",),
}
"""The columns that Kineme knows, and the keys of the headings that they may have."""
_MISSING = {"", "-", "--", "?", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "missing", "-99", "-999"}
"""`none` is not among them, since it can be a group, as under `treatment`."""
_CODES = {-9999, -999, -99, -98, -97, -88, -77, -9, -1, 99, 777, 888, 997, 998, 999, 9999}
"""What statistics programs and their users write for a missing number."""


@dataclass(frozen=True)
class Column:
    """For each row a group or a score, or None where it has none. Only one of the two lists holds values."""

    name: str
    groups: list[str | None]
    scores: list[float | None]

    @property
    def is_score(self) -> bool:
        return any(score is not None for score in self.scores)


def tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(text.split()))


def is_missing(cell: str) -> bool:
    return tidy(cell).casefold() in _MISSING


def find_column(rows: Sequence[Row], name: str) -> str:
    """The column that a user means by `name`, whatever its case and punctuation."""
    names = list(dict.fromkeys(column for _, cells in rows for column in cells))
    key = split_heading(name)[0]
    found = [column for column in names if column == tidy(name).lower()]
    found = found or [column for column in names if key in (split_heading(column)[0], *ROLES.get(column, ()))]
    if len(found) != 1:
        raise KinemeError(f"the corpus has no column {name!r}; its columns are {', '.join(names) or 'none'}")
    return found[0]


def read_column(rows: Sequence[Row], name: str, categorical: bool = False) -> Column:
    """Numbers are scores, unless there are only two or the column is `categorical`. Anything else names groups."""
    name, nothing = find_column(rows, name), [None] * len(rows)
    cells = [tidy(own.get(name, "")) for _, own in rows]
    given = [cell for cell in cells if not is_missing(cell)]
    if not given:
        raise KinemeError(f"the corpus's column {name} is empty; fill it in, or name another")
    numbers = sum(map(_is_number, given))
    if numbers == len(given) or (2 * numbers > len(given) and len(set(given)) > 2 and not categorical):
        scores = read_scores(rows, name)
        if len(set(scores) - {None}) > 2 and not categorical:
            return Column(name, list(nothing), scores)
        return Column(name, [None if score is None else f"{score:.12g}" for score in scores], list(nothing))
    spellings: dict[str, str] = {}
    groups = [None if is_missing(cell) else spellings.setdefault(cell.casefold().rstrip("."), cell) for cell in cells]
    return Column(name, groups, list(nothing))


def read_scores(rows: Sequence[Row], name: str) -> list[float | None]:
    """A code such as -99 that lies far from the other numbers is missing too, and a note names its lines."""
    scores = [_score(place, cells.get(name, ""), name) for place, cells in rows]
    given = {score for score in scores if score is not None}
    for code in sorted(given & _CODES):
        if _is_code(code, given):
            places = [place for (place, _), score in zip(rows, scores, strict=True) if score == code]
            more = f", as on {len(places) - 1} more line{'s' * (len(places) > 2)}" * (len(places) > 1)
            log.warning("%s: the %s %g is taken to mean that there is none%s", places[0], name, code, more)
            scores = [None if score == code else score for score in scores]
    return scores


def _is_code(code: float, given: set[float]) -> bool:
    others = {score for score in given if score != code and (score not in _CODES or abs(score) < 10)}
    if len(others) < 2:
        return abs(code) > 10 and bool(others) and abs(max(others)) < 10
    low, high = min(others), max(others)
    if code == -1:
        # It may well be the low end of a scale around 0.
        return low >= 0 and high >= 4 and all(float(score).is_integer() for score in others)
    if code == -9:
        return low >= 0 and high > low
    return low >= 0 or low - code > (high - low) / 2 if code < 0 else code - high > 2 * (high - low)


def _is_number(cell: str) -> bool:
    with suppress(ValueError):
        return isfinite(lone_number(cell))
    return False


def _score(place: str, cell: str, name: str) -> float | None:
    try:
        value = lone_number(tidy(cell))
    except ValueError:
        if is_missing(cell):
            return None
        raise KinemeError(f"{place}: the {name} {cell[:40]!r} is not a number; correct it, or leave it empty") from None
    return value if isfinite(value) else None
