"""Lines of text to columns of numbers and back, in blocks, for tables and BVH alike."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import repeat
from math import nan
from pathlib import Path
from typing import TextIO

import numpy as np

from ..arrays import Array
from ..errors import KinemeError
from ..files import reading
from ..progress import log, report
from .limits import MAX_LINE_CHARACTERS, MAX_SAMPLES

Row = tuple[int, list[str]]
"""A line's number and its cells."""

_MISSING = re.compile(r"|[-–—?.]|#?n/?a|<na>|null|none|missing|-?nan\(\w*\)|[-+]?1\.#\w+|#[\w/]+[!?]", re.IGNORECASE)  # noqa: RUF001
_GROUPED = {".": re.compile(r"-?\d{1,3}(,\d{3})+\.\d*"), ",": re.compile(r"-?\d{1,3}(\.\d{3})+,\d*")}
_GROUPING_SPACE = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d(?:\.\d*)?)")


@contextmanager
def open_text(path: Path, errors: str = "replace") -> Iterator[TextIO]:
    with reading(path):
        try:
            with path.open(encoding="utf-8-sig", errors=errors) as file:
                yield file
        except UnicodeDecodeError:
            raise KinemeError(f"{path}: is not UTF-8 text; save it as UTF-8 (in a spreadsheet, CSV UTF-8)") from None


def next_line(file: TextIO) -> str:
    line = file.readline(MAX_LINE_CHARACTERS)
    if len(line) == MAX_LINE_CHARACTERS:
        raise KinemeError(f"{file.name}: has a line longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
    return line


def _blocks(file: TextIO) -> Iterator[str]:
    while block := file.read(MAX_LINE_CHARACTERS):
        yield block + next_line(file)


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


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most of the cells end their whole part with."""
    votes = sum((comma > point) - (comma < point) for comma, point in ((c.rfind(","), c.rfind(".")) for c in cells))
    return "," if votes > 0 else "."


@dataclass
class Rows:
    """The rest of an open file, whose rows have a cell for each of `names`. `line` counts the lines read so far."""

    file: TextIO
    line: int
    delimiter: str | None
    names: Sequence[str]
    cut_off: bool = False
    keep_empty: bool = False

    def fail(self, line: int, problem: str) -> KinemeError:
        return KinemeError(f"{self.file.name}, line {line}: {problem}")

    def note_cut_off(self, line: int) -> None:
        log.warning("%s, line %d: the last row is cut off, and was left out", self.file.name, line)
        self.cut_off = True

    def number(self, row: Row, column: int, decimal: str) -> float:
        try:
            return to_number(row[1][column], decimal)
        except ValueError:
            cell, kind = row[1][column].strip(), "comma" if decimal == "," else "point"
            hint = f" with a decimal {kind}, as the others are" if re.fullmatch(r"[-\d.,]+", cell) else ""
            problem = f"{cell[:40]!r} under {self.names[column]} is not a number{hint}; correct it or remove the row"
            raise self.fail(row[0], problem) from None

    def cells(self, lines: Iterable[str] | None = None) -> Iterator[Row]:
        """Each row that holds something, with all its cells even where it is too short."""
        lines = iter(lambda: next_line(self.file), "") if lines is None else lines
        width, start = len(self.names), self.line
        # Strict, or a quote that is never closed would swallow the rows after it.
        reader = (
            csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True) if self.delimiter else None
        )
        try:
            for count, cells in enumerate(reader or map(str.split, lines), 1):
                first, self.line = self.line + 1, start + (reader.line_num if reader else count)
                remark = len(cells) < width and cells[:1] != [] and cells[0].startswith(("#", "\x1a"))
                held = "".join(cells).replace("-", "").strip() or (self.keep_empty and len(cells) == width)
                if held and not remark:
                    if any(map(str.strip, cells[width:])):
                        hint = "; quote any cell with a comma in it" * (self.delimiter == ",")
                        raise self.fail(first, f"has {len(cells)} values where {width} are expected{hint}")
                    yield first, cells
        except csv.Error as error:
            raise self.fail(self.line + 1, f"cannot be split into cells ({error}); check its quotes") from None

    def numbers(self, columns: Sequence[int], first: Sequence[str] = ()) -> Array:
        """(rows, columns), with NaN for what is missing. `first` holds lines that were read ahead."""
        parts, count, size = [np.empty((0, len(columns)))], 0, Path(self.file.name).stat().st_size
        blocks = _blocks(self.file)
        block, done = "".join(first) + next(blocks, ""), 0
        while block:
            following = next(blocks, "")
            values = self._at_once(block, columns)
            parts.append(self._one_by_one(block, columns, last=not following) if values is None else values)
            if (count := count + len(parts[-1])) > MAX_SAMPLES:
                raise KinemeError(f"{self.file.name}: has more than the limit of {MAX_SAMPLES:,} rows; split it")
            if size > 1 << 25:
                report("Reading", min(done := done + len(block), size - 1) if following else size, size)
            block = following
        values = np.concatenate(parts)
        values[np.isinf(values)] = nan
        return values

    def _at_once(self, block: str, columns: Sequence[int]) -> Array | None:
        """A block of full rows of plain numbers, or None."""
        if '"' in block or block.isspace():
            return None
        if self.delimiter != "," and "," in block and "." not in block:
            block = block.replace(",", ".")
        if (mark := self.delimiter) and (mark * 2 in block or f"{mark}\n" in block) and f"\n{mark}" not in f"\n{block}":
            gap = f"{mark}nan{mark}"
            block = block.replace(mark * 2, gap).replace(mark * 2, gap).replace(f"{mark}\n", f"{mark}nan\n")
        lines = (block if self.delimiter else block.replace("\t", " ")).removesuffix("\n").split("\n")
        # numpy does not notice a row of the wrong length, in which the columns have shifted.
        width = len(self.names)
        even = len(set(map(str.count, lines, repeat(self.delimiter or " ")))) == 1
        checked = [lines[0], lines[-1]] if even else lines
        if any(len(line.split(self.delimiter)) != width for line in checked):
            return None
        with suppress(ValueError):
            # Between spaces an empty cell is no cell, which only asking for the last one shows.
            wanted = columns if self.delimiter else [*columns, width - 1]
            values = np.loadtxt(lines, delimiter=self.delimiter, usecols=wanted, ndmin=2, comments=None)
            self.line += len(lines)
            return values[:, : len(columns)]
        return None

    def _one_by_one(self, block: str, columns: Sequence[int], last: bool) -> Array:
        rows = list(self.cells(block.removesuffix("\n").split("\n")))
        # Spreadsheets leave out empty cells at a row's end, but only unnamed ones are surely empty.
        width = max((index for index, name in enumerate(self.names) if name), default=0) + 1
        for row in rows:
            line, cells = row
            if len(cells) < max(width, max(columns) + 1):
                if not last or row is not rows[-1]:
                    raise self.fail(line, f"has {len(cells)} values where {width} are expected; mend or remove the row")
                self.note_cut_off(line)
                rows.pop()
        decimal = decimal_mark(cells[column] for _, cells in rows for column in columns) if "," in block else "."
        values = np.empty((len(rows), len(columns)))
        for index, column in enumerate(columns):
            with suppress(ValueError):
                if decimal == ".":
                    values[:, index] = [float(cells[column] or "nan") for _, cells in rows]
                    continue
            values[:, index] = [self.number(row, column, decimal) for row in rows]
        return values


def write_rows(file: TextIO, row_format: str, values: Array) -> None:
    """Write (rows, columns) through a `%` format for one row. What is missing is left empty."""
    for start in range(0, len(values), 10_000):
        block = values[start : start + 10_000]
        file.write((row_format * len(block) % tuple(block.ravel().tolist())).replace("nan", ""))
