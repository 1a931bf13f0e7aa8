"""Opening a video or a sound file, and the clock that a player shows for it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import av
import numpy as np

from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..progress import log

STEP_BACK_S = 1.0
"""Time stamps that go back by more than this belong to another recording, joined on."""
LEAP_S = 10.0
"""In a camcorder's or a broadcast's stream, so do those that leap ahead by more than this."""


@contextmanager
def open_media(path: PathLike, refusal: str) -> Iterator[Any]:
    """PyAV's container. `refusal` is what the user reads if FFmpeg fails on it, then or inside the block."""
    # Before PyAV 19, a title that is not UTF-8 would stop the reading.
    any_title: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    # An open file keeps FFmpeg from taking the name for an address or a pattern. With no protocols, a playlist
    # cannot lead it to other files or to the network. As plain `options`, that would crash PyAV 14 on an MPEG file.
    with reading(path) as name, name.open("rb") as file:
        if not file.peek(1):
            raise KinemeError(f"{path}: {refusal} (the file is empty)")
        try:
            with av.open(file, "r", container_options={"protocol_whitelist": "none"}, **any_title) as container:
                yield container
        except av.FFmpegError as error:
            raise KinemeError(f"{path}: {refusal} ({error.strerror})") from error


def decode(packets: Iterable[Any], path: PathLike) -> Iterator[Any]:
    """The frames of all the packets that are not damaged."""
    damaged = 0
    for packet in packets:
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            damaged += 1
    if damaged:
        log.warning(f"{path}: skipped {damaged} damaged frames")


class Clock:
    """Turns one stream's time stamps into seconds from the start of the file, whose own clock may start anywhere."""

    def __init__(self, container: Any) -> None:
        self._zero_s = (container.start_time or 0) / av.time_base
        self._leap_s = LEAP_S if container.format.name in ("mpeg", "mpegts") else np.inf

    def time(self, stamp_s: float | None, expected_s: float | None) -> float:
        """`expected_s` is where the frame before leads; None for the first. It stands in for a missing stamp."""
        if stamp_s is None:
            return expected_s or 0.0
        if expected_s is not None and not -STEP_BACK_S < stamp_s - self._zero_s - expected_s < self._leap_s:
            self._zero_s = stamp_s - expected_s
        return stamp_s - self._zero_s
