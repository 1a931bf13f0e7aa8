"""Lines of text to columns of numbers and back, in blocks, for tables and BVH alike."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, repeat
from math import nan
from pathlib import Path
from typing import TextIO

import numpy as np

from ...core.arrays import Array
from ...core.errors import KinemeError
from ...core.files import reading
from ...progress import log, report
from ..limits import MAX_LINE_CHARACTERS, MAX_SAMPLES
from .cells import THOUSANDS, decimal_mark, is_cut_short, is_grouped, may_be_thousands, starts_with_words, to_number

Row = tuple[int, list[str]]
"""A line's number and its cells."""

_REMARK = re.compile(r"#(?!\S.*\.\w+$|(?:[A-Z/0]+[!?]|N/A|NV)$)|\x1a|```")
"""A comment (not a file named `#1.csv` or a spreadsheet's `#REF!`), DOS's end of file, or a pasted table's fence."""
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How .xlsx and .ods files start, and how .xls files do."""
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


@contextmanager
def open_text(path: Path, errors: str = "replace") -> Iterator[TextIO]:
    with reading(path):
        try:
            with path.open(encoding="utf-8-sig", errors=errors) as file:
                if file.buffer.peek(4).startswith(_WORKBOOKS) and path.suffix.lower() not in (".kineme", ".zip"):  # type: ignore[attr-defined]
                    raise KinemeError(f"{path}: is a spreadsheet's workbook; save its sheet as CSV UTF-8")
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


def _same_heading(cell: str, name: str) -> bool:
    return cell.strip().lstrip("\ufeff") == name


@dataclass
class Rows:
    """The rest of an open file, whose rows have a cell for each of `names`. `line` counts the lines read so far.

    clocks: the columns that rise from row to row, and whether each counts frames or milliseconds. In those, `1,500`
        may well be a whole number.
    flags: the columns that may say true or false, and in which other words are missing values.
    spare: the columns that a row may leave off its end, as if they were not read.
    """

    file: TextIO
    line: int
    delimiter: str | None
    names: Sequence[str]
    cut_off: bool = False
    keep_empty: bool = False
    clocks: Mapping[int, bool] = field(default_factory=dict)
    flags: Collection[int] = ()
    spare: Collection[int] = ()

    def fail(self, line: int, problem: str) -> KinemeError:
        return KinemeError(f"{self.file.name}, line {line}: {problem}")

    def note_cut_off(self, line: int) -> None:
        log.warning("%s, line %d: the last row is cut off, and was left out", self.file.name, line)
        self.cut_off = True

    def note_footer(self, line: int) -> None:
        log.info("%s, line %d: the text under the table was left out", self.file.name, line)

    def number(self, row: Row, column: int, decimal: str | None) -> float:
        """Without a decimal mark, commas and points stand between thousands."""
        try:
            return to_number(row[1][column] if decimal else re.sub("[.,]", "", row[1][column]), decimal or ".")
        except ValueError:
            cell, kind = row[1][column].strip(), "comma" if decimal == "," else "point"
            if column in self.flags:
                return _TRUTH.get(cell.lower(), nan)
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
                remark = len(cells) < width and cells[:1] != [] and _REMARK.match(cells[0])
                held = "".join(cells).replace("-", "").strip() or (self.keep_empty and len(cells) == width)
                # Tables that were joined end to end repeat their header.
                if held and not remark and not all(map(_same_heading, chain(cells, repeat("")), self.names)):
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
            if not following and not block.endswith("\n"):
                block = self._without_cut_number(block, columns)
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

    def _without_cut_number(self, block: str, columns: Sequence[int]) -> str:
        """The last block, which has no line end, less its last row if the file was cut inside that row's last cell."""
        *above, last = (line.split(self.delimiter) for line in block.split("\n"))
        earlier = [cells[-1] for cells in above if len(cells) == len(last)]
        is_footer = bool(above) and starts_with_words(" ".join(last)) and not starts_with_words(" ".join(above[0]))
        if len(last) - 1 not in columns or is_footer or not is_cut_short(last[-1], earlier):
            return block
        self.note_cut_off(self.line + len(above) + 1)
        return block[: block.rindex("\n") + 1]

    def _at_once(self, block: str, columns: Sequence[int]) -> Array | None:
        """A block of full rows of plain numbers, or None."""
        if '"' in block or block.isspace() or self._may_be_grouped(block):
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

    def _may_be_grouped(self, block: str) -> bool:
        """Whether a clock's cells could have marks between thousands. The first and last rows mostly rule that out."""
        lines = block.strip("\r\n")
        rows = [line.split(self.delimiter) for line in (*lines.split("\n", 3)[:3], lines.rpartition("\n")[2])]
        clocks = (["".join(cells[column : column + 1]) for cells in rows] for column in self.clocks)
        return any(may_be_thousands(cells) and THOUSANDS.fullmatch(cells[-1].strip()) for cells in clocks)

    def _one_by_one(self, block: str, columns: Sequence[int], last: bool) -> Array:
        lines = block.removesuffix("\n").split("\n")
        used = max(column for column in columns if column not in self.spare) + 1
        rows = self._whole(list(self.cells(self._above_footer(lines) if last else lines)), used, last)
        for _, cells in rows:
            cells += [""] * (len(self.names) - len(cells))
        texts = [[cells[column] for _, cells in rows] for column in columns]
        commas = any("," in "".join(own) for own in texts)
        plain = [own for own in texts if not may_be_thousands(own)]
        usual = decimal_mark(cell for own in plain or texts for cell in own if ":" not in cell) if commas else "."
        values = np.empty((len(rows), len(columns)))
        for index, (column, own) in enumerate(zip(columns, texts, strict=True)):
            decimal: str | None = decimal_mark(own) if commas else "."
            if may_be_thousands(own):
                counts = self.clocks.get(column)
                grouped = counts is not None and is_grouped(own, counts, other_mark=decimal != usual)
                decimal = None if grouped else usual
            with suppress(ValueError):
                if decimal == ".":
                    values[:, index] = [float(cell or "nan") for cell in own]
                    continue
            values[:, index] = [self.number(row, column, decimal) for row in rows]
        return values

    def _above_footer(self, lines: list[str]) -> list[str]:
        """Under rows that start with a number, those that start with words are notes or totals."""
        filled = [index for index, line in enumerate(lines) if re.search(r"\w", line)]
        end = len(lines)
        if filled and not starts_with_words(lines[filled[0]]):
            while starts_with_words(lines[filled[-1]]):
                end = filled.pop()
        if end < len(lines):
            self.note_footer(self.line + end + 1)
        return lines[:end]

    def _whole(self, rows: list[Row], used: int, last: bool) -> list[Row]:
        """Empty cells may be left off a row's end: after its first, or under remarks. Otherwise a cell was lost."""
        width = len(self.names)
        while self.delimiter and width > used and not (self.names[width - 1] and _holds_numbers(rows, width - 1)):
            width -= 1
        if last and rows and len(rows[-1][1]) < width:
            self.note_cut_off(rows.pop()[0])
        for line, cells in rows:
            if len(cells) == 1 and self.delimiter and not re.search(r"[;\t|]", cells[0]):
                cells += [""] * width
            elif len(cells) < width:
                raise self.fail(line, f"has {len(cells)} values where {width} are expected; mend or remove the row")
        return rows


def _holds_numbers(rows: list[Row], column: int) -> bool:
    return any(re.match(r"\W*\d", cells[column]) for _, cells in rows if column < len(cells))


def write_rows(file: TextIO, row_format: str, values: Array) -> None:
    """Write (rows, columns) through a `%` format for one row. What is missing is left empty."""
    for start in range(0, len(values), 10_000):
        block = values[start : start + 10_000]
        file.write((row_format * len(block) % tuple(block.ravel().tolist())).replace("nan", ""))
