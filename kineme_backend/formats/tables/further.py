"""The eyes, the blinks and the chest in a table of motion.

A column may have one of their names and hold something else, such as a count of blinks. It is then left out with a
note, and never keeps the head from being read.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.arrays import Array
from ...motion import COLUMNS, HeadMotion
from ...progress import log
from .samples import Samples
from .table import Table, split_heading

RANGES = {"eyes": (-90, 90), "blink": (-0.05, 1.05), "chest": (-180, 180)}
"""The slack for blinks is for a curve that overshoots."""
MOSTLY = 0.9
"""Of a column's numbers are in its range. The rest are taken for a tracker's marks of a lost sample."""
_NAMES = {name: split_heading(name)[0] for names in COLUMNS.values() for name in names}


def further_columns(table: Table, taken: Collection[int | None]) -> dict[str, int]:
    """The place of each that the table has just once, unless `--columns` has given it to the head."""
    places = {name: table.keys.index(key) for name, key in _NAMES.items() if table.keys.count(key) == 1}
    return {name: place for name, place in places.items() if place not in taken}


def with_further(motion: HeadMotion, samples: Samples) -> HeadMotion:
    """An axis of the eyes or the chest that has no column is 0."""
    channels: dict[str, Any] = {}
    for channel, names in COLUMNS.items():
        found = {name: _read(samples, name, channel) for name in names if name in samples.values}
        if usable := {name: values for name, values in found.items() if values is not None}:
            values = np.column_stack([usable.get(name, np.zeros(len(motion))) for name in names])
            channels[channel] = values[:, 0] if channel == "blink" else values
            samples.details["columns"] += "".join(f", {samples.table.rows.names[samples.columns[n]]}" for n in usable)
    return replace(motion, **channels) if channels else motion


def _read(samples: Samples, name: str, channel: str) -> Array | None:
    """(n,) degrees, or shares for the blinks. Angles that name no unit are in the head's."""
    values, table, column = samples.values[name], samples.table, samples.columns[name]
    unit = table.units[column] or ""
    if channel == "blink":
        values = values / 100 if unit == "%" else values
    else:
        unit = samples.options.units or unit or samples.details.get("units", "degrees").split(",")[0]
        values = np.degrees(values) if unit == "radians" else values
        # Some programs count from 0 to 360.
        values = np.where((values > 180) & (values <= 360), values - 360, values)
    low, high = RANGES[channel]
    fits = (low <= values) & (values <= high)
    known_unit = unit in (("", "%", "0-1") if channel == "blink" else ("degrees", "radians"))
    if known_unit and fits.sum() >= MOSTLY * np.isfinite(values).sum():
        return np.where(fits, values.clip(0, 1) if channel == "blink" else values, np.nan)
    meant = "from 0 for open to 1 for shut" if channel == "blink" else f"in degrees from {low} to {high}"
    log.warning("%s: the column %s is not %s, and was left out", table.name, table.rows.names[column], meant)
    return None
