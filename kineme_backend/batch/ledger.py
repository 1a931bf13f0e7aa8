"""Which outputs are finished, so that a batch that is run again skips them.

The record is kept in the user's cache, one file for each output folder, so the folder holds only results. It is a
list of fingerprints, each of a job's arguments and of the sizes and times of its inputs and output.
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

    def key(self, work: object, inputs: Iterable[Path | None]) -> bytes:
        """What decides a job's result. Take it before the job runs, in case an input changes meanwhile."""
        states = [_state(path) for path in inputs if path is not None]
        return sha256(pickle.dumps(work) + repr((self._product, states)).encode()).digest()

    def has(self, key: bytes, output: Path) -> bool:
        return _fingerprint(key, output) in self._record(output)[1]

    def add(self, key: bytes, output: Path) -> None:
        record = self._record(output)[0]
        # Without a cache that can be written, a batch still runs; it only cannot be resumed.
        with suppress(OSError):
            record.parent.mkdir(parents=True, exist_ok=True)
            with record.open("a", encoding="ascii") as file:
                file.write(f"\n{_fingerprint(key, output)}")

    def _record(self, output: Path) -> tuple[Path, set[str]]:
        if output.parent not in self._folders:
            record = user_cache_path("kineme") / "finished" / sha256(bytes(output.parent.resolve())).hexdigest()
            self._folders[output.parent] = record, set()
            with suppress(OSError):
                self._folders[output.parent][1].update(record.read_text("latin-1").split())
        return self._folders[output.parent]


def _fingerprint(key: bytes, output: Path) -> str:
    return sha256(key + repr(_state(output)).encode()).hexdigest()[:32]


def _state(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
