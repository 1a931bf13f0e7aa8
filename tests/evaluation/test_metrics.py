import numpy as np
import pytest
from sklearn import metrics

from kineme_backend.evaluation.metrics import calibration_error, score
from tests.seeds import seeded


def test_figures_agree_with_scikit_learn():
    rng = seeded(0)
    truth = rng.integers(4, size=200)
    probabilities = rng.dirichlet(np.ones(4), 200) + 0.3 * np.eye(4)[truth]
    probabilities[:, 3] = 0
    named, scores = probabilities.argmax(axis=1), score(truth, probabilities, rng.integers(5, size=200))
    assert scores.confusion == metrics.confusion_matrix(truth, named).tolist()
    assert scores.accuracy.value == pytest.approx(metrics.accuracy_score(truth, named))
    assert scores.kappa.value == pytest.approx(metrics.cohen_kappa_score(truth, named))
    assert scores.macro_f1.value == pytest.approx(metrics.f1_score(truth, named, average="macro"))
    ours = [[estimate.value for estimate in column] for column in (scores.precision, scores.recall, scores.f1)]
    np.testing.assert_allclose(
        ours, metrics.precision_recall_fscore_support(truth, named, average=None, zero_division=0)[:3]
    )


def test_intervals_are_binomial_for_one_speaker_and_wider_where_speakers_differ():
    truth = np.arange(400) % 2
    probabilities = np.eye(2)[np.r_[truth[:200], 1 - truth[200:]]]
    one, eight = (score(truth, probabilities, who).accuracy for who in (np.zeros(400), np.arange(400) // 50))
    assert (one.low, one.high) == pytest.approx((0.451, 0.549), abs=0.006)
    assert eight.low <= 0.25 < 0.75 <= eight.high


def test_calibration_error_of_a_known_case():
    probabilities = np.array([[0.95, 0.05]] * 2 + [[0.25, 0.75]] * 8)
    assert calibration_error(np.array([0, 1] + [1] * 6 + [0] * 2), probabilities) == pytest.approx(0.2 * 0.45)
