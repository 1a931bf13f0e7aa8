"""Live Link Face's CSV, timed by a timecode whose base it does not state."""

import re

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..motion import AXES, HeadMotion, Source
from .limits import MAX_SAMPLES
from .options import ReadOptions
from .tables.cells import decimal_mark
from .tables.table import Table

POSE = ("headpitch", "headyaw", "headroll")
KEYS = {"time": "timecode", **dict(zip(AXES, POSE, strict=True))}
BASES = (24, 25, 30, 48, 50, 60, 100, 120)
APP_BASES = (24, 25, 30, 60)
"""Those that the app itself offers. The others come from an outside clock."""
_TIMECODE = re.compile(r"(\d\d?):(\d\d):(\d\d)[:;](\d{1,3}(?:[.,]\d+)?)")


def is_header(keys: list[str]) -> bool:
    return "timecode" in keys and ("blendshapecount" in keys or set(POSE) <= set(keys))


def read_livelink(table: Table, options: ReadOptions) -> HeadMotion:
    columns = [column for key in POSE if (column := table.find(key)) is not None]
    if len(columns) < 3:
        raise KinemeError(f"{table.name}: has no HeadYaw, HeadPitch and HeadRoll; record with head rotation on")
    values = _read_rows(table, columns)
    angles = values[:, 2:] if options.units == "degrees" else np.degrees(values[:, 2:])
    known = angles[np.isfinite(angles).all(axis=1)]
    if len(known) > 1 and np.ptp(known, axis=0).max() < 1e-6:
        raise KinemeError(
            f"{table.name}: its head columns are constant, because head rotation was off in Live Link Face; "
            "turn it on and record again"
        )
    # A take may run past midnight.
    seconds, frames = np.unwrap(values[:, 0], period=86_400), values[:, 1]
    base = options.rate_hz or _base(seconds, frames, table.name)
    if frames.max() >= np.ceil(base) + 1:
        base = _base(seconds, frames, table.name)
    details = {"columns": ", ".join(table.rows.names[column] for column in columns), "timecode base": f"{base:g}"}
    times = seconds + frames / base
    return HeadMotion(times - times[0], angles, source=Source(table.name, "Live Link Face", details))


def _read_rows(table: Table, columns: list[int]) -> Array:
    """(n, 5): the second of the day, the frame within it, and the pose."""
    rows, clock, count = table.rows, table.keys.index("timecode"), table.find("blendshapecount")
    values, short = [], None
    for row in rows.cells():
        line, cells = row
        if short:
            raise rows.fail(*short)
        lost = count is not None and count < len(cells) and cells[count].strip() == "0"
        if len(cells) <= (clock if lost else max(len(table.keys) - 1, clock)):
            short = line, f"has {len(cells)} values where {len(table.keys)} are expected; mend or remove the row"
            continue
        if not (code := _TIMECODE.fullmatch(cells[clock].strip())):
            raise rows.fail(line, f"{cells[clock][:40]!r} is no timecode like 12:30:05:17.250; use the app's own file")
        pose = [np.nan] * 3 if lost else [rows.number(row, c, decimal_mark([cells[c]])) for c in columns]
        values.append((3600 * int(code[1]) + 60 * int(code[2]) + int(code[3]), float(code[4].replace(",", ".")), *pose))
        if len(values) > MAX_SAMPLES:
            raise rows.fail(line, f"past the limit of {MAX_SAMPLES:,} rows; split the take")
    if not values:
        raise KinemeError(f"{table.name}: has a header but no rows")
    if short:
        rows.note_cut_off(short[0])
    return np.array(values)


def _base(seconds: Array, frames: Array, name: str) -> int:
    """The frames in a second of timecode: the base that makes the steps into a new second like the others."""
    ticks, moves = np.diff(seconds), np.diff(frames)
    fitting = [base for base in BASES if base > frames.max()]
    if fitting and (ticks == 1).any() and (ticks == 0).any():
        step = np.median(moves[ticks == 0])
        # A dropped row makes a step longer, never shorter, so the shortest step into a new second tells.
        shortest = moves[ticks == 1].min()
        base = next((base for base in fitting if shortest + base > 0.6 * step), fitting[-1])
        # With few new seconds, rows may have been dropped at each, and the base may be any larger one.
        if (ticks == 1).sum() > 2 or (base in APP_BASES and shortest + base < 1.4 * step):
            return base
        if 50 <= frames.max() < 60:
            return 60
    elif 30 <= frames.max() < 60 or len(frames) == 1:
        return 60
    raise KinemeError(f"{name}: the base of its timecode cannot be told from so few rows; give it with --rate")
