"""Corpora: a manifest, or a folder with one subfolder for each emotion."""

import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from math import isfinite
from pathlib import Path

from ..cleaning import Repairs, repair
from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..corpus import Clip
from ..motion import HeadMotion
from ..progress import log
from .annotations import read_spans
from .motions import MOTION_SUFFIXES, read_together
from .options import ReadOptions
from .tables.cells import lone_number
from .tables.rows import open_text
from .tables.table import find_table, first_line

Entry = tuple[str, dict[str, str]]
"""Where a clip is listed, for messages, and its cells by column."""

_COLUMNS = {
    "path": ("path", "file", "filepath", "filename"),
    "emotion": ("emotion", "emotions", "emotionlabel"),
    "speaker": ("speaker", "speakers", "speakerid", "speakername", "actor", "subject", "participant"),
    "labels": ("labels",),
    "tier": ("tier",),
    "valence": ("valence",),
    "arousal": ("arousal", "activation"),
}


def read_corpus(
    path: PathLike, emotions: Collection[str] | None = None, options: ReadOptions | None = None, tier: str | None = None
) -> list[Clip]:
    """Every clip, or those of some emotions, cleaned. `tier` is the one to take from files of labels.

    Emotions are in lower case. A file that cannot be read is an error, so the corpus is never silently smaller.
    """
    source, folder, entries = _list(Path(path))
    if emotions:
        entries = _of_emotions(entries, {_tidy(emotion).lower() for emotion in emotions}, source)
    paths, clips, failures = {}, [], {}
    for index, (_, cells) in enumerate(entries):
        try:
            paths[index] = locate(folder, cells["path"])
        except KinemeError as error:
            failures[index] = error
    for index, result in zip(paths, read_together(list(paths.values()), options, "Reading the corpus"), strict=True):
        try:
            if isinstance(result, KinemeError):
                raise result
            clips.append(_clip(result, folder, entries[index][1], tier))
        except KinemeError as error:
            failures[index] = error
    if failures:
        others = f" ({len(failures)} of the {len(entries)} clips cannot be read)" * (len(failures) > 1)
        raise KinemeError(f"{entries[min(failures)][0]}: {failures[min(failures)]}{others}")
    return cleaned(clips, source)


def corpus_files(path: PathLike) -> list[Path]:
    """The manifest and every file that it lists, whichever emotions are used. No output may replace one."""
    source, folder, entries = _list(Path(path))
    files = [source]
    for written in (cells.get(role) for _, cells in entries for role in ("path", "labels")):
        with suppress(KinemeError):
            files += [locate(folder, written)] if written else []
    return files


def cleaned(clips: Sequence[Clip], corpus: PathLike) -> list[Clip]:
    """With one note for the whole corpus, in place of one for each clip in each fold."""
    results = [repair(clip.motion) for clip in clips]
    if names := [Path(motion.source.name).name for motion, repairs in results if repairs]:
        total = sum((repairs for _, repairs in results), Repairs())
        listed = ", ".join(names[:3]) + ", ..." * (len(names) > 3)
        log.info("%s: in %d of %d clips (%s), %s", corpus, len(names), len(clips), listed, total)
    return [replace(clip, motion=motion) for clip, (motion, _) in zip(clips, results, strict=True)]


def _tidy(text: str) -> str:
    return unicodedata.normalize("NFKC", " ".join(text.split()))


def _list(path: Path) -> tuple[Path, Path, list[Entry]]:
    """The manifest or folder, the folder that its paths start from, and its clips."""
    source = path / "manifest.csv" if (path / "manifest.csv").is_file() else path
    if source.is_dir():
        return source, source, _list_folder(source)
    return source, source.parent, _list_manifest(source)


def _list_folder(folder: Path) -> list[Entry]:
    with reading(folder):
        files = [file.relative_to(folder) for emotion in folder.glob("*/") for file in emotion.rglob("*")]
    takes = [f for f in files if f.suffix.lower() in MOTION_SUFFIXES and not any(p.startswith(".") for p in f.parts)]
    if not takes:
        raise KinemeError(f"{folder}: has no manifest.csv, and no subfolder of motion files for each emotion")
    return [(str(folder), {"path": str(take), "emotion": _tidy(take.parts[0]).lower()}) for take in sorted(takes)]


def is_manifest(keys: list[str]) -> bool:
    others = {key for role, known in _COLUMNS.items() if role != "path" for key in known}
    return not set(_COLUMNS["path"]).isdisjoint(keys) and (keys == ["path"] or not others.isdisjoint(keys))


def _list_manifest(path: Path) -> list[Entry]:
    with open_text(path, errors="strict") as file:
        table = find_table(file, is_manifest)
        if table is None:
            raise KinemeError(
                f"{path}: is no manifest, whose header is path,emotion,speaker or path,labels,speaker; "
                f"it begins {first_line(file)!r}"
            )
        roles = {table.find(*keys): role for role, keys in _COLUMNS.items()}
        names = [roles.get(column, name.lower()) for column, name in enumerate(table.rows.names)]
        entries = [(f"{path}, line {line}", dict(zip(names, cells, strict=False))) for line, cells in table.records()]
    if not entries:
        raise KinemeError(f"{path}: lists no clips")
    speakers: dict[str, str] = {}
    used = [role for role in ("labels", "speaker", "emotion") if any(cells.get(role) for _, cells in entries)]
    for place, cells in entries:
        cells.pop("", None)
        cells |= {role: _tidy(cells[role]) for role in ("emotion", "speaker") if role in cells}
        # An emotion may be left out of a row that has something else to learn from.
        taught = any(cells.get(role) for role in ("labels", "valence", "arousal"))
        for role in "path", *used:
            if not cells[role] and not (role == "emotion" and taught):
                raise KinemeError(f"{place}: has no {role}; fill it in, or remove the row")
        if "emotion" in cells:
            cells["emotion"] = cells["emotion"].lower().rstrip(".")
        if "speaker" in cells:
            # One person under two spellings would sit on both sides of a fold.
            cells["speaker"] = speakers.setdefault(cells["speaker"].lower(), cells["speaker"])
    return entries


def _of_emotions(entries: list[Entry], wanted: set[str], source: Path) -> list[Entry]:
    known = {cells["emotion"] for _, cells in entries if cells.get("emotion")}
    if unknown := wanted - known:
        listed = ", ".join(sorted(known)) or "none"
        raise KinemeError(f"{source}: has no emotion {', '.join(sorted(unknown))}; its emotions are {listed}")
    return [(place, cells) for place, cells in entries if cells.get("emotion") in wanted]


def locate(folder: Path, written: str) -> Path:
    """A path as written on any system: Windows has backslashes, and macOS keeps accents apart from their letters."""
    forward = written.replace("\\", "/")
    forms = [written, forward, unicodedata.normalize("NFC", forward), unicodedata.normalize("NFD", forward)]
    with reading(folder / written):
        for form in forms:
            if (path := folder / form).exists():
                return path
    raise KinemeError(f"{folder / written}: no such file")


def _clip(motion: HeadMotion, folder: Path, cells: dict[str, str], tier: str | None) -> Clip:
    labels = read_spans(locate(folder, cells["labels"]), cells.get("tier") or tier) if cells.get("labels") else None
    valence, arousal = (_rating(cells.get(role, ""), role) for role in ("valence", "arousal"))
    emotion, speaker = cells.get("emotion") or None, cells.get("speaker") or None
    return Clip(motion, emotion, speaker, None if labels is None else tuple(labels), valence, arousal, cells)


def _rating(cell: str, role: str) -> float | None:
    try:
        value = lone_number(cell)
    except ValueError:
        raise KinemeError(f"the {role} {cell[:40]!r} is not a number; correct it, or leave it empty") from None
    return value if isfinite(value) else None
