"""The HMM carries the emotion, and what directs it acts on the HMM."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend import load_model
from kineme_backend.synthesis.directing import blended, directed_hmm
from kineme_backend.synthesis.hmm import MotionHmm, MotionHmms
from kineme_backend.synthesis.states import state_names
from kineme_backend.synthesis.style import STYLE
from kineme_backend.synthesis.traits import EmotionNames, Traits
from tests.seeds import seeded
from tests.synthesis.measures import angles, speed


def made_up(speeds, pitches, stay=0.8):
    """A state for each of the log speeds, which are one number or one for each axis."""
    count = len(speeds)
    styles = np.array([np.pad(np.broadcast_to(own, 3), (0, STYLE - 3)) for own in speeds], float)
    return MotionHmm(
        start=np.full(count, 1 / count),
        transitions=stay * np.eye(count) + (1 - stay) / count,
        emissions=seeded(count).dirichlet(np.ones(4), count),
        styles=styles,
        spreads=np.tile(np.eye(STYLE), (count, 1, 1)),
        postures=np.outer(pitches, [1, 0, 0]),
        reach=np.full(3, 20.0),
        pull=np.zeros(3),
        speakers=np.ones(1),
    )


def test_a_blend_spends_each_emotions_share_in_its_states_about_the_mean():
    slow, fast = made_up([-2, -1], [-10, -6]), made_up([0, 1, 2], [0, 4, 8])
    blend = blended([slow, fast], np.array([0.25, 0.75]))
    assert blend.occupancy == pytest.approx([0.125, 0.125, 0.25, 0.25, 0.25])
    assert blend.styles[:, 0] == pytest.approx(0.375 + np.array([-0.5, 0.5, -1, 0, 1]))
    assert blend.postures[:, 0] == pytest.approx(1 + np.array([-2, 2, -4, 0, 4]))


def test_intensity_and_the_table_shift_and_narrow_the_states():
    hmms = MotionHmms({"joy": made_up([0, 2], [2, 6]), "neutral": made_up([0], [0])})
    names = EmotionNames(hmms.emotions, {"joy": Traits(lean=0.5, pitch=8, yaw_energy=np.e, tempo=1.2)})
    hmm = directed_hmm(hmms, names, np.array([1.0, 0]), np.array([1.0, 0]))
    assert hmm.postures[:, 0] == pytest.approx([13, 15]) and hmm.tempo == pytest.approx(1.2)
    assert hmm.styles[:, :2] == pytest.approx(np.array([[1, 2], [2, 3]]))


def test_states_are_named_by_how_they_differ():
    hmm = made_up([-1, 1, (0, 0.6, -0.6), -0.2, 0.2, 0], [0, 0, 0, -6, 6, 0])
    assert state_names(hmm) == ["hold", "burst", "turning", "withdrawal", "chin up", "steady"]


def test_exchanging_two_hmms_exchanges_their_emotions():
    model = load_model()
    own = model.hmms.by_emotion
    exchanged = model.with_parts(hmms=MotionHmms(own | {"idle": own["anger"], "anger": own["idle"]}))

    def pace(emotion, model):
        return speed(angles(emotion, 3000, 1, model=model)).mean()

    assert pace("anger", model) > 3 * pace("idle", model)
    assert pace("idle", exchanged) == pytest.approx(pace("anger", model), rel=0.3)
    assert pace("anger", exchanged) == pytest.approx(pace("idle", model), rel=0.3)


def test_a_states_style_and_posture_are_performed_while_it_lasts():
    model = load_model()
    joy = model.hmms.by_emotion["joy"]
    # Eight states in a ring: four slow and lowered, then four fast and raised.
    side = np.repeat([-1, 1], 4)[:, None]
    ring = replace(
        joy,
        start=np.full(8, 1 / 8),
        transitions=np.roll(np.eye(8), 1, axis=1) * (1 - 8e-12) + 1e-12,
        emissions=np.tile(joy.occupancy @ joy.emissions, (8, 1)),
        styles=joy.occupancy @ joy.styles + side * (np.arange(STYLE) < 3),
        spreads=np.zeros((8, STYLE, STYLE)),
        postures=side * [8.0, 0, 0],
    )
    planted = model.with_parts(hmms=MotionHmms({"joy": ring}))
    swings = []
    for seed in range(6):
        cycles = angles("joy", 28, 1, seed, model=planted).reshape(-1, 120, 3)
        speeds, pitch = speed(cycles).mean(axis=0), cycles[..., 0].mean(axis=0)
        halves = [np.roll(np.arange(120), -shift)[:60] for shift in range(0, 120, 5)]
        swings.append([max(speeds[h].mean() for h in halves) / min(speeds[h].mean() for h in halves), np.ptp(pitch)])
    assert (np.median(swings, axis=0) > [2, 4]).all()
