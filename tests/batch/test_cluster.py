"""A real Dask scheduler with two workers, on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from kineme_backend.batch.pool import Pool
from kineme_backend.errors import KinemeError
from tests.batch.work import hang_the_first_time

distributed = pytest.importorskip("distributed")


def wait_for(path):
    deadline = time.monotonic() + 60
    while not (path.exists() and path.stat().st_size):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return path.read_text()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with ExitStack() as stack:

        def start(role, *args):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *local, *args]
            process = subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)

        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        address = json.loads(wait_for(folder / "scheduler.json"))["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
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


def test_a_wrong_address_is_named():
    with pytest.raises(KinemeError, match="no Dask scheduler answers"):
        list(Pool(scheduler="nonsense://127.0.0.1:1").run([int], "test"))
