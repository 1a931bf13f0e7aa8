"""A real Dask scheduler with its workers, on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.formats import read_motion
from kineme_backend.parallel.pool import DIED, Pool, in_order
from tests.parallel.work import die_on, hang_the_first_time, shout

distributed = pytest.importorskip("distributed")


def wait_for(path):
    deadline = time.monotonic() + 60
    while not (path.exists() and path.stat().st_size):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return path.read_text()


@contextmanager
def cluster(folder, allowed_failures=3):
    """Yields the scheduler's address, and a function that starts a worker with so many threads."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    environment["DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES"] = str(allowed_failures)
    with ExitStack() as stack:

        def start(role, *args):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *local, *args]
            process = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        address = json.loads(wait_for(folder / "scheduler.json"))["address"]
        yield address, lambda threads: start("worker", address, "--nthreads", str(threads), "--no-nanny")


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster")) as (address, start_worker):
        start_worker(1)
        start_worker(1)
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address


def test_a_batch_survives_a_worker_that_is_killed_midway(scheduler, tmp_path):
    marker = tmp_path / "hanging"
    calls = [partial(hang_the_first_time, number, marker) for number in range(10)]
    with ThreadPoolExecutor() as thread:
        killed = thread.submit(lambda: os.kill(int(wait_for(marker)), signal.SIGKILL))
        assert list(Pool(scheduler=scheduler).run(calls, "test")) == [number**2 for number in range(10)]
        killed.result()


def test_only_the_item_that_kills_its_worker_is_blamed(tmp_path):
    calls = {number: partial(die_on, 1, number, tmp_path / "deaths") for number in range(5)}
    with ThreadPoolExecutor() as thread, cluster(tmp_path, allowed_failures=1) as (address, start_worker):
        worker = start_worker(2)
        batch = thread.submit(lambda: list(in_order(Pool(scheduler=address).outcomes(calls, "test"))))
        while not wait([batch], timeout=0.05).done:
            worker = worker if worker.poll() is None else start_worker(2)
        outcomes = batch.result()
    assert [outcome.value for outcome in outcomes] == [0, None, 4, 9, 16]
    assert str(outcomes[1].error) == DIED
    assert (tmp_path / "deaths").read_text() == "xxx"


def test_a_worker_without_the_working_folder_takes_only_absolute_paths(scheduler, tmp_path, monkeypatch):
    (tmp_path / "in.txt").write_text("hello")
    paths = [("in.txt", tmp_path / "out.txt"), ("in.txt", Path("relative.txt"))]
    calls = {number: partial(shout, tmp_path / source, output) for number, (source, output) in enumerate(paths)}
    calls[2] = partial(read_motion, tmp_path / "not shared.csv")
    monkeypatch.setattr(Path, "cwd", lambda: tmp_path / "only here")
    done, relative, absent = in_order(Pool(scheduler=scheduler).outcomes(calls, "test"))
    assert done.error is None and (tmp_path / "out.txt").read_text() == "HELLO"
    assert "only here, to find relative.txt; share that folder" in str(relative.error)
    assert "no such file" in str(absent.error) and "only here" in str(absent.error)
    assert (tmp_path / "in.runs").read_text() == "x"


def test_a_wrong_address_is_named():
    with pytest.raises(KinemeError, match="no Dask scheduler answers"):
        list(Pool(scheduler="nonsense://127.0.0.1:1").run([int], "test"))
