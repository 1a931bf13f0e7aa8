"""From scores to probabilities that mean what they say, and from probabilities to a label."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array

UNCERTAIN = "uncertain"
LEAST_PROBABILITY = 0.5
LEAST_LEAD = 1.5
"""A label must be more likely right than wrong, and this many times as likely as the next: 0.6 of two emotions."""


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def supported(probabilities: Array) -> Array:
    """(..., emotions) probabilities as (...) whether they support their most probable emotion."""
    ordered = np.sort(probabilities, axis=-1)
    return np.asarray(ordered[..., -1] >= np.maximum(LEAST_PROBABILITY, LEAST_LEAD * ordered[..., -2]))


def name_emotions(probabilities: Array, emotions: Sequence[str]) -> list[str]:
    """A label for each row of (n, emotions) probabilities."""
    best = np.where(supported(probabilities), probabilities.argmax(axis=1), len(emotions))
    return [(*emotions, UNCERTAIN)[index] for index in best]


def fit_gain(scores: Array, labels: Array) -> float:
    """The factor for held-out (n, emotions) scores that makes the top probability the chance of being right."""
    hits = scores.argmax(axis=1) == labels
    # Platt's softened targets keep a few clips that were all right from claiming certainty.
    targets = np.where(hits, (hits.sum() + 1) / (hits.sum() + 2), 0)
    gains = np.geomspace(1e-2, 1e2, 121) / (scores.std(axis=1).mean() + 1e-9)
    tops = np.array([softmax(gain * scores).max(axis=1) for gain in gains]).clip(max=1 - 1e-9)
    return float(gains[(np.log(tops) @ targets + np.log1p(-tops) @ (1 - targets)).argmax()])
