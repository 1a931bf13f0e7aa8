"""Maximum likelihood for the networks, in numpy, so that training needs no deep-learning library."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core.arrays import Array, softmax
from ...progress import steps
from ..generator.mlp import Mlp
from ..generator.parameters import COLUMNS, LINKS, MEANS, OUTPUTS, ROWS, SIZE, SPREADS

MOMENTUM, MEMORY = 0.9, 0.99
FIRST_REFRESH, REFRESH = 10, 40
"""Rounds before the first choice of the optimiser's axes, and between two choices."""


def mixture_loss(outputs: Array, targets: Array) -> tuple[float, Array]:
    """The mean negative log-likelihood of (n, SIZE) targets, less its constant, and its gradient by the outputs."""
    count = len(targets)
    mixture = np.ascontiguousarray(outputs.reshape(count, -1, OUTPUTS).T)
    links, spreads = mixture[LINKS], np.clip(mixture[SPREADS], -7, 7)
    rows = [slice(row * (row - 1) // 2, row * (row + 1) // 2) for row in range(SIZE)]
    errors = targets.T[:, None] - mixture[MEANS]
    for row in range(1, SIZE):
        errors[row] -= (links[rows[row]] * errors[:row]).sum(axis=0)
    precisions = np.exp(-2 * spreads)
    pulls = errors * precisions
    squares = errors * pulls
    priors = softmax(mixture[0], 0)
    scores = np.log(priors + 1e-30) - (spreads + 0.5 * squares).sum(axis=0)
    shares = softmax(scores, 0)
    loss = float(np.mean(np.log(shares.max(axis=0)) - scores.max(axis=0)))
    # Denormal numbers would slow every product that follows.
    shares[shares < 1e-8] = 0
    pulls *= shares
    for row in range(SIZE - 1, 0, -1):
        pulls[:row] -= links[rows[row]] * pulls[row]
    parts = (priors - shares)[None], -pulls, shares * (1 - squares), -pulls[ROWS] * errors[COLUMNS]
    return loss, np.concatenate(parts).T.reshape(count, -1) / count


def backpropagate(network: Mlp, inputs: Array, loss: Callable[[Array], Array]) -> list[Array]:
    """The gradient by each of the network's weights, where `loss` gives the gradient by its outputs."""
    layers, outputs = network.forward(inputs @ network.first)
    slope = loss(outputs)
    gradients = [np.vstack([layers[-1].T @ slope, slope.sum(axis=0)])]
    slope = slope @ network.last[:-1].T
    for layer, before, after in zip(network.hidden[::-1], layers[-2::-1], layers[::-1], strict=False):
        own = slope * (after > before)
        gradients.append(np.vstack([before.T @ own, own.sum(axis=0)]))
        slope += own @ layer[:-1].T
    return [inputs.T @ (slope * (layers[0] > 0)), *gradients[::-1]]


def descend(
    weights: Sequence[Array],
    gradients: Callable[[], list[Array]],
    rounds: int,
    rate: float,
    task: str,
    decay: float = 0.0,
) -> None:
    """Improve the matrices in place, with a rate that falls to 0. `decay` is as in AdamW."""
    optimisers = [_Optimiser(matrix) for matrix in weights]
    usual = np.inf
    for done in steps(range(rounds), task):
        slopes = gradients()
        # One glitch in a recording must not undo what was learnt.
        size = float(np.sqrt(sum(np.vdot(slope, slope) for slope in slopes))) + 1e-12
        kept = min(size, 1.5 * usual)
        usual = 0.9 * min(usual, 10 * kept) + 0.1 * kept
        pace = rate * min((done + 1) / 20, 1 - done / rounds)
        for optimiser, slope in zip(optimisers, slopes, strict=True):
            optimiser.step(slope * (kept / size), done, pace)
            optimiser.matrix *= 1 - decay * pace


class _Optimiser:
    """Adam along the principal axes of the gradient's rows and columns, which needs far fewer rounds than Adam."""

    def __init__(self, matrix: Array) -> None:
        self.matrix = matrix
        self.momentum, self.power = np.zeros_like(matrix), np.zeros_like(matrix)
        self.spreads = [np.zeros((size, size), matrix.dtype) for size in matrix.shape]
        self.axes = [np.eye(size, dtype=matrix.dtype) for size in matrix.shape]

    def step(self, slope: Array, done: int, pace: float) -> None:
        for spread, side in zip(self.spreads, (slope, slope.T), strict=True):
            spread += (1 - MEMORY) * (side @ side.T - spread)
        if done % REFRESH == FIRST_REFRESH:
            self.axes = [np.linalg.eigh(spread)[1] for spread in self.spreads]
        left, right = self.axes
        self.momentum += (1 - MOMENTUM) * (slope - self.momentum)
        # Power from before the axes were chosen is that of the steepest direction, and would stall all the others.
        seen = done + 1 if done < FIRST_REFRESH else done + 1 - FIRST_REFRESH
        self.power += max(1 - MEMORY, 1 / seen) * ((left.T @ slope @ right) ** 2 - self.power)
        move = np.clip(left.T @ self.momentum @ right / np.sqrt(self.power + 1e-14), -1, 1)
        self.matrix -= pace * (left @ move @ right.T)
