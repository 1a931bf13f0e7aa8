"""What the detectors look at: even, gapless pieces of a motion, and the filters that they share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..cleaning import pieces
from ..core.arrays import Array
from ..core.signals import smooth
from ..corpus import HEAD_SIZE
from ..motion import HeadMotion

RATE_HZ = 25
LEAST_FRAMES = 5
ACROSS, UP, ROLL = range(3)
Space = Literal["angles", "picture"]
AXES = {"angles": 3, "picture": 2}


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch with nothing missing.

    values: at `RATE_HZ`; (n, 3) degrees of yaw, pitch and roll, or (n, 2) pixels to the right and up.
    noise: the variance of a sample's error, as far as it shows in changes that are too quick for a head.
    head_size: in the pixels of `values`, if it is known.
    """

    start_s: float
    end_s: float
    values: Array
    noise: float = 0.0
    head_size: float | None = None

    @property
    def times(self) -> Array:
        return self.start_s + np.arange(len(self.values)) / RATE_HZ

    def time_of(self, frame: int) -> float:
        return min(self.start_s + int(frame) / RATE_HZ, self.end_s)


def space_of(motions: Iterable[HeadMotion]) -> Space:
    return "angles" if all(motion.has_angles for motion in motions) else "picture"


def even_pieces(motion: HeadMotion, space: Space) -> list[Piece]:
    """The stretches between long gaps. In the picture, yaw and pitch stand in for a position that is not known."""
    found = []
    for piece in pieces(motion):
        count = int(piece.duration_s * RATE_HZ + 0.05) + 1
        if count < LEAST_FRAMES:
            continue
        if space == "picture" and piece.position is not None and np.isfinite(piece.position).all():
            values, size = piece.position * [1, -1], float(motion.source.details.get(HEAD_SIZE, 0)) or None
        else:
            values, size = piece.angles[:, [1, 0, 2] if space == "angles" else [1, 0]], None
        # Averaging first keeps a fast tracker's noise from folding into the band of nods.
        if (excess := piece.rate_hz / RATE_HZ) > 1.5:
            values = smooth(values, 0.3 * min(excess, len(values)))
        times = piece.times[0] + np.arange(count) / RATE_HZ
        even = np.column_stack([np.interp(times, piece.times, column) for column in values.T])
        # A fourth difference of white noise has 70 times its variance. Interpolating would hide part of it.
        quick = np.diff(even if excess > 1.5 else values, 4, axis=0)
        noise = float((quick**2).sum() / (70 * quick.size or 1))
        found.append(Piece(float(piece.times[0]), float(piece.times[-1]), even, noise, size))
    return found


def slope(values: Array, frames: float) -> Array:
    """The smoothed change from frame to frame."""
    return np.asarray(np.gradient(smooth(values, frames), axis=0))


def highest(values: Array, reach: int) -> Array:
    """The largest value within `reach` frames of each frame."""
    held = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="edge")
    return np.asarray(np.lib.stride_tricks.sliding_window_view(held, 2 * reach + 1, axis=0).max(axis=-1))
