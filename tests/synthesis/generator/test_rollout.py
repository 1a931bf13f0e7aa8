"""The motion follows the HMM's kinemes."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend.api.generation import generate, perform
from kineme_backend.core.errors import KinemeError
from kineme_backend.model import load_model
from kineme_backend.spans import span_at
from kineme_backend.synthesis.direction import KinemeCue
from kineme_backend.synthesis.hmm import MotionHmms
from kineme_backend.synthesis.style import SPEEDS
from tests.synthesis.measures import directed

EMITTED = ("styles", "spreads", "postures")


def ids(spans):
    return np.array([span.extra["kineme"] for span in spans])


def test_the_sampled_kinemes_are_mostly_the_ones_found_again():
    performance = generate(directed("joy", 600, intensity=1))
    meant = [span_at(performance.sampled, (span.start + span.end) / 2) for span in performance.kinemes]
    assert np.mean(ids(meant) == ids(performance.kinemes)) > 0.6


def test_the_reported_kinemes_are_those_of_the_finished_motion():
    performance = generate(directed("anger", 10, tempo=1.7, fps=24, amount=(1, 0, 1)))
    assert performance.kinemes == load_model().codebook.encode(performance.motion).spans()


def planted(axis, energies=(1, 1, 1)):
    """Takes of an HMM that goes one way along the axis, rests, goes back, and rests, at joy's speeds times these."""
    model = load_model()
    travel = model.codebook.waveforms[:, -1] - model.codebook.waveforms[:, 0]
    cycle = [travel[:, axis].argmax(), model.codebook.names.index("still"), travel[:, axis].argmin()]
    cycle = np.repeat([*cycle, cycle[1]], [2, 1, 2, 1])
    tables = np.eye(6)[0], np.roll(np.eye(6), 1, axis=1), np.eye(len(travel))[cycle]
    tables = ((table + 1e-12) / (table + 1e-12).sum(axis=-1, keepdims=True) for table in tables)
    joy = model.hmms.by_emotion["joy"]
    usual = {name: np.stack([np.tensordot(joy.occupancy, getattr(joy, name), 1)] * 6) for name in EMITTED}
    usual["styles"][:, SPEEDS] += np.log(energies)
    hmm = replace(joy, **dict(zip(("start", "transitions", "emissions"), tables, strict=True)), **usual)
    model = model.with_parts(hmms=MotionHmms(model.hmms.by_emotion | {"joy": hmm}))
    performances = [generate(directed("joy", 30, 1, seed), model) for seed in range(50)]
    for sampled in (ids(performance.sampled) for performance in performances):
        assert any((sampled == np.resize(np.roll(cycle, shift), len(sampled))).all() for shift in range(6))
    return np.array([performance.motion.angles for performance in performances])


def test_a_planted_hmm_decides_what_the_head_does():
    nodding, turning = planted(0, (1, 0.3, 0.3)).std(axis=(0, 1)), planted(1, (0.3, 1, 0.3)).std(axis=(0, 1))
    assert nodding[0] > 1.5 * nodding[1] and turning[1] > 1.5 * turning[0]


def test_its_kinemes_alone_decide_which_axis_moves_fastest():
    nodding, turning = (np.abs(np.diff(planted(axis), axis=1)).mean(axis=(0, 1)) for axis in (0, 1))
    assert nodding.argmax() == 0 and turning.argmax() == 1
    assert nodding[0] / nodding[1] > 2.25 * turning[0] / turning[1]


def test_each_kineme_can_be_performed_alone():
    codebook = load_model().codebook
    performed = [perform([kineme], directed()) for kineme in range(len(codebook.names))]
    assert {len(performance.motion) for performance in performed} == {codebook.settings.window}
    assert sum(ids(performance.kinemes)[0] == kineme for kineme, performance in enumerate(performed)) >= 15
    shapes = np.array([p.motion.angles - p.motion.angles.mean(axis=0) for p in performed])
    assert (
        np.median([np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(shapes, codebook.waveforms, strict=True)])
        > 0.75
    )


def test_a_repeated_kineme_goes_on_for_as_long_as_it_is_given():
    names = load_model().codebook.names
    given = [names.index(name) for name in ["look up", "still"] + ["shake, repeated"] * 70 + ["still"]]
    performance = perform(given, directed())
    assert np.mean(ids(performance.kinemes) == given) > 0.95
    assert set(ids(performance.sampled)) >= set(given)


def test_a_takes_kinemes_are_replayed_in_another_performance():
    take = generate(directed("anger", 90, intensity=1))
    replay = perform(ids(take.kinemes), directed(seed=5))
    assert np.mean(ids(replay.kinemes) == ids(take.kinemes)) > 0.85
    assert np.abs(replay.motion.angles - take.motion.angles).mean() > 1


@pytest.mark.parametrize("kinemes", [[], [16], [-1], [1.5]])
def test_kinemes_that_the_codebook_lacks_are_refused(kinemes):
    with pytest.raises(KinemeError, match="kineme"):
        perform(kinemes)


def test_hmms_of_another_generator_are_refused():
    model = load_model()
    alone = MotionHmms({"joy": replace(model.hmms.by_emotion["joy"], speakers=np.ones(1))})
    with pytest.raises(KinemeError, match="train it again"):
        generate(directed(), model.with_parts(hmms=alone))


@pytest.mark.parametrize("size", [1, 2])
def test_a_sequence_plays_each_kineme_at_its_time_and_large_enough_to_read(size):
    codebook, quiet = load_model().codebook, directed("idle")
    moving = [kineme for kineme, name in enumerate(codebook.names) if name != "still"]
    motion = perform([KinemeCue(kineme, 1.2 + 4 * n, size) for n, kineme in enumerate(moving)], quiet).motion
    windows = np.array([motion.angles[36 + 120 * n :][:30] for n in range(len(moving))])
    assert np.mean(codebook.label(windows) == moving) > 0.85
    assert np.ptp(windows, axis=1).max(axis=1).min() > 8 * size
