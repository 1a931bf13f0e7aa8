"""Discovering kinemes: NMF of the windows, then a Gaussian mixture of their codes (Samanta and Guha 2021).

Only the paper's multiplicative updates start at random. Otherwise the kinemes depend neither on the seed nor on the
order of the clips.
"""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..motion import HeadMotion
from .codebook import BLOCK, Codebook
from .names import REPEATED, RESTLESS, name_kinemes
from .projection import project
from .repetition import typical_oscillation
from .settings import CodebookSettings
from .splitting import cluster_by_splitting
from .windows import PAPER_OFFSET_DEG, calmest_first, cut_windows, describe, feature_count, thinned

NMF_ROUNDS = 40
MULTIPLICATIVE_ROUNDS = 1000
WINDOWS_A_BASIS = {"paper": 150, "movement": 500}
"""The most that NMF sees. With fewer, which windows it happens to see decides some of the kinemes of movement."""
WINDOWS_A_KINEME = 1000
VARIANCE_FLOOR = {"paper": 1e-4, "movement": 0.7}
"""As a share of the codes' mean variance. Codes of movement are often exactly 0, and without a high floor the
mixture would sort windows by those zeros and not by their shape."""
FEWEST_REPEATED, RAREST_REPEATED = 3, 0.0005
"""The number of windows, and their share, from which repeated movement about an axis is worth a kineme."""


def fit_codebook(motions: Sequence[HeadMotion], settings: CodebookSettings | None = None) -> Codebook:
    """Learn kinemes from motions of any rate. The commonest kineme comes first."""
    settings = settings or CodebookSettings()
    return fit_to_windows(cut_windows(motions, settings).angles, settings)


def fit_to_windows(windows: Array, settings: CodebookSettings) -> Codebook:
    """As `fit_codebook`, from (n, window, 3) degrees."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    windows = calmest_first(windows)
    unseen = RESTLESS if settings.sees_repetition else REPEATED
    repeating = _repeating(describe(windows, settings), settings) if settings.sees_repetition else {}
    if settings.sees_repetition:
        # With no kineme to go to, repeated movement would outweigh the rest of its window and leave it "still".
        weights = tuple(float(weight * (axis in repeating)) for axis, weight in enumerate(settings.repetition_weights))
        settings = replace(settings, repetition_weights=weights)
    _check_size(len(windows), settings)
    described = describe(windows, settings)
    if not np.ptp(described, axis=0).max() > 1e-6:
        raise KinemeError("the head does the same throughout these clips, so there are no kinemes to tell apart")
    with warnings.catch_warnings():
        # Further rounds move the bases without changing the kinemes.
        warnings.simplefilter("ignore", ConvergenceWarning)
        bases = _fit_bases(described, list(repeating), settings)
        codes = np.concatenate([project(described[i : i + BLOCK], bases) for i in range(0, len(described), BLOCK)])
        floor = VARIANCE_FLOOR[settings.description] * codes.var(axis=0).mean() + 1e-9
        mixture = GaussianMixture(
            settings.kinemes, covariance_type="diag", reg_covar=floor, tol=1e-2, init_params="random", random_state=0
        )
        mixture.set_params(**_start(codes, list(repeating.values()), floor, settings))
        members = np.eye(settings.kinemes)[mixture.fit_predict(codes)].T

    order = np.argsort(-mixture.weights_, kind="stable")
    members = members[order] / np.maximum(members[order].sum(axis=1, keepdims=True), 1)
    means = mixture.means_[order]
    if settings.description == "paper":
        waveforms = (means @ bases).reshape(settings.kinemes, -1, settings.window)[:, :3].swapaxes(
            1, 2
        ) - PAPER_OFFSET_DEG
    else:
        waveforms = np.tensordot(members, windows, axes=1)
        for kineme, axis in enumerate(_repeated_axes(members @ described, settings)):
            if axis >= 0:
                waveforms[kineme] = typical_oscillation(windows[members[kineme] > 0], axis, settings.rate_hz)
        waveforms -= waveforms.mean(axis=1, keepdims=True)
    # Over a tenth of a second a tracker's jitter counts for little.
    lag = min(max(1, round(0.1 * settings.rate_hz)), settings.window - 1)
    speeds = members @ np.abs(windows[:, lag:] - windows[:, :-lag]).mean(axis=1) * settings.rate_hz / lag
    return Codebook(
        settings,
        bases,
        mixture.weights_[order],
        means,
        mixture.covariances_[order],
        waveforms,
        name_kinemes(waveforms, speeds, unseen),
        float(np.sqrt(np.mean((described - codes @ bases) ** 2))),
    )


def _repeated_axes(described: Array, settings: CodebookSettings) -> Array:
    """For each description, the axis whose repeated movement is most of it, or -1."""
    if not settings.sees_repetition:
        return np.full(len(described), -1)
    powers = described[:, -3:] ** 2
    return np.where(2 * powers.sum(axis=1) > np.einsum("ij,ij->i", described, described), powers.argmax(axis=1), -1)


def _repeating(described: Array, settings: CodebookSettings) -> dict[int, Array]:
    """Which windows repeat a movement about each axis that has enough of them, the commonest first."""
    axes = _repeated_axes(described, settings)
    counts = np.bincount(axes + 1, minlength=4)[1:]
    commonest = np.argsort(-counts, kind="stable")[: min(settings.bases - 1, settings.kinemes)]
    enough = max(FEWEST_REPEATED, RAREST_REPEATED * len(axes))
    # Rare movements may take a quarter of the kinemes at most.
    return {
        int(axis): axes == axis
        for rank, axis in enumerate(commonest)
        if counts[axis] >= enough and (rank < settings.kinemes // 4 or 2 * settings.kinemes * counts[axis] >= len(axes))
    }


def _fit_bases(described: Array, axes: list[int], settings: CodebookSettings) -> Array:
    """Repeated movement about each of the axes is a basis by itself, since NMF would pass over it where it is rare."""
    from sklearn.decomposition import NMF

    own = (np.arange(-described.shape[1], 0) == np.array(axes)[:, None] - 3).astype(float)
    if settings.recipe == "paper-multiplicative":
        # The paper's equation 5, on every window. The offset of 180 degrees would pass any test of convergence at once.
        nmf = NMF(settings.bases, solver="mu", init="random", tol=0, random_state=settings.seed)
        nmf.set_params(max_iter=MULTIPLICATIVE_ROUNDS).fit(described)
    else:
        sample = thinned(described, WINDOWS_A_BASIS[settings.description] * settings.bases)
        nmf = NMF(settings.bases - len(axes), init="nndsvd", max_iter=NMF_ROUNDS, random_state=0)
        nmf.fit(sample * (1 - own.sum(axis=0)))
    bases = np.vstack([nmf.components_, own])
    # At unit length, a distance between codes is about the distance between the windows.
    return np.asarray(bases / np.maximum(np.linalg.norm(bases, axis=1, keepdims=True), 1e-12))


def _start(codes: Array, groups: list[Array], floor: float, settings: CodebookSettings) -> dict[str, Any]:
    """The mixture's start: a component for each group of windows that k-means might miss, and k-means for the rest."""
    rare = [group for group in groups if group.mean() < 2 / settings.kinemes]
    others = codes[~np.any(rare, axis=0)] if rare else codes
    if not len(rare) < settings.kinemes <= len(others):
        rare, others = [], codes
    others = thinned(others, WINDOWS_A_KINEME * settings.kinemes)
    labels = cluster_by_splitting(others, settings.kinemes - len(rare))
    parts = [others[labels == k] for k in range(settings.kinemes - len(rare))] + [codes[group] for group in rare]
    # Identical windows can leave a cluster empty.
    parts = [part if len(part) else others[:1] for part in parts]
    sizes = np.array([len(part) for part in parts])
    return {
        "weights_init": sizes / sizes.sum(),
        "means_init": np.array([part.mean(axis=0) for part in parts]),
        "precisions_init": 1 / (np.array([part.var(axis=0) for part in parts]) + floor),
    }


def _check_size(windows: int, settings: CodebookSettings) -> None:
    if settings.bases > feature_count(settings):
        raise KinemeError(f"windows of {settings.window} frames allow {feature_count(settings)} bases at most")
    if windows < (needed := max(settings.bases, settings.kinemes)):
        raise KinemeError(
            f"too little motion: {windows} windows of {settings.window_s:g} s, where {settings.kinemes} kinemes on "
            f"{settings.bases} bases need {needed}; add clips, or ask for fewer kinemes and bases"
        )
