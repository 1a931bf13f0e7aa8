"""Fitting the default recogniser. The experts' weights and the calibration come from speakers that were held out."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Array, softmax
from .calibration import Calibration
from .ensemble import BASELINE_EXCERPTS, Ensemble, Expert, habits, kernel, strangeness, trust
from .examples import Examples
from .features import POSTURE, Features

_DYNAMICS = {"bands": 1, "balance": 1, "bursts": 0.5, "skew": 0.5, "speed": 0.5, "coupling": 0.5}
VIEWS: tuple[dict[str, float], ...] = (
    {"power": 1, "floor": 1, "posture": 0.25},
    _DYNAMICS,
    _DYNAMICS | {"power": 1, "kinemes": 0.3, "reach": 0.3, "posture": 0.3, "aside": 0.2},
)
"""Each expert's groups of features, and the share of the distance between two excerpts that each group has."""
MAX_CENTRES = 300
RIDGE = 1.0
AGREEMENT = 1.0
"""The penalty on differences between the experts' weights."""
PRIOR_POWER = 0.5
"""How far the emotions' shares of the corpus count. They are partly an accident of collection."""
FOLDS = 10
TRUSTED = 0.9
"""The share of a new speaker's excerpts whose scores count in full."""


def fit_for_strangers(features: Features, examples: Examples, posture: bool, seed: int) -> tuple[Ensemble, Calibration]:
    usable = {name: table for name, table in features.items() if posture or name not in POSTURE}
    return _fit(usable, examples.labels, examples.folds(FOLDS), seed)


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
    return _fit(relative, examples.labels, examples.folds(FOLDS), seed)


def _fit(features: Features, labels: Array, folds: Array, seed: int) -> tuple[Ensemble, Calibration]:
    truth = np.eye(labels.max() + 1)[labels]
    shares = truth.mean(axis=0)
    # To first order, the regression of these targets is the log of the evidence for each emotion.
    targets = truth / shares - 1
    experts, scores, strange = zip(*(_fit_expert(features, view, targets, folds, seed) for view in VIEWS), strict=True)
    usual = max(float(np.quantile(np.mean(strange, axis=0), TRUSTED)), 0.01)
    weights = _weigh(np.array(scores), truth, np.log(shares))
    bias = PRIOR_POWER * np.log(shares)
    held_out = (np.tensordot(weights, scores, 1) + bias) * trust(np.mean(strange, axis=0), usual)
    experts = tuple(replace(e, weights=e.weights * weight) for e, weight in zip(experts, weights, strict=True))
    return Ensemble(features["kinemes"].shape[1], experts, bias, usual), Calibration.fit(held_out, labels)


def _fit_expert(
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


def _weigh(held_out: Array, truth: Array, bias: Array) -> Array:
    """The experts' positive weights that give the held-out emotions the greatest likelihood."""
    from scipy.optimize import minimize

    def loss(weights: Array) -> tuple[float, Array]:
        probabilities = softmax(np.tensordot(weights, held_out, 1) + bias)
        spread = weights - weights.mean()
        value = -np.log(probabilities[truth > 0] + 1e-300).sum() + AGREEMENT * spread @ spread
        return value, np.tensordot(held_out, probabilities - truth, 2) + 2 * AGREEMENT * spread

    return np.asarray(minimize(loss, np.full(len(held_out), 0.5), jac=True, bounds=[(0.01, 10)] * len(held_out)).x)
