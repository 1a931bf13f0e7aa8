"""Fitting a performer to a corpus."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array, softmax
from ...corpus import Clip
from ...kinemes.codebook import Codebook
from ...kinemes.hmm import EmotionHmms
from ..generator.manner import MANNER
from ..generator.network import OUTPUTS, PHASES, SPREADS, Network
from ..generator.performer import Performer
from ..generator.senses import RECENT, SENSES, STEP, sense
from ..traits import Cast, load_traits
from .calibration import calibrated, keep_moving, stretch_frames
from .examples import Batch, Examples
from .learning import descend, network_gradients

UNITS, LAYERS, GAUSSIANS = 96, 2, 4
BATCH = 512
FEWEST_ROUNDS, ROUNDS, MOST_ROUNDS = 60, 500, 100_000
MAX_PASSES = 30
"""Over the examples. More would learn a small corpus by heart."""
RATE = 6e-3
MAX_RINGING = 0.85
"""The share of a free movement that is left a frame later."""
ROUNDS_A_REHEARSED_PHRASE = 6
MIN_REHEARSED = 50
"""Phrases. With fewer, rehearsals would measure more chance than drift."""
LEAST_NOISE = 1e-4
"""Of an axis that never moves, as a share of the average axis's. At 0, the noise's colour would have no inverse."""
PRIOR_PHRASES = 20
"""A persona's spread of manners leans on everyone's as if on this many of the overlapping phrases."""


def fit_performer(
    clips: Sequence[Clip], codebook: Codebook, hmms: EmotionHmms | None = None, seed: int = 0, rounds: int = ROUNDS
) -> Performer:
    """Learn how the codebook's kinemes are performed. More `rounds` are more lifelike, if the corpus is large.

    Given the emotions' HMMs, the performer also rehearses with them, and corrects what drifts.
    """
    rng = np.random.default_rng(seed)
    examples = Examples(clips, codebook)
    casting = np.zeros((len(examples.emotions), examples.personas.max() + 1))
    np.add.at(casting, (examples.owners, examples.personas), 1)
    manners = np.array([examples.manners[examples.owners == owner].mean(axis=0) for owner in range(len(casting))])
    rest = examples.manners - manners[examples.owners]
    groups = [rest[examples.personas == persona] for persona in range(casting.shape[1])]
    neutral = Cast(examples.emotions, load_traits()).neutral
    postures = np.vstack([examples.postures, examples.postures.mean(axis=0)])
    performer = Performer(
        network=_untrained(examples, MANNER + sum(casting.shape), len(codebook.names), rng),
        emotions=examples.emotions,
        postures=postures[:-1] - postures[neutral],
        manners=manners,
        casting=casting / casting.sum(axis=1, keepdims=True),
        habits=np.array([group.mean(axis=0) for group in groups]),
        spreads=np.array([spread_of(group, np.cov(rest.T, bias=True)) for group in groups]),
        corrections=np.zeros_like(manners),
        gains=np.ones(MANNER),
        usual_manner=examples.manners.mean(axis=0),
    )
    rounds = int(np.clip(MAX_PASSES * examples.size / BATCH, min(rounds, FEWEST_ROUNDS), rounds))
    learn_motion(performer, examples, rounds, RATE, rng)
    _learn_gate(performer, examples, min(rounds // 2, 1500), 4 * RATE, rng)
    phrases = rounds // ROUNDS_A_REHEARSED_PHRASE
    if hmms is None:
        return performer
    if phrases < MIN_REHEARSED:
        keep_moving(performer, codebook, hmms, rng)
        return performer
    recorded = [examples.manners_over(stretch_frames(codebook.settings), owner) for owner in range(len(manners))]
    performer, poses = calibrated(performer, recorded, examples.follows[:, -1], codebook, hmms, phrases, rng)
    return performer if codebook.settings.recipe == "paper" else replace(performer, postures=performer.postures - poses)


def spread_of(manners: Array, prior: Array) -> Array:
    """The Cholesky factor of the (n, MANNER) manners' covariance, drawn toward the covariance `prior`."""
    scatter = len(manners) * np.cov(manners.T, bias=True) + PRIOR_PHRASES * prior
    return np.linalg.cholesky(scatter / (len(manners) + PRIOR_PHRASES) + 1e-4 * np.eye(MANNER))


def _untrained(examples: Examples, context: int, kinemes: int, rng: np.random.Generator) -> Network:
    """A linear extrapolation with noise of the right colour, which the layers then only have to correct."""
    batch = examples.draw(min(20_000, 4 * examples.size), rng)
    senses, roughness, recent = sense(batch.histories)
    # One filter for all three axes, fitted so that fast and slow moments count alike.
    by_axis = ((x.reshape(len(x), -1, 3) / roughness[:, None]).swapaxes(1, 2) for x in (recent, batch.futures))
    past, future = (x.reshape(-1, x.shape[2]).astype(float) for x in by_axis)
    inertia = _damped(np.linalg.solve(past.T @ past + 1e-3 * len(past) * np.eye(RECENT), past.T @ future))
    errors = np.clip(future - past @ inertia, -30, 30)
    colour = np.linalg.cholesky(errors.T @ errors / len(errors) + 1e-3 * np.eye(STEP)).T
    # Each axis gets noise of its own size. Otherwise one that never moved would drift, with no way back learnt.
    sizes = np.abs(errors).reshape(-1, 3, STEP).mean(axis=(0, 2))
    sizes = np.maximum(sizes / (sizes.mean() + 1e-9), LEAST_NOISE)
    known = SENSES + context
    last = rng.normal(0, 0.005, (UNITS + 1, GAUSSIANS, OUTPUTS))
    last[-1, :, SPREADS] += np.linspace(-1, 0.5, GAUSSIANS)[:, None]
    arrays = (
        senses.mean(axis=0),
        senses.std(axis=0) + 0.02,
        np.percentile(roughness, 99, axis=0),
        np.kron(inertia, np.eye(3)),
        np.kron(colour, np.diag(sizes)),
        rng.normal(0, 0.08, (known + 2 * PHASES * kinemes, UNITS)),
        rng.normal(0, 0.05, (LAYERS, UNITS + 1, UNITS)),
        last.reshape(UNITS + 1, -1),
        np.zeros((known, kinemes)),
    )
    return Network(*(array.astype(np.float32) for array in arrays))


def _damped(inertia: Array) -> Array:
    """The (RECENT, STEP) filter, ringing no longer than a head does. One fitted to steady rhythms would run away."""
    onward = np.hstack([inertia[:, ::-1], np.eye(RECENT)[:, :-STEP]])
    ringing = np.abs(np.linalg.eigvals(onward)).max() ** (1 / STEP)
    frames = np.add.outer(np.arange(RECENT), np.arange(1, STEP + 1))
    return np.asarray(inertia * (MAX_RINGING / max(ringing, MAX_RINGING)) ** frames)


def _known(performer: Performer, batch: Batch, senses: Array) -> Array:
    emotions = batch.emotions[:, None] == np.arange(len(performer.emotions))
    personas = batch.personas[:, None] == np.arange(len(performer.habits))
    parts = performer.network.standardise(senses), batch.manners - performer.usual_manner, emotions, personas
    return np.hstack(parts, dtype=np.float32)


def learn_motion(performer: Performer, examples: Examples, rounds: int, rate: float, rng: np.random.Generator) -> None:
    """Improve the network's layers in place."""
    network = performer.network
    weights, whiten = [network.first, *network.hidden, network.last], np.linalg.inv(network.colour)

    def gradients() -> list[Array]:
        batch = examples.draw(BATCH, rng)
        senses, roughness, recent = sense(batch.histories)
        targets = (batch.futures - recent @ network.inertia) / np.tile(roughness, STEP) @ whiten
        inputs = np.hstack([_known(performer, batch, senses), batch.cues(network.gate.shape[1])])
        return network_gradients(weights, inputs, np.clip(targets, -50, 50))[1]

    descend(weights, gradients, rounds, rate, "Learning to perform kinemes")


def _learn_gate(performer: Performer, examples: Examples, rounds: int, rate: float, rng: np.random.Generator) -> None:
    """Softmax regression, on top of which kineme tends to follow which: that part is left to the HMMs."""
    gate = performer.network.gate
    kinemes = gate.shape[1]
    expected = np.log(examples.follows)

    def gradients() -> list[Array]:
        batch = examples.draw(BATCH, rng, at_hop=True)
        known = _known(performer, batch, sense(batch.histories)[0])
        errors = softmax(known @ gate + expected[batch.emotions, batch.previous])
        errors -= batch.beginning[:, None] == np.arange(kinemes)
        return [known.T @ (errors * (batch.beginning >= 0)[:, None]).astype(np.float32) / BATCH + 1e-3 * gate]

    descend([gate], gradients, rounds, rate, "Learning what can follow")
