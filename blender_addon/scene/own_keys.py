"""The keys that Kineme sets, before any edit by hand. A note replaces only those on the frames that it changes.

Simplified keys are the rows of an (m, 1 + 2k) array: the frame, k values and k slopes. A cubic joins each to the next.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kineme_backend.core.arrays import Array, runs

from .curves import Channel
from .keys import FRAME, SAME_VALUE, make_keys

NEAR = 6
"""Changed frames that are no further apart than this count as one stretch."""
Error = Callable[[Array], Array]
"""From (n, k) values to (n,) shares of the error that is allowed."""


def keys_at(keys: Array, frames: Array) -> Array:
    """Simplified keys on other frames, which lie on the same curves."""
    known, values, slopes = keys[:, 0], keys[:, 1 : 1 + keys.shape[1] // 2], keys[:, 1 + keys.shape[1] // 2 :]
    before = np.searchsorted(known[1:-1], frames, "right")
    length = (known[before + 1] - known[before])[:, None]
    t = np.clip((frames - known[before])[:, None] / length, 0, 1)
    rise, leaving, arriving = values[before + 1] - values[before], slopes[before], slopes[before + 1]
    value = values[before] + rise * t**2 * (3 - 2 * t) + length * t * (1 - t) * (leaving * (1 - t) - arriving * t)
    slope = 6 * t * (1 - t) * rise / length + leaving * (1 - t) * (1 - 3 * t) + arriving * t * (3 * t - 2)
    return np.column_stack([frames, value, slope])


def key_each(frames: Array, values: Array) -> Array:
    """A simplified key on every one of these frames."""
    return np.column_stack([frames, values, np.gradient(values, frames, axis=0)])


def fewest(keys: Array, error: Error) -> Array:
    """Few of these keys, with the first and the last. One is added to each segment that strays, until none does.

    The backend's `reduce_keys` finds fewer, but it cannot keep to given ends, and takes too long for a live edit.
    """
    rows = np.array([0, len(keys) - 1])
    while True:
        errors = error(keys_at(keys[rows], keys[:, 0])[:, 1 : 1 + keys.shape[1] // 2])
        errors[rows] = 0
        further = []
        for first, last in pairwise(rows.tolist()):
            if errors[worst := first + int(errors[first:last].argmax())] > 1:
                further.append(min(max(worst, first + (last - first) // 4), last - (last - first) // 4))
        if not further:
            return np.asarray(keys[rows])
        rows = np.sort(np.append(rows, further))


def stretches(mask: Array, near: int) -> list[tuple[int, int]]:
    """The start and the stop of each run of true values, joined across gaps of up to `near`."""
    starts, stops = runs(mask)
    apart = starts[1:] - stops[:-1] > near
    return list(zip([*starts[:1], *starts[1:][apart]], [*stops[:-1][apart], *stops[-1:]], strict=True))


def _widened(mask: Array) -> Array:
    return np.asarray(mask | np.r_[mask[1:], False] | np.r_[False, mask[:-1]])


@dataclass(frozen=True, eq=False)
class Part:
    """The curves of the neck and head, or those of the eyes, on consecutive frames of the action from `first`.

    plain, solved: (n, k) values on every frame, without the notes and with them.
    plain_keys, keys: the simplified keys of those, with frames counted from `first`; None if every frame has a key.
    """

    channels: tuple[Channel, ...]
    first: int
    plain: Array
    solved: Array
    plain_keys: Array | None = None
    keys: Array | None = None

    @property
    def frames(self) -> Array:
        return self.first + np.arange(len(self.solved), dtype=float)

    def curve(self, column: int, low: float = -np.inf, high: float = np.inf, cuts: Sequence[float] = ()) -> Array:
        """One channel's keys from the frame `low` to `high`, with further ones at `cuts` that keep its shape."""
        further = np.array(cuts, float) - self.first
        if self.keys is None:
            start, stop = np.clip([np.ceil(low - self.first), np.floor(high - self.first) + 1], 0, len(self.solved))
            rows = np.union1d(np.arange(start, stop), further)
            before = rows.clip(0, len(self.solved) - 1).astype(int)
            values = self.solved[:, column]
            rise = values[np.minimum(before + 1, len(values) - 1)] - values[before]
            keys = make_keys(self.first + rows, values[before] + (rows - before).clip(0, 1) * rise)
        else:
            start, stop = np.searchsorted(self.keys[:, 0], [low - self.first, high - self.first])
            own = self.keys[max(start - 2, 0) : stop + 2, [0, 1 + column, 1 + column + len(self.channels)]]
            rows, values, slopes = (keys_at(own, np.union1d(own[:, 0], further)) if len(cuts) else own).T
            keys = make_keys(self.first + rows, values, slopes)
        return np.asarray(keys[(low <= keys[:, FRAME]) & (keys[:, FRAME] <= high)])

    def _noted(self) -> Array:
        noted = np.zeros(len(self.solved), bool)
        for start, stop in stretches((np.abs(self.solved - self.plain) > SAME_VALUE).any(axis=1), NEAR):
            noted[start:stop] = True
        return noted

    def revised(self, rows: slice, values: Array, error_on: Callable[[slice, Array], Error]) -> "Part":
        """With new values in some rows, of which the `NEAR` + 2 at each end are as they were.

        `error_on` is given some of those rows and their values. Where no note acts, the plain keys come back.
        """
        solved = self.solved.copy()
        solved[rows] = values
        part = replace(self, solved=solved)
        if self.keys is None or self.plain_keys is None:
            return part
        noted = part._noted()
        fresh = noted & _widened((solved != self.solved).any(axis=1) | (noted != self._noted()))

        def kept(keys: Array, where: Array, beside: Array) -> Array:
            keyed = _widened(beside)
            keyed[keys[:, 0].astype(int)] = True
            return keys_at(keys, np.flatnonzero(keyed & where))

        found = np.r_[kept(self.plain_keys, ~noted, noted), kept(self.keys, noted & ~fresh, fresh)]
        pieces = [found]
        for start, stop in zip(*runs(fresh), strict=True):
            span = slice(max(start - 1, 0), min(stop + 1, len(solved)))
            each = key_each(np.arange(span.start, span.stop, dtype=float), solved[span].astype(float))
            # The keys on either side lie on the old curves, which therefore stay as they are outside.
            for end in (0, -1):
                if not fresh[int(each[end, 0])]:
                    each[end] = found[found[:, 0] == each[end, 0]][0]
            pieces.append(fewest(each, error_on(span, solved[span])))
        keys = np.concatenate(pieces)
        return replace(part, keys=keys[np.unique(keys[:, 0], return_index=True)[1]])
