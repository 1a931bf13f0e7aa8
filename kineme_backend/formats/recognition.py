"""Which format a text file of motion is in, by its content."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import TextIO

from ..core.errors import KinemeError
from ..motion import AXES, HeadMotion
from . import iemocap_head, livelink, openface, pyfeat
from .options import ReadOptions
from .tables import motion_table
from .tables.table import Table, find_table, first_line, key_named

Reader = Callable[[Table, ReadOptions], HeadMotion]
_BVH = re.compile(r"^\s*(hierarchy\s*$|root\s+[^\n,;]*\s*\{)", re.IGNORECASE | re.MULTILINE)


def recognise(file: TextIO, options: ReadOptions) -> HeadMotion:
    if _BVH.search(file.read(1000)):
        from .bvh import read_bvh

        file.seek(0)
        return read_bvh(file, options)
    trackers: dict[Reader, tuple[Callable[[list[str]], bool], Mapping[str, str]]] = {
        openface.read_openface: (openface.is_header, openface.KEYS),
        livelink.read_livelink: (livelink.is_header, livelink.KEYS),
        iemocap_head.read_head_file: (iemocap_head.is_header, iemocap_head.KEYS),
        pyfeat.read_pyfeat: (partial(pyfeat.is_header, options=options), pyfeat.KEYS),
    }
    is_plain = partial(motion_table.is_header, options=options)
    numbered = bool(options.columns) and all(map(str.isdecimal, options.columns.values()))
    table = find_table(file, lambda keys: any(test(keys) for test, _ in trackers.values()) or is_plain(keys))
    for read, (test, keys) in trackers.items():
        if table and test(table.keys) and _takes_columns(table, keys, options):
            return read(table, options)
    if table and is_plain(table.keys) and not numbered:
        return motion_table.read_motion_table(table, options)
    bare = find_table(file, motion_table.is_numbers)
    if bare and numbered:
        return motion_table.read_motion_table(bare.without_header(), options)
    if not (start := first_line(file)):
        raise KinemeError(f"{file.name}: is empty")
    if options.columns:
        raise KinemeError(f"{file.name}: --columns does not name a whole pose among its columns; it begins {start!r}")
    if part := find_table(file, lambda keys: 0 < len(motion_table.absent_angles(keys)) < 3):
        absent = " and ".join(motion_table.absent_angles(part.keys))
        raise KinemeError(f"{file.name}: has no column for {absent}; add it, or name it with --columns")
    example = "1,pitch=2,yaw=3,roll=4" if bare and bare.rows.line == 1 else "NAME,pitch=NAME,yaw=NAME,roll=NAME"
    raise KinemeError(
        f"{file.name}: is not BVH, and has no header with pitch, yaw and roll, a quaternion, or x and y; "
        f"it begins {start!r}. For a table of motion, give --columns time={example}"
    )


def _takes_columns(table: Table, keys: Mapping[str, str], options: ReadOptions) -> bool:
    """Whether a tracker's reader can follow `--columns`, and if so, give those columns the `keys` of their roles.

    Other columns than its own, or a unit as well, describe a plain table. But no plain table has a timecode.
    """
    named = {role: key_named(name, table.keys) for role, name in options.columns.items()}
    own = "timecode" in keys.values() or (not options.units and set(named.values()) <= set(keys.values()))
    if named and not (own and named.keys() <= keys.keys() and set(named.values()) <= set(table.keys)):
        return False
    renamed = {keys[role]: "" for role in named} | {key: keys[role] for role, key in named.items()}
    if lost := [role for role in AXES if role not in named and keys[role] in renamed]:
        raise KinemeError(f"{table.name}: --columns takes the column of {lost[0]}; name another for it")
    table.keys = [renamed.get(key, key) for key in table.keys]
    return True
