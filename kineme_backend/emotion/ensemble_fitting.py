"""Fitting the default recogniser. Only its calibration depends on how it does on speakers that were held out."""

import numpy as np

from ..core.arrays import Array
from .calibration import Calibration
from .ensemble import BASELINE_EXCERPTS, Ensemble, Expert, habits, kernel, strangeness, trust
from .examples import Examples
from .features import POSTURE, Features

PLAIN = {"posture": 0.4, "aside": 0.1, "reach": 0.2, "bands": 1, "speed": 1}
SHAPE = {"balance": 0.5, "bursts": 0.25, "skew": 0.25, "coupling": 0.25}
VIEW: dict[str, float] = PLAIN | SHAPE | {"power": 1}
"""The groups of features, and the share of the distance between two excerpts that each has.

The spectrum's floor is left out, because in a track it measures the tracker's noise.
"""
MAX_CENTRES = 300
RIDGE = 1.0
PRIOR_POWER = 0.5
"""How far the emotions' shares of the clips count. They are partly an accident of collection."""
FOLDS = 10
TRUSTED = 0.9
"""The share of a new speaker's excerpts whose scores count in full."""


def fit_for_strangers(features: Features, examples: Examples, posture: bool, seed: int) -> tuple[Ensemble, Calibration]:
    usable = {name: table for name, table in features.items() if posture or name not in POSTURE}
    return _fit(usable, examples, seed)


def fit_for_baselines(features: Features, examples: Examples, seed: int) -> tuple[Ensemble, Calibration] | None:
    """On features that are measured from each speaker's habits, if enough speakers have shown theirs."""
    relative, known = {name: table.copy() for name, table in features.items()}, np.zeros(len(examples.labels), bool)
    for speaker in set(examples.speakers) - {""}:
        own = examples.speakers == speaker
        # The baseline of someone who shows one emotion only would take that emotion away.
        if own.sum() >= BASELINE_EXCERPTS and len(set(examples.labels[own])) > 1:
            known |= own
            for name, habit in habits({name: table[own] for name, table in features.items()}).items():
                relative[name][own] -= habit
    if len(set(examples.speakers[known])) < 2 or set(examples.labels[known]) != set(examples.labels):
        return None
    relative, examples = {name: table[known] for name, table in relative.items()}, examples[known]
    return _fit(relative, examples, seed)


def _fit(features: Features, examples: Examples, seed: int) -> tuple[Ensemble, Calibration]:
    labels = examples.labels
    expert, scores, strange = fit_expert(features, VIEW, evidence(labels), examples.folds(FOLDS), seed)
    usual, bias = max(float(np.quantile(strange, TRUSTED)), 0.01), prior(labels, examples.clips)
    calibration = Calibration.fit((scores + bias) * trust(strange / usual)[:, None], labels)
    return Ensemble(features["kinemes"].shape[1], (expert,), bias, usual), calibration


def prior(labels: Array, clips: Array) -> Array:
    """(emotions,) what each one's share of the clips adds to its score."""
    counts = np.log([len(set(clips[labels == label])) for label in range(labels.max() + 1)])
    return np.asarray(PRIOR_POWER * (counts - counts.mean()))


def evidence(labels: Array) -> Array:
    """(n, emotions) targets whose regression is, to first order, the log of the evidence for each emotion."""
    truth = np.eye(labels.max() + 1)[labels]
    return np.asarray(truth / truth.mean(axis=0) - 1)


def fit_expert(
    features: Features, view: dict[str, float], targets: Array, folds: Array, seed: int
) -> tuple[Expert, Array, Array]:
    """Kernel ridge regression through a limited number of centres, with each row's held-out scores and strangeness."""
    from scipy.linalg import solve

    view = {name: share for name, share in view.items() if name in features}
    table = np.hstack([features[name] for name in view])
    shares = np.concatenate([np.full(features[n].shape[1], s / features[n].shape[1]) for n, s in view.items()])
    mean, scale = table.mean(axis=0), np.sqrt(shares / shares.sum()) / (table.std(axis=0) + 0.01)
    rows = (table - mean) * scale
    centres = _centres(rows, seed).astype(np.float16)
    exact = centres.astype(float)
    likeness = kernel(rows, exact)
    normal = likeness.T @ likeness + RIDGE * kernel(exact, exact) + 1e-6 * len(rows) * np.eye(len(centres))
    held_out = np.empty_like(targets)
    for fold in np.unique(folds):
        out, rest = likeness[folds == fold], folds != fold
        moments = likeness[rest].T @ (targets[rest] - targets[rest].mean(axis=0))
        held_out[folds == fold] = out @ solve(normal - out.T @ out, moments, assume_a="pos")
    weights = solve(normal, likeness.T @ targets, assume_a="pos")
    # A centre belongs to the fold of the row that is nearest to it.
    foreign = folds[:, None] != folds[likeness.argmax(axis=0)]
    return Expert(tuple(view), mean, scale, centres, weights), held_out, strangeness(likeness * foreign)


def _centres(rows: Array, seed: int) -> Array:
    from sklearn.cluster import KMeans

    distinct = np.unique(rows.round(6), axis=0)
    if len(distinct) <= MAX_CENTRES:
        return np.asarray(distinct)
    return np.asarray(
        KMeans(MAX_CENTRES, init="random", n_init=1, max_iter=10, random_state=seed).fit(distinct).cluster_centers_
    )
