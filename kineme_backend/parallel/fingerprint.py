"""All that decides a job's result, as one hash, so that a batch that is run again can skip what is done."""

import pickle
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path

from ..outputs.records import digest_of

PACKAGES = ("kineme_backend", "kineme_blender", "kineme_assets")


def fingerprint(work: object, inputs: Iterable[Path | None]) -> str:
    """Take it before the job runs, in case an input changes meanwhile."""
    states = [_state(path) for path in inputs if path is not None]
    return sha256(pickle.dumps(work) + repr((product(), states)).encode()).hexdigest()


@cache
def product() -> str:
    """Kineme's version, code and assets. By their content, since installers set files' times as they please."""
    folders = [Path(spec.origin).parent for spec in map(find_spec, PACKAGES) if spec and spec.origin]
    files = sorted(file for folder in folders for file in folder.rglob("*.*") if "__pycache__" not in file.parts)
    versions = [found.version for found in distributions(name="kineme")]
    return sha256(repr((versions, list(map(digest_of, files)))).encode()).hexdigest()


def _state(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
