"""Reading inputs with clear errors, and writing outputs whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from .errors import KinemeError

PathLike = str | os.PathLike[str]


@contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Turn the system's errors while reading `path` into ours."""
    try:
        yield Path(path)
    except FileNotFoundError:
        raise KinemeError(f"{path}: no such file") from None
    except OSError as error:
        raise KinemeError(f"{path}: cannot be read: {error.strerror or error}") from error


def refuse_overwrite(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is one of the inputs, under any name or link."""
    if Path(output).exists():
        for path in inputs:
            if path is not None and Path(path).exists() and Path(output).samefile(path):
                raise KinemeError(f"{output}: the output would overwrite an input; choose another name")


@contextmanager
def whole_file(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` only if the block ends well."""
    refuse_overwrite(path, inputs)
    target = Path(path).resolve()
    if target.is_dir():
        raise KinemeError(f"{path}: is a folder; name a file to write")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".kineme-", dir=target.parent) as folder:
            scratch = Path(folder) / Path(path).name
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(target)
    except OSError as error:
        raise KinemeError(f"{path}: cannot be written: {error.strerror or error}") from error
