"""Known motion, and videos put together from its render."""

from fractions import Fraction

import av
import numpy as np

FPS = 25
SIZE = 256
TIMES = np.arange(100) / FPS
SWEEP = slice(0, 75)
QUICK = slice(75, 100)
ANGLES = np.zeros((100, 3))
ANGLES[SWEEP] = [12, 25, 14] * np.sin(2 * np.pi * TIMES[SWEEP, None] / [1.5, 3, 2])
ANGLES[QUICK, 0] = -5 * np.sin(2 * np.pi * 3 * TIMES[QUICK])

STORED_FOR = {
    (1, 0, 0, 1): lambda shown: shown,
    (0, 1, -1, 0): np.rot90,
    (-1, 0, 0, -1): lambda shown: np.rot90(shown, 2),
    (0, -1, 1, 0): lambda shown: np.rot90(shown, 3),
    (-1, 0, 0, 1): np.fliplr,
    (1, 0, 0, -1): np.flipud,
    (0, 1, 1, 0): lambda shown: shown.swapaxes(0, 1),
    (0, -1, -1, 0): lambda shown: np.rot90(shown, 2).swapaxes(0, 1),
}
"""For each display matrix, the picture that a file must hold for a player to show this one."""


def encode(pictures, path, times=None, aspect=None):
    """H.264, with each frame at its own time."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "ultrafast", "crf": "16"})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        stream.codec_context.time_base = stream.time_base = Fraction(1, 1000)
        if aspect:
            stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        for number, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts = round(1000 * (number / FPS if times is None else times[number]))
            frame.time_base = stream.codec_context.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def tag_display(path, a, b, c, d):
    """Tell players to show an MP4's pixel x, y at ax + cy, bx + dy: by its track header's matrix (ISO 14496-12)."""
    data = bytearray(path.read_bytes())
    matrix = data.rindex(b"tkhd") + 44
    data[matrix : matrix + 36] = (np.array([a, b, 0, c, d, 0, 0, 0, 1 << 14]) << 16).astype(">i4").tobytes()
    path.write_bytes(data)


def stage(size, *placed):
    """Pictures, each with the x and y of its top left corner, on the colour of the render's background."""
    canvas = np.full((size[1], size[0], 3), 200, np.uint8)
    for picture, x, y in placed:
        canvas[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return canvas


def stranger(picture):
    """Darker, and in the mirror."""
    return (picture[:, ::-1] * [0.5, 0.5, 0.6]).astype(np.uint8)


def mean_errors(angles, truth):
    """On each axis, offset aside."""
    errors = angles - truth
    return abs(errors - errors.mean(axis=0)).mean(axis=0)
