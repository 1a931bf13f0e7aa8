from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from kineme_backend.detectors.trees import Trees
from kineme_backend.storage.plain import from_plain, to_plain
from tests.seeds import SEED, seeded


def boosted(rows, labels):
    return HistGradientBoostingClassifier(max_iter=6, random_state=SEED).fit(rows, labels)


def examples(classes, count=300, missing=False):
    random = seeded(count)
    rows = random.normal(size=(count, 5))
    labels = (rows[:, :classes] + random.normal(size=(count, classes))).argmax(axis=1)
    rows[random.random(rows.shape) < 0.1 * missing] = np.nan
    return rows, labels


@pytest.mark.parametrize(("classes", "missing"), [(2, False), (4, True)])
def test_stored_trees_predict_as_scikit_learn_does(classes, missing):
    fitted = boosted(*examples(classes, missing=missing))
    trees = from_plain(Trees, to_plain(Trees.from_boosting(fitted)), "trees")
    rows = np.vstack([examples(classes, 6000, missing)[0], np.tile(trees.threshold.clip(-9, 9)[:, None], 5)])
    np.testing.assert_allclose(trees.probabilities(rows), fitted.predict_proba(rows), atol=1e-6)


def test_trees_without_a_split_give_the_prior_and_no_rows_give_none():
    trees = Trees.from_boosting(boosted(np.zeros((4, 2)), [0, 1, 1, 1]))
    np.testing.assert_allclose(trees.probabilities(np.ones((1, 2))), [[0.25, 0.75]], atol=1e-6)
    assert trees.probabilities(np.ones((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(("name", "value"), [("children", 0), ("children", 10**6), ("roots", -1), ("feature", 5)])
def test_malformed_trees_are_refused(name, value):
    trees = Trees.from_boosting(boosted(*examples(2)))
    damaged = getattr(trees, name).copy()
    damaged.flat[0] = value
    with pytest.raises(ValueError, match="tree"):
        replace(trees, **{name: damaged})
