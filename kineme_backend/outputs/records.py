"""What Kineme last wrote at each path, so that it can tell its own untouched output from somebody's work.

The records are kept in the user's cache, so an output folder holds only results. They hold hashes, and no names.
Without one, a file counts as somebody's work.
"""

import json
import os
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

FOLDER_VARIABLE = "KINEME_RECORDS"


class Record(NamedTuple):
    """
    digest: of the output as Kineme left it.
    shared: whether it also holds somebody's work, because Kineme only added to their file.
    job: the fingerprint of the batch's job that made it, if that job need not run again.
    """

    digest: str
    shared: bool = False
    job: str = ""


def digest_of(path: Path) -> str | None:
    """Of a file's bytes, or of a folder's files and their names. None if they cannot be read."""
    with suppress(OSError):
        if path.is_dir():
            return sha256(repr([(file.name, digest_of(file)) for file in sorted(path.iterdir())]).encode()).hexdigest()
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    return None


def load_record(output: Path) -> Record | None:
    with suppress(OSError, ValueError, TypeError):
        return Record(*json.loads(_place(output).read_bytes()))
    return None


def save_record(output: Path, record: Record) -> None:
    # Without a cache that can be written Kineme still works. It keeps more backups, and batches start again.
    with suppress(OSError):
        place = _place(output)
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_text(json.dumps(record))


def _place(output: Path) -> Path:
    from platformdirs import user_cache_path

    name = sha256(os.fsencode(os.path.normcase(output.resolve()))).hexdigest()[:32]
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("kineme") / "outputs", name[:2], name[2:])
