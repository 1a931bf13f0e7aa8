"""The one place where outputs are written: whole or not at all, and without losing what was in their way.

Kineme replaces its own untouched output. Any other file is kept as a backup, unless the user forces the writing.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from stat import S_IMODE, S_IWUSR

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..progress import log
from .records import Record, digest_of, load_record, save_record
from .scratch import scratch_folder


@dataclass(frozen=True)
class Rule:
    """force: keep no backup. in_batch: leave an output of ours that someone has edited, unless forced."""

    force: bool = False
    in_batch: bool = False


_rule = ContextVar("rule", default=Rule())  # noqa: B039 - it is frozen


def current_rule() -> Rule:
    """For work that is sent to another process, which must follow it too."""
    return _rule.get()


@contextmanager
def following(rule: Rule) -> Iterator[None]:
    token = _rule.set(rule)
    try:
        yield
    finally:
        _rule.reset(token)


@contextmanager
def forcing(force: bool) -> Iterator[None]:
    """Keep no backups within the block, if `force` or a caller says so."""
    with following(replace(current_rule(), force=force or current_rule().force)):
        yield


def refuse_overwrite(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is one of the inputs, under any name or link."""
    refuse_overwrites([output], inputs)


def refuse_overwrites(outputs: Iterable[PathLike], inputs: Iterable[PathLike | None]) -> None:
    taken = {_identity(path) for path in inputs if path is not None} - {None}
    for output in outputs:
        if _identity(output) in taken:
            raise KinemeError(f"{output}: the output would overwrite an input; choose another name")


def _identity(path: PathLike) -> tuple[int, int] | str | None:
    with suppress(OSError):
        status = Path(path).stat()
        # Some of Windows' drives number every file 0.
        return (status.st_dev, status.st_ino) if status.st_ino else str(Path(path).resolve()).casefold()
    return None


def is_own(path: Path) -> bool:
    """Whether this is Kineme's own output, untouched and with nobody else's work in it."""
    record = load_record(path)
    return record is not None and not record.shared and record.digest == digest_of(path)


def note_edited(path: PathLike) -> None:
    log.warning("%s: was edited after Kineme wrote it, so it was left as it is; --force makes it again", path)


@contextmanager
def whole_file(path: PathLike, inputs: Iterable[PathLike | None] = (), *, adding: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the same name, which takes the place of `path` only if the block ends well.

    `adding` promises that the new file holds all that the old one did, so that no backup is needed.
    """
    refuse_overwrite(path, inputs)
    with _writing(path) as target:
        if target.exists() and not target.is_file():
            raise KinemeError(f"{path}: is a folder or a device; name a file to write")
        with scratch_folder(target.parent) as folder:
            scratch = folder / Path(path).name
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            _put_in_place(scratch, target, path, adding)


@contextmanager
def whole_folder(path: PathLike) -> Iterator[Path]:
    """As `whole_file`, for an output that is a folder of files."""
    with _writing(path) as target, scratch_folder(target.parent) as folder:
        (scratch := folder / "new").mkdir()
        yield scratch
        _put_in_place(scratch, target, path, adding=False)


@contextmanager
def _writing(path: PathLike) -> Iterator[Path]:
    try:
        yield Path(path).resolve()
    except OSError as error:
        raise KinemeError(f"{path}: cannot be written: {error.strerror or error}") from error


def _put_in_place(new: Path, target: Path, name: PathLike, adding: bool) -> None:
    rule, digest, record = current_rule(), str(digest_of(new)), load_record(target)
    old = digest_of(target)
    untouched = record is not None and record.digest == old
    theirs = _holds_something(target) and not (untouched and record and not record.shared)
    would_lose = theirs and old != digest and not adding and not rule.force
    if would_lose and rule.in_batch and record and not untouched:
        note_edited(name)
        return
    if target.is_file():
        # A private file stays private.
        with suppress(OSError):
            new.chmod(S_IMODE(target.stat().st_mode) | S_IWUSR)
    if would_lose:
        backup = _backup_path(target)
        _exchange(new, target, backup)
        log.warning("%s: the file that was there is kept as %s", name, backup.name)
    elif target.is_dir():
        _exchange(new, target, new.with_name("old"))
    else:
        new.replace(target)
    save_record(target, Record(digest, shared=adding and theirs))


def _holds_something(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists() and path.stat().st_size > 0


def _backup_path(target: Path) -> Path:
    """No folder of inputs picks it up, since `.bak` is no format's suffix."""
    names = (f"{target.name}.{number}.bak" if number > 1 else f"{target.name}.bak" for number in count(1))
    return next(path for path in map(target.with_name, names) if not os.path.lexists(path))


def _exchange(new: Path, target: Path, aside: Path) -> None:
    target.rename(aside)
    try:
        new.rename(target)
    except BaseException:
        if not target.exists():
            aside.rename(target)
        raise
