"""What every benchmark shares: clocks, tables and the reference data."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

SHARED = Path(__file__).parents[2] / "shared"
KINEME = [sys.executable, "-m", "kineme_backend"]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best wall time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def process(*command: object) -> tuple[float, float]:
    """A whole process's wall seconds, and the peak megabytes of the largest among it and its children."""
    # Linux carries the parent's peak over to a child, so a small go-between starts the command.
    between = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-c", between, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    wall, peak = map(float, done.stdout.split())
    return wall, peak / (2**20 if sys.platform == "darwin" else 2**10)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        cells = (
            f"{c:.0f}" if isinstance(c, float) and c >= 100 else f"{c:.3g}" if isinstance(c, float) else c for c in row
        )
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def yardstick(name: str) -> ModuleType:
    """One of the independent scorers, imported where it lies."""
    sys.dont_write_bytecode = True
    if (folder := os.fspath(SHARED / "yardstick")) not in sys.path:
        sys.path.append(folder)
    return import_module(name)
