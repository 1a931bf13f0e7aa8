"""Long work runs as a `kineme` command in a child process, which leaves Blender responsive and can be stopped."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from kineme_backend.core.errors import KinemeError
from kineme_backend.parallel.environment import child_environment

ERROR_PREFIX = "kineme: "
running: list["Child"] = []


class Child:
    """One command. It works in `folder`, a scratch folder that lasts until `close`."""

    def __init__(self, title: str) -> None:
        self.title = self.task = title
        self.share: float | None = None
        self.notes: list[str] = []
        self.stopped = False
        self._scratch = TemporaryDirectory(prefix="kineme-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name)
        self._process: subprocess.Popen[bytes] | None = None
        self._read = 0

    def start(self, arguments: Sequence[object]) -> None:
        from kineme_backend.cli.terminal import PROGRESS_AS_JSON

        # A file never fills up as a pipe does, so no thread has to drain it.
        with (self.folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "kineme_backend", *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                env=child_environment() | {"PYTHONUTF8": "1", PROGRESS_AS_JSON: "1"},
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        running.append(self)

    def finished(self, wait: bool = False) -> bool:
        """Take in the progress so far. Raises the command's error if it failed."""
        assert self._process
        status = self._process.wait() if wait else self._process.poll()
        self._follow()
        if status:
            reason = self.notes[-1] if self.notes else f"{self.title} stopped with status {status}"
            raise KinemeError(reason.removeprefix(ERROR_PREFIX))
        return status is not None

    def _follow(self) -> None:
        with (self.folder / "log").open("rb") as log:
            log.seek(self._read)
            lines, newline, _ = log.read().rpartition(b"\n")
        self._read += len(lines + newline)
        for line in lines.decode(errors="replace").splitlines():
            try:
                task, done, total = json.loads(line)
            except (ValueError, TypeError):
                self.notes += [line.replace(f"{self.folder}{os.sep}", "")] if line.strip() else []
            else:
                self.task, self.share = task, done / total if total else None

    def close(self) -> None:
        """Stop the command if it still runs, and remove the scratch folder."""
        self.stopped = True
        if self._process:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(2)
            self._process.kill()
            self._process.wait()
        self._scratch.cleanup()
        if self in running:
            running.remove(self)


def stop_all() -> None:
    for child in list(running):
        child.close()
