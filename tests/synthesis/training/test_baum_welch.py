import numpy as np
import pytest
from scipy.stats import multivariate_normal

from kineme_backend.synthesis.training.baum_welch import JointHmm
from tests.seeds import seeded

MEANS, EMISSIONS = np.array([[0.0, 0], [3, -2]]), np.array([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8]])


@pytest.fixture(scope="module")
def planted():
    """Two states that each last ten steps on average."""
    rng = seeded(0)
    states = np.cumsum(rng.random(4000) < 0.1) % 2
    kinemes = (rng.random((len(states), 1)) > EMISSIONS[states].cumsum(axis=1)[:, :-1]).sum(axis=1)
    observations = np.c_[kinemes, MEANS[states] + rng.normal(size=(len(states), 2)) @ [[1, 0.5], [0, 1]]]
    return observations, JointHmm(2, 3).fit_from((observations[:, 1] > 0.5).astype(int), observations, [400] * 10)


def test_a_planted_hmm_is_recovered(planted):
    _, hmm = planted
    assert hmm.transmat_ == pytest.approx(np.array([[0.9, 0.1], [0.1, 0.9]]), abs=0.035)
    assert hmm.emissionprob_ == pytest.approx(EMISSIONS, abs=0.05) and hmm.means_ == pytest.approx(MEANS, abs=0.15)
    assert hmm.covars_ == pytest.approx(np.array([[[1, 0.5], [0.5, 1.25]]] * 2), abs=0.2)


def test_the_likelihood_is_scipys_but_for_a_constant(planted):
    (kineme, *vector), hmm = planted[0][0], planted[1]
    densities = [multivariate_normal(*own).pdf(vector) for own in zip(hmm.means_, hmm.covars_, strict=True)]
    expected = np.log(hmm.startprob_ * hmm.emissionprob_[:, int(kineme)] @ densities)
    assert hmm.score(planted[0][:1]) == pytest.approx(expected + np.log(2 * np.pi))
