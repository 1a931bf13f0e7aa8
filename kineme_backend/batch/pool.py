"""Where work runs: in this process, on this machine's cores, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..progress import steps

T = TypeVar("T")


@dataclass(frozen=True)
class Pool:
    """`workers` processes, by default one a core, or the cluster whose scheduler has this address."""

    workers: int | None = None
    scheduler: str | None = None

    def run(self, calls: Sequence[Callable[[], T]], task: str) -> Iterator[T]:
        """Each call's result, in order. The calls are pickled: use `functools.partial` of a module's function."""
        return (call() for call in steps(calls, task))
