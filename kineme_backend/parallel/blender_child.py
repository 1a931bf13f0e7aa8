"""Run the Blender half in a child process, so that an abort inside bpy becomes a message.

A process keeps its child between calls, and so pays for Blender's start-up once.
"""

import atexit
import logging
import os
import pickle
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Lock
from typing import Any

from .. import progress
from ..core.errors import KinemeError
from ..outputs.writing import current_rule, following
from .environment import child_environment


class _Child:
    def __init__(self) -> None:
        self.output = TemporaryFile()  # noqa: SIM115 - it lives as long as the child
        command = [sys.executable, "-P", "-m", __name__]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.output, env=child_environment()
        )

    def call(self, request: tuple[Any, ...]) -> tuple[str, Any]:
        assert self.process.stdin
        # A child that has died is found out by its missing answer.
        with suppress(BrokenPipeError):
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
        while True:
            kind, content = self._answer()
            if kind == "progress":
                progress.report(*content)
            elif kind == "log":
                progress.log.log(*content)
            else:
                return kind, content

    def _answer(self) -> Any:
        assert self.process.stdout
        try:
            return pickle.load(self.process.stdout)
        except (EOFError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
            self.output.seek(0)
            last = self.output.read().decode(errors="replace").strip().rpartition("\n")[2] or "it gave no reason"
            raise KinemeError(f"Blender stopped with status {self.process.returncode}: {last}") from None

    def stop(self) -> None:
        """Give unfinished work the chance to remove its scratch files."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self.process.kill()
        with suppress(OSError), self.process, self.output:
            pass


_idle: list[_Child] = []
_lock = Lock()


def call_blender(function: str, *args: Any, **kwargs: Any) -> Any:
    """Call `"module:function"` of the add-on, such as `"render.video:render"`. Arguments and result are pickled."""
    if find_spec("bpy") is None:
        raise KinemeError("this needs Blender's bpy: run `python3 build.py setup`, or install Kineme's `bpy` extra")
    with _lock:
        child = _idle.pop() if _idle else _Child()
    try:
        kind, content = child.call((function, Path.cwd(), current_rule(), args, kwargs))
    except BaseException:
        child.stop()
        raise
    _idle.append(child)
    if kind == "refused":
        raise KinemeError(content)
    if kind == "failed":
        raise RuntimeError(f"in Blender:\n{content}")
    return content


@atexit.register
def _stop_idle() -> None:
    while _idle:
        _idle.pop().stop()


def _serve() -> None:
    # Blender prints to the standard output, so the answers get a private copy of it.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(kind: str, content: Any) -> None:
        answers.write(pickle.dumps((kind, content)))
        answers.flush()

    class Relay(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send("log", (record.levelno, record.getMessage()))

    progress.log.addHandler(Relay())
    progress.log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with progress.listening(lambda *step: send("progress", step)):
        while True:
            function, folder, rule, args, kwargs = pickle.load(sys.stdin.buffer)
            try:
                os.chdir(folder)
                module, name = function.split(":")
                with following(rule):
                    send("result", getattr(import_module(f"kineme_blender.{module}"), name)(*args, **kwargs))
            except KinemeError as error:
                send("refused", str(error))
            except ImportError as error:
                send("refused", f"Blender cannot start: {error}; `python3 build.py setup` names what to install")
            except Exception:
                send("failed", traceback.format_exc())


if __name__ == "__main__":
    # Blender's own shutdown is slow and can hang. All that it would do for us is to remove its temporary files.
    with TemporaryDirectory(prefix="kineme-", ignore_cleanup_errors=True) as temporary:
        os.environ.update(TMPDIR=temporary, TEMP=temporary)
        with suppress(EOFError, BrokenPipeError, KeyboardInterrupt, SystemExit):
            _serve()
    os._exit(0)
