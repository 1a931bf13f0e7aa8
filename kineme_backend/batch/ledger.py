"""Which outputs are finished, so that a batch that is run again skips them.

The record is kept in the user's cache, one file for each output folder, so the folder holds only results. It is a
list of fingerprints, each of a job's arguments and of its inputs and output as they were when it ended.
"""

import pickle
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from ..shipped import asset_path


class Ledger:
    def __init__(self) -> None:
        self._folders: dict[Path, tuple[Path, set[str]]] = {}
        # An upgrade, or a change to the shipped model, gives other results.
        self._product = [_state(path) for path in (Path(__file__), *sorted(asset_path("").glob("*.*")))]

    def has(self, work: object, inputs: Iterable[Path | None], output: Path) -> bool:
        return output.exists() and self._fingerprint(work, inputs, output) in self._record(output)[1]

    def add(self, work: object, inputs: Iterable[Path | None], output: Path) -> None:
        record = self._record(output)[0]
        # Without a cache that can be written, a batch still runs; it only cannot be resumed.
        with suppress(OSError):
            record.parent.mkdir(parents=True, exist_ok=True)
            with record.open("a", encoding="ascii") as file:
                file.write(f"\n{self._fingerprint(work, inputs, output)}")

    def _record(self, output: Path) -> tuple[Path, set[str]]:
        if output.parent not in self._folders:
            record = user_cache_path("kineme") / "finished" / sha256(bytes(output.parent.resolve())).hexdigest()
            self._folders[output.parent] = record, set()
            with suppress(OSError):
                self._folders[output.parent][1].update(record.read_text("latin-1").split())
        return self._folders[output.parent]

    def _fingerprint(self, work: object, inputs: Iterable[Path | None], output: Path) -> str:
        states = [_state(path) for path in (*inputs, output) if path is not None]
        return sha256(pickle.dumps(work) + repr((self._product, states)).encode()).hexdigest()[:32]


def _state(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
