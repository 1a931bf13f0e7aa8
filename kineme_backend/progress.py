"""Long work says how far it is, and whoever started it decides how that is shown."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Listener = Callable[[str, int, int | None], None]
"""Called with a task's name, the steps done, and the steps in all where known. Equal counts end the task."""

log = logging.getLogger("kineme")
"""For what a user should know about a result that is still right, such as the gaps that were filled."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Inside this block, long work calls `listener(task, done, total)` as it goes."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(task: str, done: int, total: int | None) -> None:
    if listener := _listener.get():
        listener(task, done, total)


def steps(items: Iterable[T], task: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and report each one as a step of the task."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    done = 0
    report(task, done, total)
    for done, item in enumerate(items, 1):
        yield item
        report(task, done, total)
    if done != total:
        report(task, done, done)
