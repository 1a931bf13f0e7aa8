"""The authored table of posture, energy and gaze per emotion, and the names by which emotions go."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..core.options import check_range
from ..core.shipped import asset_path
from ..formats.tables.cells import lone_number
from ..formats.tables.rows import open_text
from ..formats.tables.table import find_table
from .direction import NEUTRAL

TABLE = "emotions.csv"


@dataclass(frozen=True)
class Traits:
    """What each unit of intensity above 1 adds to an emotion's recordings.

    lean: how far the recorded difference from neutral is exaggerated, and the variety of styles narrowed.
    pitch, yaw, roll: degrees of posture. gaze_pitch, gaze_yaw: degrees that are added to each glance away.
    The rest are factors. Those from `blinks` on are for the eyes, and act in proportion to the whole intensity.
    """

    lean: float = 0.5
    pitch: float = 0.0
    yaw: float = 0.0
    roll: float = 0.0
    pitch_energy: float = 1.0
    yaw_energy: float = 1.0
    roll_energy: float = 1.0
    sharpness: float = 1.0
    pauses: float = 1.0
    tempo: float = 1.0
    blinks: float = 1.0
    saccades: float = 1.0
    glances: float = 1.0
    eye_contact: float = 1.0
    gaze_pitch: float = 0.0
    gaze_yaw: float = 0.0
    synonyms: tuple[str, ...] = ()


COLUMNS = {field.name.replace("_", ""): field.name for field in fields(Traits)}
RANGES = {"lean": (0, 2), "pitch": (-45, 45), "yaw": (-45, 45), "roll": (-45, 45), "tempo": (0.5, 2)}
RANGES |= {"gaze_pitch": (-30, 30), "gaze_yaw": (-30, 30)}
FACTOR_RANGE = (0.1, 4)


def load_traits(path: PathLike | None = None) -> Mapping[str, Traits]:
    """The shipped table, with the cells of the user's own in place of its own. Names are in lower case."""
    return _shipped() if path is None else _read(path, _shipped())


@cache
def _shipped() -> Mapping[str, Traits]:
    return _read(asset_path(TABLE), {})


def _read(path: PathLike, base: Mapping[str, Traits]) -> Mapping[str, Traits]:
    with open_text(Path(path), errors="strict") as file:
        found = find_table(file, lambda keys: "emotion" in keys)
        if found is None:
            raise KinemeError(f"{path}: needs a header with emotion and any of {', '.join(COLUMNS.values())}")
        if unknown := [key for key in found.keys if key not in (*COLUMNS, "emotion", "")]:
            raise KinemeError(f"{path}: unknown column {unknown[0]!r}: choose from {', '.join(COLUMNS.values())}")
        rows = [
            (line, {key: cell for key, cell in zip(found.keys, cells, strict=False) if cell})
            for line, cells in found.records()
        ]
    table = dict(base)
    for line, row in rows:
        name = _canonical(row.get("emotion", "").casefold(), table)
        cells = {COLUMNS[key]: _value(f"{path}: line {line}", COLUMNS[key], row[key]) for key in COLUMNS if key in row}
        table[name] = replace(table.get(name, Traits()), **cells)
    return table


def _value(place: str, column: str, cell: str) -> Any:
    if column == "synonyms":
        return tuple(cell.casefold().replace(",", " ").split())
    value: float | str = repr(cell)
    with suppress(ValueError):
        value = lone_number(cell)
    check_range(f"{place}: {column}", value, *RANGES.get(column, FACTOR_RANGE))
    return value


def _canonical(name: str, table: Mapping[str, Traits]) -> str:
    return name if name in table else next((key for key, row in table.items() if name in row.synonyms), name)


class EmotionNames:
    """A model's emotions under all their names. Neutral is always among them: without recordings, it is the average."""

    def __init__(self, emotions: Sequence[str], table: Mapping[str, Traits]) -> None:
        self.table = table
        self.names = list(emotions)
        if self.find(NEUTRAL) is None:
            self.names.append(NEUTRAL)
        self.neutral = self.index(NEUTRAL)

    def find(self, name: str) -> int | None:
        """The closest match wins, so a model that has both `happy` and `excited` keeps them apart."""
        for form in (str, str.casefold, lambda text: _canonical(text.casefold(), self.table)):
            if form(name) in (known := [form(own) for own in self.names]):
                return known.index(form(name))
        return None

    def index(self, name: str) -> int:
        if (index := self.find(name.strip())) is None:
            raise KinemeError(f"unknown emotion {name.strip()!r}: choose from {', '.join(sorted(self.names))}")
        return index

    def traits(self, index: int) -> Traits:
        return self.table.get(_canonical(self.names[index].casefold(), self.table), Traits())

    def blend(self, text: str) -> dict[int, float]:
        """`joy`, `joy+fear` or `joy:2+fear:1` as each emotion's share."""
        if self.find(text.strip()) is not None:
            return {self.index(text): 1.0}
        shares: dict[int, float] = {}
        for part in text.split("+"):
            name, marked, number = part.partition(":")
            index = self.index(name)
            try:
                shares[index] = shares.get(index, 0) + (share := float(number) if marked else 1.0)
            except ValueError:
                share = -1
            if not 0 <= share < inf:
                raise KinemeError(f"{text!r}: a share must be a positive number, as in joy:2+surprise:1")
        if not 0 < (total := sum(shares.values())) < inf:
            raise KinemeError(f"{text!r}: the shares must add up to more than 0")
        return {index: share / total for index, share in shares.items()}
