"""Non-negative least squares for many rows at once.

It gives what `scipy.optimize.nnls` gives row by row, several times sooner and without loading scipy.
"""

import numpy as np

from ..core.arrays import Array

MAX_ROUNDS = 500
PATIENCE = 8
INVERTIBLE = 1e8
"""The largest condition number at which the Gram matrix's inverse is still exact enough."""


def project(rows: Array, bases: Array) -> Array:
    """The (n, q) non-negative codes whose mix of the (q, m) bases is nearest to each of the (n, m) rows."""
    gram, targets = bases @ bases.T, rows @ bases.T
    smallest, largest = np.linalg.eigvalsh(gram)[[0, -1]]
    if smallest * INVERTIBLE <= largest:
        # A trace of ridge settles what a basis that is unused or repeated leaves open.
        return _pivot(gram + np.eye(len(gram)) * (1e-13 * largest + 1e-200), targets)
    # The dual problem has an unknown for each code that is 0, and those are the fewer.
    inverse = np.linalg.inv(gram)
    unconstrained = targets @ inverse
    multipliers = _pivot(inverse, -unconstrained)
    return np.asarray(np.maximum(unconstrained + multipliers @ inverse, 0) * (multipliers == 0))


def _pivot(gram: Array, targets: Array) -> Array:
    """Minimise `x gram x / 2 - target x` over x >= 0, by block principal pivoting (Kim and Park 2011)."""
    solutions, free, todo = np.zeros(targets.shape), targets > 0, np.arange(len(targets))
    fewest, patience = np.full(len(todo), len(gram) + 1), np.full(len(todo), PATIENCE)
    for _ in range(MAX_ROUNDS):
        chosen, wanted = free[todo], targets[todo]
        solutions[todo] = solved = _solve(gram, wanted, chosen)
        slack = 1e-13 * np.abs(wanted).max(axis=1, keepdims=True)
        wrong = np.where(chosen, solved < 0, solved @ gram - wanted < -slack)
        errors = wrong.sum(axis=1)
        todo, wrong, errors = todo[errors > 0], wrong[errors > 0], errors[errors > 0]
        if not len(todo):
            break
        patience[todo] = np.where(errors < fewest[todo], PATIENCE, patience[todo] - 1)
        fewest[todo] = np.minimum(errors, fewest[todo])
        # Swapping every wrong variable can cycle; swapping only the first cannot.
        free[todo] ^= wrong & ((patience[todo, None] >= 0) | (wrong.cumsum(axis=1) == 1))
    return np.asarray(np.maximum(solutions, 0))


def _solve(gram: Array, targets: Array, free: Array) -> Array:
    """Least squares over each row's free variables, with the rows grouped by how many they have."""
    solved, sizes = np.zeros(targets.shape), free.sum(axis=1)
    for size in np.unique(sizes[sizes > 0]):
        rows = np.flatnonzero(sizes == size)[:, None]
        columns = np.nonzero(free[rows[:, 0]])[1].reshape(-1, size)
        systems = gram[columns[:, :, None], columns[:, None, :]]
        solved[rows, columns] = np.linalg.solve(systems, targets[rows, columns][..., None])[..., 0]
    return solved
