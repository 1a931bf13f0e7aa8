"""One call's result, or its error, in a form that travels between processes."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from logging.handlers import BufferingHandler
from pathlib import Path
from sys import maxsize
from threading import Lock
from typing import Any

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
        if folder.is_dir():
            os.chdir(folder)
        log.setLevel(logging.INFO)
        log.addHandler(notes)
        try:
            outcome = attempt(index, call)
        finally:
            log.removeHandler(notes)
    return replace(outcome, notes=[(record.levelno, record.getMessage()) for record in notes.buffer])
