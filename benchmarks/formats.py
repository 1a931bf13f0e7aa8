"""Reading and writing: time and memory at ten times the size, beside a peer where there is one."""

import re
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from kineme_backend.cleaning import repair
from kineme_backend.formats import read_corpus, read_motion, read_spans, write_motion, write_spans
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span

from .measure import KINEME, SHARED, process, seconds, table

Work = Callable[[], object]
Case = tuple[Work, Work | None]


def take(count: int) -> HeadMotion:
    return HeadMotion.at_rate(20 * np.sin(np.arange(count)[:, None] / [9, 13, 17]), 30)


def loadtxt(path: Path) -> Work:
    return partial(np.loadtxt, path, delimiter=",", skiprows=1)


def read_csv(path: Path, count: int) -> Case:
    write_motion(take(count), path)
    return partial(read_motion, path), loadtxt(path)


def read_gappy_csv(path: Path, count: int) -> Case:
    motion = take(count)
    motion.angles[::100] = np.nan
    write_motion(motion, path)
    return partial(read_motion, path), partial(np.genfromtxt, path, delimiter=",", skip_header=1)


def write_csv(path: Path, count: int) -> Case:
    motion = take(count)
    return partial(write_motion, motion, path), partial(np.savetxt, path, np.c_[motion.times, motion.angles], "%.6f")


def read_bvh(path: Path, count: int) -> Case:
    """A real take of 72 channels, repeated."""
    head, rows = re.split(r"(?<=Time: 0.008333\n)", next(SHARED.glob("samples/bvh/MaMa_*")).read_text())
    lines = rows.splitlines(keepends=True)[1:]
    body = "".join(lines[row % len(lines)] for row in range(count))
    path.write_text(re.sub(r"Frames: \d+", f"Frames: {count}", head) + body)
    if find_spec("bpy") is None:
        return partial(read_motion, path), None
    import bpy
    from io_anim_bvh import import_bvh

    return partial(read_motion, path), partial(import_bvh.read_bvh, bpy.context, str(path))


def clean_damaged(_: Path, count: int) -> Case:
    motion = take(count)
    motion.angles[50::100], motion.angles[7::300, 0] = np.nan, 80
    return partial(repair, motion[np.arange(count) % 170 != 80]), None


def annotations(path: Path, count: int) -> Case:
    spans = [Span(number, number + 0.5, "nod") for number in range(count)]

    def there_and_back() -> None:
        path.unlink(missing_ok=True)
        write_spans(spans, path)
        read_spans(path)

    return there_and_back, None


CASES = (
    ("read CSV", "a.csv", read_csv, 100_000, "numpy.loadtxt"),
    ("read CSV with gaps", "a.csv", read_gappy_csv, 30_000, "numpy.genfromtxt"),
    ("write CSV", "a.csv", write_csv, 30_000, "numpy.savetxt"),
    ("read BVH", "a.bvh", read_bvh, 7_000, "Blender's BVH parser"),
    ("clean", "", clean_damaged, 100_000, "-"),
    ("write and read ELAN", "a.eaf", annotations, 1_000, "-"),
    ("write and read ANVIL", "a.anvil", annotations, 1_000, "-"),
    ("write and read TextGrid", "a.TextGrid", annotations, 1_000, "-"),
)


def peak_megabytes(work: Work) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def scaling(folder: Path) -> Iterator[list[object]]:
    for name, file, prepare, count, peer_name in CASES:
        row: list[object] = [name, count]
        for size in count, 10 * count:
            work, peer = prepare(folder / file, size)
            row += [seconds(work, 2), peak_megabytes(work)]
        yield [*row, peer_name, seconds(peer, 1) if peer else "-"]


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        header = ["work", "rows", "s", "MB", "s at 10x", "MB at 10x", "peer", "peer's s at 10x"]
        table("Files at ten times the size", header, scaling(folder))
        write_motion(take(86_400 * 30), folder / "day.csv")
        day = process(*KINEME, "convert", folder / "day.csv", "-o", folder / "copy.csv")
        table("A day at 30 Hz, as a whole process", ["command", "s", "peak MB"], [["kineme convert", *day]])
    corpus = SHARED / "corpora" / "mpi"
    plain = [loadtxt(path) for path in corpus.glob("clips/*.csv")]
    times = [seconds(partial(read_corpus, corpus)), seconds(lambda: [read() for read in plain])]
    table("The MPI corpus", ["clips", "read, checked and cleaned (s)", "numpy.loadtxt (s)"], [[len(plain), *times]])


if __name__ == "__main__":
    main()
