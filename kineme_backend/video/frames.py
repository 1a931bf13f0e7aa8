"""A video's frames at their true times, as a player shows them: upright and with square pixels."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cached_property
from itertools import islice
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from ..arrays import Array
from ..errors import KinemeError
from ..files import PathLike, reading
from ..progress import log, steps

# Their first plane is a grey picture already.
LUMA_FIRST = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12"}
FRAMES_AHEAD = 8
# Before PyAV 19, a title that is not UTF-8 would stop the reading.
ANY_TITLE: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def window(centre: Array, side: float, angle: float = 0.0) -> Array:
    """The (3, 3) map from the unit square to a square of the picture, turned clockwise by `angle` radians."""
    cos, sin = side * np.cos(angle), side * np.sin(angle)
    return np.array([[cos, -sin, centre[0] - (cos - sin) / 2], [sin, cos, centre[1] - (sin + cos) / 2], [0, 0, 1]])


class Frame:
    """One picture. Only the parts that are asked for are turned and scaled, so a large one costs little more."""

    def __init__(self, decoded: Any, number: int, time: float, pixel_aspect: float, reformatter: Any) -> None:
        self.number, self.time = number, time
        self._decoded, self._reformatter = decoded, reformatter
        width, height = decoded.width * pixel_aspect, decoded.height
        turns = round(decoded.rotation / 90) % 4
        self.size = (round(height), round(width)) if turns % 2 else (round(width), round(height))
        unturn = (
            [[1, 0, 0], [0, 1, 0]],
            [[0, -1, width], [1, 0, 0]],
            [[-1, 0, width], [0, -1, height]],
            [[0, 1, 0], [-1, 0, height]],
        )[turns]
        self._to_stored = np.array(unturn) / [[pixel_aspect], [1]]

    @cached_property
    def _rgb(self) -> Array:
        return self._reformatter.reformat(self._decoded, format="rgb24").to_ndarray()

    @cached_property
    def _grey(self) -> Array:
        if self._decoded.format.name not in LUMA_FIRST:
            return cv2.cvtColor(self._rgb, cv2.COLOR_RGB2GRAY)
        plane = self._decoded.planes[0]
        return np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]

    def crop(self, area: Array, size: tuple[int, int], *, grey: bool = False) -> Array:
        """The part that the (3, 3) `area` maps the unit square to, as RGB or grey bytes of this width and height."""
        # Sampling twice as finely and averaging keeps a large face's fine texture from flickering.
        fine = 2 if np.hypot(*area[:2, 0]) > 2.5 * size[0] else 1
        width, height = fine * size[0], fine * size[1]
        warp = self._to_stored @ area / [width, height, 1]
        warp[:, 2] += warp[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV puts whole numbers at the pixels' centres.
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        part = cv2.warpAffine(self._grey if grey else self._rgb, warp, (width, height), flags=flags)
        return cv2.resize(part, size, interpolation=cv2.INTER_AREA) if fine > 1 else part

    def whole(self, size: tuple[int, int], *, grey: bool = False) -> Array:
        return self.crop(np.diag([*self.size, 1.0]), size, grey=grey)


def read_frames(path: PathLike, task: str) -> Iterator[Frame]:
    """Each frame in turn, with rising times in seconds from the start of the file."""
    # An open file keeps FFmpeg from taking the name for an address or a pattern.
    with reading(path) as name, name.open("rb") as file:
        if not file.peek(1):
            raise KinemeError(f"{path}: not a video: the file is empty")
        try:
            with (
                av.open(file, "r", options={"protocol_whitelist": "none"}, **ANY_TITLE) as container,
                ThreadPoolExecutor(1) as decoder,
            ):
                yield from _frames(container, decoder, path, task)
        except av.FFmpegError as error:
            raise KinemeError(f"{path}: not a video, or damaged or cut short ({error.strerror})") from error


def _frames(container: Any, decoder: Executor, path: PathLike, task: str) -> Iterator[Frame]:
    stream = container.streams.best("video")
    # FFmpeg would show a text file as a terminal's screen.
    if stream is None or stream.codec_context is None or container.format.name == "tty":
        raise KinemeError(f"{path}: not a video: it holds no pictures that can be decoded")
    stream.codec_context.thread_type = "AUTO"
    # One core is left for whoever uses the frames.
    stream.codec_context.thread_count = min(max(cv2.getNumberOfCPUs() - 1, 1), 16)
    rate = float(stream.guessed_rate or stream.average_rate or 25)
    duration_s = (container.duration or 0) / av.time_base
    total = stream.frames or round(duration_s * float(stream.average_rate or rate)) or None
    aspect, reformatter = float(stream.sample_aspect_ratio or 1), VideoReformatter()
    start, time = (container.start_time or 0) / av.time_base, None
    for number, decoded in enumerate(steps(_ahead(_decode(container, stream, path), decoder), task, total)):
        stamp = None if decoded.pts is None else max(decoded.time - start, 0.0)
        if stamp is None or (time is not None and stamp <= time):
            stamp = 0.0 if time is None else time + 1 / rate
        time = stamp
        yield Frame(decoded, number, time, aspect, reformatter)
    if time is None:
        raise KinemeError(f"{path}: not a video, or damaged or cut short (no frame could be decoded)")
    if time + 1 < duration_s:
        log.warning(f"{path}: its pictures end at {time:.1f} of {duration_s:.1f} s; it may have been cut short")


def _ahead(frames: Iterator[Any], decoder: Executor) -> Iterator[Any]:
    """Decode the next few frames while these are used: FFmpeg's own threads work only while they are fed."""

    def some() -> list[Any]:
        return list(islice(frames, FRAMES_AHEAD))

    coming = decoder.submit(some)
    while ready := coming.result():
        coming = decoder.submit(some)
        yield from ready


def _decode(container: Any, stream: Any, path: PathLike) -> Iterator[Any]:
    damaged = 0
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            damaged += 1
    if damaged:
        log.warning(f"{path}: skipped {damaged} damaged frames")
