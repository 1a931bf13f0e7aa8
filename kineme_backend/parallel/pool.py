"""Where work runs: in this process, on this machine's cores, or on a Dask cluster."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from typing import Annotated, Any, TypeVar

from ..core.errors import KinemeError
from ..core.options import Option, Settings
from ..progress import log, report
from .outcome import Call, Outcome, attempt, attempt_in_worker

T = TypeVar("T")
WORTH_WORKERS_S = 2.0
"""Quick calls stay in this process unless the rest would take this long: a worker takes about a second to start."""
CONNECT_S = 10
DIED = "the process that worked on it died, perhaps for want of memory"


@dataclass(frozen=True)
class Pool(Settings):
    """Processes on this machine, or a cluster."""

    workers: Annotated[int | None, Option("How many processes work on several items.", 1, automatic="one a core")] = (
        None
    )
    scheduler: Annotated[str | None, Option("Run on the Dask cluster at this address instead.", form="ADDRESS")] = None

    def run(self, calls: Sequence[Callable[[], T]], task: str, quick: bool = False) -> Iterator[T]:
        """Each call's result, in order. The calls are pickled: use `functools.partial` of a module's function."""
        with closing(self.outcomes(dict(enumerate(calls)), task, quick)) as outcomes:
            for outcome in in_order(outcomes):
                if outcome.error:
                    raise outcome.error
                yield outcome.value

    def outcomes(self, calls: Mapping[int, Call], task: str, quick: bool = False) -> Generator[Outcome, None, None]:
        """Each call's outcome as soon as it ends. `quick` says that a call may take less than a worker's start."""
        if not calls:
            return
        source = _on_cluster(calls, self.scheduler) if self.scheduler else self._here(dict(calls), quick)
        with closing(source):
            if len(calls) > 1:
                report(task, 0, len(calls))
            for done, outcome in enumerate(source, 1):
                for level, message in outcome.notes:
                    log.log(level, "%s", message)
                if len(calls) > 1:
                    report(task, done, len(calls))
                yield outcome

    def _here(self, pending: dict[int, Call], quick: bool) -> Generator[Outcome, None, None]:
        started = monotonic()
        for done, index in enumerate(list(pending)):
            if done == 1:
                # The first call also paid for the imports.
                started = monotonic()
            spent = monotonic() - started
            slow = not quick or (done > 1 and spent > 0.1 and spent / (done - 1) * len(pending) > WORTH_WORKERS_S)
            if slow and len(pending) > 1 and self.workers != 1:
                yield from _on_cores(pending, self.workers)
                return
            yield attempt(index, pending.pop(index))


def in_order(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """Outcomes that are numbered from 0, each as soon as all before it have come."""
    waiting, wanted = {}, 0
    for outcome in outcomes:
        waiting[outcome.index] = outcome
        while wanted in waiting:
            yield waiting.pop(wanted)
            wanted += 1


def _on_cores(pending: dict[int, Call], workers: int | None) -> Iterator[Outcome]:
    from joblib import Parallel, cpu_count, delayed
    from joblib.externals.loky import BrokenProcessPool

    count = min(workers or cpu_count(), len(pending))
    suspects: list[int] = []
    while pending:
        # A worker's death takes down every call under way, so the oldest ones are then tried one by one.
        alone = suspects.pop(0) if suspects else None
        indices = list(pending) if alone is None else [alone]
        results = Parallel(count, return_as="generator_unordered")(
            delayed(attempt_in_worker)(index, pending[index], Path.cwd()) for index in indices
        )
        try:
            for outcome in results:
                del pending[outcome.index]
                yield outcome
        except BrokenProcessPool:
            if alone is None:
                suspects = list(pending)[:count]
            else:
                del pending[alone]
                yield Outcome(alone, error=KinemeError(DIED))
        finally:
            # Stopping early is meant, and needs no warning about the calls that it cancels.
            with warnings.catch_warnings(action="ignore"):
                results.close()


def _on_cluster(calls: Mapping[int, Call], scheduler: str) -> Generator[Outcome, None, None]:
    if find_spec("distributed") is None:
        raise KinemeError("--scheduler needs Dask: install Kineme's `cluster` extra")
    from uuid import uuid4

    from distributed import Client, Event

    try:
        client = Client(scheduler, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise KinemeError(f"{scheduler}: no Dask scheduler answers there ({error})") from error
    with client:
        if not client.nthreads():
            log.info("%s has no workers yet; waiting for one", scheduler)
        folder, unfinished = Path.cwd(), dict(calls)
        futures = client.map(attempt_in_worker, list(calls), list(calls.values()), folder=folder, pure=False)
        for outcome in _gather(client, futures, scheduler):
            del unfinished[outcome.index]
            yield outcome
        # Dask gives up on the calls that waited on a dying worker as well, so each is now tried alone.
        for index, call in unfinished.items():
            started = Event(f"kineme-{uuid4()}", client)
            alone = client.submit(_attempt_once, index, call, folder, started.name, pure=False)
            outcomes = list(_gather(client, [alone], scheduler))
            started.clear()
            yield from outcomes or [Outcome(index, error=KinemeError(DIED))]


def _gather(client: Any, futures: list[Any], scheduler: str) -> Iterator[Outcome]:
    """The outcomes as they come, without those of the calls that Dask gave up on because their workers died."""
    from distributed import KilledWorker, as_completed

    for future in as_completed(futures, loop=client.loop):
        try:
            outcome = future.result()
        except KilledWorker:
            continue
        except Exception as error:
            raise KinemeError(f"{scheduler}: the cluster failed: {error!r}; do all have this Kineme?") from error
        finally:
            # A result that the cluster still held would be worked out again if its worker were lost.
            future.release()
        yield outcome


def _attempt_once(index: int, call: Call, folder: Path, event: str) -> Outcome:
    """Dask hands the call of a dead worker to the next, which need not die of it too."""
    from distributed import Event

    started = Event(event)
    if started.is_set():
        return Outcome(index, error=KinemeError(DIED))
    started.set()
    return attempt_in_worker(index, call, folder)
