"""Hidden folders beside an output, in which it is made before it takes its place."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import BinaryIO

PREFIX = ".kineme-"
LOCK = ".lock"


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder, but for a file that stays locked for as long as this process uses the folder."""
    # On Windows, `tempfile` tries for ever where it may not write, and makes what is moved out of its folders private.
    folder = parent / f"{PREFIX}{os.urandom(8).hex()}"
    folder.mkdir(parents=True)
    try:
        with (folder / LOCK).open("wb", buffering=0) as lock:
            # A file system without locks is still written to. Its abandoned folders stay.
            with suppress(OSError):
                _lock(lock)
                lock.write(b"locked")
            yield folder
    finally:
        rmtree(folder, ignore_errors=True)


def remove_abandoned(parents: Iterable[Path]) -> None:
    """Remove what killed processes left in these folders. A running process's lock keeps its work safe."""
    for parent in set(parents):
        for folder in parent.glob(f"{PREFIX}*/"):
            with suppress(OSError):
                with (folder / LOCK).open("rb+") as lock:
                    _lock(lock)
                    was_locked = bool(lock.read())
                if was_locked:
                    rmtree(folder)


def _lock(file: BinaryIO) -> None:
    """Raises `OSError` if someone else holds the lock. The system releases it when its holder ends."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
