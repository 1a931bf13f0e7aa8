from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.optimize import nnls
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from kineme_backend.core.errors import KinemeError
from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.estimator import KinemeEncoder
from kineme_backend.kinemes.names import name_kinemes
from kineme_backend.kinemes.projection import project
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.kinemes.windows import cut_windows, describe
from kineme_backend.model import load_model
from kineme_backend.motion import HeadMotion
from tests.kinemes.planted import SHAPES, planted, wandering
from tests.rotations import to_angles, to_rotation
from tests.seeds import SEED, seeded


@pytest.fixture(scope="module", params=["movement", "paper"])
def codebook(request):
    return fit_codebook([wandering(60, seed) for seed in range(3)], CodebookSettings(request.param, seed=SEED))


@pytest.mark.parametrize("recipe", ["movement", "paper"])
def test_planted_kinemes_are_recovered_with_their_names_and_waveforms(recipe):
    found = fit_codebook(planted(120)[0], CodebookSettings(recipe, kinemes=len(SHAPES), seed=SEED))
    for rate_hz in (24, 30, 120):
        clips, names = planted(30, rate_hz, seed=1)
        ids = [sequence.ids[0] for sequence in found.encode_all(clips)]
        assert adjusted_rand_score(names, ids) == 1
        assert [found.names[k] for k in ids] == names
    for name, waveform in zip(found.names, found.waveforms, strict=True):
        truth = SHAPES[name](np.arange(30) / 30)
        np.testing.assert_allclose(waveform, truth - (truth.mean(axis=0) if recipe == "movement" else 0), atol=0.8)


def test_the_shipped_kinemes_name_the_same_movements_in_any_posture():
    shipped = load_model().codebook
    for posture in [(0, 0, 0), (-20, 30, 5), (0, 360, 0)]:
        clips, names = planted(len(SHAPES), posture=posture)
        assert [shipped.encode(clip).spans()[0].label for clip in clips] == names


def test_a_tilted_camera_gives_the_same_kinemes_once_the_neutral_pose_is_set(codebook):
    level = wandering(20)
    tilted = replace(level, angles=to_angles(to_rotation([0, 0, 15]) * to_rotation(level.angles)))
    np.testing.assert_array_equal(codebook.encode(tilted.with_neutral([0, 0, 15])).ids, codebook.encode(level).ids)


def test_the_papers_description_is_the_angles_and_their_absolute_derivatives():
    window = np.outer(np.arange(30), [1, -2, 0]) + np.array([0, 360, 5])
    described = describe(window[None], CodebookSettings("paper")).reshape(6, 30)
    np.testing.assert_allclose(described[:, 1], [181, 178, 185, 1, 2, 0])


def test_projection_and_errors_agree_with_scipy(codebook):
    motion = wandering(20, seed=9)
    windows = cut_windows([motion], codebook.settings).angles
    described = describe(windows, codebook.settings)
    codes, residuals = zip(*(nnls(codebook.bases.T, row) for row in described), strict=True)
    np.testing.assert_allclose(codebook.codes(windows), codes, atol=1e-3)
    np.testing.assert_allclose(codebook.encode(motion).errors * np.sqrt(described.shape[1]), residuals, rtol=1e-6)


@given(st.integers(0, 10_000), st.integers(1, 12), st.integers(1, 20), st.booleans())
def test_projection_is_optimal_for_any_bases(seed, count, length, degenerate):
    rng = seeded(seed)
    bases, rows = rng.random((count, length)) ** 3, rng.normal(0.5, 1, (20, length))
    if degenerate:
        bases = np.vstack([bases, bases[:1], np.zeros((1, length))])
    codes = project(rows, bases)
    assert codes.min() >= 0
    best = [np.linalg.norm(row - nnls(bases.T, row)[0] @ bases) for row in rows]
    assert (np.linalg.norm(rows - codes @ bases, axis=1) <= np.array(best) + 1e-5).all()


def test_posteriors_agree_with_scikit_learn(codebook):
    oracle = GaussianMixture(16, covariance_type="diag")
    oracle.weights_, oracle.means_ = codebook.weights, codebook.means
    oracle.precisions_cholesky_ = codebook.variances**-0.5
    windows = cut_windows([wandering(20, seed=9)], codebook.settings).angles
    np.testing.assert_allclose(codebook.posteriors(windows), oracle.predict_proba(codebook.codes(windows)), atol=1e-7)


def test_spans_tile_the_take_on_its_own_clock_and_leave_a_long_gap_empty(codebook):
    motion = wandering(10).starting_at(100)
    motion.angles[120:180] = np.nan
    sequence = codebook.encode(motion)
    assert [len(piece) for piece in sequence.pieces()] == [7, 7]
    edges = np.array([(span.start, span.end) for span in sequence.spans()]) - 100
    first = np.array([0, 0.75, 1.25, 1.75, 2.25, 2.75, 3.25, 4])
    np.testing.assert_allclose(edges, np.vstack([np.c_[first[:-1], first[1:]] + shift for shift in (0, 6)]), atol=1e-6)


def test_a_clip_shorter_than_a_window_has_no_kinemes(codebook):
    short, whole = codebook.encode_all([wandering(0.5), wandering(1)])
    assert (short.spans(), short.histogram().sum(), len(whole)) == ([], 0, 1)


def test_every_number_is_a_setting():
    settings = CodebookSettings(window_s=0.6, overlap=0.75, bases=7, kinemes=5, rate_hz=20, seed=SEED)
    found = fit_codebook([wandering(30)], settings)
    assert (found.waveforms.shape, len(found.bases)) == ((5, 12, 3), 7)
    np.testing.assert_allclose(np.diff(found.encode(wandering(3)).starts), 0.15)


def test_postures_are_named_and_names_are_distinct():
    waveforms = np.zeros((4, 30, 3)) + np.array([[-12, 0, 0], [-12, 0, 0], [0, 9, 0], [0, 0, 0]])[:, None]
    speeds = np.array([[1, 0, 0], [2, 0, 0], [0, 0, 0], [0, 30, 0]])
    assert name_kinemes(waveforms, speeds) == ("still, lowered", "still, lowered 2", "still, turned left", "shaking")


@pytest.mark.parametrize(
    ("motions", "message"),
    [([wandering(3)], "too little motion"), ([HeadMotion.at_rate(np.ones((900, 3)), 30)], "the same throughout")],
)
def test_too_little_to_learn_from_is_refused(motions, message):
    with pytest.raises(KinemeError, match=message):
        fit_codebook(motions)


@pytest.mark.parametrize("wrong", [{"kinemes": 0}, {"window_s": float("nan")}, {"overlap": 1}, {"recipe": "other"}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(KinemeError):
        CodebookSettings(**wrong)


def test_the_encoder_works_in_a_scikit_learn_pipeline():
    pipeline = make_pipeline(clone(KinemeEncoder(kinemes=6, bases=8, seed=SEED)), LogisticRegression())
    assert cross_val_score(pipeline, *planted(72), cv=3).mean() == 1
