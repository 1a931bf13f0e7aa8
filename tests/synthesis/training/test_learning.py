import numpy as np
import pytest
from scipy.special import log_softmax, logsumexp
from scipy.stats import multivariate_normal

from kineme_backend.synthesis.generator.mlp import Mlp
from kineme_backend.synthesis.generator.parameters import COLUMNS, LINKS, MEANS, OUTPUTS, ROWS, SIZE, SPREADS
from kineme_backend.synthesis.training.learning import backpropagate, descend, mixture_loss
from tests.seeds import seeded


def test_the_loss_is_scipys_mixture_of_gaussians():
    rng = seeded(0)
    gaussians, target = rng.normal(0, 0.3, (3, OUTPUTS)), rng.normal(size=SIZE)
    densities = []
    for gaussian in gaussians:
        factor = np.eye(SIZE)
        factor[ROWS, COLUMNS] = gaussian[LINKS]
        factor *= np.exp(gaussian[SPREADS])
        densities.append(multivariate_normal(gaussian[MEANS], factor @ factor.T).logpdf(target))
    expected = -logsumexp(log_softmax(gaussians[:, 0]) + densities) - SIZE / 2 * np.log(2 * np.pi)
    assert mixture_loss(gaussians.reshape(1, -1), target[None])[0] == pytest.approx(expected)


def test_the_gradients_are_the_finite_differences():
    rng = seeded(1)
    network = Mlp(*(rng.normal(0, 0.15, shape) for shape in [(5, 8), (2, 9, 8), (9, 2 * OUTPUTS)]))
    inputs, targets = rng.normal(size=(20, 5)), rng.normal(size=(20, SIZE))
    gradients = backpropagate(network, inputs, lambda outputs: mixture_loss(outputs, targets)[1])
    for matrix, gradient in zip(network.weights, gradients, strict=True):
        way, losses = rng.normal(size=matrix.shape), []
        for step in (1e-6, -2e-6, 1e-6):
            matrix += step * way
            losses.append(mixture_loss(network.forward(inputs @ network.first)[1], targets)[0])
        assert (losses[0] - losses[1]) / 2e-6 == pytest.approx(np.vdot(gradient, way), rel=1e-4)


def test_descent_solves_an_ill_conditioned_regression():
    rng = seeded(2)
    inputs, truth = rng.normal(size=(200, 6)).cumsum(axis=1), rng.uniform(-1, 1, (6, 4))
    found = np.zeros_like(truth)
    descend([found], lambda: [inputs.T @ inputs @ (found - truth) / 200], 400, 0.05, "Testing")
    assert found == pytest.approx(truth, abs=0.01)
