"""k-means that needs no random start: clusters are split along their principal axes, and the surplus is merged."""

import numpy as np

from ..core.arrays import Array

SURPLUS = 4
"""Clusters beyond those wanted. Merging them again undoes early splits that have proved poor."""
SPLIT_ROUNDS, K_MEANS_ROUNDS = 5, 30
SPLIT_SINGLY = 24
"""Among this many clusters, one is split in each round."""


def cluster_by_splitting(points: Array, count: int) -> Array:
    """Each of (n, dimensions) points' cluster. There are fewer than `count` only if too few points differ."""
    labels, most = np.zeros(len(points), int), count + SURPLUS
    for _ in range(most - 1):
        clusters = [points[labels == label] for label in range(labels.max() + 1)]
        splits = [_split(cluster) for cluster in clusters]
        best = np.argsort([-gain for gain, _ in splits], kind="stable")
        chosen = [k for k in best[: min(1 + len(best) // SPLIT_SINGLY, most - len(best))] if splits[k][0] > 0]
        if not chosen:
            break
        centres = [splits[k][1] if k in chosen else own.mean(axis=0) for k, own in enumerate(clusters)]
        labels = _k_means(points, np.vstack(centres))
    while labels.max() >= count:
        labels = _k_means(points, _merged(points, labels))
    return labels


def _k_means(points: Array, centres: Array) -> Array:
    from sklearn.cluster import KMeans

    labels = KMeans(len(centres), init=centres, n_init=1, max_iter=K_MEANS_ROUNDS).fit_predict(points)
    return np.asarray(np.unique(labels, return_inverse=True)[1])


def _merged(points: Array, labels: Array) -> Array:
    """The clusters' centres, with those two made one that raise the sum of squares least."""
    sizes = np.bincount(labels)
    centres = np.array([points[labels == label].mean(axis=0) for label in range(len(sizes))])
    costs = ((centres[:, None] - centres) ** 2).sum(axis=2) / np.add.outer(1 / sizes, 1 / sizes)
    np.fill_diagonal(costs, np.inf)
    pair = list(np.unravel_index(costs.argmin(), costs.shape))
    return np.vstack([np.delete(centres, pair, axis=0), np.average(centres[pair], axis=0, weights=sizes[pair])])


def _split(points: Array) -> tuple[float, Array]:
    """By how much two centres would lower the sum of squares, and those centres."""
    centred = points - points.mean(axis=0)
    side = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(SPLIT_ROUNDS):
        if side.all() or not side.any():
            return 0.0, points[:1]
        centres = np.array([points[side].mean(axis=0), points[~side].mean(axis=0)])
        side = (points - centres.mean(axis=0)) @ (centres[0] - centres[1]) > 0
    return float(side.sum() * (~side).mean() * ((centres[0] - centres[1]) ** 2).sum()), centres
