"""One call's result, or its error, in a form that travels between processes."""

import logging
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from logging.handlers import BufferingHandler
from pathlib import Path, PurePath
from socket import gethostname
from sys import maxsize
from tempfile import gettempdir
from threading import Lock
from typing import Any

from ..core.errors import KinemeError
from ..progress import log

Call = Callable[[], Any]


@dataclass(frozen=True)
class Outcome:
    """`index` is the call's place in its batch, and `notes` what it logged in another process."""

    index: int
    value: Any = None
    error: Exception | None = None
    notes: list[tuple[int, str]] = field(default_factory=list)


def attempt(index: int, call: Call) -> Outcome:
    try:
        return Outcome(index, call())
    except Exception as error:
        return Outcome(index, error=error)


_one_at_a_time = Lock()


def attempt_in_worker(index: int, call: Call, folder: Path) -> Outcome:
    """Relative paths mean what they meant to the caller, whose working folder is `folder`."""
    notes = BufferingHandler(maxsize)
    # The working folder and the log belong to the whole process, and a Dask worker may have several threads.
    with _one_at_a_time:
        log.setLevel(logging.INFO)
        log.addHandler(notes)
        try:
            outcome = attempt(index, partial(_call_in, folder, call))
        finally:
            log.removeHandler(notes)
    return replace(outcome, notes=[(record.levelno, record.getMessage()) for record in notes.buffer])


def _call_in(folder: Path, call: Call) -> Any:
    try:
        os.chdir(folder)
    except OSError:
        return _call_elsewhere(call, f"the worker on {gethostname()} cannot enter the working folder {folder}")
    return call()


def _call_elsewhere(call: Call, trouble: str) -> Any:
    """A relative path would name another file here, so only a call with none is made."""
    if relative := [path for path in _paths_in(call) if not path.is_absolute()]:
        raise KinemeError(f"{trouble}, to find {relative[0]}; share that folder with it, or give absolute paths")
    # The folder of an earlier batch may be gone.
    os.chdir(gettempdir())
    try:
        return call()
    except KinemeError as error:
        raise KinemeError(f"{error} ({trouble}; does it share your files?)") from error


def _paths_in(call: Call) -> list[PurePath]:
    """However deep in its arguments: pickling visits every object that the call was sent with."""
    paths = []

    class Visitor(pickle.Pickler):
        def persistent_id(self, value: Any) -> None:
            if isinstance(value, PurePath):
                paths.append(value)

    Visitor(BytesIO()).dump(call)
    return paths
