"""A motion as a sequence of kinemes."""

from dataclasses import dataclass

import numpy as np

from ..core.arrays import Array
from ..spans import Span
from .settings import CodebookSettings


@dataclass(frozen=True, eq=False)
class KinemeSequence:
    """One entry for each window.

    ids: (n,) the most probable kineme, an index into `names`.
    confidences: (n,) its posterior probability.
    errors: (n,) the root mean square of what the bases fail to reconstruct of the window's description.
    starts: (n,) seconds on the motion's clock.
    piece_ends: (n,) when the stretch without gaps that holds the window ends.
    """

    ids: Array
    confidences: Array
    errors: Array
    starts: Array
    piece_ends: Array
    names: tuple[str, ...]
    settings: CodebookSettings

    def __len__(self) -> int:
        return len(self.ids)

    def pieces(self) -> list[Array]:
        """The ids, split where the motion has a long gap."""
        if not len(self) or self.piece_ends[0] == self.piece_ends[-1]:
            return [self.ids]
        return np.split(self.ids, np.flatnonzero(np.diff(self.piece_ends)) + 1)

    def histogram(self) -> Array:
        """(kinemes,) each kineme's share of the windows."""
        return np.bincount(self.ids, minlength=len(self.names)) / max(len(self), 1)

    def spans(self) -> list[Span]:
        """One span a window. Windows overlap, so each span is the time that is nearest to its window's middle."""
        follows = np.diff(self.piece_ends, prepend=np.nan) == 0
        starts = self.starts + follows * (self.settings.window - self.settings.hop) / 2 / self.settings.rate_hz
        ends = np.where(np.roll(follows, -1), np.roll(starts, -1), self.piece_ends)
        columns = (column.tolist() for column in (starts, ends, self.ids, self.confidences))
        return [Span(a, b, self.names[k], p, {"kineme": k}) for a, b, k, p in zip(*columns, strict=True)]
