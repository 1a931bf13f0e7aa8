"""Work that other processes can import."""

import os
import time
from pathlib import Path

from kineme_backend.core.errors import KinemeError
from kineme_backend.outputs.writing import whole_file
from kineme_backend.progress import log


def shout(source, output):
    """Copy in capitals, and count the run beside the input."""
    text = source.read_text()
    with source.with_suffix(".runs").open("a") as runs:
        runs.write("x")
    if text == "bad":
        raise KinemeError(f"{source}: is bad")
    with whole_file(output) as scratch:
        scratch.write_text(text.upper())
        if text == "crash":
            os._exit(1)
    log.info("shouted %s", text)


def square(number):
    return number**2, os.getpid()


def die_on(fatal, number, deaths):
    if number == fatal:
        with deaths.open("a") as file:
            file.write("x")
        # Long enough for the next calls to be queued behind this one.
        time.sleep(0.2)
        os._exit(1)
    return number**2


def hang_the_first_time(number, marker):
    if number == 3 and not Path(marker).exists():
        with whole_file(marker) as scratch:
            scratch.write_text(str(os.getpid()))
        time.sleep(60)
    return number**2
