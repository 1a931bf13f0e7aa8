"""Scores of the candidates for a hop, in log odds."""

import numpy as np

from ...core.arrays import Array
from ...kinemes.codebook import Codebook
from ...kinemes.windows import describe
from .history import SPEEDS
from .parameters import Generator

HARSH = 6.0
"""A candidate with this many times the ceiling's squared jerk begins to lose out."""
TOO_FAST = 3.0
"""So does one this many standard deviations above the recorded speeds: a small corpus can teach a runaway."""
TOO_FAR = 0.23
"""And one that ends this share beyond the recorded reach."""


class Scorer:
    def __init__(self, codebook: Codebook, generator: Generator) -> None:
        self.codebook, hop = codebook, codebook.settings.hop
        # The standardising is folded into the critic's first layer.
        self.critic, centre, scale = generator.critic, np.tile(generator.centre, 2), np.tile(generator.scale, 2)
        self.weights = (self.critic.first[:-1] / scale[:, None]).astype(np.float32)
        self.bias = (self.critic.first[-1] - centre @ self.weights).astype(np.float32)
        self.inverse = np.linalg.pinv(codebook.bases, 1e-3)
        precisions = 1 / codebook.variances
        self.linear, self.square = (codebook.means * precisions).T.copy(), -0.5 * precisions.T.copy()
        self.priors = np.log(codebook.weights) - 0.5 * (codebook.means**2 * precisions - np.log(precisions)).sum(axis=1)
        frames, fastest = np.eye(hop + 3), np.exp((generator.centre + TOO_FAST * generator.scale)[SPEEDS].max())
        self.changes = np.kron(np.hstack([np.diff(frames, 3), np.diff(frames[:, 2:])]), np.eye(3))
        self.harshness = np.r_[np.tile(1 / (HARSH * generator.ceiling**2), hop), np.full(3 * hop, 1 / fastest)] / hop

    def realism(self, first: Array, last: Array) -> Array:
        """(rows,) the critic's log odds, from the (rows, 1, FEATURES) features at a hop's first step and its last."""
        entry = np.concatenate([first, last], axis=2) @ self.weights + self.bias
        return self.critic.forward(entry)[1].ravel()

    def recognition(self, windows: Array, kinemes: Array) -> Array:
        """The log posterior of each plan's kineme in its (plans, candidates, window, 3) degrees.

        It takes less work a call than the codebook does.
        """
        codebook, flat = self.codebook, windows.reshape(-1, *windows.shape[2:])
        if codebook.settings.recipe != "movement":
            codes = codebook.codes(flat)
        else:
            # Bases of movement barely overlap, so clipping can stand in for the slow exact projection.
            codes = np.maximum(describe(flat, codebook.settings).dot(self.inverse), 0.0)
        scores = (codes.dot(self.linear) + (codes * codes).dot(self.square) + self.priors).reshape(
            *windows.shape[:2], -1
        )
        own = scores[np.arange(len(scores)), :, kinemes]
        return np.asarray(np.maximum(own - np.logaddexp.reduce(scores, axis=2), -20.0))

    def likeness(self, windows: Array, kinemes: Array) -> Array:
        """The cosine of each window with its kineme's waveform, which is near 0 if either hardly moves."""
        pair = [x - x.mean(axis=2, keepdims=True) for x in (windows, self.codebook.waveforms[kinemes, None])]
        powers = [(x**2).sum(axis=(2, 3)) + windows.shape[2] for x in pair]
        return np.asarray((pair[0] * pair[1]).sum(axis=(2, 3)) / np.sqrt(powers[0] * powers[1]))

    def strain(self, hops: Array, reach: Array) -> Array:
        """Of (plans, candidates, 3 + hop, 3) degrees, by how harsh or fast they are and how far out they end."""
        harsh = np.square(hops.reshape(*hops.shape[:2], -1) @ self.changes) @ self.harshness
        far = np.square(np.maximum(np.abs(hops[:, :, -1]) / reach - 1, 0.0)).sum(axis=2)
        return np.asarray(harsh**2 + far / TOO_FAR**2)
