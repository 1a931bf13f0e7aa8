"""The shot list: a table with one shot a row, whose paths are relative to it."""

from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import KinemeError
from ..files import PathLike
from ..formats.manifest import locate
from ..formats.options import neutral_from
from ..formats.rows import decimal_mark, open_text, to_number
from ..formats.table import find_table, first_line
from ..outputs import forcing
from ..progress import log
from ..rendering import RenderSettings
from ..retarget.settings import RigChoice
from ..synthesis.direction import Direction
from .jobs import Job, run_jobs
from .pool import Pool
from .shots import Shot, make_shot

_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def _number(cell: str) -> float:
    return to_number(cell, decimal_mark([cell]))


def _whole(cell: str) -> int:
    if cell.isdecimal() or _number(cell).is_integer():
        return int(cell if cell.isdecimal() else _number(cell))
    raise ValueError(cell)


def _yes(cell: str) -> bool:
    return _ANSWERS[cell.lower()]


def _size(cell: str) -> tuple[int, int]:
    width, _, height = cell.lower().partition("x")
    return int(width), int(height or width)


_EXPECTED: dict[object, str] = {
    _number: "a number",
    _whole: "a whole number",
    _yes: "yes or no",
    _size: "a size such as 640x360",
}
Columns = dict[str, Callable[[str], Any]]
DIRECTION: Columns = {
    "emotion": str,
    "seconds": _number,
    "intensity": _number,
    "seed": _whole,
    "tempo": _number,
    "stillness": _number,
    "loop": _yes,
    "listening": _yes,
}
PICTURE: Columns = {"size": _size, "fps": _number, "engine": str.lower, "samples": _whole, "labels": _yes}
BONES = ("armature", "head", "chest")
FILES = ("motion", "timeline", "audio", "rig", "model")
COLUMNS = ("output", "neutral", *FILES, *DIRECTION, *PICTURE, *BONES)


def run_shot_list(path: PathLike, pool: Pool | None = None, *, force: bool = False) -> None:
    """Make every shot that is not yet made. Bad rows and failed shots are listed in one error at the end.

    `force` also makes those again that someone has edited, and keeps no backups.
    """
    path, jobs = Path(path), []
    for line, cells in _read_rows(path):
        place = f"{path}, line {line}"
        try:
            shot = _shot(cells, path.parent)
            # The list is no input of a shot, or changing one row would redo them all.
            if shot.output.resolve() == path.resolve():
                raise KinemeError("the output would overwrite the shot list; choose another name")
            jobs.append(Job(place, partial(make_shot, shot), shot.inputs, shot.written))
        except KinemeError as error:
            jobs.append(Job(place, partial(_refuse, f"{place}: {error}")))
    with forcing(force):
        list(run_jobs(jobs, pool or Pool(), "Making shots"))


def _refuse(message: str) -> None:
    raise KinemeError(message)


def _read_rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    with open_text(path, errors="strict") as file:
        table = find_table(file, lambda keys: "output" in keys and len(set(keys) & set(COLUMNS)) > 1)
        if table is None:
            raise KinemeError(
                f"{path}: is no shot list, with columns output and motion or emotion; it begins {first_line(file)!r}"
            )
        others = [key for key in table.keys if key and key not in COLUMNS]
        for key in others:
            if meant := get_close_matches(key, set(COLUMNS) - set(table.keys), 1, 0.8):
                raise KinemeError(f"{path}: has a column {key!r}; if that means {meant[0]}, correct it")
        if others:
            log.info("%s: not using the columns %s", path, ", ".join(others))
        columns = {key: column for key in COLUMNS if (column := table.find(key)) is not None}
        rows = [(line, {key: cells[c] for key, c in columns.items() if cells[c]}) for line, cells in table.records()]
    if not rows:
        raise KinemeError(f"{path}: lists no shots")
    return rows


def _shot(cells: dict[str, str], folder: Path) -> Shot:
    if "output" not in cells:
        raise KinemeError("has no output; fill it in, or remove the row")
    directed = [key for key in (*DIRECTION, "timeline") if key in cells]
    if "motion" in cells and directed:
        raise KinemeError(f"has both a motion and a direction ({', '.join(directed)}); keep one")
    if not directed and not cells.keys() & {"motion", "audio"}:
        raise KinemeError("has nothing to play; give a motion, an emotion, a timeline or audio")
    files = {key: locate(folder, cells[key]) for key in FILES if key in cells}
    picture = RenderSettings(**_values(cells, PICTURE))
    source = files.get("motion") or Direction(**_values(cells, DIRECTION), fps=picture.fps or Direction.fps)
    rig = RigChoice(files.get("rig"), *map(cells.get, BONES))
    output = folder / cells["output"].replace("\\", "/")
    neutral = neutral_from(cells["neutral"]) if "neutral" in cells else None
    return Shot(output, source, files.get("timeline"), files.get("audio"), rig, files.get("model"), picture, neutral)


def _values(cells: dict[str, str], columns: Columns) -> dict[str, Any]:
    return {key: _value(key, cells[key], read) for key, read in columns.items() if key in cells}


def _value(key: str, cell: str, read: Callable[[str], Any]) -> Any:
    with suppress(ValueError, KeyError):
        return read(cell)
    raise KinemeError(f"{key} must be {_EXPECTED[read]}, not {cell[:40]!r}")
