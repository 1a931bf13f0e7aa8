"""One animated property over time, played as the glTF specification says."""

from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array

JUMP_S = 0.001
"""Two keys cannot share a time, so a clip that does not end as it began takes this long to start again."""


@dataclass(frozen=True, eq=False)
class Curve:
    """
    times: (n,) seconds.
    values: (n, k). A rotation is x, y, z, w, as the file has it.
    tangents: (n, 2, k) change a second into and out of each key, if it is a cubic spline.
    """

    times: Array
    values: Array
    is_rotation: bool = False
    is_stepped: bool = False
    tangents: Array | None = None

    @property
    def is_constant(self) -> bool:
        return not (np.ptp(self.values, axis=0).any() or (self.tangents is not None and self.tangents.any()))

    def at(self, times: Array) -> Array:
        """(m, k). Before the first key and after the last, their values hold."""
        # A key's time has single precision, and may lie just after the frame that it is meant for.
        slack = 1e-6 + 2e-7 * np.abs(times) if self.is_stepped else 0
        before = np.maximum(np.searchsorted(self.times, times + slack, "right") - 1, 0)
        after = np.minimum(before + 1, len(self.times) - 1)
        first, second = self.values[before], self.values[after]
        if self.is_stepped:
            return np.asarray(first)
        length = (self.times[after] - self.times[before])[:, None]
        part = np.clip((times - self.times[before])[:, None] / np.maximum(length, 1e-12), 0, 1)
        if self.tangents is None:
            return _slerp(first, second, part) if self.is_rotation else first + part * (second - first)
        bend = (1 - part) * self.tangents[before, 1] - part * self.tangents[after, 0]
        values = first + part**2 * (3 - 2 * part) * (second - first) + length * part * (1 - part) * bend
        return quat.normalised(values) if self.is_rotation else np.asarray(values)

    def without_tangents(self, rate_hz: float) -> "Curve":
        """A spline as straight lines, with keys at this rate as well as its own."""
        if self.tangents is None:
            return self
        frames = np.arange(ceil(self.times[0] * rate_hz), self.times[-1] * rate_hz) / rate_hz
        nearest = self.times[np.interp(frames, self.times, np.arange(len(self.times))).round().astype(int)]
        times = np.union1d(self.times, frames[np.abs(frames - nearest) > JUMP_S])
        return Curve(times, self.at(times), self.is_rotation)

    def cycled(self, start: float, end: float, until: float) -> "Curve":
        """Played to `end`, and then from `start` to `end` again and again. It must have no tangents."""
        once, again = self._between(min(start, self.times[0]), end), self._between(start + JUMP_S, end)
        opening, closing = self.at(np.array([start, end]))
        same = np.allclose(opening, closing, atol=1e-5) or (
            self.is_rotation and np.allclose(opening, -closing, atol=1e-5)
        )
        repeats = np.arange(1, ceil((until - start) / (end - start)))
        times = (again.times[int(same) :] + (end - start) * repeats[:, None]).ravel()
        values = np.tile(again.values[int(same) :], (len(repeats), 1))
        whole = replace(self, times=np.r_[once.times, times], values=np.r_[once.values, values])
        return whole._between(whole.times[0], until)

    def _between(self, start: float, end: float) -> "Curve":
        """With keys on both of these times, and none outside them."""
        inside = (self.times > start + JUMP_S / 2) & (self.times < end - JUMP_S / 2)
        first, last = self.at(np.array([start, end]))
        return replace(
            self, times=np.r_[start, self.times[inside], end], values=np.vstack([first, self.values[inside], last])
        )


def _slerp(first: Array, second: Array, part: Array) -> Array:
    first, second = quat.normalised(first), quat.normalised(second)
    cosine = (first * second).sum(axis=1, keepdims=True)
    # Written with sinc, the weights need no special case for two rotations that are the same.
    angle = np.arccos(np.minimum(np.abs(cosine), 1)) / np.pi
    leaving, arriving = ((share * np.sinc(share * angle)) for share in (1 - part, part))
    return quat.normalised(leaving * first + np.copysign(arriving, cosine) * second)
