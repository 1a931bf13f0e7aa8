"""Tables as people save them: any delimiter, decimal commas, a title above the header, units in the header."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile
from typing import TextIO

from ...core.arrays import Array
from ...core.errors import KinemeError
from ...core.files import PathLike
from ...outputs.writing import whole_file
from .rows import Row, Rows, next_line

TITLE_LINES = 50
_UNITS = {
    "degrees": "deg degs degree degrees degré degrés grad grados gradi graus ° º \N{REPLACEMENT CHARACTER}",
    "radians": "rad rads radian radians",
    "s": "s sec secs second seconds secondes sek sekunden",
    "ms": "ms msec millis millisecond milliseconds",
    "us": "us µs μs usec microseconds",
    "ns": "ns nanoseconds",
    "min": "min minutes",
    "frames": "frames",
    "px": "px pixel pixels",
}
UNIT_NAMED = {word: unit for unit, words in _UNITS.items() for word in words.split()}
_FORMULA = re.compile(r"'*\s*[=+\-@]")


@lru_cache(maxsize=4096)
def split_heading(heading: str) -> tuple[str, str | None]:
    """A column's key, in lower case and without punctuation, and its unit: `Head Pitch (deg)` is `headpitch`."""
    name, *bracketed = re.split(r"[(\[]", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading).lower(), maxsplit=1)
    words = re.findall(r"[^\W_]+|[°\N{REPLACEMENT CHARACTER}]", name)
    unit = bracketed[0].strip(" )]").removeprefix("in ") if bracketed else None
    if len(words) > 1 and words[-1] in UNIT_NAMED:
        unit = words.pop()
        words = words[:-1] if words[-1] == "in" else words
    return "".join(words), UNIT_NAMED.get(unit or "", unit)


def key_named(name: str, keys: Sequence[str]) -> str:
    """The key of the column that a user gives by its heading, or by its number from 1."""
    return keys[int(name) - 1] if name.isdecimal() and 0 < int(name) <= len(keys) else split_heading(name)[0]


@dataclass
class Table:
    """A header and the rows under it, which are read once."""

    rows: Rows
    keys: list[str]
    units: list[str | None]
    ahead: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.rows.file.name

    def find(self, *keys: str) -> int | None:
        """The column with the first of the keys that the table has."""
        for key in keys:
            if self.keys.count(key) > 1:
                raise KinemeError(f"{self.name}: has several columns named {key}; rename or remove all but one")
            if key in self.keys:
                return self.keys.index(key)
        return None

    def without_header(self) -> "Table":
        """The same table, where the line that was taken for its header is its first row."""
        rows, names = self.rows, [f"column {number}" for number in range(1, len(self.keys) + 1)]
        first = (rows.delimiter or " ").join(rows.names) + "\n"
        keys = [split_heading(name)[0] for name in names]
        return Table(Rows(rows.file, rows.line - 1, rows.delimiter, names), keys, [None] * len(keys), [first])

    def numbers(self, columns: Sequence[int]) -> Array:
        """(rows, columns). A row of units under the header is taken as such."""
        if not self.ahead:
            self.ahead = [next_line(self.rows.file)]
            if self._take_units(self.ahead[0].split(self.rows.delimiter)):
                self.ahead = ["\n"]
        return self.rows.numbers(columns, self.ahead)

    def _take_units(self, cells: list[str]) -> bool:
        """Whether this is a row of units: some that are known, and no numbers."""
        words = [cell.strip(' "([])\n').lower() for cell in cells]
        if len(words) != len(self.keys) or UNIT_NAMED.keys().isdisjoint(words) or re.search(r"[\d.]", "".join(words)):
            return False
        named = [UNIT_NAMED.get(word, word.strip("-")) for word in words]
        self.units = [unit or known for unit, known in zip(named, self.units, strict=True)]
        return True

    def records(self) -> Iterator[Row]:
        """Each row as text, with a cell for every column."""
        first, rows = self.rows.line + 1, list(self.rows.cells())
        notes = len(list(takewhile(lambda row: _is_note(row[1]), rows[:0:-1]))) if len(self.keys) > 1 else 0
        # Only an empty row tells a note from a row that was left unfinished.
        if notes and rows[-notes][0] > rows[-notes - 1][0] + 1:
            self.rows.note_footer(rows[-notes][0])
            rows = rows[:-notes]
        for line, cells in rows:
            cells = [cell.strip() for cell in cells] + [""] * (len(self.keys) - len(cells))
            if line == first and self._take_units(cells):
                continue
            yield line, list(map(from_text, cells))


def _is_note(cells: list[str]) -> bool:
    """Words in the first cell alone, which do not end as a file's name does."""
    return not "".join(cells[1:]).strip() and not re.search(r"^[\W\d]*$|\S\.\w+\s*$", cells[0])


def _splits(line: str) -> Iterator[tuple[str | None, list[str]]]:
    for delimiter in sorted((mark for mark in "\t;,|" if mark in line), key=line.count, reverse=True):
        try:
            yield delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            continue
    yield (None, line.split()) if len(line.split()) > 1 else (",", [line])


def find_table(file: TextIO, is_header: Callable[[list[str]], bool]) -> Table | None:
    """The table under the first line whose keys pass the test."""

    def headed_by(line: str, number: int) -> Table | None:
        for delimiter, cells in _splits(line.lstrip("#%")):
            headings = [split_heading(cell[:200]) for cell in cells]
            if is_header(keys := [key for key, _ in headings]):
                rows = Rows(file, number, delimiter, [cell.strip() for cell in cells])
                return Table(rows, keys, [unit for _, unit in headings])
        return None

    file.seek(0)
    table, place = None, 0
    for number in range(1, TITLE_LINES + 1):
        line = next_line(file)
        if "\0" in line and table is None:
            raise KinemeError(f"{file.name}: is not UTF-8 text; if it is a table, save it as CSV UTF-8")
        # A title that lists the columns passes the test too, but then so does the next line.
        if not (table and re.search(r"\b\d", line)) and (found := headed_by(line, number)):
            table, place = found, file.tell()
        elif table and re.search(r"\w", line):
            break
    file.seek(place)
    return table


def first_line(file: TextIO) -> str:
    """The start of the first line that holds anything, for a message."""
    file.seek(0)
    return next(filter(None, (next_line(file).strip() for _ in range(TITLE_LINES))), "")[:80]


def as_text(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gains an apostrophe, which `Table.records` takes off again."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV, whole or not at all, in which text stays text in a spreadsheet."""
    with whole_file(path) as scratch, scratch.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(as_text, header))
        writer.writerows(map(as_text, row) for row in rows)
