import numpy as np
import pytest

from kineme_backend.model import load_model
from kineme_backend.synthesis.generator.actor import TEMPERATURE, Actor
from kineme_backend.synthesis.generator.network import OUTPUTS, SIZE, forward
from kineme_backend.synthesis.generator.senses import HISTORY, STEP, sense
from kineme_backend.synthesis.training.examples import Batch
from kineme_backend.synthesis.training.learning import mixture_loss
from tests.seeds import seeded
from tests.synthesis.measures import angles


def test_the_actor_samples_the_mixture_that_is_fitted():
    model, rng, count = load_model(), seeded(0), 4000
    network, history = model.performer.network, angles("neutral", 1)[:HISTORY]
    context = model.performer.contexts(np.eye(11)[:1], np.zeros((1, 8)), np.zeros(1))
    actor, tries = Actor(network, model.codebook.settings, count), np.zeros((count, HISTORY + 15, 3))
    tries[:, :HISTORY] = history
    sensed, cues = actor.sense(tries[:1], HISTORY), actor.cues(context[0], 3, 5)
    actor.perform(tries, HISTORY, sensed, cues, rng)

    senses, roughness, recent = sense(history.reshape(1, -1))
    known = np.hstack([network.standardise(senses), context])
    moment = Batch(*[None] * 2, np.zeros(1), np.array([3]), None, np.array([5]), *[None] * 3)
    mixture = forward(np.hstack([known, moment.cues(16)]) @ network.first, network.hidden, network.last)[1]
    assert actor.mixtures(sensed[0], cues[0]) == pytest.approx(mixture, abs=1e-4)
    assert actor.options(sensed, context[0]) == pytest.approx(known[0] @ network.gate, abs=1e-4)

    # Draws from a mixture leave its likelihood level in every parameter.
    velocities = np.diff(tries[:, HISTORY - 1 : HISTORY + STEP], axis=1).reshape(count, SIZE)
    draws = (velocities - recent @ network.inertia) / np.tile(roughness, STEP) @ np.linalg.inv(network.colour)
    mixture.reshape(-1, OUTPUTS)[:, 1 + SIZE : 1 + 2 * SIZE] += np.log(TEMPERATURE)
    slopes = mixture_loss(mixture.repeat(count, axis=0), draws)[1]
    assert np.abs(slopes.mean(axis=0) / slopes.std(axis=0) * np.sqrt(count)).max() < 5
