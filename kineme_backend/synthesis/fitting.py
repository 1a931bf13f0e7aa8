"""Fitting a performer to a corpus."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..corpus import Clip
from ..kinemes.codebook import Codebook
from .examples import Batch, Examples
from .learning import descend, network_gradients, softmax
from .network import OUTPUTS, PHASES, SIZE, SPREADS, Network
from .performer import MANNER, Performer
from .senses import SENSES, STEP, sense

UNITS, LAYERS, GAUSSIANS = 96, 2, 4
BATCH = 512
ROUNDS = 500
MAX_PASSES = 30
"""Over the examples. More would learn a small corpus by heart."""
RATE = 6e-3
PRIOR_PHRASES = 4
"""An emotion's spread of manners leans on that of all emotions as if on this many phrases."""


def fit_performer(clips: Sequence[Clip], codebook: Codebook, seed: int = 0, rounds: int = ROUNDS) -> Performer:
    """Learn how the codebook's kinemes are performed. More `rounds` are more lifelike, if the corpus is large."""
    rng = np.random.default_rng(seed)
    examples = Examples(clips, codebook)
    groups = [examples.manners[examples.owners == index] for index in range(len(examples.emotions))]
    performer = Performer(
        _untrained(examples, len(codebook.names), rng),
        examples.emotions,
        examples.postures,
        np.array([group.mean(axis=0) for group in groups]),
        np.array([spread_of(group, np.cov(examples.manners.T, bias=True)) for group in groups]),
        examples.manners.mean(axis=0),
    )
    rounds = int(np.clip(MAX_PASSES * examples.lengths.sum() / BATCH, min(rounds, 60), rounds))
    learn(performer, examples, rounds, RATE, rng)
    return performer


def learn(performer: Performer, examples: Examples, rounds: int, rate: float, rng: np.random.Generator) -> None:
    """Improve the performer's network in place."""
    _learn_motion(performer, examples, rounds, rate, rng)
    _learn_gate(performer, examples, min(rounds // 2, 1500), 4 * rate, rng)


def spread_of(manners: Array, prior: Array) -> Array:
    """The Cholesky factor of the (n, MANNER) manners' covariance, drawn toward the covariance `prior`."""
    scatter = len(manners) * np.cov(manners.T, bias=True) + PRIOR_PHRASES * prior
    return np.linalg.cholesky(scatter / (len(manners) + PRIOR_PHRASES) + 1e-4 * np.eye(MANNER))


def _untrained(examples: Examples, kinemes: int, rng: np.random.Generator) -> Network:
    """A linear extrapolation with noise of the right colour, which the layers then only have to correct."""
    batch = examples.draw(min(20_000, 4 * int(examples.lengths.sum())), rng)
    senses, roughness, recent = sense(batch.histories)
    # One filter for all three axes, fitted so that fast and slow moments count alike.
    past, future = ((x.reshape(len(x), -1, 3) / roughness[:, None]).swapaxes(1, 2) for x in (recent, batch.futures))
    past, future = (x.reshape(-1, x.shape[2]).astype(float) for x in (past, future))
    inertia = np.linalg.solve(past.T @ past + 1e-3 * len(past) * np.eye(past.shape[1]), past.T @ future)
    errors = np.clip(future - past @ inertia, -30, 30)
    colour = np.linalg.cholesky(errors.T @ errors / len(errors) + 1e-3 * np.eye(STEP)).T
    known = SENSES + MANNER + len(examples.emotions)
    last = rng.normal(0, 0.005, (UNITS + 1, GAUSSIANS, OUTPUTS))
    last[-1, :, SPREADS] += np.linspace(-1, 0.5, GAUSSIANS)[:, None]
    arrays = (
        senses.mean(axis=0),
        senses.std(axis=0) + 0.02,
        np.kron(inertia, np.eye(3)),
        np.kron(colour, np.eye(3)),
        rng.normal(0, 0.08, (known + 2 * PHASES * kinemes, UNITS)),
        rng.normal(0, 0.05, (LAYERS, UNITS + 1, UNITS)),
        last.reshape(UNITS + 1, -1),
        np.zeros((known, kinemes)),
    )
    return Network(*(array.astype(np.float32) for array in arrays))


def _known(performer: Performer, batch: Batch, senses: Array) -> Array:
    emotions = batch.emotions[:, None] == np.arange(len(performer.emotions))
    parts = performer.network.standardise(senses), batch.manners - performer.usual_manner, emotions
    return np.hstack(parts, dtype=np.float32)


def _learn_motion(performer: Performer, examples: Examples, rounds: int, rate: float, rng: np.random.Generator) -> None:
    network = performer.network
    weights, whiten = [network.first, *network.hidden, network.last], np.linalg.inv(network.colour)

    def gradients() -> list[Array]:
        batch = examples.draw(BATCH, rng)
        senses, roughness, recent = sense(batch.histories)
        targets = (batch.futures - recent @ network.inertia) / np.tile(roughness, STEP) @ whiten
        inputs = np.hstack([_known(performer, batch, senses), batch.cues(network.gate.shape[1])])
        loss, g = network_gradients(weights, inputs, np.clip(targets, -50, 50))
        LOSS.append(loss)
        return g

    descend(weights, gradients, rounds, rate, "Learning to perform kinemes")


LOSS = []


def _learn_gate(performer: Performer, examples: Examples, rounds: int, rate: float, rng: np.random.Generator) -> None:
    """Softmax regression, on top of which kineme tends to follow which: that part is left to the HMMs."""
    gate = performer.network.gate
    kinemes = gate.shape[1]
    pairs = examples.draw(min(50_000, 4 * int(examples.lengths.sum())), rng, at_hop=True)
    follows = np.full((kinemes + 1, kinemes + 1), 0.5)
    np.add.at(follows, (pairs.previous, pairs.beginning), 1)
    expected = np.log(follows[:, :-1])

    def gradients() -> list[Array]:
        batch = examples.draw(BATCH, rng, at_hop=True)
        known = _known(performer, batch, sense(batch.histories)[0])
        errors = softmax(known @ gate + expected[batch.previous]) - (batch.beginning[:, None] == np.arange(kinemes))
        return [known.T @ (errors * (batch.beginning >= 0)[:, None]).astype(np.float32) / BATCH + 1e-3 * gate]

    descend([gate], gradients, rounds, rate, "Learning what can follow")
