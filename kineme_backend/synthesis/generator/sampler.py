"""Sampling the mixture-density network for one hop, for several plans and several candidates of each.

Each candidate is a matrix of one row, in a stack that numpy multiplies one matrix at a time. So a plan's motion is the
same to the last bit whichever others are sampled with it, which matters because a difference would grow. It also spares
BLAS from repacking the weights. The rest of the cost is by the call, so the standardising and the biases are
folded into the weights.
"""

import numpy as np

from ...core.arrays import Array
from ...kinemes.settings import CodebookSettings
from .history import FEATURES, HISTORY, RECENT_VELOCITIES, STEP, history_features
from .mlp import Mlp
from .parameters import (
    COLUMNS,
    FEATURE_LIMIT,
    LINKS,
    MEANS,
    OUTPUTS,
    PHASES,
    ROWS,
    SIZE,
    SPREADS,
    Generator,
    phase_weights,
)
from .tokens import token_inputs

TEMPERATURE = 0.95
"""Maximum likelihood errs toward wide Gaussians, which would show as tremor."""
MAX_LOG_SPREAD = np.array(4, np.float32)

Observed = tuple[Array, Array, Array]
"""For each row: the features within their limits, the jerk scale, and the poses that the linear predictor gives."""


class _Folded:
    """A network with one more unit, which is always 1 and so carries the biases."""

    def __init__(self, network: Mlp, generator: Generator) -> None:
        first = np.pad(network.first, ((0, 0), (0, 1))).astype(np.float32)
        self.features = (first[:FEATURES] / generator.scale[:, None]).astype(np.float32)
        self.bias = (np.eye(first.shape[1])[-1] - generator.centre @ self.features).astype(np.float32)
        self.context, self.tokens = first[FEATURES : generator.known], first[generator.known :]
        self.hidden = list(np.pad(network.hidden, ((0, 0), (0, 0), (0, 1))).astype(np.float32))
        self.last = network.last.astype(np.float32)

    def outputs(self, features: Array, cue: Array, zeros: Array | float = 0.0) -> Array:
        activity = np.maximum(features @ self.features + cue, zeros)
        for weights in self.hidden:
            activity += np.maximum(activity @ weights, zeros)
        return np.asarray(activity @ self.last)


class Sampler:
    def __init__(self, generator: Generator, settings: CodebookSettings) -> None:
        self.mdn, self.gating = _Folded(generator.mdn, generator), _Folded(generator.gate, generator)
        self.offsets, self.gaussians = range(0, settings.hop, STEP), generator.mdn.last.shape[1] // OUTPUTS
        tokens, phases = token_inputs(generator.kinemes), phase_weights(np.array(self.offsets) / settings.hop)
        by_phase = tokens @ self.mdn.tokens.reshape(PHASES, 2, tokens.shape[1], -1)
        self.ending, self.beginning = np.einsum("sp,petu->etsu", phases, by_phase).astype(np.float32, "C")
        self.ending += self.mdn.bias
        self.previous = tokens @ self.gating.tokens + self.gating.bias
        # From velocities to the poses that they add up to.
        sums, last_pose = np.kron(np.tri(STEP).T, np.eye(3)), np.tile(np.eye(3 * HISTORY)[:, -3:], STEP)
        self.predictor = (last_pose + RECENT_VELOCITIES @ generator.predictor @ sums).astype(np.float32)
        self.unwhitening = (generator.unwhitening @ sums).astype(np.float32)
        self.linked, self.ceiling = self.unwhitening[ROWS], np.tile(generator.ceiling, STEP).astype(np.float32)
        self.lowest, self.highest = (generator.centre + np.outer([-1, 1], FEATURE_LIMIT * generator.scale)).astype(
            np.float32
        )

    def noise(self, hops: int, candidates: int, seed: tuple[int, ...]) -> tuple[Array, Array]:
        """For each hop, candidate and step: Gumbel noise to pick a Gaussian, and normal noise to draw from it."""
        for_picks, for_draws = (np.random.default_rng([*seed, stream]) for stream in range(2))
        shape = hops, candidates, len(self.offsets)
        picks = -np.log(for_picks.standard_exponential((*shape, self.gaussians), np.float32) + np.float32(1e-30))
        return picks, for_draws.standard_normal((*shape, SIZE), np.float32) * np.float32(TEMPERATURE)

    def observe(self, angles: Array, now: int) -> Observed:
        """Of (rows, frames, 3) degrees before the frame `now`."""
        histories = angles[:, now - HISTORY : now].reshape(len(angles), 1, -1)
        features, jerk_scale = history_features(histories)
        features = np.minimum(np.maximum(features, self.lowest), self.highest)
        # The jerk scale feeds on itself, so without a ceiling a rare burst would grow into a fit.
        return features, np.minimum(jerk_scale, self.ceiling), histories @ self.predictor

    def gate(self, features: Array, contexts: Array, previous: Array) -> Array:
        """(plans, tokens) log odds of what the head can begin now, after the `previous` tokens."""
        cue = contexts[:, None] @ self.gating.context + self.previous[previous, None]
        return self.gating.outputs(features, cue)[:, 0]

    def cues(self, contexts: Array, ending: Array, beginning: Array) -> Array:
        """(plans, steps, units): what the first layer gets, at each step of a hop, from all but the history."""
        return np.asarray(contexts[:, None] @ self.mdn.context + self.ending[ending] + self.beginning[beginning])

    def sample(self, angles: Array, start: int, observed: Observed, cues: Array, picks: Array, normals: Array) -> Array:
        """Continue the (rows, frames, 3) degrees for a hop from the frame `start`, and give the last step's features.

        The cues and the noise have the same rows.
        """
        count = len(angles)
        firsts, zeros = self.gaussians * np.arange(count)[:, None], np.zeros((count, 1, cues.shape[2]), np.float32)
        by_step = (
            part.reshape(count, len(self.offsets), 1, -1).swapaxes(0, 1).copy() for part in (cues, picks, normals)
        )
        for offset, cue, pick, normal in zip(self.offsets, *by_step, strict=True):
            now = start + offset
            features, jerk_scale, predicted = self.observe(angles, now) if offset else observed
            mixtures = self.mdn.outputs(features, cue, zeros)
            chosen = mixtures.reshape(-1, OUTPUTS).take(firsts + (mixtures[..., ::OUTPUTS] + pick).argmax(axis=2), 0)
            errors = np.exp(np.minimum(chosen[..., SPREADS], MAX_LOG_SPREAD)) * normal
            draws = (chosen[..., MEANS] + errors) @ self.unwhitening
            draws += (chosen[..., LINKS] * errors.take(COLUMNS, 2)) @ self.linked
            angles[:, now : now + STEP] = (draws * jerk_scale + predicted).reshape(count, STEP, 3)
        return features
