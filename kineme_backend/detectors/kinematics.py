"""Velocity, acceleration and jerk as Jongejan, Paggio and Navarretta (2017) measure them."""

from math import factorial

import numpy as np

from ..core.arrays import Array
from ..core.signals import filtered
from ..motion import HeadMotion
from ..spans import Span
from .signals import RATE_HZ, Piece, even_pieces

WINDOWS = {"velocity": 7, "acceleration": 14, "jerk": 21}
"""The frames, at 25 a second, over which a line, a parabola and a cubic are fitted."""


def derivatives(piece: Piece) -> Array:
    """(n, 3, axes): the first three derivatives against time in seconds, of the piece's degrees or pixels."""
    found = []
    for order, frames in enumerate(WINDOWS.values(), 1):
        fit = np.linalg.pinv(np.vander(np.arange(frames) / RATE_HZ, order + 1))
        found.append(filtered(piece.values, factorial(order) * fit[0]))
    return np.stack(found, axis=1)


def kinematic_tracks(motion: HeadMotion) -> dict[str, list[Span]]:
    """A span a frame for each derivative of the face's place, or of yaw and pitch where that is not known.

    `extra` holds the magnitude, and the direction on a clock face: 12 is up and 3 is to the picture's right.
    """
    tracks: dict[str, list[Span]] = {name: [] for name in WINDOWS}
    for piece in even_pieces(motion, "picture"):
        for name, (right, up) in zip(WINDOWS, derivatives(piece).transpose(1, 2, 0), strict=True):
            sizes = np.hypot(right, up).round(2).tolist()
            hours = ((np.rint(np.arctan2(right, up) * 6 / np.pi).astype(int) - 1) % 12 + 1).tolist()
            tracks[name] += [
                Span(piece.time_of(n), piece.time_of(n + 1), "", extra={"magnitude": sizes[n], "direction": hours[n]})
                for n in range(len(sizes) - 1)
            ]
    return tracks
