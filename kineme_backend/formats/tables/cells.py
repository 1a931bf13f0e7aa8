"""What a cell says, as people and spreadsheets write numbers: decimal commas, thousands marks and clock times."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from math import nan

import numpy as np

_MISSING = re.compile(r"|[-–—?.]|#?n/?a|<na>|null|none|missing|-?nan\(\w*\)|[-+]?1\.#\w+|#[\w/]+[!?]?", re.IGNORECASE)  # noqa: RUF001
_GROUPED = {".": re.compile(r"-?\d{1,3}(,\d{3})+\.\d*"), ",": re.compile(r"-?\d{1,3}(\.\d{3})+,\d*")}
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,]\d{3})+")
_WORD_FIRST = re.compile(r"\W*([^\W\d]+(?:/\w+)?)")
_GROUPING_SPACE = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")
_DECIMAL = re.compile(r"[-+]?\d+([.,]\d*)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:\.\d*)?)")


def to_number(cell: str, decimal: str = ".") -> float:
    """A number, NaN for a mark of a missing one, or a clock time in seconds. Raises `ValueError` for anything else."""
    cell = cell.strip().replace("\N{MINUS SIGN}", "-").removeprefix("'").removesuffix("°")
    if _MISSING.fullmatch(cell):
        return nan
    if ":" in cell:
        if clock := _CLOCK.fullmatch(cell.replace(",", ".")):
            return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3])
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    cell = _GROUPING_SPACE.sub("", cell)
    other = "," if decimal == "." else "."
    if other in cell and not _GROUPED[decimal].fullmatch(cell):
        raise ValueError(cell)
    return float(cell.replace(other, "").replace(",", "."))


def lone_number(cell: str) -> float:
    """As `to_number`, for a cell whose neighbours say nothing about its decimal mark."""
    return to_number(cell, decimal_mark([cell]))


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most of the cells end their whole part with."""
    votes = sum((comma > point) - (comma < point) for comma, point in ((c.rfind(","), c.rfind(".")) for c in cells))
    return "," if votes > 0 else "."


def may_be_thousands(cells: Iterable[str]) -> bool:
    """Whether every comma and point in the cells could stand between thousands, as in `1,500`."""
    return all(THOUSANDS.fullmatch(cell.strip()) for cell in cells if "," in cell or "." in cell)


def is_grouped(cells: list[str], counts: bool, other_mark: bool) -> bool:
    """Whether a clock's commas and points do stand between thousands, where they could.

    `counts` says that it counts frames or milliseconds, and `other_mark` that the other columns' decimals differ.
    """
    parts = [re.split("[.,]", cell) for cell in map(str.strip, cells) if re.fullmatch(r"\d[\d.,]*", cell)]
    if max(map(len, parts), default=0) != 2:
        return any(len(own) > 2 for own in parts)
    whole, decimal = (np.diff([float(mark.join(own)) for own in parts]) for mark in ("", "."))
    # From 967 to 1.000, or from 0.967 to 1, only one reading goes forward.
    if (backward := int((decimal < 0).sum() - (whole < 0).sum())) != 0:
        return backward > 0
    return counts and (other_mark or (len(decimal) > 0 and bool(np.median(decimal) < 0.25)))


def is_cut_short(cell: str, earlier: Sequence[str]) -> bool:
    """Whether a file's very last cell is only the start of a number, to judge by the cells above it."""
    last, *above = (_DECIMAL.fullmatch(text.strip()) for text in (cell, *earlier))
    numbers = [found for found in above if found]
    if not last or len(numbers) < 3:
        return False
    decimals, usual = len(last[1] or ""), {len(found[1] or "") for found in numbers}
    if len(usual) == 1 and decimals < min(usual):
        return True
    *before, value = (float(found[0].replace(",", ".")) for found in (*numbers[-10:], last))
    has_lost_digits = decimals < 2 and len(before) == 10 and 0 < abs(value) < abs(before[-1])
    return has_lost_digits and abs(value - before[-1]) > 3 * max(np.abs(np.diff(before)).max(), 1 / 3)


def starts_with_words(line: str) -> bool:
    found = _WORD_FIRST.match(line)
    return bool(found and not _MISSING.fullmatch(found[1]) and found[1].lower() != "inf" and line.count('"') % 2 == 0)
