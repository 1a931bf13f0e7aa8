import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from kineme_backend.emotion.excerpts import Excerpt
from kineme_backend.emotion.features import POSTURE, SCALES, SIZES, measure
from tests.emotion.corpora import act


def measured(*takes):
    return measure([Excerpt(angles, np.array([0, 0, 0, 1]), 0, 1) for angles in takes], 3)


def test_bands_are_differences_of_gaussians():
    angles = act("joy", 3.3).angles
    levels = np.array([angles, *(gaussian_filter1d(angles, s, axis=0, mode="nearest", radius=90) for s in SCALES)])
    sizes = np.sqrt((np.diff(levels, axis=0) ** 2).mean(axis=1)).T.ravel()
    features = measured(angles)
    np.testing.assert_allclose(np.exp(features["bands"][0]) - 0.003, sizes, atol=1e-9)
    np.testing.assert_allclose(features["kinemes"] ** 2, [[0.75, 0.25, 0]])
    assert {name: table.shape[1] for name, table in features.items()} == SIZES | {"kinemes": 3}


def test_the_spectrum_peaks_at_the_frequency_and_axis_that_move():
    angles = np.outer(np.sin(2 * np.pi * 7.5 * np.arange(120) / 30), [0, 1, 0])
    assert np.unravel_index(measured(angles)["power"].argmax(), (3, 9)) == (1, 4)


def test_an_excerpt_measures_the_same_among_others_of_any_length():
    takes = [act("anger", seconds, seed).angles for seed, seconds in enumerate([7.9, 1.0, 4.27])]
    together = measured(*takes)
    for index, angles in enumerate(takes):
        for name, table in measured(angles).items():
            np.testing.assert_allclose(table[0], together[name][index], atol=1e-7, err_msg=name)


@pytest.mark.parametrize(("scale", "shift", "moved"), [([1, -1, -1], 0, ()), (1, [20, -30, 5], POSTURE)])
def test_a_mirror_changes_nothing_and_another_zero_only_the_posture(scale, shift, moved):
    angles = act("sadness").angles
    for name, (before, after) in measured(angles, angles * scale + shift).items():
        assert np.allclose(before, after, atol=1e-7) == (name not in moved), name
