"""Reading inputs with clear errors, and writing outputs whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory
from zlib import crc32

from .errors import KinemeError

PathLike = str | os.PathLike[str]
SCRATCH = ".kineme-"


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
    refuse_overwrites([output], inputs)


def refuse_overwrites(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    taken = {_identity(path) for path in inputs if path is not None} - {None}
    for output in outputs:
        if _identity(output) in taken:
            raise KinemeError(f"{output}: the output would overwrite an input; choose another name")


def _identity(path: PathLike) -> tuple[int, int] | None:
    with suppress(OSError):
        status = Path(path).stat()
        return status.st_dev, status.st_ino
    return None


@contextmanager
def whole_file(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> Iterator[Path]:
    """Yield a scratch path with the same name, which replaces `path` only if the block ends well."""
    refuse_overwrite(path, inputs)
    target = Path(path).resolve()
    try:
        if target.exists() and not target.is_file():
            raise KinemeError(f"{path}: is a folder or a device; name a file to write")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=_scratch_prefix(target), dir=target.parent) as folder:
            scratch = Path(folder) / Path(path).name
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            scratch.replace(target)
    except OSError as error:
        raise KinemeError(f"{path}: cannot be written: {error.strerror or error}") from error


def remove_scratch(outputs: Iterable[Path]) -> None:
    """Remove what a killed process left of these outputs."""
    prefixes = {(target.parent, _scratch_prefix(target)) for target in map(Path.resolve, outputs)}
    for folder in {folder for folder, _ in prefixes}:
        for scratch in folder.glob(f"{SCRATCH}*"):
            if (folder, scratch.name[: scratch.name.rindex("-") + 1]) in prefixes:
                rmtree(scratch, ignore_errors=True)


def _scratch_prefix(target: Path) -> str:
    return f"{SCRATCH}{crc32(os.fsencode(target.name)):08x}-"
