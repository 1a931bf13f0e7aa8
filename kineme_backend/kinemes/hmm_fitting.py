"""Fitting the emotions' HMMs with hmmlearn, each with as many states as its data supports."""

import logging
from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..progress import steps
from .hmm import EmotionHmms, Hmm, Kinemes, split_at_gaps

STATE_CHOICES = (1, 2, 3, 4, 6, 8, 10, 12, 14, 16, 20)
NEAR_ENOUGH = 0.03
"""In log-likelihood for each held-out kineme: further states must gain more than this."""
PSEUDO_COUNT = 0.2
"""Added to every count, so that a kineme which an emotion never showed is unlikely and not impossible."""
MAX_ROUNDS = 50
TOLERANCE = 3e-4
"""The gain in log-likelihood for each kineme below which fitting stops."""
CHUNK = 24
"""Longer sequences are cut to this many kinemes for fitting, so that a part of even one long take can be held out."""


def fit_hmms(
    sequences: Sequence[Kinemes], emotions: Sequence[str], kinemes: int, states: int | None = None, seed: int = 0
) -> EmotionHmms:
    """Without `states`, each emotion gets the fewest that predict a held-out quarter of its sequences well."""
    chunks: dict[str, list[Array]] = {str(emotion): [] for emotion in sorted(set(emotions))}
    for sequence, emotion in zip(sequences, emotions, strict=True):
        chunks[emotion] += [ids[i : i + CHUNK] for ids in split_at_gaps(sequence) for i in range(0, len(ids), CHUNK)]
    if empty := [emotion for emotion, own in chunks.items() if not own]:
        raise KinemeError(f"no clip of {', '.join(empty)} is as long as one kineme; add longer clips, or leave it out")
    tree = _likeness_tree([chunk for own in chunks.values() for chunk in own], kinemes)
    rng = np.random.default_rng(seed)

    def fit(own: list[Array]) -> Hmm:
        guess = _first_guess(tree, states, rng) if states else _choose(own, tree, rng)
        return refine(guess, own)

    return EmotionHmms({emotion: fit(own) for emotion, own in steps(chunks.items(), "Fitting HMMs")})


def refine(guess: Hmm, chunks: list[Array], tolerance: float = TOLERANCE) -> Hmm:
    """Baum-Welch from a first guess."""
    from hmmlearn.hmm import CategoricalHMM

    # With priors the likelihood may dip, and they make up for a small corpus. Neither needs hmmlearn's warning.
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    (states, kinemes), shown, prior = guess.emissions.shape, np.concatenate(chunks), 1 + PSEUDO_COUNT
    priors = {"startprob_prior": prior, "transmat_prior": prior, "emissionprob_prior": prior}
    stopping = {"n_iter": MAX_ROUNDS, "tol": tolerance * len(shown)}
    hmm = CategoricalHMM(states, n_features=kinemes, init_params="", implementation="scaling", **priors, **stopping)
    hmm.startprob_, hmm.transmat_, hmm.emissionprob_ = guess.start, guess.transitions, guess.emissions
    hmm.fit(shown[:, None], [len(chunk) for chunk in chunks])
    return Hmm(hmm.startprob_, hmm.transmat_, hmm.emissionprob_)


def _from_counts(*counts: Array) -> Hmm:
    return Hmm(*((table + PSEUDO_COUNT) / (table + PSEUDO_COUNT).sum(axis=-1, keepdims=True) for table in counts))


def _likeness_tree(chunks: list[Array], kinemes: int) -> Array:
    """Kinemes merged by what comes before and after them. As first states, its branches beat a random start."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    follows = np.full((kinemes, kinemes), PSEUDO_COUNT)
    np.add.at(follows, (np.concatenate([c[:-1] for c in chunks]), np.concatenate([c[1:] for c in chunks])), 1)
    company = np.hstack([table / table.sum(axis=1, keepdims=True) for table in (follows, follows.T)])
    # Row n gives each kineme's branch when there are n + 1 branches.
    return np.asarray(cut_tree(linkage(np.sqrt(company), "ward")).T[::-1])


def _first_guess(tree: Array, states: int, rng: np.random.Generator) -> Hmm:
    branches = min(states, len(tree))
    own = tree[branches - 1] == np.arange(states)[:, None] % branches
    return _from_counts(np.zeros(states), np.zeros((states, states)), 4 * own + 0.2 * rng.random(own.shape))


def _choose(chunks: list[Array], tree: Array, rng: np.random.Generator) -> Hmm:
    held = rng.permutation(len(chunks)) % 4 == 1
    if not held.any():
        return _first_guess(tree, 2, rng)
    train, test = ([chunks[i] for i in np.flatnonzero(side)] for side in (~held, held))
    tried: list[Hmm] = []
    scores: list[float] = []
    for states in STATE_CHOICES:
        tried.append(refine(_first_guess(tree, states, rng), train, tolerance=10 * TOLERANCE))
        scores.append(EmotionHmms({"": tried[-1]}).log_likelihoods(test).sum() / sum(map(len, test)))
        if np.argmax(scores) < len(scores) - 2:
            break
    return next(hmm for hmm, score in zip(tried, scores, strict=True) if score >= max(scores) - NEAR_ENOUGH)
