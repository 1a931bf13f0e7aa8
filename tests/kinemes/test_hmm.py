import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from kineme_backend.core.errors import KinemeError
from kineme_backend.kinemes.hmm import EmotionHmms, Hmm
from kineme_backend.kinemes.hmm_fitting import fit_hmms
from tests.seeds import SEED, seeded


def random_hmm(states, kinemes, rng):
    return Hmm(*(rng.dirichlet(np.ones(n), rows) for n, rows in [(states, None), (states, states), (kinemes, states)]))


def in_hmmlearn(hmm, **options):
    oracle = CategoricalHMM(len(hmm.start), n_features=hmm.emissions.shape[1], init_params="", **options)
    oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = hmm.start, hmm.transitions, hmm.emissions
    return oracle


def sample(hmm, length, rng):
    return in_hmmlearn(hmm).sample(length, random_state=int(rng.integers(2**31)))[0][:, 0]


def cycle(states):
    """Each state leads to the next, and shows its own share of twelve kinemes."""
    tables = np.ones(states), np.roll(np.eye(states), 1, 1) + 0.01, np.eye(states).repeat(12 // states, 1) + 0.001
    return Hmm(*(table / table.sum(axis=-1, keepdims=True) for table in tables))


def test_likelihoods_agree_with_hmmlearn():
    rng = seeded(0)
    hmms = EmotionHmms({"a": random_hmm(3, 7, rng), "b": random_hmm(5, 7, rng)})
    sequences = [rng.integers(7, size=length) for length in (4, 1, 3000, 17, 4)]
    expected = [[in_hmmlearn(hmm).score(ids[:, None]) for hmm in hmms.by_emotion.values()] for ids in sequences]
    np.testing.assert_allclose(hmms.log_likelihoods(sequences), expected)


def test_a_planted_hmm_is_recovered():
    rng, planted = seeded(1), cycle(3)
    fitted = fit_hmms([sample(planted, 24, rng) for _ in range(100)], ["joy"] * 100, 12, 3, SEED).by_emotion["joy"]
    order = np.argsort(fitted.emissions.argmax(axis=1))
    np.testing.assert_allclose(fitted.transitions[order][:, order], planted.transitions, atol=0.05)
    np.testing.assert_allclose(fitted.emissions[order], planted.emissions, atol=0.08)


def test_each_emotion_gets_the_states_that_it_needs():
    rng = seeded(4)
    for states in (1, 3, 6):
        fitted = fit_hmms([sample(cycle(states), 20, rng) for _ in range(80)], ["joy"] * 80, 12, seed=SEED)
        assert len(fitted.by_emotion["joy"].start) == states


def test_an_unseen_kineme_and_a_single_window_score_finitely():
    hmms = fit_hmms([np.array([0, 1, 0, 1]), np.array([2])], ["a", "b"], 5, seed=SEED)
    scores = hmms.log_likelihoods([np.array([4]), np.array([0, 1, 4]), np.array([], int)])
    assert np.isfinite(scores).all()
    assert scores[1, 0] > scores[1, 1]


def test_an_emotion_without_a_window_is_named():
    with pytest.raises(KinemeError, match="no clip of fear"):
        fit_hmms([np.array([0, 1]), np.array([], int)], ["joy", "fear"], 2)
