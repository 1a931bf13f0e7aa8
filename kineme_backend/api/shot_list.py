"""The shot list: a table with one shot a row, whose paths are relative to it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from ..core.errors import KinemeError, naming
from ..core.files import PathLike
from ..core.options import Option, Settings, options_of
from ..core.shipped import CHARACTER_FILES
from ..formats.annotations import SPAN_SUFFIXES
from ..formats.listing import locate
from ..formats.options import ReadOptions
from ..formats.tables.cells import lone_number
from ..formats.tables.rows import open_text
from ..formats.tables.table import find_table, first_line, split_heading
from ..outputs.writing import forcing
from ..parallel.jobs import Job, run_jobs
from ..parallel.pool import Pool
from ..progress import log
from ..retarget.settings import RigChoice
from ..synthesis.direction import MAX_SECONDS, Direction, Sound
from .render_settings import RenderSettings
from .shot_conversations import Conversation, Row, conversation_of, make_conversation
from .shots import Shot, make_shot


@dataclass(frozen=True)
class Line(Settings):
    """What places a row in a conversation."""

    character: Annotated[
        str | None, Option("Whose row it is. Rows that share an output and name several are a conversation.")
    ] = None
    audio_start: Annotated[
        float, Option("When the row's audio starts, from the first frame.", -MAX_SECONDS, MAX_SECONDS, unit="s")
    ] = 0.0


OPTIONS = {
    Direction: options_of(Direction, without=("eyes", "body")),
    RenderSettings: options_of(RenderSettings, without=("per_row",)),
    RigChoice: options_of(RigChoice),
    ReadOptions: [option for option in options_of(ReadOptions) if option.name == "neutral"],
    Line: options_of(Line),
}
"""Each of these options is a column, beside those that name the shot's own files."""
FILES = ("motion", "timeline", "notes", "model")
_NAMES = ("output", *FILES, *(option.name for options in OPTIONS.values() for option in options))
COLUMNS = {split_heading(name)[0]: name for name in _NAMES}
NOTES_KEYS = ("notes", "note")
"""Such a column often holds people's own remarks, so a cell counts only where it names a span file."""
NOTES_SUFFIXES = (*map(str.lower, SPAN_SUFFIXES), ".tsv")

Cells = tuple[int, dict[str, str]]
"""A row's line in the file, and its filled cells by column."""


def run_shot_list(path: PathLike, pool: Pool | None = None, *, force: bool = False) -> None:
    """Make every shot that is not yet made. Bad rows and failed shots are listed in one error at the end.

    `force` also makes those again that someone has edited, and keeps no backups.
    """
    path, jobs = Path(path), []
    for rows in _grouped(_read_rows(path), path.parent):
        place = f"{path}, line{'s' * (len(rows) > 1)} {', '.join(str(line) for line, _ in rows)}"
        try:
            shot, work = _work(rows, path.parent)
            # The list is no input of a shot, or changing one row would redo them all.
            if shot.output.resolve() == path.resolve():
                raise KinemeError("the output would overwrite the shot list; choose another name")
            jobs.append(Job(place, work, shot.inputs, shot.written))
        except KinemeError as error:
            jobs.append(Job(place, partial(_refuse, f"{place}: {error}")))
    with forcing(force):
        list(run_jobs(jobs, pool or Pool(), "Making shots"))


def _grouped(rows: list[Cells], folder: Path) -> list[list[Cells]]:
    """Each conversation's rows together, and every other row alone."""
    by_output: dict[Path | int, list[Cells]] = {}
    for line, cells in rows:
        shared = "character" in cells and "output" in cells
        by_output.setdefault(_output(cells, folder).resolve() if shared else line, []).append((line, cells))
    return list(by_output.values())


def _work(rows: list[Cells], folder: Path) -> tuple[Shot | Conversation, Callable[[], None]]:
    if len(rows) == 1:
        shot = _shot(rows[0][1], folder)
        return shot, partial(make_shot, shot)
    read = []
    for line, cells in rows:
        with naming(f"on line {line}"):
            read.append(Row(line, cells, _shot(cells, folder, alone=False)))
    conversation = conversation_of(read)
    return conversation, partial(make_conversation, conversation)


def _refuse(message: str) -> None:
    raise KinemeError(message)


def _read_rows(path: Path) -> list[Cells]:
    with open_text(path, errors="strict") as file:
        table = find_table(file, lambda keys: "output" in keys and len(set(keys) & set(COLUMNS)) > 1)
        if table is None:
            raise KinemeError(
                f"{path}: is no shot list, with columns output and motion or emotion; it begins {first_line(file)!r}"
            )
        others = [key for key in table.keys if key and key not in (*COLUMNS, *NOTES_KEYS)]
        unused = set(COLUMNS) - {*table.keys, *NOTES_KEYS, "character"}
        for key in others:
            if meant := get_close_matches(key, unused, 1, 0.8 if len(key) < 9 else 0.87):
                raise KinemeError(f"{path}: has a column {key!r}; if that means {meant[0]}, correct it")
        if others:
            log.info("%s: not using the columns %s", path, ", ".join(others))
        columns = {COLUMNS[key]: table.find(key) or 0 for key in table.keys if key in COLUMNS and key != "notes"}
        rows, remarks = [], 0
        for line, cells in table.records():
            row = {name: cells[column] for name, column in columns.items() if cells[column]}
            for cell in (cell for key, cell in zip(table.keys, cells, strict=False) if cell and key in NOTES_KEYS):
                if not cell.lower().endswith(NOTES_SUFFIXES):
                    remarks += 1
                elif row.setdefault("notes", cell) != cell:
                    raise KinemeError(f"{path}, line {line}: names two files of notes; join them into one")
            rows.append((line, row))
    if remarks:
        log.info("%s: text under notes that names no span file is taken as a remark, and not used", path)
    if not rows:
        raise KinemeError(f"{path}: lists no shots")
    return rows


def _shot(cells: dict[str, str], folder: Path, alone: bool = True) -> Shot:
    if "output" not in cells:
        raise KinemeError("has no output; fill it in, or remove the row")
    directed = [o.name for o in OPTIONS[Direction] if o.name in cells.keys() - {"audio", "fps", "listening"}]
    directed += ["timeline"] * ("timeline" in cells)
    # Beside a motion, a direction is for its redo notes.
    unused = [name for name in directed if "notes" not in cells or name in ("seconds", "kinemes")]
    if "motion" in cells and unused:
        raise KinemeError(f"has both a motion and a direction ({', '.join(unused)}); keep one")
    if alone and not directed and not cells.keys() & {"motion", "audio"}:
        raise KinemeError("has nothing to play; give a motion, an emotion, a timeline or audio")
    motion, timeline, notes, model = (_file(folder, key, cells[key]) if key in cells else None for key in FILES)
    direction, picture, rig, reading, line = (_settings(settings, cells, folder) for settings in OPTIONS)
    if "audio_start" in cells:
        if "audio" not in cells:
            raise KinemeError("has an audio_start but no audio; name the sound, or empty that cell")
        direction = replace(direction, audio=(Sound(direction.audio, line.audio_start),))
    return Shot(_output(cells, folder), motion, direction, timeline, rig, model, picture, reading, notes)


def _output(cells: dict[str, str], folder: Path) -> Path:
    return folder / cells["output"].replace("\\", "/")


def _file(folder: Path, column: str, cell: str) -> Path:
    try:
        return locate(folder, cell)
    except KinemeError as error:
        hint = "; if that text under notes is a remark, end it with a full stop" * (column == "notes")
        raise KinemeError(f"{error}{hint}") from None


def _settings(settings: Any, cells: dict[str, str], folder: Path) -> Any:
    given = [(option, cells[option.name]) for option in OPTIONS[settings] if option.name in cells]
    return settings(**{option.field: _value(option, cell, folder) for option, cell in given})


def _value(option: Option, cell: str, folder: Path) -> Any:
    if option.name == "rig" and cell.casefold() in CHARACTER_FILES and not (folder / cell).is_file():
        return cell
    return locate(folder, cell) if option.kind is Path else option.read(cell, lone_number)
