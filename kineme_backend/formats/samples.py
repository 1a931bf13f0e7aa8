"""What the readers of motion tables share: the clock, the unit of angle, and the choice of a face."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Array
from ..errors import KinemeError
from ..motion import HeadMotion, Source
from ..progress import log
from .options import SECONDS_IN, ReadOptions
from .table import Table

_OPTIONAL = ("frame", "face", "confidence", "success", "facerectx")
Columns = Mapping[str, int | None]
"""The column, if there is one, for each role."""


@dataclass
class Samples:
    """A table's numbers by role, such as `time` or `pitch`, with notes on how they were taken."""

    table: Table
    columns: dict[str, int]
    values: dict[str, Array]
    options: ReadOptions
    details: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, table: Table, columns: Columns, options: ReadOptions) -> "Samples":
        found = {role: column for role, column in columns.items() if column is not None}
        # Where rows are the clock, a row of empty cells is a missing sample and not a spreadsheet's spacing.
        table.rows.keep_empty = found.keys().isdisjoint(("time", "frame"))
        small = "time" in found and (options.time_unit or table.units[found["time"]]) in ("ms", "us", "ns", "frames")
        table.rows.counts = [column for role, column in found.items() if role == "frame" or (role == "time" and small)]
        numbers = table.numbers(list(found.values()))
        if not len(numbers):
            raise KinemeError(f"{table.name}: has a header but no rows")
        details = {"columns": ", ".join(table.rows.names[column] for column in found.values())}
        values = dict(zip(found, numbers.T, strict=True))
        held = {role: column for role, column in values.items() if not np.isnan(column).all()}
        empty = [role for role in values if role not in held and role not in _OPTIONAL]
        if empty and not held.keys() >= {"time", "x", "y"} and not held.keys() <= {"time", *_OPTIONAL}:
            raise KinemeError(f"{table.name}: its column {table.rows.names[found[empty[0]]]} has no values; fill it in")
        kept = {role: column for role, column in values.items() if role in held or role not in _OPTIONAL}
        samples = cls(table, found, kept, options, details)
        clock = held.get("frame" if options.rate_hz else "time")
        if clock is not None and (untimed := np.isnan(clock)).any():
            note = "%s: left out %d row(s) with no time, the first being row %d under the header"
            log.warning(note, table.name, untimed.sum(), untimed.argmax() + 1)
            samples.keep(~untimed)
        return samples

    def stack(self, *roles: str) -> Array:
        return np.column_stack([self.values[role] for role in roles])

    def keep(self, rows: Array) -> None:
        self.values = {role: values[rows] for role, values in self.values.items()}

    def choose_face(self, faces: Array, seen: Array) -> None:
        """Keep one face's rows. `faces` is each row's face, and `seen` is whether it holds a pose."""
        ids, counts = np.unique(faces[seen & np.isfinite(faces)], return_counts=True)
        chosen = self.options.face
        if (len(ids) > 1 and chosen is None) or (len(ids) and chosen is not None and chosen not in ids.tolist()):
            listed = ", ".join(f"{face:g} ({count} rows)" for face, count in zip(ids[:12], counts, strict=False))
            problem = "has several faces" if chosen is None else f"has no face {chosen}"
            raise KinemeError(f"{self.table.name}: {problem}; choose with --face among {listed}")
        if len(ids):
            face = ids[0] if chosen is None else chosen
            self.keep(faces == face)
            self.details["face"] = f"{face:g}"

    def times(self) -> Array:
        """(n,) seconds, from the time column or else from a rate."""
        name, rate_hz = self.table.name, self.options.rate_hz
        unit = self.table.units[self.columns["time"]] if "time" in self.columns else None
        role = "time" if "time" in self.values and (not rate_hz or unit == "frames") else "frame"
        if (role == "frame" or unit == "frames") and not rate_hz:
            raise KinemeError(f"{name}: has no time column; give the frames a second with --rate, or use --columns")
        ticks = self.values.get(role, np.arange(len(next(iter(self.values.values()))), dtype=float))
        if np.isnan(ticks).any():
            row = int(np.isnan(ticks).argmax()) + 1
            raise KinemeError(f"{name}: row {row} under the header has no {role}; fill it in, or remove the row")
        if rate_hz:
            # Frames are counted from 0 or from 1.
            return np.asarray((ticks - (ticks.min() == 1)) / rate_hz)
        if 86_000 < ticks.max() < 86_400 and (self.options.time_unit or unit) not in ("ms", "us", "ns"):
            # The time of day runs on past midnight.
            ticks = ticks + 86_400 * np.cumsum(np.diff(ticks, prepend=ticks[0]) < -86_000)
        if unit := self.options.time_unit or unit:
            if unit not in SECONDS_IN and ":" not in unit:
                raise KinemeError(f"{name}: {unit!r} is no unit of time that is known; give --time-unit")
            return ticks * SECONDS_IN.get(unit, 1.0)
        if len(ticks) > 10 and (step := np.median(np.abs(np.diff(ticks)))) >= self._longest_step_s():
            raise KinemeError(
                f"{name}: its times rise by {step:g} a row, which is unlikely to be seconds; "
                "give --time-unit (s, ms, us or ns), or --rate if they count frames"
            )
        return ticks

    def _longest_step_s(self) -> float:
        """Kineme's own `time` is in seconds by definition, but a long run of whole numbers may still count frames."""
        column, cells = self.columns["time"], self.table.ahead[0].split(self.table.rows.delimiter)
        counted = len(self.values["time"]) > 30 and "".join(cells[column : column + 1]).strip().isdecimal()
        return 3.0 if self.table.keys[column] == "time" and not counted else 1.0

    def degrees(self, *roles: str, usual: str | None = None) -> Array:
        """(n, roles). The unit is the user's, the header's or the format's, or degrees if too large for radians."""
        values = self.stack(*roles)
        stated = [self.options.units or self.table.units[self.columns[role]] for role in roles]
        if odd := next((unit for unit in stated if unit not in (None, "degrees", "radians")), None):
            raise KinemeError(f"{self.table.name}: {odd!r} is no unit of angle that is known; give --units")
        if usual == "radians" and not any(stated) and ((np.abs(values) > 6.3) & (np.abs(values) < 360)).mean() > 0.05:
            raise KinemeError(f"{self.table.name}: its angles are too large for its format's radians; give --units")
        usual = next(filter(None, stated), usual)
        if usual is None and could_be_radians(values):
            raise KinemeError(
                f"{self.table.name}: its angles are small enough to be radians, and it names no unit; "
                "give --units degrees or --units radians"
            )
        units = [unit or usual or "degrees" for unit in stated]
        self.details["units"] = ", ".join(dict.fromkeys(units))
        return np.asarray(values * [180 / np.pi if unit == "radians" else 1 for unit in units])

    def motion(self, format: str, angles: Array, position: Array | None = None) -> HeadMotion:
        source = Source(self.table.name, format, self.details)
        return HeadMotion(self.times(), angles, position, self.values.get("confidence"), source)


def could_be_radians(angles: Array) -> bool:
    """Whether they stay within one turn's radians, either -pi to pi or 0 to 2 pi, and are not all zero."""
    known = angles[np.isfinite(angles)]
    return bool(known.any() and known.min() > -3.15 and known.max() < (6.29 if known.min() >= 0 else 3.15))
