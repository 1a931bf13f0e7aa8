"""What is written on a take's picture: its title, and its labels or curves."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import blf
import cv2
import gpu
import numpy as np
from mathutils import Matrix

from kineme_backend.api.band import ENERGY
from kineme_backend.api.rendering import Take
from kineme_backend.core.arrays import Array
from kineme_backend.emotion.captions import energy_at
from kineme_backend.motion import AXES, HeadMotion
from kineme_backend.spans import Span, span_at

from .canvas import Canvas, start_gpu

FONT, SMALLEST_PX, LONGEST = 0, 9, 200
FINER = 3
"""Text is drawn larger and shrunk, because Blender spaces small letters unevenly."""
WHITE, GREY, INK = (255, 255, 255), (178, 196, 204), (14, 20, 28)
METER, TRACK = (110, 214, 208), (74, 86, 96)
AXIS_COLOURS = ((255, 138, 112), (126, 226, 168), (128, 190, 255))
COLUMN_WIDTHS = {"recognised emotion": 1.35, "movement": 0.55}
CURVE_DEG = 8
"""The least that a plot shows on either side of its middle, so that small movements look small."""


@lru_cache(maxsize=1024)
def _lettering(text: str, size: int, room: int) -> Array:
    """(height, width) coverage. Blender's fonts cover most scripts. Long text shrinks, then loses its middle."""
    start_gpu()
    text, height = "".join(letter if letter.isprintable() else " " for letter in text), round(1.4 * size)
    shown, kept, least = text[:LONGEST], min(len(text), LONGEST), max(SMALLEST_PX, round(0.7 * size))
    while True:
        blf.size(FONT, size * FINER)
        if (width := int(blf.dimensions(FONT, shown)[0] / FINER) + 2) <= room or kept <= 0:
            break
        if size > least:
            size -= 1
        else:
            kept -= 2
            shown = f"{text[: (kept + 1) // 2]}…{text[len(text) - kept // 2 :]}"
    canvas = Canvas(width * FINER, height * FINER)
    with canvas.drawing((0, 0, 0, 1)), gpu.matrix.push_pop(), gpu.matrix.push_pop_projection():
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(
            Matrix.Translation((-1, -1, 0)) @ Matrix.Diagonal((2 / width / FINER, 2 / height / FINER, 1, 1))
        )
        blf.color(FONT, 1, 1, 1, 1)
        blf.position(FONT, FINER, round(0.25 * height) * FINER, 0)
        blf.draw(FONT, shown)
    return cv2.resize(canvas.pixels, (width, height), interpolation=cv2.INTER_AREA)[::-1, :, 0] / np.float32(255)


def _write(picture: Array, lettering: Array, left: int, top: int, colour: tuple[int, int, int]) -> None:
    area = picture[max(top, 0) : top + lettering.shape[0], left : left + lettering.shape[1]]
    area[:] = area + (np.array(colour, np.float32) - area) * lettering[: area.shape[0], : area.shape[1], None]


def _darken(area: Array) -> None:
    if area.size:
        area[:] = cv2.transform(area, np.c_[0.25 * np.eye(3), 0.75 * np.array(INK)])


def caption(picture: Array, take: Take, elapsed_s: float) -> None:
    """Write on (height, width, 3) bytes what holds this long after the take's start."""
    height, width = picture.shape[:2]
    size = max(12, round(min(width / 25, height / 20)))
    margin, end = round(0.6 * size), take.motion.times[-1]
    time = take.motion.times[0] + elapsed_s
    # Spans leave out their own end, which may be the last sample's time.
    time = min(time, end - 1e-6) if time < end + 0.002 else time

    title = take.title if isinstance(take.title, str) else getattr(span_at(take.title, time), "label", "")
    if title:
        lettering = _lettering(title, size, width - 2 * margin)
        _darken(picture[: lettering.shape[0] + margin, : lettering.shape[1] + 2 * margin])
        _write(picture, lettering, margin, margin // 2, WHITE)
    if take.plot:
        _plot(picture[-height // 5 :], take.plot, time, max(SMALLEST_PX, round(0.7 * size)))
    elif take.labels:
        _band(picture, take.labels, time, size, margin)


def _band(picture: Array, labels: Mapping[str, Sequence[Span]], time: float, size: int, margin: int) -> None:
    """A column for each heading, and below them a meter of the energy."""
    height, width = picture.shape[:2]
    small, columns = max(SMALLEST_PX, round(0.62 * size)), dict(labels)
    metered = ENERGY in columns and all(ENERGY in span.extra for span in columns[ENERGY][:1])
    energies, line = columns.pop(ENERGY) if metered else (), round(1.4 * small)
    band = picture[-min(height, round(1.4 * (size + small)) + margin + metered * line) :]
    _darken(band)
    shares = np.cumsum([0, *(COLUMN_WIDTHS.get(heading, 1) for heading in columns)])
    edges = (margin + shares / (shares[-1] or 1) * (width - margin)).astype(int).tolist()
    for (heading, spans), left, right in zip(columns.items(), edges, edges[1:], strict=False):
        room, span = right - left - margin // 2, span_at(spans, time)
        heading = str(span.extra.get("heading", heading)) if span else heading
        _write(band, _lettering(heading, small, room), left, margin // 2, GREY)
        if span:
            _write(band, _lettering(span.label, size, room), left, margin // 2 + round(1.3 * small), WHITE)
    if metered:
        row, name = band[-line - margin // 2 :][:line], _lettering(ENERGY, small, width // 3)
        _write(row, name, margin, 0, GREY)
        meter = row[line * 2 // 5 : line * 7 // 10, name.shape[1] + margin * 3 // 2 : width - margin]
        meter[:] = TRACK
        meter[:, : round((energy_at(energies, time) or 0) * meter.shape[1])] = METER


def _plot(band: Array, motion: HeadMotion, time: float, size: int) -> None:
    _darken(band)
    height, width, times, left = *band.shape[:2], motion.times, round(3.4 * size)
    angles = motion.angles - np.nanmean(motion.angles, axis=0)
    x = np.interp([*times, time], times[[0, -1]], (left, width - size))
    y = height / 2 * (1 - 0.85 * angles / max(CURVE_DEG, np.nanmax(abs(angles))))
    for axis, (name, colour) in enumerate(zip(AXES, AXIS_COLOURS, strict=True)):
        line = np.c_[x[:-1], y[:, axis]][motion.present]
        cv2.polylines(band, [(16 * line).astype(np.int32)], False, colour, max(1, size // 10), cv2.LINE_AA, shift=4)
        _write(band, _lettering(name, size, left), size // 2, round((axis + 0.5) * height / 3 - 0.7 * size), colour)
    band[:, min(round(x[-1]), width - 1)] = WHITE
