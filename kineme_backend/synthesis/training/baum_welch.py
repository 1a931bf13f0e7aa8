"""hmmlearn's Baum-Welch, with states that emit both a kineme and a Gaussian vector."""

import logging
from typing import Any

import numpy as np
from hmmlearn.base import BaseHMM

from ...core.arrays import Array

ROUNDS = 15
PSEUDO_COUNT = 0.2
PRIOR_HOPS = 30
"""A state's covariance leans on that of all states as if on this many hops."""


class JointHmm(BaseHMM):  # type: ignore[misc]
    """An observation is a kineme's number followed by the vector."""

    def __init__(self, n_components: int, kinemes: int) -> None:
        prior = 1 + PSEUDO_COUNT
        super().__init__(n_components, prior, prior, n_iter=ROUNDS, init_params="", implementation="log", tol=1.0)
        self.kinemes = kinemes

    def fit_from(self, guesses: Array, observations: Array, lengths: list[int]) -> "JointHmm":
        """Starting from a guess at each observation's state."""
        # With priors the likelihood may dip, which needs no warning.
        logging.getLogger("hmmlearn").setLevel(logging.CRITICAL)
        self.startprob_ = np.full(self.n_components, 1 / self.n_components)
        self.transmat_ = 0.7 * np.eye(self.n_components) + 0.3 / self.n_components
        self._fit_emissions(observations, np.eye(self.n_components)[guesses])
        self.fit(observations, lengths)
        return self

    def _fit_emissions(self, observations: Array, posteriors: Array) -> None:
        kinemes, vectors, hops = observations[:, 0].astype(int), observations[:, 1:], posteriors.sum(axis=0) + 1e-6
        counts = posteriors.T @ np.eye(self.kinemes)[kinemes] + PSEUDO_COUNT
        self.emissionprob_ = counts / counts.sum(axis=1, keepdims=True)
        self.means_ = (posteriors.T @ vectors + 1e-6 * vectors.mean(axis=0)) / hops[:, None]
        errors = vectors - self.means_[:, None]
        scatters = (errors * posteriors.T[..., None]).swapaxes(1, 2) @ errors
        pooled = scatters.sum(axis=0) / len(vectors) + 1e-4 * np.eye(vectors.shape[1])
        self.covars_ = (scatters + PRIOR_HOPS * pooled) / (hops + PRIOR_HOPS)[:, None, None]
        self._whitening = np.linalg.inv(np.linalg.cholesky(self.covars_)).swapaxes(1, 2)
        self._constants = np.log(self._whitening.diagonal(axis1=1, axis2=2)).sum(axis=1)

    def _compute_log_likelihood(self, X: Array) -> Array:
        distances = np.square((X[:, 1:] - self.means_[:, None]) @ self._whitening).sum(axis=2)
        return np.asarray((np.log(self.emissionprob_[:, X[:, 0].astype(int)]) - 0.5 * distances).T + self._constants)

    def _get_n_fit_scalars_per_param(self) -> dict[str, int]:
        return dict.fromkeys(self.params, 0)

    def _initialize_sufficient_statistics(self) -> dict[str, Any]:
        return dict(super()._initialize_sufficient_statistics()) | {"observations": [], "posteriors": []}

    def _accumulate_sufficient_statistics(
        self, stats: Any, X: Array, lattice: Array, posteriors: Array, *rest: Any
    ) -> None:
        super()._accumulate_sufficient_statistics(stats, X, lattice, posteriors, *rest)
        stats["observations"].append(X)
        stats["posteriors"].append(posteriors)

    def _do_mstep(self, stats: Any) -> None:
        # Each clip's end leads on to any clip's start. A long take then has each state as often as the clips did.
        ends = sum(posteriors[-1] for posteriors in stats["posteriors"])
        stats["trans"] += np.outer(ends, stats["start"]) / len(stats["posteriors"])
        super()._do_mstep(stats)
        self._fit_emissions(np.concatenate(stats["observations"]), np.concatenate(stats["posteriors"]))
