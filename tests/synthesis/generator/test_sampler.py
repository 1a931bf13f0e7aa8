import numpy as np
import pytest

from kineme_backend.model import load_model
from kineme_backend.synthesis.generator.history import HISTORY, RECENT_VELOCITIES, STEP, history_features
from kineme_backend.synthesis.generator.parameters import OUTPUTS, SIZE, SPREADS
from kineme_backend.synthesis.generator.plan import sample_plan
from kineme_backend.synthesis.generator.rollout import roll_out
from kineme_backend.synthesis.generator.sampler import TEMPERATURE, Sampler
from kineme_backend.synthesis.generator.tokens import token_inputs
from kineme_backend.synthesis.training.examples import Batch
from kineme_backend.synthesis.training.learning import mixture_loss
from tests.seeds import SEED
from tests.synthesis.measures import restless


def plan_of(emotion, hops, seed=0):
    model = load_model()
    return sample_plan(model.hmms.by_emotion[emotion], model.performer, model.codebook.settings, hops, (SEED, seed))


def test_the_sampler_draws_from_the_mixture_that_is_fitted():
    model, count, ending, beginning = load_model(), 4000, np.array([20]), np.array([33])
    generator, history = model.performer, restless(3).angles[:HISTORY].astype(np.float32)
    sampler, context = Sampler(generator, model.codebook.settings), plan_of("joy", 1).contexts
    angles = np.zeros((count, HISTORY + 15, 3), np.float32)
    angles[:, :HISTORY] = history
    observed, cues = sampler.observe(angles, HISTORY), sampler.cues(context, ending, beginning).repeat(count, axis=0)
    sampler.sample(angles, HISTORY, observed, cues, *sampler.noise(1, count, (SEED,)))

    features, jerk_scale = history_features(history.reshape(1, -1))
    known = np.hstack([generator.standardise(features), context])
    gate_inputs = np.hstack([known, token_inputs(generator.kinemes)[ending]])
    expected = generator.gate.forward(gate_inputs @ generator.gate.first)[1]
    assert sampler.gate(observed[0][:1], context, ending) == pytest.approx(expected, abs=1e-3)

    # Draws from a mixture leave its likelihood level in every parameter.
    moment = Batch(None, None, np.zeros(1), ending, None, beginning, None, None, None)
    mixture = generator.mdn.forward(np.hstack([known, moment.cues(generator.kinemes)]) @ generator.mdn.first)[1]
    mixture.reshape(-1, OUTPUTS)[:, SPREADS] += np.log(TEMPERATURE)
    velocities = np.diff(angles[:, HISTORY - 1 : HISTORY + STEP], axis=1).reshape(count, SIZE)
    errors = velocities - history.ravel() @ RECENT_VELOCITIES @ generator.predictor
    slopes = mixture_loss(mixture.repeat(count, axis=0), errors / jerk_scale @ np.linalg.inv(generator.unwhitening))[1]
    # A Gaussian that is hardly ever drawn has too few draws to judge by.
    logits = mixture[0, ::OUTPUTS]
    slopes = slopes[:, np.repeat(logits > logits.max() - 3, OUTPUTS)]
    assert np.abs(slopes.mean(axis=0) / slopes.std(axis=0) * np.sqrt(count)).max() < 5


def test_a_plan_is_performed_alike_whatever_goes_with_it():
    model = load_model()
    plans = [plan_of(emotion, hops, hops) for emotion, hops in [("joy", 60), ("idle", 20), ("anger", 70), ("fear", 7)]]
    together = roll_out(plans, model.performer, model.codebook)
    for plan, (angles, kinemes) in zip(plans, together, strict=True):
        ((alone, own),) = roll_out([plan], model.performer, model.codebook)
        assert (alone == angles).all() and (own == kinemes).all()
