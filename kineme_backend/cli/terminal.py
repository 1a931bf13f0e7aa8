"""What the commands need of a terminal: wildcards, UTF-8, and progress and notes on stderr."""

import glob
import io
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .. import progress

PROGRESS_AS_JSON = "KINEME_PROGRESS_JSON"
"""Set in the environment, each step is a line `["task", done, total]` for the program that started us."""


def expand_wildcards(args: list[str]) -> list[str]:
    """Windows' shells leave `*` and `?` to the program. No name there holds them, but many hold brackets."""

    def matches(word: str) -> list[str]:
        return sorted(glob.glob(word.replace("[", "[[]"))) if "*" in word or "?" in word else []  # noqa: PTH207

    return [match for word in args for match in matches(word) or [word]]


def use_utf8() -> None:
    """Redirected output would else be in Windows' code page, which lacks most of the world's letters."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


class _Bars:
    """Bars that appear with the first step, on a terminal only, and leave no trace."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.tasks: dict[str, Any] = {}
        self.bars: Any = None

    def __call__(self, task: str, done: int, total: int | None) -> None:
        if self.bars is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

            name = TextColumn("{task.description}", markup=False)
            columns = name, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
            # Results must stay on stdout when that is a pipe.
            bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())
            self.bars = self.stack.enter_context(bars)
        if task not in self.tasks:
            self.tasks[task] = self.bars.add_task(task)
        self.bars.update(self.tasks[task], completed=done, total=total)
        if done == total:
            self.bars.remove_task(self.tasks.pop(task))


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    with ExitStack() as stack:
        if os.environ.get(PROGRESS_AS_JSON):
            stack.enter_context(progress.listening(lambda *step: print(json.dumps(step), file=sys.stderr, flush=True)))
        elif sys.stderr.isatty():
            stack.enter_context(progress.listening(_Bars(stack)))
        notes = _Notes()
        progress.log.addHandler(notes)
        progress.log.setLevel(logging.INFO)
        stack.callback(progress.log.removeHandler, notes)
        yield
