"""A judge of realism that shares no features with the yardstick: random convolutions of the raw velocities."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from kineme_backend.core.arrays import Array

WINDOW, TAPS, KERNELS = 60, 7, 48
DILATIONS = (1, 2, 4)


def _features(clips: Sequence[Array]) -> tuple[Array, Array]:
    """For each window of two seconds, how each kernel responds; and the clip that the window is from."""
    cuts = [(n, i) for n, clip in enumerate(clips) for i in range(0, len(clip) - WINDOW, WINDOW)]
    velocities = np.diff([clips[n][i : i + WINDOW + 1] for n, i in cuts], axis=1).astype(np.float32)
    rng, columns = np.random.default_rng(0), []
    for dilation in DILATIONS:
        patches = sliding_window_view(velocities, dilation * (TAPS - 1) + 1, axis=1)[..., ::dilation]
        # Differences of noise see the fine grain, in which smooth motion has little power.
        for order in range(3):
            kernels = np.diff(
                np.pad(rng.normal(size=(KERNELS, 3, TAPS - order)), ((0, 0), (0, 0), (order, order))), order
            )
            kernels *= rng.random((KERNELS, 3, 1)) ** 3
            responses = np.tensordot(patches, kernels.astype(np.float32), ([2, 3], [1, 2]))
            sizes = np.abs(responses) + 1e-3
            columns += [
                np.log(sizes).mean(axis=1),
                np.log(sizes.max(axis=1)),
                responses.mean(axis=1) / sizes.mean(axis=1),
            ]
            columns.append((responses > 0).mean(axis=1))
    return np.hstack(columns), np.array([n for n, _ in cuts])


def velocity_auc(generated: Sequence[Array], real: Sequence[Array]) -> float:
    """Of telling generated from real (n, 3) degrees at 30 frames a second, on held-out clips. 0.5 is chance."""
    (ours, our_clips), (theirs, their_clips) = _features(generated), _features(real)
    is_generated = np.r_[np.ones(len(ours)), np.zeros(len(theirs))]
    judge = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, max_iter=300))
    rows, groups = np.vstack([ours, theirs]), np.r_[our_clips, -1 - their_clips]
    scores = cross_val_predict(judge, rows, is_generated, groups=groups, cv=GroupKFold(4), method="decision_function")
    return float(roc_auc_score(is_generated, scores))
