"""A batch: one job for each input, resumed after an interruption and carried on past a bad item."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..files import refuse_overwrite
from .pool import Pool


@dataclass(frozen=True)
class Job:
    """`work` is a `functools.partial` that reads `inputs` (the model and rig too) and writes `output`, if any."""

    name: str
    work: Callable[[], Any]
    inputs: tuple[Path | None, ...] = ()
    output: Path | None = None


def find_inputs(paths: Sequence[Path], suffixes: Collection[str]) -> list[Path]:
    """The files that were named, and those with one of the suffixes in the folders that were named."""
    return [f for p in paths for f in (sorted(c for c in p.iterdir() if c.suffix in suffixes) if p.is_dir() else [p])]


def name_outputs(stems: Sequence[str], output: Path, format: str | None, default: str) -> list[Path]:
    """`output` itself for one result and a name with a suffix; otherwise each stem in that folder."""
    if len(stems) == 1 and output.suffix and not output.is_dir():
        return [output]
    return [output / f"{stem}.{(format or default).lstrip('.')}" for stem in stems]


def run_jobs(jobs: Sequence[Job], pool: Pool, task: str) -> Iterator[Any]:
    """Yield the result of each job that succeeds, in order, then raise one error that lists those that failed."""
    for job in jobs:
        if job.output:
            refuse_overwrite(job.output, job.inputs)
    return pool.run([job.work for job in jobs], task)
