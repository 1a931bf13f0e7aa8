"""The footage with the pose, the jerk and the labels drawn over it, to check a track and its movements by eye."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike
from ..detectors.kinematics import derivatives
from ..detectors.signals import even_pieces
from ..media.frames import Frame, read_frames
from ..media.writer import check_sound, write_video
from ..motion import HeadMotion
from ..spans import Span, span_at

WIDEST, NARROWEST = 1280, 640
AXIS_COLOURS = ((255, 70, 70), (70, 230, 70), (80, 140, 255))
"""Toward the subject's left, their crown and their front."""
JERK_COLOUR = (255, 220, 0)


def write_review(video: PathLike, motion: HeadMotion, spans: Sequence[Span], output: PathLike) -> None:
    """`motion` and `spans` are on the video's clock. The sound is kept where there is one and the output holds it."""
    sound: PathLike | None = video
    try:
        check_sound(video, output)
    except KinemeError:
        sound = None
    fps = float(np.clip(round(motion.rate_hz, 2), 10, 60))
    write_video(_pictures(video, _Painter(motion, spans), fps), output, fps, sound=sound, inputs=[video])


def _pictures(video: PathLike, painter: "_Painter", fps: float) -> Iterator[Array]:
    """At an even rate: each frame is shown until the next is due."""
    shown, picture, size = 0, None, None
    for frame in read_frames(video, "Drawing the review"):
        scale = np.clip(max(frame.size), NARROWEST, WIDEST) / max(frame.size)
        size = size or (2 * round(frame.size[0] * scale / 2 + 0.01), 2 * round(frame.size[1] * scale / 2 + 0.01))
        latest = painter.paint(frame, size)
        for _ in range(shown, due := max(round(frame.time * fps), shown)):
            yield latest if picture is None else picture
        shown, picture = due, latest
    if picture is not None:
        yield picture


class _Painter:
    def __init__(self, motion: HeadMotion, spans: Sequence[Span]) -> None:
        self.motion, self.spans = motion, spans
        self.slack_s = 1.5 / (motion.rate_hz or 25)
        self.jerks = np.zeros((len(motion), 2))
        for piece in even_pieces(motion, "picture"):
            rows = slice(*np.searchsorted(motion.times, [piece.start_s, piece.end_s]))
            jerk = derivatives(piece)[:, 2] * [1, -1]
            self.jerks[rows] = np.column_stack([np.interp(motion.times[rows], piece.times, one) for one in jerk.T])
        self.jerks /= np.percentile(np.hypot(*self.jerks.T), 98) + 1e-9

    def paint(self, frame: Frame, size: tuple[int, int]) -> Array:
        picture, motion, unit = frame.whole(size), self.motion, min(size) / 6
        row = min(int(np.searchsorted(motion.times, frame.time - self.slack_s / 3)), len(motion) - 1)
        place = np.array([size[0] - unit, unit])
        if motion.position is not None:
            place = motion.position[row] * size / frame.size
        status = "no face"
        if abs(motion.times[row] - frame.time) <= self.slack_s and np.isfinite(place).all():
            if np.isfinite(angles := motion.angles[row]).all():
                for axis, colour in zip(quat.to_matrix(quat.from_angles(angles)).T, AXIS_COLOURS, strict=True):
                    _arrow(picture, place, unit * axis[:2] * [-1 if frame.is_mirrored else 1, -1], colour, tip=0.05)
                status = "pitch {:+z3.0f}°  yaw {:+z3.0f}°  roll {:+z3.0f}°".format(*angles)
            elif motion.position is not None:
                status = "x {:.0f}  y {:.0f}".format(*motion.position[row])
            _arrow(picture, place, unit * np.clip(self.jerks[row], -2, 2), JERK_COLOUR, tip=0.25)
        _write(picture, f"{frame.time:.2f} s  {status}", min(size) // 28, top=True)
        if span := span_at(self.spans, frame.time):
            confidence = "" if span.confidence is None else f"{span.confidence:.0%}"
            text = "  ".join(filter(None, [span.label, str(span.extra.get("repetition", "")), confidence]))
            _write(picture, text, min(size) // 16, top=False)
        return picture


def _arrow(picture: Array, start: Array, reach: Array, colour: tuple[int, int, int], tip: float) -> None:
    ends = np.clip(16 * np.array([start, start + reach]), -(2**20), 2**20).astype(int).tolist()
    cv2.arrowedLine(picture, *map(tuple, ends), colour, max(min(picture.shape[:2]) // 200, 2), cv2.LINE_AA, 4, tip)


def _write(picture: Array, text: str, height: int, *, top: bool) -> None:
    """White on a darkened strip, in a left corner."""
    ink = _ink(" ".join(text.splitlines()), max(height, 8))[: len(picture), : picture.shape[1], None]
    strip = picture[: len(ink), : ink.shape[1]] if top else picture[-len(ink) :, : ink.shape[1]]
    strip[:] = np.maximum(strip // 3, ink)


@lru_cache(maxsize=4)
def _ink(text: str, height: int) -> Array:
    # OpenCV 4 draws only ASCII, and a user's labels may be in any language.
    from matplotlib import get_data_path
    from PIL import Image, ImageDraw, ImageFont

    font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSansMono.ttf"), height)
    image = Image.new("L", (int(font.getlength(text)) + height, 2 * height))
    ImageDraw.Draw(image).text((height // 2, height), text, 255, font, anchor="lm")
    return np.asarray(image)
