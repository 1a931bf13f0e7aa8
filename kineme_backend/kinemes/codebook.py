"""A fitted codebook: from windows of motion to kinemes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array, softmax
from ..motion import HeadMotion
from ..storage.keys import Key, stored
from .projection import project
from .sequence import KinemeSequence
from .settings import CodebookSettings
from .windows import cut_windows, describe, feature_count

BLOCK = 2048
"""Windows worked on together: enough to spread numpy's overhead, and few enough to stay in the cache."""


@stored("Codebook")
@dataclass(frozen=True, eq=False)
class Codebook:
    """NMF bases, and a diagonal Gaussian mixture over their codes with one component for each kineme.

    waveforms: each kineme's degrees of pitch, yaw and roll at `settings.rate_hz`. In the `movement` recipe they are
        measured from the window's mean pose.
    rmse: the reconstruction error over the training windows.
    """

    settings: Annotated[CodebookSettings, Key("settings")]
    bases: Annotated[Array, Key("bases", "bases features")]
    weights: Annotated[Array, Key("weights", "kinemes")]
    means: Annotated[Array, Key("means", "kinemes bases")]
    variances: Annotated[Array, Key("variances", "kinemes bases")]
    waveforms: Annotated[Array, Key("waveforms", "kinemes window 3")]
    names: Annotated[tuple[str, ...], Key("names")]
    rmse: Annotated[float, Key("rmse")]

    def __post_init__(self) -> None:
        settings = self.settings
        if (
            self.bases.shape != (settings.bases, feature_count(settings))
            or self.waveforms.shape[:2] != (settings.kinemes, settings.window)
            or len(self.names) != settings.kinemes
        ):
            raise ValueError("the codebook's arrays do not fit its settings")
        if min(self.weights.min(), self.variances.min()) <= 0:
            raise ValueError("the codebook's weights and variances must be positive")

    def codes(self, windows: Array) -> Array:
        """(n, window, 3) degrees as (n, bases) non-negative codes."""
        return project(describe(windows, self.settings), self.bases)

    def posteriors(self, windows: Array) -> Array:
        """(n, window, 3) degrees as (n, kinemes) probabilities."""
        return self.posteriors_of_codes(self.codes(windows))

    def label(self, windows: Array) -> Array:
        """(n, window, 3) degrees as the (n,) most probable kinemes."""
        return np.asarray(self.posteriors(windows).argmax(axis=1))

    def posteriors_of_codes(self, codes: Array) -> Array:
        precisions = 1 / self.variances
        scores = codes @ (self.means * precisions).T - 0.5 * codes**2 @ precisions.T
        scores += np.log(self.weights) - 0.5 * (self.means**2 * precisions + np.log(self.variances)).sum(axis=1)
        return softmax(scores)

    def encode(self, motion: HeadMotion) -> KinemeSequence:
        """The motion's kinemes, none if it is shorter than a window."""
        return self.encode_all([motion])[0]

    def encode_all(self, motions: Sequence[HeadMotion]) -> list[KinemeSequence]:
        """The same as `encode` on each, and much faster for many short clips."""
        windows = cut_windows(motions, self.settings)
        count = len(windows.starts)
        ids, confidences, errors = np.empty(count, int), np.empty(count), np.empty(count)
        for first in range(0, count, BLOCK):
            block = slice(first, first + BLOCK)
            described = describe(windows.angles[block], self.settings)
            codes = project(described, self.bases)
            posteriors = self.posteriors_of_codes(codes)
            ids[block], confidences[block] = posteriors.argmax(axis=1), posteriors.max(axis=1)
            errors[block] = np.sqrt(np.mean((described - codes @ self.bases) ** 2, axis=1))
        ends = windows.counts.cumsum()
        return [
            KinemeSequence(
                ids[own],
                confidences[own],
                errors[own],
                windows.starts[own],
                windows.piece_ends[own],
                self.names,
                self.settings,
            )
            for own in map(slice, ends - windows.counts, ends)
        ]
