"""A batch: one job for each input, resumed after an interruption and carried on past a bad item."""

from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ..core.errors import KinemeError
from ..core.files import reading
from ..outputs.records import Record, digest_of, load_record, save_record
from ..outputs.scratch import remove_abandoned
from ..outputs.writing import Rule, current_rule, following, note_edited, refuse_overwrites
from ..progress import log
from .outcome import Outcome
from .pool import Pool, in_order

FILE_SUFFIXES = {
    ".anvil",
    ".blend",
    ".bvh",
    ".csv",
    ".eaf",
    ".fbx",
    ".gif",
    ".glb",
    ".gltf",
    ".mp4",
    ".textgrid",
    ".txt",
    ".vrm",
}


@dataclass(frozen=True)
class Job:
    """`work` is a `functools.partial` that reads `inputs` (the model and rig too) and writes `output`, if any."""

    name: str
    work: Callable[[], Any]
    inputs: tuple[Path | None, ...] = ()
    output: Path | None = None


def find_inputs(paths: Sequence[Path], suffixes: Collection[str]) -> list[Path]:
    """The files that were named, and those with one of the suffixes directly in the folders that were named."""
    found, wanted = [], {suffix.lower() for suffix in suffixes}
    for path in paths:
        with reading(path):
            files = [path]
            if path.is_dir():
                files = sorted(f for f in path.iterdir() if f.suffix.lower() in wanted and f.name[0] != ".")
                if files == [path / "manifest.csv"]:
                    raise KinemeError(f"{path}: holds only a manifest; name the folder of its clips")
                files = [file for file in files if file.name != "manifest.csv"]
        if not files:
            raise KinemeError(f"{path}: holds no file that ends in {', '.join(sorted(wanted))}")
        found += files
    return found


def name_outputs(stems: Sequence[str], output: Path, format: str | None, default: str) -> list[Path]:
    """`output` itself for one result and a name with a suffix; otherwise each stem in that folder."""
    if not output.is_dir():
        if len(stems) == 1 and output.suffix:
            return [output]
        if output.exists() or output.suffix.lower() in FILE_SUFFIXES:
            raise KinemeError(f"{output}: name a folder for the results, and choose their kind with --format")
    return [output / f"{stem}.{(format or default).lstrip('.')}" for stem in stems]


def run_jobs(jobs: Sequence[Job], pool: Pool, task: str, quick: bool = False) -> Iterator[Any]:
    """Yield the result of each job that succeeds, in order, then raise one error that lists those that failed.

    Of several jobs, one that only writes its output, and returns nothing else, is skipped if it did so before and
    nothing has changed, and an output that someone has edited is left. `quick` is as in `Pool.outcomes`.
    """
    _check_outputs(jobs)
    failures = []
    with closing(_outcomes(jobs, pool, task, quick)) as outcomes:
        for outcome in in_order(outcomes):
            if outcome.error is None:
                yield outcome.value
            elif len(jobs) == 1:
                raise outcome.error
            else:
                failures.append(_failure(jobs[outcome.index], outcome.error))
    if failures:
        raise KinemeError("\n  ".join([f"{len(failures)} of {len(jobs)} failed:", *failures]))


def _outcomes(jobs: Sequence[Job], pool: Pool, task: str, quick: bool) -> Generator[Outcome, None, None]:
    rule, calls = replace(current_rule(), in_batch=len(jobs) > 1), {}
    keys, done = _fingerprints(jobs) if rule.in_batch else {}, 0
    for index, job in enumerate(jobs):
        record = load_record(job.output) if job.output else None
        made_before = job.output and record and record.job == keys.get(index) and job.output.exists()
        if made_before and _is_untouched(job, record):
            done += 1
        elif made_before and not rule.force:
            note_edited(str(job.output))
        else:
            calls[index] = partial(_run, job, rule, record)
            continue
        yield Outcome(index)
    if done:
        log.info("%d of %d were already done", done, len(jobs))
    try:
        with closing(pool.outcomes(calls, task, quick)) as outcomes:
            for outcome in outcomes:
                value, written = outcome.value or (None, None)
                if written and (output := jobs[outcome.index].output):
                    save_record(output, written._replace(job=keys.get(outcome.index, "") if value is None else ""))
                yield replace(outcome, value=value)
    finally:
        remove_abandoned(job.output.resolve().parent for job in jobs if job.output)


def _fingerprints(jobs: Sequence[Job]) -> dict[int, str]:
    from .fingerprint import fingerprint

    return {index: fingerprint(job.work, job.inputs) for index, job in enumerate(jobs) if job.output}


def _run(job: Job, rule: Rule, record: Record | None) -> tuple[Any, Record | None]:
    """The job's result, and its output's new record. Records travel with it, as another machine has another cache."""
    if job.output and record and (own := load_record(job.output)) != record and (not own or _is_untouched(job, record)):
        save_record(job.output, record)
    with following(rule):
        value = job.work()
    written = load_record(job.output) if job.output else None
    return value, written if _is_untouched(job, written) else None


def _is_untouched(job: Job, record: Record | None) -> bool:
    return job.output is not None and record is not None and record.digest == digest_of(job.output)


def _check_outputs(jobs: Sequence[Job]) -> None:
    writers: dict[str, Job] = {}
    for job in jobs:
        # Windows and macOS do not tell upper case from lower.
        if job.output and (other := writers.setdefault(str(job.output.resolve()).casefold(), job)) is not job:
            raise KinemeError(f"{job.output}: both {other.name} and {job.name} would be written there; rename one")
    refuse_overwrites((job.output for job in jobs if job.output), {path for job in jobs for path in job.inputs})


def _failure(job: Job, error: Exception) -> str:
    message = str(error) if isinstance(error, KinemeError) else f"{type(error).__name__}: {error}"
    return message if message.startswith(job.name) else f"{job.name}: {message}"
