from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier, RandomForestClassifier

from kineme_backend.stored import from_plain, to_plain
from kineme_backend.trees import Trees

ENSEMBLES = {
    "extra": (lambda: ExtraTreesClassifier(8, min_samples_leaf=2, random_state=0), Trees.from_forest),
    "random": (lambda: RandomForestClassifier(8, class_weight="balanced", random_state=0), Trees.from_forest),
    "boosting": (lambda: HistGradientBoostingClassifier(max_iter=6, random_state=0), Trees.from_boosting),
}


def examples(classes, count=300, missing=False):
    random = np.random.default_rng(count)
    rows = random.normal(size=(count, 5))
    labels = (rows[:, :classes] + random.normal(size=(count, classes))).argmax(axis=1)
    rows[random.random(rows.shape) < 0.1 * missing] = np.nan
    return rows, labels


@pytest.mark.parametrize("kind", ENSEMBLES)
@pytest.mark.parametrize(("classes", "missing"), [(2, False), (4, True)])
def test_stored_trees_predict_as_scikit_learn_does(kind, classes, missing):
    make, convert = ENSEMBLES[kind]
    fitted = make().fit(*examples(classes, missing=missing))
    trees = from_plain(Trees, to_plain(convert(fitted)), "trees")
    rows = np.vstack([examples(classes, 6000, missing)[0], np.tile(trees.threshold.clip(-9, 9)[:, None], 5)])
    np.testing.assert_allclose(trees.probabilities(rows), fitted.predict_proba(rows), atol=1e-6)


def test_trees_without_a_split_give_the_prior_and_no_rows_give_none():
    trees = Trees.from_forest(ExtraTreesClassifier(2).fit(np.zeros((4, 2)), [0, 1, 1, 1]))
    np.testing.assert_allclose(trees.probabilities(np.ones((1, 2))), [[0.25, 0.75]])
    assert trees.probabilities(np.ones((0, 2))).shape == (0, 2)


@pytest.mark.parametrize(
    ("name", "value"), [("children", 0), ("children", 10**6), ("roots", -1), ("feature", 5), ("leaves", -1)]
)
def test_malformed_trees_are_refused(name, value):
    trees = Trees.from_forest(ENSEMBLES["extra"][0]().fit(*examples(2)))
    damaged = getattr(trees, name).copy()
    damaged.flat[0] = value
    with pytest.raises(ValueError, match=r"tree|forest"):
        replace(trees, **{name: damaged})
