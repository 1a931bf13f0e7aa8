"""One module per file format, behind `read_motion`, `write_motion`, `read_spans`, `write_spans` and `read_corpus`."""

import csv
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from ..corpus import Clip
from ..files import PathLike, reading, whole_file
from ..motion import HeadMotion, Source
from ..spans import Span
from .options import ReadOptions

MOTION_SUFFIXES = (".csv",)


def read_motion(path: PathLike, options: ReadOptions | None = None) -> HeadMotion:
    with reading(path) as file:
        table = np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2)
    source = Source(str(path), "Kineme CSV")
    if table.shape[1] == 3:
        return HeadMotion(table[:, 0], np.full((len(table), 3), np.nan), table[:, 1:], source=source)
    return HeadMotion(table[:, 0], table[:, 1:4], source=source)


def write_motion(motion: HeadMotion, path: PathLike) -> None:
    with whole_file(path) as scratch:
        np.savetxt(scratch, np.c_[motion.times, motion.angles], "%.6f", ",", header="time,pitch,yaw,roll", comments="")


def read_spans(path: PathLike) -> list[Span]:
    with reading(path) as file, file.open() as text:
        return [Span(float(row["start"]), float(row["end"]), row["label"]) for row in csv.DictReader(text)]


def write_spans(spans: Sequence[Span], path: PathLike) -> None:
    with whole_file(path) as scratch, scratch.open("w", newline="") as text:
        csv.writer(text).writerows([("start", "end", "label"), *((s.start, s.end, s.label) for s in spans)])


def read_corpus(path: PathLike, emotions: Collection[str] | None = None) -> list[Clip]:
    with reading(path) as file, file.open() as text:
        rows = [row for row in csv.DictReader(text) if not emotions or row["emotion"] in emotions]
    folder = Path(path).parent
    return [
        Clip(
            read_motion(folder / row["path"]),
            row.get("emotion"),
            row.get("speaker"),
            tuple(read_spans(folder / row["labels"])) if "labels" in row else None,
            extra=row,
        )
        for row in rows
    ]
