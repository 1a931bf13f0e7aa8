"""What the readers of motion tables share: the clock, the unit of angle, and the choice of a face."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Array
from ...core.errors import KinemeError
from ...motion import HeadMotion, Source
from ...progress import log
from ..options import SECONDS_IN, ReadOptions
from .table import UNIT_NAMED, Table, split_heading
from .units import UnknownAngleUnit, could_be_counts, could_be_radians, usual_step

OWN_UNITS = "seconds_and_degrees"
"""The column that Kineme adds to a CSV of its own whose units would else be in doubt."""
_OPTIONAL = ("frame", "face", "confidence", "success")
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
    def read(cls, table: Table, columns: Columns, options: ReadOptions, hints: Columns | None = None) -> "Samples":
        """`hints` are further columns, such as those that help to read the others. They may be empty, or hold words."""
        found = {role: column for role, column in {**columns, **(hints or {})}.items() if column is not None}
        optional = {*_OPTIONAL, *(hints or ())}
        # Where rows are the clock, a row of empty cells is a missing sample and not a spreadsheet's spacing.
        table.rows.keep_empty = found.keys().isdisjoint(("time", "frame"))
        small = "time" in found and (options.time_unit or table.units[found["time"]]) in ("ms", "us", "ns", "frames")
        table.rows.clocks = {found[role]: role == "frame" or small for role in ("time", "frame") if role in found}
        table.rows.flags = [
            column for role, column in found.items() if role in {"success", "confidence", *(hints or ())}
        ]
        numbers = table.numbers(list(found.values()))
        if not len(numbers):
            raise KinemeError(f"{table.name}: has a header but no rows")
        details = {"columns": ", ".join(table.rows.names[column] for role, column in found.items() if role in columns)}
        values = dict(zip(found, numbers.T, strict=True))
        held = {role: column for role, column in values.items() if not np.isnan(column).all()}
        empty = [role for role in values if role not in held and role not in optional]
        if empty and not held.keys() >= {"time", "x", "y"} and not held.keys() <= {"time", *optional}:
            raise KinemeError(f"{table.name}: its column {table.rows.names[found[empty[0]]]} has no values; fill it in")
        kept = {role: column for role, column in values.items() if role in held or role not in optional}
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
        name, rate_hz, unit = self.table.name, self.options.rate_hz, self._time_unit()
        role = "time" if "time" in self.values and (not rate_hz or unit == "frames") else "frame"
        if (role == "frame" or unit == "frames") and not rate_hz:
            raise KinemeError(f"{name}: has no time column; give the frames a second with --rate, or use --columns")
        ticks = self.values[role] if role in self.values else self._row_numbers()
        if np.isnan(ticks).any():
            row = int(np.isnan(ticks).argmax()) + 1
            raise KinemeError(f"{name}: row {row} under the header has no {role}; fill it in, or remove the row")
        if rate_hz:
            # Frames are counted from 0 or from 1.
            return np.asarray((ticks - (ticks.min() == 1)) / rate_hz)
        if 86_000 < ticks.max() < 86_400 and unit not in ("ms", "us", "ns"):
            # The time of day runs on past midnight.
            ticks = ticks + 86_400 * np.cumsum(np.diff(ticks, prepend=ticks[0]) < -86_000)
        if unit and unit not in SECONDS_IN and ":" not in unit:
            raise KinemeError(f"{name}: {unit!r} is no unit of time that is known; give --time-unit")
        return ticks * SECONDS_IN.get(unit or "s", 1.0)

    def _time_unit(self) -> str | None:
        """As the user, the header or the cells' form states it."""
        if (column := self.columns.get("time")) is None:
            return None
        cells = next((line for line in self.table.ahead if line.strip()), "").split(self.table.rows.delimiter)
        on_a_clock = ":" in "".join(cells[column : column + 1])
        stated = self.table.units[column] or UNIT_NAMED.get(self.table.keys[column])
        if stated == "frames" and self.options.rate_hz:
            return stated
        return self.options.time_unit or stated or ("s" if on_a_clock or self._has_own_units() else None)

    def _has_own_units(self) -> bool:
        return split_heading(OWN_UNITS)[0] in self.table.keys

    def _row_numbers(self) -> Array:
        """From 0. Where the column of times counts frames, those that were dropped keep their place."""
        times = self.values.get("time", np.empty(0))
        if usual_step(times) == 1 and not (times % 1).any() and (np.diff(times) > 0).all():
            return np.asarray(times - times[0])
        return np.arange(len(next(iter(self.values.values()))), dtype=float)

    def degrees(self, *roles: str, usual: str | None = None) -> Array:
        """(n, roles). The unit is the user's, the header's or the format's, or degrees if radians make no sense."""
        values, name = self.stack(*roles), self.table.name
        stated = [self.options.units or self.table.units[self.columns[role]] for role in roles]
        if odd := next((unit for unit in stated if unit not in (None, "degrees", "radians")), None):
            raise KinemeError(f"{name}: {odd!r} is no unit of angle that is known; give --units")
        if usual == "radians" and not any(stated) and ((np.abs(values) > 6.3) & (np.abs(values) < 360)).mean() > 0.05:
            raise KinemeError(f"{name}: its angles are too large for its format's radians; give --units")
        usual = next(filter(None, stated), usual or ("degrees" if self._has_own_units() else None))
        if usual is None and could_be_radians(values, self.times(), roles.index("yaw") if "yaw" in roles else None):
            raise UnknownAngleUnit(
                f"{name}: its angles are small enough to be radians, and it names no unit; "
                "give --units degrees or --units radians"
            )
        units = [unit or usual or "degrees" for unit in stated]
        self.details["units"] = ", ".join(dict.fromkeys(units))
        return np.asarray(values * [180 / np.pi if unit == "radians" else 1 for unit in units])

    def motion(self, format: str, angles: Array, position: Array | None = None) -> HeadMotion:
        times, source = self.times(), Source(self.table.name, format, self.details)
        motion = HeadMotion(times, angles, position, self.values.get("confidence"), source)
        if not (self.options.rate_hz or self._time_unit()) and could_be_counts(times, angles) and motion.present.any():
            raise KinemeError(
                f"{self.table.name}: its times rise by {usual_step(times):g} a row, and it names no unit; "
                "give --time-unit (s, ms, us or ns), or --rate if they count frames"
            )
        return motion
