"""The seeds of the tests' data, fitting and generation.

A test of a fitted or sampled model must pass with any seed. `KINEME_TEST_SEED=1 pytest` tries another set of them.
"""

import os

import numpy as np

SEED = 10_000 * int(os.environ.get("KINEME_TEST_SEED", 0))
"""Added to every seed. The tests' own seeds are below 10,000, so two sets share none."""


def seeded(seed=0):
    return np.random.default_rng(SEED + seed)
