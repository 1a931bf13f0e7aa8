"""Non-negative least squares for many rows at once."""

import numpy as np

from ..arrays import Array

MAX_ROUNDS = 500
PATIENCE = 3


def project(rows: Array, bases: Array) -> Array:
    """The (n, q) non-negative codes whose mix of the (q, m) bases is nearest to each of the (n, m) rows.

    This is block principal pivoting (Kim and Park 2011) over all the rows together. It gives what
    `scipy.optimize.nnls` gives row by row, sooner and without loading scipy.
    """
    size = len(bases)
    gram = bases @ bases.T
    # A trace of ridge keeps a basis that is unused or repeated from making the system singular.
    gram += np.eye(size) * (1e-14 * np.trace(gram) + 1e-200)
    targets = rows @ bases.T
    codes = np.linalg.solve(gram, targets.T).T
    free = np.ones(codes.shape, bool)
    wrong, todo = codes < 0, np.arange(len(rows))
    fewest, patience = np.full(len(rows), size + 1), np.full(len(rows), PATIENCE)
    for _ in range(MAX_ROUNDS):
        errors = wrong.sum(axis=1)
        todo, wrong, errors = todo[errors > 0], wrong[errors > 0], errors[errors > 0]
        if not len(todo):
            break
        patience[todo] = np.where(errors < fewest[todo], PATIENCE, patience[todo] - 1)
        fewest[todo] = np.minimum(errors, fewest[todo])
        # Swapping every wrong variable can cycle; swapping only the first cannot.
        wrong &= (patience[todo, None] >= 0) | (wrong.cumsum(axis=1) == 1)
        free[todo] ^= wrong
        chosen, wanted = free[todo], targets[todo]
        codes[todo] = solved = _solve(gram, wanted, chosen)
        slack = 1e-13 * np.abs(wanted).max(axis=1, keepdims=True)
        wrong = np.where(chosen, solved < 0, solved @ gram - wanted < -slack)
    return np.asarray(np.maximum(codes, 0))


def _solve(gram: Array, targets: Array, free: Array) -> Array:
    """Least squares over each row's free variables, with the rows grouped by how many they have."""
    solved, sizes = np.zeros(targets.shape), free.sum(axis=1)
    for size in np.unique(sizes[sizes > 0]):
        rows = np.flatnonzero(sizes == size)[:, None]
        columns = np.nonzero(free[rows[:, 0]])[1].reshape(-1, size)
        systems = gram[columns[:, :, None], columns[:, None, :]]
        solved[rows, columns] = np.linalg.solve(systems, targets[rows, columns][..., None])[..., 0]
    return solved
