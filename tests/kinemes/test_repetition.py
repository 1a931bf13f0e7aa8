"""Kinemes of repeated movement."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.kinemes.windows import describe
from kineme_backend.motion import HeadMotion
from tests.kinemes.planted import SHAPES, oscillating, planted
from tests.seeds import SEED, seeded

NAMES = ("nod, repeated", "shake, repeated", "wobble, repeated")
TOO_COARSE = [{"rate_hz": 5}, {"window_s": 0.14}, {"bases": 1}]
TIMES = np.arange(30) / 30


def names_of(codebook, motions):
    return {codebook.names[sequence.ids[0]] for sequence in codebook.encode_all(motions)}


@pytest.fixture(scope="module", params=range(3))
def codebook(request):
    """Of a corpus in which one window in a hundred is a repeated nod, and one a shake."""
    rng = seeded(request.param)
    rare = [oscillating(axis, rng, (9, 11), (2.8, 3.2)) for axis in (0, 1) for _ in range(6)]
    return fit_codebook(planted(600)[0] + rare, CodebookSettings(seed=SEED + request.param))


@pytest.mark.parametrize("axis", [0, 1])
def test_rare_nods_and_shakes_get_a_kineme_at_any_phase_rate_and_size(codebook, axis):
    rng = seeded(7)
    assert names_of(codebook, [oscillating(axis, rng) for _ in range(100)]) == {NAMES[axis]}


def test_jitter_tremor_and_stillness_are_still(codebook):
    tremors = [np.outer(0.45 * np.sin(2 * np.pi * hz * TIMES), [1, 1, 1]) for hz in (0, 2, 4, 6, 10)]
    jitters = list(seeded(0).normal(0, 0.2, (20, 30, 3)))
    found = names_of(codebook, [HeadMotion(TIMES, angles) for angles in tremors + jitters])
    assert all(name.startswith("still") for name in found)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seconds", [0.25, 0.5, 1])
def test_one_movement_is_not_repeated_however_quick(shape, seconds):
    window = 3 * SHAPES[shape](np.clip((TIMES - (1 - seconds) / 2) / seconds, 0, 1))
    assert not describe(window[None], CodebookSettings())[:, -3:].any()


@pytest.mark.parametrize("axis", [0, 1])
def test_the_waveform_has_the_typical_rate_and_size_and_is_its_own_kineme(codebook, axis):
    kineme = codebook.names.index(NAMES[axis])
    waveform = codebook.waveforms[kineme]
    assert np.abs(np.fft.rfft(waveform[:, axis])).argmax() == 3
    np.testing.assert_allclose(np.ptp(waveform, axis=0), 10 * np.eye(3)[axis], atol=2.5)
    assert codebook.label(waveform[None]) == [kineme]


def test_repeated_movement_about_an_axis_without_such_a_kineme_does_not_outweigh_the_rest(codebook):
    wobble = np.outer(10 * (1 - np.cos(4 * np.pi * TIMES)), [0, 0, 1])
    assert codebook.settings.repetition_weights == (10, 10, 0)
    without = describe(wobble[None], CodebookSettings(repetition_weights=(0, 0, 0)))
    np.testing.assert_allclose(describe(wobble[None], codebook.settings)[:, :-3], without)


def test_a_corpus_of_little_else_gets_them_too():
    rng = seeded(0)
    clips = [[oscillating(axis, rng) for _ in range(30)] for axis in range(3)]
    found = fit_codebook([clip for own in clips for clip in own], CodebookSettings(kinemes=3, seed=SEED))
    assert [names_of(found, own) for own in clips] == [{name} for name in NAMES]


@pytest.mark.parametrize(
    "odd",
    [{"rate_hz": 10}, {"rate_hz": 240}, {"window_s": 4}, {"bases": 2}, {"kinemes": 2}, *TOO_COARSE],
    ids=str,
)
def test_odd_settings_work_on_repeated_movement(odd):
    times = np.arange(1800) / 30
    shakes = np.outer(8 * np.sin(4 * np.pi * times) * (times % 20 < 5), [0, 1, 0])
    motion = HeadMotion(times, shakes + seeded(0).normal(0, 0.05, shakes.shape))
    found = fit_codebook([motion], CodebookSettings(seed=SEED, **odd))
    assert np.isfinite(found.waveforms).all() and len(set(found.names)) == len(found.names)
    assert "shake, repeated" in found.names or odd in TOO_COARSE


def test_without_a_weight_the_description_lacks_only_those_columns():
    settings, windows = CodebookSettings(), np.array([shape(TIMES) for shape in SHAPES.values()])
    without = describe(windows, replace(settings, repetition_weights=(0, 0, 0)))
    np.testing.assert_allclose(describe(windows, settings), np.pad(without, ((0, 0), (0, 3))))


@pytest.mark.parametrize("weights", [(1, 1, -1), (1, 1, float("nan")), (1, 1), 1])
def test_an_impossible_weight_is_refused(weights):
    with pytest.raises(KinemeError, match="repetition_weight"):
        CodebookSettings(repetition_weights=weights)
