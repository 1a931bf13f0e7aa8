"""The motion follows the HMM's kinemes."""

from dataclasses import replace

import numpy as np
import pytest

from kineme_backend.api.generation import generate, perform
from kineme_backend.core.errors import KinemeError
from kineme_backend.kinemes.hmm import EmotionHmms, Hmm
from kineme_backend.model import load_model
from kineme_backend.spans import span_at
from tests.synthesis.measures import directed


def ids(spans):
    return np.array([span.extra["kineme"] for span in spans])


def test_the_sampled_kinemes_are_mostly_the_ones_found_again():
    performance = generate(directed("joy", 600, intensity=1))
    meant = [span_at(performance.sampled, (span.start + span.end) / 2) for span in performance.kinemes]
    assert np.mean(ids(meant) == ids(performance.kinemes)) > 0.6


def test_the_reported_kinemes_are_those_of_the_finished_motion():
    performance = generate(directed("anger", 10, tempo=1.7, fps=24, amount=(1, 0, 1)))
    assert performance.kinemes == load_model().codebook.encode(performance.motion).spans()


def test_a_planted_hmm_decides_what_the_head_does():
    model = load_model()
    travel = model.codebook.waveforms[:, -1] - model.codebook.waveforms[:, 0]

    def speeds(axis):
        """Under an HMM that goes one way along the axis, rests, goes back, and rests."""
        cycle = [travel[:, axis].argmax(), np.abs(travel).sum(axis=1).argmin(), travel[:, axis].argmin()]
        cycle = np.repeat([*cycle, cycle[1]], [2, 1, 2, 1])
        tables = np.eye(6)[0], np.roll(np.eye(6), 1, axis=1), np.eye(len(travel))[cycle]
        hmm = Hmm(*((table + 1e-12) / (table + 1e-12).sum(axis=-1, keepdims=True) for table in tables))
        planted = model.with_parts(hmms=EmotionHmms(model.hmms.by_emotion | {"joy": hmm}))
        performance = generate(directed("joy", 300, intensity=1), planted)
        sampled = ids(performance.sampled)
        assert any((sampled == np.resize(np.roll(cycle, shift), len(sampled))).all() for shift in range(6))
        return np.abs(np.diff(performance.motion.angles, axis=0)).mean(axis=0)

    nodding, turning = speeds(0), speeds(1)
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


def test_a_takes_kinemes_are_replayed_in_another_performance():
    take = generate(directed("anger", 90, intensity=1))
    replay = perform(ids(take.kinemes), directed(seed=5))
    assert np.mean(ids(replay.kinemes) == ids(take.kinemes)) > 0.85
    assert np.abs(replay.motion.angles - take.motion.angles).mean() > 1


@pytest.mark.parametrize("kinemes", [[], [16], [-1], [1.5]])
def test_kinemes_that_the_codebook_lacks_are_refused(kinemes):
    with pytest.raises(KinemeError, match="kineme"):
        perform(kinemes)


def test_a_performer_of_another_codebook_is_refused():
    model = load_model()
    network = model.performer.network
    fewer = replace(network, first=network.first[:-6], gate=network.gate[:, :-1])
    with pytest.raises(KinemeError, match="train it again"):
        generate(directed(), model.with_parts(performer=replace(model.performer, network=fewer)))
