"""One of IEMOCAP's `MOCAP_head` files. Its signs are unverified."""

from ..motion import AXES, HeadMotion
from .options import ReadOptions
from .tables.rows import next_line
from .tables.samples import Samples
from .tables.table import Table

KEYS = {role: role for role in ("frame", "time", *AXES)}


def is_header(keys: list[str]) -> bool:
    return keys[:8] == ["frame", "time", "pitch", "roll", "yaw", "trax", "tray", "traz"]


def read_head_file(table: Table, options: ReadOptions) -> HeadMotion:
    next_line(table.rows.file)
    table.rows.line += 1
    samples = Samples.read(table, {key: table.find(key) for key in KEYS}, options)
    return samples.motion("IEMOCAP", samples.degrees(*AXES, usual="degrees") * [-1, -1, 1])
