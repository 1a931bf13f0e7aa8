"""Discovering kinemes: NMF of the windows, then a Gaussian mixture of their codes (Samanta and Guha 2021)."""

import warnings
from collections.abc import Sequence

import numpy as np

from ..core.errors import KinemeError
from ..motion import HeadMotion
from .codebook import BLOCK, Codebook
from .names import name_kinemes
from .projection import project
from .settings import CodebookSettings
from .windows import PAPER_OFFSET_DEG, cut_windows, describe, feature_count

NMF_ROUNDS = 40
NMF_WINDOWS_A_BASIS = 150
VARIANCE_FLOOR = {"paper": 1e-4, "movement": 0.7}
"""As a share of the codes' mean variance. Codes of movement are often exactly 0, and without a high floor the
mixture would sort windows by those zeros and not by their shape."""


def fit_codebook(motions: Sequence[HeadMotion], settings: CodebookSettings | None = None) -> Codebook:
    """Learn kinemes from motions of any rate. The commonest kineme comes first."""
    from sklearn.decomposition import NMF
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    settings = settings or CodebookSettings()
    windows = cut_windows(motions, settings).angles
    _check_size(len(windows), settings)
    described = describe(windows, settings)
    if not np.ptp(described, axis=0).max() > 1e-6:
        raise KinemeError("the head does the same throughout these clips, so there are no kinemes to tell apart")
    sample = np.random.default_rng(settings.seed).permutation(len(described))[: NMF_WINDOWS_A_BASIS * settings.bases]
    with warnings.catch_warnings():
        # Further rounds move the bases without changing the kinemes.
        warnings.simplefilter("ignore", ConvergenceWarning)
        nmf = NMF(settings.bases, init="nndsvd", max_iter=NMF_ROUNDS, random_state=settings.seed)
        bases = nmf.fit(described[sample]).components_
        # At unit length, a distance between codes is about the distance between the windows.
        bases /= np.maximum(np.linalg.norm(bases, axis=1, keepdims=True), 1e-12)
        codes = np.concatenate([project(described[i : i + BLOCK], bases) for i in range(0, len(described), BLOCK)])
        floor = VARIANCE_FLOOR[settings.recipe] * codes.var(axis=0).mean() + 1e-9
        mixture = GaussianMixture(
            settings.kinemes, covariance_type="diag", reg_covar=floor, tol=1e-2, n_init=3, random_state=settings.seed
        )
        members = np.eye(settings.kinemes)[mixture.fit_predict(codes)].T

    order = np.argsort(-mixture.weights_, kind="stable")
    members = members[order] / np.maximum(members[order].sum(axis=1, keepdims=True), 1)
    means = mixture.means_[order]
    if settings.recipe == "paper":
        waveforms = (means @ bases).reshape(settings.kinemes, -1, settings.window)[:, :3].swapaxes(
            1, 2
        ) - PAPER_OFFSET_DEG
    else:
        waveforms = np.tensordot(members, windows, axes=1)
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
        name_kinemes(waveforms, speeds),
        float(np.sqrt(np.mean((described - codes @ bases) ** 2))),
    )


def _check_size(windows: int, settings: CodebookSettings) -> None:
    if settings.bases > feature_count(settings):
        raise KinemeError(f"windows of {settings.window} frames allow {feature_count(settings)} bases at most")
    if windows < (needed := max(settings.bases, settings.kinemes)):
        raise KinemeError(
            f"too little motion: {windows} windows of {settings.window_s:g} s, where {settings.kinemes} kinemes on "
            f"{settings.bases} bases need {needed}; add clips, or ask for fewer kinemes and bases"
        )
