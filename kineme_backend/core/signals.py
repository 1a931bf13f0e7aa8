"""Smoothing and other filters along time, which is the first axis."""

from typing import Literal

import numpy as np

from .arrays import Array

Ends = Literal["edge", "reflect", "symmetric", "wrap"]
"""What lies beyond a series, as `numpy.pad` names it. With `edge`, the first and last values are held."""


def filtered(values: Array, weights: Array, ends: Ends = "edge") -> Array:
    """Each frame's weighted sum of the frames around it."""
    frames, before = len(values), len(weights) // 2
    after = len(weights) - 1 - before
    if ends == "edge":
        # On a short series, np.pad would take longer than the filter.
        rows = np.minimum(np.maximum(np.arange(-before, frames + after), 0), frames - 1)
    else:
        rows = np.pad(np.arange(frames), (before, after), ends)
    columns = [np.correlate(column, weights, "valid") for column in values.reshape(frames, -1).T[:, rows]]
    return np.stack(columns, axis=1).reshape(values.shape)


def gaussian(sigma: float, reach: int | None = None) -> Array:
    """Weights with a standard deviation of `sigma` frames, out to `reach` frames on either side."""
    reach = int(3.5 * sigma + 1) if reach is None else reach
    return np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)


def smooth(values: Array, window: Array | float, ends: Ends = "edge") -> Array:
    """A moving mean. `window` holds its weights, or is the standard deviation in frames of Gaussian ones."""
    weights = window if isinstance(window, np.ndarray) else gaussian(window)
    return filtered(values, weights / weights.sum(), ends)


def bridged(times: Array, values: Array) -> Array:
    """(n, k) with straight lines across the missing values, and 0 in a column that has no others."""
    if np.isfinite(values).all():
        return values
    order, values = times.argsort(kind="stable"), values.copy()
    for column in values.T:
        known, missing = order[np.isfinite(column[order])], ~np.isfinite(column)
        column[missing] = np.interp(times[missing], times[known], column[known]) if len(known) else 0
    return values
