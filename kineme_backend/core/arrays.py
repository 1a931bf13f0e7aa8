"""The array type, whose shapes the docstrings give, and arithmetic that several packages need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def softmax(scores: Array, axis: int = -1) -> Array:
    """Log odds as probabilities. Using a model does not load SciPy, which has one too."""
    odds = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return np.asarray(odds / odds.sum(axis=axis, keepdims=True))


def runs(mask: Array) -> tuple[Array, Array]:
    """The first index of each run of true values, and the index after its last."""
    edges = np.diff(np.asarray(mask, np.int8), prepend=0, append=0)
    return np.flatnonzero(edges == 1), np.flatnonzero(edges == -1)
