import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, jaccard_score

from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.kinemes.splitting import cluster_by_splitting
from kineme_backend.kinemes.stability import match, measure_stability, windows_by_person
from kineme_backend.parallel.pool import Pool
from tests.kinemes.planted import planted, wandering
from tests.seeds import SEED, seeded


def test_another_seed_and_order_give_the_same_kinemes():
    motions = [wandering(40, seed) for seed in range(4)]
    one, other = fit_codebook(motions), fit_codebook(motions[::-1], CodebookSettings(seed=SEED + 1))
    np.testing.assert_array_equal(one.encode(motions[0]).ids, other.encode(motions[0]).ids)


def test_splitting_finds_clusters_of_very_different_sizes_and_stops_where_points_are_alike():
    truth = np.repeat(np.arange(5), [400, 200, 50, 10, 5])
    assert (
        adjusted_rand_score(truth, cluster_by_splitting(np.eye(5)[truth] + seeded(0).normal(0, 0.03, (665, 5)), 5)) == 1
    )
    assert set(cluster_by_splitting(np.eye(2).repeat(5, axis=0), 4)) == {0, 1}


def test_matching_ignores_the_numbers_and_gives_jaccard_indices():
    first, second = np.array([0, 0, 0, 1, 1, 2, 2, 2]), np.array([0, 0, 1, 1, 1, 2, 2, 0])
    overlaps, agreement = match(first, (second + 1) % 3, 3)
    assert (overlaps, agreement) == (pytest.approx(jaccard_score(first, second, average=None)), 0.75)


def test_a_kineme_that_one_person_alone_shows_is_less_stable_than_the_others():
    def person(seed):
        return [clip for clip, name in zip(*planted(30, seed=seed), strict=True) if name != "sway right" or seed == 0]

    people, settings = [person(seed) for seed in range(6)], CodebookSettings(bases=6, kinemes=6, seed=SEED)
    codebook = fit_codebook([clip for own in people for clip in own], settings)
    stability = measure_stability(windows_by_person(people, settings), codebook, settings, 20, Pool(1))
    assert codebook.names[stability.overlaps.mean(axis=0).argmin()] == "sway right"


def test_the_papers_multiplicative_updates_recover_planted_kinemes():
    clips, names = planted(60)
    codebook = fit_codebook(clips, CodebookSettings("paper-multiplicative", kinemes=6, seed=SEED))
    assert [codebook.names[sequence.ids[0]] for sequence in codebook.encode_all(clips)] == names
