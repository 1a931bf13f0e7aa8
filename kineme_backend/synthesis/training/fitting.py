"""Fitting the HMMs and the generator to a corpus."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array, softmax
from ...corpus import Clip
from ...kinemes.codebook import Codebook
from ..directing import emotion_hmm
from ..generator.history import FEATURES, RECENT, RECENT_VELOCITIES, STEP, history_features
from ..generator.mlp import Mlp
from ..generator.parameters import CRITIC_INPUTS, OUTPUTS, PHASES, SPREADS, Generator
from ..generator.tokens import LEVELS, token_inputs
from ..hmm import MotionHmms
from ..style import STYLE
from ..traits import EmotionNames, load_traits
from .calibration import calibrated
from .examples import Batch, Examples
from .hmm_fitting import fit_motion_hmms
from .learning import backpropagate, descend, mixture_loss
from .recordings import recordings_of

LAYERS, GAUSSIANS = 2, 6
FEWEST_UNITS, MOST_UNITS = 48, 128
"""A larger corpus gets more."""
BATCH = 512
FEWEST_ROUNDS, ROUNDS, MOST_ROUNDS = 60, 9000, 100_000
MAX_PASSES = 20
"""Over the examples. More would learn a small corpus by heart."""
SMALL_ROUNDS = 400
"""The least that a small corpus gets, unless fewer are asked for."""
ENOUGH_FRAMES, MOST_COPIES = 50_000, 7
"""A smaller corpus gets copies that differ a little, so that the network also learns what lies beside its paths."""
RESTING = 0.03
EMPHASIS = 0.3
RATE, WEIGHT_DECAY = 6e-3, 0.1
MAX_RINGING = 0.85
"""The share of a free movement that is left a frame later."""
LEAST_NOISE = 1e-4
"""Of an axis that never moves, as a share of the average axis's. At 0, the noise could not be whitened."""


def fit_generator(
    clips: Sequence[Clip], codebook: Codebook, seed: int = 0, rounds: int = ROUNDS, states: int | None = None
) -> tuple[MotionHmms, Generator]:
    """The emotions' HMMs, and how what they emit is performed. More `rounds` are more lifelike, on a large corpus."""
    rng = np.random.default_rng(seed)
    recordings, emotions = recordings_of(clips, codebook.settings)
    frames = 2 * sum(len(recording.angles) for recording in recordings)
    rounds = int(np.clip(MAX_PASSES * frames / BATCH, min(rounds, SMALL_ROUNDS), rounds))
    copies = min(ENOUGH_FRAMES // frames, MOST_COPIES)
    recordings += [recording.varied(codebook.settings, rng) for recording in recordings * copies]
    hmms, offsets, recordings = fit_motion_hmms(recordings, emotions, codebook, states)
    speakers = len(offsets)
    mirrored = [recording.mirrored(speakers) for recording in recordings if codebook.settings.recipe == "movement"]
    examples = Examples(recordings + mirrored, codebook, resting=RESTING * bool(copies))
    generator = _untrained(examples, np.vstack([offsets, offsets]), len(codebook.names), rng)
    learn_motion(generator, examples, rounds, RATE, rng)
    learn_gate(generator, examples, rounds // 3, RATE, rng)
    _emphasise_kinemes(generator, codebook.weights)
    generator = with_speakers(generator, np.eye(speakers, 2 * speakers))
    hmms, generator = calibrated(hmms, generator, recordings, codebook, rounds, seed)
    return _from_neutral(hmms), generator


def _emphasise_kinemes(generator: Generator, shares: Array) -> None:
    """In place. In training the past mostly gives the kineme away, so the network learns to heed it too little."""
    rows = generator.mdn.first[generator.known :].reshape(2 * PHASES, len(shares) + LEVELS, -1)[:, : len(shares)]
    rows += EMPHASIS * (rows - (shares @ rows)[:, None])


def with_speakers(generator: Generator, shares: Array) -> Generator:
    """A copy with other speakers, each of them a (speakers, old speakers) mix of the old."""
    first, last = FEATURES + STYLE, generator.known

    def mixed(network: Mlp) -> Mlp:
        rows = np.vstack([network.first[:first], shares @ network.first[first:last], network.first[last:]])
        return Mlp(rows.astype(np.float32), network.hidden.copy(), network.last.copy())

    offsets, mixings = (np.tensordot(shares, table, axes=1) for table in (generator.offsets, generator.mixings))
    return replace(generator, mdn=mixed(generator.mdn), gate=mixed(generator.gate), offsets=offsets, mixings=mixings)


def _from_neutral(hmms: MotionHmms) -> MotionHmms:
    names = EmotionNames(hmms.emotions, load_traits())
    neutral = emotion_hmm(hmms, names.names[names.neutral])
    zero = neutral.occupancy @ neutral.postures
    return MotionHmms({name: replace(hmm, postures=hmm.postures - zero) for name, hmm in hmms.by_emotion.items()})


def _untrained(examples: Examples, offsets: Array, kinemes: int, rng: np.random.Generator) -> Generator:
    """A linear extrapolation with noise of the right colour, which the layers then only have to correct."""
    batch = examples.draw(min(20_000, 4 * examples.size), rng)
    features, jerk_scale = history_features(batch.histories)
    # One filter for all three axes, fitted so that fast and slow moments count alike.
    series = batch.histories @ RECENT_VELOCITIES, batch.futures
    by_axis = ((x.reshape(len(x), -1, 3) / jerk_scale[:, None, :3]).swapaxes(1, 2) for x in series)
    past, future = (x.reshape(-1, x.shape[2]).astype(float) for x in by_axis)
    predictor = _damped(np.linalg.solve(past.T @ past + 1e-3 * len(past) * np.eye(RECENT), past.T @ future))
    errors = np.clip(future - past @ predictor, -30, 30)
    unwhitening = np.linalg.cholesky(errors.T @ errors / len(errors) + 1e-3 * np.eye(STEP)).T
    # Each axis gets noise of its own size. Otherwise one that never moved would drift, with no way back learnt.
    sizes = np.abs(errors).reshape(-1, 3, STEP).mean(axis=(0, 2))
    sizes = np.maximum(sizes / (sizes.mean() + 1e-9), LEAST_NOISE)
    known = FEATURES + STYLE + len(offsets)
    units = int(np.clip(16 * round(examples.size**0.5 / 64), FEWEST_UNITS, MOST_UNITS))
    mdn = Mlp.random(known + 2 * PHASES * (kinemes + LEVELS), units, LAYERS, GAUSSIANS * OUTPUTS, rng)
    mdn.last[-1].reshape(GAUSSIANS, OUTPUTS)[:, SPREADS] += np.linspace(-1, 0.5, GAUSSIANS)[:, None]
    return Generator(
        mdn=mdn,
        gate=Mlp.random(known + kinemes + LEVELS, units, 0, kinemes * LEVELS, rng),
        critic=Mlp.random(CRITIC_INPUTS, 0, 0, 1, rng),
        centre=features.mean(axis=0),
        scale=features.std(axis=0) + np.float32(0.02),
        predictor=np.kron(predictor, np.eye(3)).astype(np.float32),
        unwhitening=np.kron(unwhitening, np.diag(sizes)).astype(np.float32),
        ceiling=np.percentile(jerk_scale[:, :3], 99, axis=0),
        size_edges=examples.size_edges,
        usual_style=examples.styles.mean(axis=0),
        offsets=offsets,
        mixings=np.tile(np.eye(STYLE), (len(offsets), 1, 1)),
        gains=np.ones(STYLE),
    )


def _damped(predictor: Array) -> Array:
    """The (RECENT, STEP) filter, ringing no longer than a head does. One fitted to steady rhythms would run away."""
    onward = np.hstack([predictor[:, ::-1], np.eye(RECENT)[:, :-STEP]])
    ringing = np.abs(np.linalg.eigvals(onward)).max() ** (1 / STEP)
    frames = np.add.outer(np.arange(RECENT), np.arange(1, STEP + 1))
    return np.asarray(predictor * (MAX_RINGING / max(ringing, MAX_RINGING)) ** frames)


def _inputs(generator: Generator, batch: Batch, features: Array, kinemes: Array) -> Array:
    speakers = batch.speakers[:, None] == np.arange(len(generator.offsets))
    parts = generator.standardise(features), batch.styles - generator.usual_style, speakers, kinemes
    return np.hstack(parts, dtype=np.float32)


def learn_motion(generator: Generator, examples: Examples, rounds: int, rate: float, rng: np.random.Generator) -> None:
    """Improve the mixture-density network in place."""
    whitening = np.linalg.inv(generator.unwhitening)

    def gradients() -> list[Array]:
        batch = examples.draw(BATCH, rng)
        features, jerk_scale = history_features(batch.histories)
        predicted = batch.histories @ RECENT_VELOCITIES @ generator.predictor
        targets = np.clip((batch.futures - predicted) / jerk_scale @ whitening, -50, 50)
        inputs = _inputs(generator, batch, features, batch.cues(generator.kinemes))
        return backpropagate(generator.mdn, inputs, lambda outputs: mixture_loss(outputs, targets)[1])

    descend(generator.mdn.weights, gradients, rounds, rate, "Learning to perform kinemes", WEIGHT_DECAY)


def learn_gate(generator: Generator, examples: Examples, rounds: int, rate: float, rng: np.random.Generator) -> None:
    """Improve the gate in place. It learns only what the HMM's state does not already say."""
    tokens = token_inputs(generator.kinemes)
    one_hot = np.eye(len(tokens), len(tokens) - 1, dtype=np.float32)

    def gradients() -> list[Array]:
        batch = examples.draw(BATCH, rng, at_hop=True)
        inputs = _inputs(generator, batch, history_features(batch.histories)[0], tokens[batch.previous])
        counted = (batch.beginning[:, None] >= 0) / np.float32(BATCH)
        return backpropagate(
            generator.gate,
            inputs,
            lambda odds: (softmax(odds + batch.odds.repeat(LEVELS, axis=1)) - one_hot[batch.beginning]) * counted,
        )

    descend(generator.gate.weights, gradients, rounds, rate, "Learning what can follow", WEIGHT_DECAY)
