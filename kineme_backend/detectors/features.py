"""What the trained detector knows about a frame: the motion around it, at scales from a frame to several seconds."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..core.arrays import Array
from ..core.signals import smooth
from .signals import UP, Piece, highest, slope

FLOOR = 0.01


def frame_features(pieces: Sequence[Piece], gain: float, *, mirrored: bool) -> Array:
    """(frames of all the pieces, features), of the values times `gain` and, if `mirrored`, left for right."""
    signs = np.where(np.arange(pieces[0].values.shape[1]) == UP, 1, -1 if mirrored else 1)
    usual = np.median(np.concatenate([piece.values for piece in pieces]), axis=0)
    series = [(piece.values - usual) * signs * gain for piece in pieces]
    local, levels = (
        np.concatenate([np.column_stack([column.astype(np.float32) for column in kind(values)]) for values in series])
        for kind in (_local, _levels)
    )
    return np.column_stack([local, levels - levels.mean(axis=0)])


def _local(values: Array) -> Iterator[Array]:
    # The shape of the path.
    for frames in 1.5, 3, 6:
        yield from _around(np.arcsinh(5 * slope(values, frames)), [round(step * frames) for step in (-4, -2, 0, 2, 4)])
    for frames in 4, 12, 50:
        yield np.arcsinh(2 * (values - smooth(values, frames)))
    yield np.arcsinh(values / 2)
    # The energy in each octave, on each axis, before, at and after the frame.
    velocity = slope(values, 1.2)
    for band in *-np.diff([values, *(smooth(values, frames) for frames in (1, 2, 4, 8))], axis=0), velocity:
        near, wide, around, far = (_level(band, frames) for frames in (3, 8, 25, 100))
        yield from _around(near, [-14, -7, 0, 7, 14])
        yield from (wide, around, far, np.diff(near), np.diff(wide))
    # Travel that goes nowhere is a nod or a shake. Travel away from the posture starts a movement.
    for frames in 4, 8, 16:
        yield np.log(smooth(abs(velocity), frames) - abs(smooth(velocity, frames)) + FLOOR)
    for frames in 25, 100:
        yield np.arcsinh(5 * smooth((values - smooth(values, frames)) * velocity, 3))
    for reach in 5, 12, 25:
        yield np.log((highest(values, reach) + highest(-values, reach)) / 5 + FLOOR)
    speed = _level(np.linalg.norm(slope(values, 2), axis=1), 2)
    yield from _around(speed, [-30, -20, -12, -8, -4, 0, 4, 8, 12, 20, 30])
    # A tracker that snaps to whole pixels shows the smallest nods only in what is left over.
    fine = _fine_steps(values)
    for frames in 2, 4:
        drift = smooth(fine, frames) / (smooth(abs(fine), 50) + FLOOR / 10)
        yield from _around(np.arcsinh(2 * drift), [-2 * frames, 0, 2 * frames])


def _levels(values: Array) -> Iterator[Array]:
    """These count against their mean in the take, since people and cameras differ."""
    fine = _fine_steps(values)
    for band in fine, smooth(fine, 1.5), smooth(fine, 3):
        yield from _around(_level(10 * band, 3), [-10, 0, 10])
        yield _level(10 * band, 8)
    for frames in 1, 2, 4:
        level = _level(frames * np.gradient(slope(values, frames), axis=0), 4)
        yield from (level, slope(level, 4), slope(level, 8), np.gradient(slope(level, 8), axis=0))


def _fine_steps(values: Array) -> Array:
    steps = np.diff(values, axis=0, prepend=values[:1])
    return np.asarray(steps - steps.round())


def _level(band: Array, frames: float) -> Array:
    return np.asarray(np.log(smooth(abs(band), frames) + FLOOR))


def _around(values: Array, offsets: Sequence[int]) -> Iterator[Array]:
    return (values.take(np.arange(len(values)) + offset, axis=0, mode="clip") for offset in offsets)
