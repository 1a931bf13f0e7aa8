"""A video's frames at their true times, as a player shows them: turned, mirrored and with square pixels."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from ..core.arrays import Array
from ..core.files import PathLike
from ..progress import steps
from .containers import open_media
from .timing import NOT_A_VIDEO, frame_rate, picture_stream, timed_pictures

# Their first plane is a grey picture already.
LUMA_FIRST = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "nv12"}
FRAMES_AHEAD = 8


def window(centre: Array, side: float, angle: float = 0.0) -> Array:
    """The (3, 3) map from the unit square to a square of the picture, turned clockwise by `angle` radians."""
    cos, sin = side * np.cos(angle), side * np.sin(angle)
    return np.array([[cos, -sin, centre[0] - (cos - sin) / 2], [sin, cos, centre[1] - (sin + cos) / 2], [0, 0, 1]])


class _View:
    """How a player shows a picture: its size, and the (2, 3) map from a place in it to the stored pixel."""

    def __init__(self, decoded: Any, pixel_aspect: float) -> None:
        orientation, stored = _orientation(decoded), np.array([decoded.width * pixel_aspect, decoded.height])
        width, height = abs(orientation) @ stored
        self.size = round(width), round(height)
        # A stored axis that is shown reversed is counted from its far end.
        corner = stored * (orientation.sum(axis=0) < 0)
        self.to_stored = np.c_[orientation.T, corner] / [[pixel_aspect], [1]]


class Frame:
    """One picture. Only the parts that are asked for are turned and scaled, so a large one costs little more."""

    def __init__(self, decoded: Any, number: int, time: float, view: _View, reformatter: Any) -> None:
        self.number, self.time = number, time
        self._decoded, self._reformatter = decoded, reformatter
        self.size, self._to_stored = view.size, view.to_stored

    @property
    def is_mirrored(self) -> bool:
        """Whether it is shown as the mirror image of what is stored."""
        return bool(np.linalg.det(self._to_stored[:, :2]) < 0)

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
    with open_media(path, NOT_A_VIDEO) as container, ThreadPoolExecutor(1) as decoder:
        stream = picture_stream(container, path)
        stream.codec_context.thread_type = "AUTO"
        # One core is left for whoever uses the frames.
        stream.codec_context.thread_count = min(max(cv2.getNumberOfCPUs() - 1, 1), 16)
        duration_s = (container.duration or 0) / av.time_base
        total = stream.frames or round(duration_s * float(stream.average_rate or frame_rate(stream))) or None
        aspect, reformatter, shape = float(stream.sample_aspect_ratio or 1), VideoReformatter(), None
        pictures = steps(_ahead(timed_pictures(container, stream, path), decoder), task, total)
        for number, (time, decoded) in enumerate(pictures):
            # PyAV frees a picture late once its side data has been read, so that is done only upon a change.
            if (latest := (decoded.width, decoded.height, decoded.rotation)) != shape:
                shape, view = latest, _View(decoded, aspect)
            yield Frame(decoded, number, time, view, reformatter)


def _orientation(decoded: Any) -> Array:
    """The (2, 2) quarter turn, with or without a mirror, that takes a stored x and y to where a player shows them."""
    cos, sin = np.cos(np.radians(decoded.rotation)), np.sin(np.radians(decoded.rotation))
    matrix = np.array([[cos, sin], [-sin, cos]])
    # PyAV lists none of a picture's side data if one kind is newer than itself. The rotation is then all that is known.
    with suppress(KeyError, ValueError):
        matrix = np.frombuffer(decoded.side_data["DISPLAYMATRIX"], np.int32).reshape(3, 3)[:2, :2].T.astype(float)
    sideways = abs(matrix[0, 1]) > abs(matrix[0, 0])
    return np.where(matrix < 0, -1, 1) * (1 - np.eye(2) if sideways else np.eye(2))


def _ahead(frames: Iterator[Any], decoder: Executor) -> Iterator[Any]:
    """Decode the next few frames while these are used: FFmpeg's own threads work only while they are fed."""

    def some() -> list[Any]:
        return list(islice(frames, FRAMES_AHEAD))

    coming = decoder.submit(some)
    while ready := coming.result():
        coming = decoder.submit(some)
        yield from ready
