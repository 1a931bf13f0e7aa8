import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from kineme_backend.errors import KinemeError
from kineme_backend.kinemes.baum_welch import PSEUDO_COUNT, fit_hmms, refine
from kineme_backend.kinemes.hmm import EmotionHmms, Hmm, Packed
from tests.seeds import SEED, seeded


def random_hmm(states, kinemes, rng):
    return Hmm(*(rng.dirichlet(np.ones(n), rows) for n, rows in [(states, None), (states, states), (kinemes, states)]))


def in_hmmlearn(hmm, **options):
    oracle = CategoricalHMM(len(hmm.start), n_features=hmm.emissions.shape[1], init_params="", **options)
    oracle.startprob_, oracle.transmat_, oracle.emissionprob_ = hmm.start, hmm.transitions, hmm.emissions
    return oracle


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
    assert hmms.by_emotion["a"].log_likelihood(sequences[2]) == pytest.approx(expected[2][0])


def test_baum_welch_agrees_with_hmmlearn():
    rng = seeded(1)
    guess, sequences = random_hmm(4, 12, rng), [cycle(3).sample(length, rng) for length in (9, 1, 30, 12, 12)]
    priors = dict.fromkeys(["startprob_prior", "transmat_prior", "emissionprob_prior"], 1 + PSEUDO_COUNT)
    oracle = in_hmmlearn(guess, n_iter=5, tol=-np.inf, **priors)
    oracle.fit(np.concatenate(sequences)[:, None], [len(ids) for ids in sequences])
    fitted = refine(guess, Packed(sequences), rounds=5, tolerance=-np.inf)
    np.testing.assert_allclose(fitted.start, oracle.startprob_)
    np.testing.assert_allclose(fitted.transitions, oracle.transmat_)
    np.testing.assert_allclose(fitted.emissions, oracle.emissionprob_)


def test_samples_have_the_models_pair_frequencies():
    hmm = random_hmm(3, 4, seeded(2))
    ids = hmm.sample(40_000, seeded(3))
    settled = hmm.start @ np.linalg.matrix_power(hmm.transitions, 200)
    expected = (settled * hmm.emissions.T) @ hmm.transitions @ hmm.emissions
    np.testing.assert_allclose(np.bincount(4 * ids[:-1] + ids[1:]) / len(ids), expected.ravel(), atol=0.01)


def test_each_emotion_gets_the_states_that_it_needs():
    rng = seeded(4)
    for states in (1, 3, 6):
        fitted = fit_hmms([cycle(states).sample(20, rng) for _ in range(80)], ["joy"] * 80, 12, seed=SEED)
        assert len(fitted.by_emotion["joy"].start) == states


def test_an_unseen_kineme_and_a_single_window_score_finitely():
    hmms = fit_hmms([np.array([0, 1, 0, 1]), np.array([2])], ["a", "b"], 5, seed=SEED)
    scores = hmms.log_likelihoods([np.array([4]), np.array([0, 1, 4]), np.array([], int)])
    assert np.isfinite(scores).all()
    assert scores[1, 0] > scores[1, 1]


def test_an_emotion_without_a_window_is_named():
    with pytest.raises(KinemeError, match="no clip of fear"):
        fit_hmms([np.array([0, 1]), np.array([], int)], ["joy", "fear"], 2)
