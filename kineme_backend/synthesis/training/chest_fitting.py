"""Learning how the chest moves with the head.

Only changes of the angles are used, so their zero, and a mean that was taken out of each clip, do no harm.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import nnls

from ...cleaning import pieces
from ...core.arrays import Array, runs
from ...motion import HeadMotion
from ..chest import BANDS_S, REACH_S, Chest, activity, leaning, steps_of
from ..ticks import RATE_HZ, count

LEAST_S = 30.0
"""Of takes with a chest that moves."""
RIDGE, QUICK = 0.01, 4
"""The response is fitted to the changes over this many ticks."""
LAGS = (2, 3, 4, 6, 9, 13, 20, 30, 45, 65, 90)
"""Ticks over which the sway's changes are compared with the recorded ones."""
MIRROR = np.array([1, -1, -1])

Pair = tuple[Array, Array]
"""(ticks, 3) degrees of a head and of its chest."""


def fit_chest(motions: Sequence[HeadMotion]) -> Chest | None:
    """From those of the takes that have a chest, and their mirror images. None if there is too little of that."""
    pairs = pairs_of(motions)
    if sum(len(head) for head, _ in pairs) < count(LEAST_S):
        return None
    linear = _linear(pairs + [(head * MIRROR, chest * MIRROR) for head, chest in pairs])
    sways = [chest - linear.responding(head) - linear.balance * leaning(head) for head, chest in pairs]
    powers = [np.array([activity(head, width_s) ** 2 for width_s in BANDS_S]) for head, _ in pairs]
    steps = np.vstack([np.diff(sway, axis=0) for sway in sways])
    moments = steps.T @ steps * (np.outer(MIRROR, MIRROR) > 0)
    moments += 1e-6 * moments.trace() * np.eye(3)
    mixing = np.linalg.cholesky(moments / np.sqrt(np.outer(moments.diagonal(), moments.diagonal()))).T
    return replace(linear, sizes=_sizes(sways, powers), mixing=mixing)


def pairs_of(motions: Sequence[HeadMotion]) -> list[Pair]:
    """The stretches of a second or more in which both are known, and both move."""
    pairs = []
    for piece in (piece for motion in motions if motion.chest is not None for piece in pieces(motion)):
        even = piece.resample(RATE_HZ)
        chest = np.unwrap(np.nan_to_num(np.asarray(even.chest)), period=360, axis=0)
        for first, last in zip(*runs(np.isfinite(np.asarray(even.chest)).all(axis=1)), strict=True):
            pair = even.angles[first:last] - np.median(even.angles, axis=0), chest[first:last]
            if last - first >= RATE_HZ and all(np.ptp(angles, axis=0).max() > 0.01 for angles in pair):
                pairs.append(pair)
    return pairs


def _linear(pairs: list[Pair]) -> Chest:
    """Without sway. The balance comes from changes over a second, and the response from quick ones in what is left.

    The response is a ridge regression, with a prior that fades toward the ends of the filter.
    """
    leans, chests = (_changes(side, RATE_HZ - 1) for side in ([leaning(h) for h, _ in pairs], [c for _, c in pairs]))
    balance = np.clip((leans * chests).sum(axis=0) / ((leans**2).sum(axis=0) + 1), -1, 1)
    reach = count(REACH_S)
    prior = np.tile(np.hanning(2 * reach + 3)[1:-1], 3)
    moments, products = np.zeros((len(prior), len(prior))), np.zeros((len(prior), 3))
    for head, chest in pairs:
        steps = np.pad(steps_of(head), ((reach, reach), (0, 0)))
        windows = sliding_window_view(steps, 2 * reach + 1, axis=0).reshape(len(head), -1)
        inputs = _changes([windows], QUICK) * prior
        moments += inputs.T @ inputs
        products += inputs.T @ _changes([chest - balance * leaning(head)], QUICK)
    weights = np.linalg.solve(moments + RIDGE * moments.diagonal().max() * np.eye(len(prior)), products)
    return Chest((weights.T * prior).reshape(3, 3, -1), balance, np.zeros((len(BANDS_S), 3)), np.eye(3))


def _changes(sways: list[Array], lag: int) -> Array:
    return np.vstack([sway[lag:] - sway[:-lag] for sway in sways])


def _amid(series: list[Array], lag: int) -> Array:
    """The mean of the values at both ends of each of `_changes`."""
    return np.concatenate([own[..., lag:, :] + own[..., :-lag, :] for own in series], axis=-2) / 2


def _sizes(sways: list[Array], powers: list[Array]) -> Array:
    """(bands, 3) spreads whose sum has the recorded variogram, which says what the spectrum does."""
    lags = [lag for lag in LAGS if lag <= max(map(len, sways)) / 2]
    recorded = np.array([np.mean(_changes(sways, lag) ** 2, axis=0) for lag in lags])
    shapes = 2 - 2 * np.exp(-((np.array(lags)[:, None] / RATE_HZ / BANDS_S) ** 2) / 4)
    expected = shapes[..., None] * np.array([_amid(powers, lag).mean(axis=1) for lag in lags])
    relative = expected / (recorded[:, None] + 1e-9)
    return np.sqrt(
        np.column_stack([nnls(relative[..., axis], 1.0 * (recorded[:, axis] > 1e-9))[0] for axis in range(3)])
    )
