"""Generators fitted on other corpora, and styles."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from kineme_backend.api.generation import emotions_of
from kineme_backend.api.style import adapt_style
from kineme_backend.core.errors import KinemeError
from kineme_backend.corpus import Clip
from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.model import Model, load_model
from kineme_backend.motion import HeadMotion
from kineme_backend.synthesis.states import state_names
from kineme_backend.synthesis.training.fitting import ROUNDS, fit_generator
from kineme_backend.synthesis.training.hmm_fitting import fit_motion_hmms
from kineme_backend.synthesis.training.recordings import recordings_of
from tests.seeds import SEED, seeded
from tests.synthesis.measures import angles, jerk, restless, speed


def trained(clips, rounds=100, seed=0, **settings):
    settings = CodebookSettings(**{"kinemes": 6, "bases": 8, "seed": SEED + seed} | settings)
    codebook = fit_codebook([clip.motion for clip in clips], settings)
    hmms, generator = fit_generator(clips, codebook, SEED + seed, rounds, states=3)
    return Model().with_parts(codebook=codebook, hmms=hmms, performer=generator)


def test_a_corpus_of_other_emotions_is_learnt():
    clips = [
        Clip(restless(60, (2, 0.4, 0.4), (-40, 0, 0), 25, seed=1), "Yes"),
        Clip(restless(60, (0.4, 2, 0.4), (-20, 0, 0), 60, seed=2), "No"),
    ]
    model = trained(clips, rounds=400)
    yes, no = (angles(emotion, 120, 1, model=model) for emotion in ("yes", "no"))
    assert yes[:, 0].std() > 2 * yes[:, 1].std() and no[:, 1].std() > 2 * no[:, 0].std()
    assert [yes[:, 0].mean(), no[:, 0].mean()] == pytest.approx([-10, 10], abs=4)
    assert speed(yes).mean() == pytest.approx(speed(clips[0].motion.angles, 25).mean(), rel=0.4)
    assert emotions_of(model) == ["No", "Yes", "neutral"] and abs(angles(seconds=120, model=model)[:, 0].mean()) < 4


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"recipe": "paper"},
        {"window_s": 2, "overlap": 0.75},
        {"window_s": 0.4, "overlap": 0},
        {"rate_hz": 10},
        {"rate_hz": 60},
    ],
    ids=str,
)
def test_a_tiny_corpus_gives_sane_motion_with_any_codebook(settings):
    clips = [Clip(restless(6, seed=seed), "bored") for seed in range(4)]
    motion, real = angles("bored", 40, 1, model=trained(clips, **settings)), np.array([c.motion.angles for c in clips])
    assert 0.3 < speed(motion).mean() / speed(real).mean() < 3 and jerk(motion).mean() < 3 * jerk(real).mean()


@pytest.mark.parametrize("jitter", [0, 0.05])
def test_steady_rhythms_and_a_dead_axis_give_sane_motion(jitter):
    times = np.arange(300) / 30
    tones = [np.outer(np.sin(2 * np.pi * hertz * times), (8, 3, 0)) for hertz in (0.5, 0.8, 1.1)]
    tones = seeded(0).normal(tones, jitter)
    motion = angles("joy", 30, 1, model=trained([Clip(HeadMotion.at_rate(tone, 30), "joy") for tone in tones]))
    assert 0.3 < speed(motion).mean() / speed(np.array(tones)).mean() < 3
    assert motion[:, 2].std() < 1


def sines(sizes, seed):
    """Two minutes of curves as clean as an animator's."""
    rng, times = seeded(seed), np.arange(600)[:, None] / 30
    waves = (np.sin(2 * np.pi * (rng.uniform(0.4, 1.2, 3) * times + rng.random(3))) for _ in range(6))
    return [Clip(HeadMotion.at_rate(wave * sizes, 30), "joy") for wave in waves]


@pytest.mark.parametrize("axis", range(3))
def test_clean_curves_give_motion_of_their_own_size(axis):
    clips = sines(np.where(np.arange(3) == axis, 8, 1.6), axis)
    model, real = trained(clips, ROUNDS, seed=axis), np.array([clip.motion.angles for clip in clips])
    for seed in range(10):
        motion = angles("joy", 40, 1 + seed % 2, seed, model=model)
        ranges = np.ptp(motion, axis=0)
        assert 26 >= ranges[axis] >= 3 * np.delete(ranges, axis).max()
        assert 0.5 < speed(motion).mean() / speed(real).mean() < 2


def test_an_hmms_states_are_the_holds_and_bursts_of_its_recordings():
    times = np.arange(3600) / 30
    vigour = gaussian_filter1d(np.where(times % 10 < 6, 0.1, 2), 3)
    motion = restless(120)
    clips = [Clip(HeadMotion(times, motion.angles * vigour[:, None]), "joy")]
    codebook = fit_codebook([clips[0].motion], CodebookSettings(kinemes=6, bases=8, seed=SEED))
    hmms, _, (decoded,) = fit_motion_hmms(*recordings_of(clips, codebook.settings), codebook, states=2)
    hmm, phases = hmms.by_emotion["joy"], (np.arange(len(decoded.states)) / 2 + 0.5) % 10
    assert [name.split(",")[0] for name in state_names(hmm)] == ["hold", "burst"]
    assert np.mean(decoded.states[(phases > 1.5) & (phases < 4.5)] == 0) > 0.95 < np.mean(decoded.states[phases > 6.5])
    assert hmm.occupancy == pytest.approx(np.bincount(decoded.states) / len(decoded.states), abs=0.03)


def test_an_axis_that_was_never_measured_stays_still():
    clips = [Clip(restless(10, (4, 4, 0), seed=seed), "joy") for seed in range(3)]
    assert np.abs(angles("joy", 60, 1, model=trained(clips))[:, 2]).max() < 0.5


def test_clips_shorter_than_a_window_are_refused():
    with pytest.raises(KinemeError, match="long enough"):
        fit_generator([Clip(restless(0.5), "joy")], load_model().codebook)


def test_a_style_moves_like_its_take_and_keeps_the_emotions(tmp_path):
    before, own = angles("joy", 2), restless(60, (1, 1, 6), (-30, 15, 0))
    adapt_style([own], name="swayer").save(tmp_path / "swayer.kineme")
    style = load_model(tmp_path / "swayer.kineme")

    def miss(motion):
        speeds = [np.abs(np.diff(side, axis=0)).mean(axis=0) for side in (motion, own.angles)]
        return np.abs(np.log(speeds[0] / speeds[1])).mean()

    assert miss(angles("joy", 90, 1, model=style)) < 0.5 * miss(angles("joy", 90, 1))
    assert angles("sadness", 40, model=style)[:, 0].mean() < -10 < 3 < angles("joy", 40, model=style)[:, 0].mean()
    assert style.performer.style == "swayer" and load_model().credit in style.credit
    assert (angles("joy", 2) == before).all()


@pytest.mark.parametrize(("frames", "message"), [(150, "too little"), (1800, "hardly moves")])
def test_a_take_without_a_style_is_refused(frames, message):
    with pytest.raises(KinemeError, match=message):
        adapt_style([HeadMotion.at_rate(np.ones((frames, 3)), 30)])
