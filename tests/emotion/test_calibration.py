import numpy as np
import pytest

from kineme_backend.core.arrays import softmax
from kineme_backend.emotion.calibration import Calibration, name_emotions
from tests.seeds import seeded


@pytest.mark.parametrize(("gain", "lapse"), [(0.02, 0.0), (0.1, 0.4)])
def test_the_true_gain_and_lapse_are_found(gain, lapse):
    rng = seeded(0)
    scores = rng.normal(0, 50, (40_000, 4))
    truth = (1 - lapse) * softmax(gain * scores) + lapse / 4
    found = Calibration.fit(scores, rng.multinomial(1, truth).argmax(axis=1))
    assert np.abs(found.probabilities(scores) - truth).max(axis=1).mean() < 0.03


def test_useless_scores_support_no_label_and_a_few_hits_give_no_certainty():
    rng = seeded(0)
    scores = rng.normal(0, 9, (400, 2))
    useless = Calibration.fit(scores, rng.integers(2, size=400))
    assert set(name_emotions(useless.probabilities(scores), "ab")) == {"uncertain"}
    assert Calibration.fit(np.eye(2)[[0, 1] * 4], np.array([0, 1] * 4)).probabilities(np.eye(2)).max() == pytest.approx(
        0.9, abs=0.01
    )


def test_a_label_must_be_probable_and_well_ahead():
    rows = np.array([[0.6, 0.2, 0.2], [0.5, 0.25, 0.25], [0.58, 0.42, 0], [0.05, 0.3, 0.65]])
    assert name_emotions(rows, "abc") == ["a", "uncertain", "uncertain", "c"]
    assert name_emotions(np.ones((1, 1)), "a") == ["uncertain"]
