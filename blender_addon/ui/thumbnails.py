"""A picture of each kineme, drawn from its waveform, so that every model has them."""

from functools import cache

import bpy.utils.previews
import numpy as np
from PIL import Image, ImageDraw

from kineme_backend.core.arrays import Array
from kineme_backend.kinemes.codebook import Codebook

SIZE, SUPERSAMPLE = 128, 3
AXIS_COLOURS = ("#ff5c6c", "#4aa3ff", "#8fdc3c")
"""Pitch, yaw and roll, in Blender's colours for the axes that they turn about: X, Z and Y."""
SHOWN_DEG = 32.0
"""A kineme is a few degrees, so the model's largest one is drawn as this many."""
HEAD_CENTRE, HEAD_RADII = np.array([0.5, 0.37]), np.array([0.24, 0.3])


@cache
def _collection() -> "bpy.utils.previews.ImagePreviewCollection":
    return bpy.utils.previews.new()


def forget() -> None:
    if _collection.cache_info().currsize:
        bpy.utils.previews.remove(_collection())
        _collection.cache_clear()


def icons(codebook: Codebook) -> dict[str, int]:
    """Each kineme's icon by its name, drawn when it is first asked for."""
    previews, stem = _collection(), hash(codebook.waveforms.tobytes())
    for index, waveform in enumerate(codebook.waveforms):
        if f"{stem}/{index}" not in previews:
            picture = thumbnail(waveform, float(np.abs(codebook.waveforms).max()))
            preview = previews.new(f"{stem}/{index}")
            preview.image_size, preview.icon_size = (SIZE, SIZE), (32, 32)
            for size, pixels in (SIZE, preview.image_pixels_float), (32, preview.icon_pixels_float):
                resized = np.asarray(picture.resize((size, size), Image.Resampling.LANCZOS), np.float32)
                pixels.foreach_set(resized[::-1].ravel() / 255)
    return {name: previews[f"{stem}/{index}"].icon_id for index, name in enumerate(codebook.names)}


def thumbnail(waveform: Array, largest_deg: float) -> Image.Image:
    """A face seen from the front with the path of its nose, above the (frames, 3) degrees as curves."""
    side = SIZE * SUPERSAMPLE
    picture = Image.new("RGBA", (side, side), "#26282c")
    pen = ImageDraw.Draw(picture)

    def line(points: Array, colour: str, width: float) -> None:
        pen.line((points * side).ravel().tolist(), colour, round(width * side), joint="curve")

    def dot(point: Array, colour: str, radius: float) -> None:
        pen.ellipse([*(point - radius) * side, *(point + radius) * side], colour)

    shares = waveform / max(largest_deg, 1e-6)
    angles = np.radians(shares * SHOWN_DEG)
    pose = angles[np.linalg.norm(angles - angles[0], axis=1).argmax()]
    turn = np.linspace(0, 2 * np.pi, 48)
    outline = _on_page(np.c_[np.cos(turn), np.sin(turn)], pose[2])
    pen.polygon((outline * side).ravel().tolist(), "#6b7079")
    for eye in (-0.42, 0.42):
        dot(_on_face(eye, 0.25, pose)[0], "#26282c", 0.027)
    line(_on_face(np.linspace(-0.33, 0.33, 9), -0.5, pose), "#26282c", 0.018)
    nose = np.concatenate([_on_face(0.0, -0.12, moment) for moment in angles])
    line(nose, "white", 0.022)
    dot(nose[-1], "white", 0.03)
    for curve, colour in zip(shares.T, AXIS_COLOURS, strict=True):
        line(np.c_[np.linspace(0.06, 0.94, len(curve)), 0.83 - 0.14 * curve], colour, 0.018)
    return picture


def _on_face(across: Array | float, up: float, pose: Array) -> Array:
    """Where points of the face, in radians from its middle, appear in a pose."""
    across, height = np.atleast_1d(across) + pose[1], up + pose[0]
    return _on_page(np.c_[np.sin(across) * np.cos(height), np.full(len(across), np.sin(height))], pose[2])


def _on_page(points: Array, roll: float) -> Array:
    """From the head's unit circle, y up, to the picture, y down. A roll to the subject's right is anticlockwise."""
    turned = points * HEAD_RADII @ [[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]]
    return np.asarray(HEAD_CENTRE + turned * [1, -1])
