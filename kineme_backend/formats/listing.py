"""What a corpus lists: the rows of a manifest, or the files of a folder."""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from .columns import ROLES, is_missing, tidy
from .motions import MOTION_SUFFIXES
from .tables.rows import open_text
from .tables.table import Table, find_table, first_line, split_heading

Entry = tuple[str, dict[str, str]]
"""Where a recording is listed, for messages, and its cells by column."""
_NOBODY = ("", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "-", "?")
"""In these spellings only, since Na and Nan are names."""


@dataclass(frozen=True)
class Listing:
    """source: the manifest or the folder. folder: where its paths start from."""

    source: Path
    folder: Path
    entries: list[Entry]


def list_corpus(path: PathLike, person: str | None = None, labelled: bool = True) -> Listing:
    """`person` is the column that says who moves. Unless `labelled`, no row needs an emotion or annotations."""
    source = Path(path) / "manifest.csv" if (Path(path) / "manifest.csv").is_file() else Path(path)
    if not source.is_dir():
        return Listing(source, source.parent, _list_manifest(source, person, labelled))
    if person:
        raise KinemeError(f"{source}: has no manifest.csv, and so no column {person!r}")
    return Listing(source, source, _list_folder(source, labelled))


def _list_folder(folder: Path, labelled: bool) -> list[Entry]:
    with reading(folder):
        files = [file for emotion in folder.glob("*/") for file in emotion.rglob("*")]
        files = [file.relative_to(folder) for file in (*files, *(() if labelled else folder.glob("*.*")))]
    takes = [f for f in files if f.suffix.lower() in MOTION_SUFFIXES and not any(p.startswith(".") for p in f.parts)]
    if not takes:
        wanted = "subfolder of motion files for each emotion" if labelled else "motion files"
        raise KinemeError(f"{folder}: has no manifest.csv, and no {wanted}")
    return [
        (str(folder), {"path": str(take)} | ({"emotion": tidy(take.parts[0]).lower()} if take.parts[1:] else {}))
        for take in sorted(takes)
    ]


def is_manifest(keys: list[str]) -> bool:
    others = {key for role, known in ROLES.items() if role != "path" for key in known}
    return _has_paths(keys) and (keys == ["path"] or not others.isdisjoint(keys))


def _has_paths(keys: list[str]) -> bool:
    return not set(ROLES["path"]).isdisjoint(keys)


def _list_manifest(path: Path, person: str | None, labelled: bool) -> list[Entry]:
    with open_text(path, errors="strict") as file:
        table = find_table(file, is_manifest) or find_table(file, _has_paths)
        if table is None:
            raise KinemeError(
                f"{path}: is no manifest, whose header has path and further columns, as in path,emotion,speaker; "
                f"it begins {first_line(file)!r}"
            )
        rows = list(table.records())
    names = _names(table, person, [cells for _, cells in rows])
    entries = [(f"{path}, line {line}", dict(zip(names, cells, strict=False))) for line, cells in rows]
    if not entries:
        raise KinemeError(f"{path}: lists no clips")
    speakers: dict[str, str] = {}
    wanted = ("labels", "speaker", "emotion") if labelled else ("speaker",)
    used = [role for role in wanted if any(cells.get(role) for _, cells in entries)]
    for place, cells in entries:
        cells.pop("", None)
        cells |= {role: tidy(cells[role]) for role in ("emotion", "speaker") if role in cells}
        if cells.get("speaker") in _NOBODY:
            cells["speaker"] = ""
        # An emotion may be left out of a row that has something else to learn from.
        taught = any(cells.get(role) for role in ("labels", "valence", "arousal"))
        for role in "path", *used:
            if not cells[role] and not (role == "emotion" and taught):
                raise KinemeError(f"{place}: has no {role}; fill it in, or remove the row")
        if "emotion" in cells:
            cells["emotion"] = "" if is_missing(cells["emotion"]) else cells["emotion"].lower().rstrip(".")
        if "speaker" in cells:
            # One person under two spellings would sit on both sides of a fold.
            cells["speaker"] = speakers.setdefault(cells["speaker"].lower(), cells["speaker"])
    return entries


def _names(table: Table, person: str | None, rows: list[list[str]]) -> list[str]:
    """Each column's role, or else its heading in lower case."""
    columns = {role: table.find(*keys) for role, keys in ROLES.items()}
    headings = [tidy(name).lower() for name in table.rows.names]
    if person:
        if (column := table.find(split_heading(person)[0])) is None:
            listed = ", ".join(filter(None, headings))
            raise KinemeError(f"{table.name}: has no column {person!r} for --person; its columns are {listed}")
        columns["speaker"] = column
        headings = ["speaker column" if name == "speaker" else name for name in headings]
    elif columns["speaker"] is None and (column := table.find("id", "patient")) is not None:
        # Numbers that never repeat may only count the recordings, and `patient` may say yes or no.
        columns["speaker"] = column if 2 < len({cells[column] for cells in rows}) < len(rows) else None
    roles = {column: role for role, column in columns.items()}
    names = [roles.get(column, name) for column, name in enumerate(headings)]
    if twice := [name for name, count in Counter(names).items() if name and count > 1]:
        raise KinemeError(f"{table.name}: has several columns named {twice[0]}; rename or remove all but one")
    return names


def locate(folder: Path, written: str) -> Path:
    """A path as written on any system: Windows has backslashes, and macOS keeps accents apart from their letters."""
    forward = written.replace("\\", "/")
    forms = [written, forward, unicodedata.normalize("NFC", forward), unicodedata.normalize("NFD", forward)]
    with reading(folder / written):
        for form in forms:
            if (path := folder / form).exists():
                return path
    raise KinemeError(f"{folder / written}: no such file")
