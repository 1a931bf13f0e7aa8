"""Sampling the network, for several attempts at once.

This is `senses.sense` and `network.forward` again, arranged for a few rows at a time. There numpy's cost is by the
call, and triples for an operand that is a slice, a scalar or broadcast, so every constant is tiled beforehand.
"""

import numpy as np

from ...core.arrays import Array
from ...kinemes.settings import CodebookSettings
from .network import COLUMNS, LINKS, MEANS, OUTPUTS, PHASES, ROWS, SENSE_LIMIT, SIZE, SPREADS, Network, phase_weights
from .senses import HISTORY, LOGS, RECENT, SENSES, SIGNED, STEP, tables

TEMPERATURE = 0.92
"""Maximum likelihood errs toward wide Gaussians, which would show as tremor."""
MAX_LOG_SPREAD = 4.0

Sensed = tuple[Array, Array, Array]
"""(n, SENSES) senses within their limits, (n, SIZE) roughness, and (n, SIZE) degrees to which inertia alone leads."""


class Actor:
    def __init__(self, network: Network, settings: CodebookSettings, attempts: int) -> None:
        network = Network(**{name: array.astype(np.float32) for name, array in vars(network).items()})
        known, kinemes = network.gate.shape
        self.offsets = range(0, settings.hop, STEP)
        phases = phase_weights(np.array(self.offsets) / settings.hop)
        cues = np.tensordot(phases, network.first[known:].reshape(PHASES, 2, kinemes, -1), axes=1)
        self.ending, self.beginning = np.ascontiguousarray(cues.transpose(1, 2, 0, 3))
        # Standardising is folded into the weights.
        self.sensing, self.gating = (rows[:SENSES] / network.scale[:, None] for rows in (network.first, network.gate))
        self.ending -= network.centre @ self.sensing
        self.lean = network.centre @ self.gating
        self.context, self.gate = network.first[SENSES:known], network.gate[SENSES:]
        self.weights, self.last = [layer[:-1] for layer in network.hidden], network.last[:-1]

        taps, self.squares, floors, divisors = tables(np.dtype(float))
        self.signed, recent, self.series = (part.copy() for part in np.hsplit(taps, [SIGNED, SIGNED + 3 * RECENT]))
        # From velocities to the poses that they add up to.
        sums, last_pose = np.kron(np.tri(STEP).T, np.eye(3)), np.tile(np.eye(3 * HISTORY)[:, -3:], STEP)
        self.inertia, self.colour = last_pose + recent @ network.inertia @ sums, network.colour @ sums
        self.divisors, self.linked = np.hstack([divisors[:, :-3], np.tile(divisors[:, -3:], STEP)]), self.colour[ROWS]

        self.gaussians = network.last.shape[1] // OUTPUTS
        self.firsts, self.widest = np.arange(attempts) * self.gaussians, np.full((attempts, SIZE), MAX_LOG_SPREAD)
        reach = SENSE_LIMIT * network.scale
        limits = floors, network.centre - reach, network.centre + reach, np.tile(network.ceiling, STEP)
        biases = np.zeros(len(self.last), np.float32), network.last[-1], *network.hidden[:, -1]
        self.limits = {count: [np.tile(row, (count, 1)).astype(float) for row in limits] for count in (1, attempts)}
        self.biases = {count: [np.tile(row, (count, 1, 1)) for row in biases] for count in (1, attempts)}

    def sense(self, tries: Array, now: int) -> Sensed:
        """Of (n, frames, 3) degrees before the frame `now`."""
        floors, lowest, highest, ceiling = self.limits[len(tries)]
        histories = tries[:, now - HISTORY : now].copy().reshape(len(tries), -1)
        series = histories.dot(self.series)
        logs = np.log((series * series).dot(self.squares) + floors)
        units = np.exp(logs.dot(self.divisors))
        shapes = np.arcsinh(histories.dot(self.signed) * units[:, :SIGNED])
        senses = np.concatenate([shapes, logs[:, :LOGS], units[:, SIGNED:-SIZE]], axis=1)
        # Roughness feeds on itself, so without a ceiling a rare burst would grow into a fit.
        roughness = np.minimum(units[:, -SIZE:], ceiling)
        return np.minimum(np.maximum(senses, lowest), highest), roughness, histories.dot(self.inertia)

    def options(self, sensed: Sensed, context: Array) -> Array:
        """(kinemes,) log odds of what the head can begin from here."""
        return np.asarray(sensed[0][0].dot(self.gating) + context.dot(self.gate) - self.lean)

    def cues(self, context: Array, ending: int, beginning: int) -> Array:
        """(steps, units): what the first layer gets, at each step of a hop, from all but the senses."""
        return np.asarray(context.dot(self.context) + self.ending[ending] + self.beginning[beginning], np.float32)

    def mixtures(self, senses: Array, cue: Array) -> Array:
        """Row by row, which spares BLAS from repacking the weights, and in the single precision that they have."""
        zeros, last, *biases = self.biases[len(senses)]
        activity = np.maximum(senses.astype(np.float32)[:, None] @ self.sensing + cue, zeros)
        for weights, bias in zip(self.weights, biases, strict=False):
            activity += np.maximum(activity @ weights + bias, zeros)
        return np.asarray((activity @ self.last + last)[:, 0], float)

    def perform(self, tries: Array, start: int, sensed: Sensed, cues: Array, rng: np.random.Generator) -> None:
        """Continue the (attempts, frames, 3) degrees for a hop, from the frame `start` and what is sensed there."""
        count = len(tries)
        picks = rng.gumbel(size=(len(cues), count, self.gaussians))
        noises = rng.normal(0, TEMPERATURE, (len(cues), count, SIZE))
        for offset, cue, pick, noise in zip(self.offsets, cues, picks, noises, strict=True):
            now = start + offset
            # Attempts that share their past share its row of senses, which costs a fraction of several rows.
            senses, roughness, coasted = self.sense(tries, now) if offset else sensed
            mixtures = self.mixtures(senses, cue)
            rows = (mixtures[:, ::OUTPUTS] + pick).argmax(axis=1)
            if len(mixtures) > 1:
                rows += self.firsts
            chosen = mixtures.reshape(-1, OUTPUTS).take(rows, 0)
            errors = np.exp(np.minimum(chosen[:, SPREADS], self.widest)) * noise
            draws = (chosen[:, MEANS] + errors).dot(self.colour)
            draws += (chosen[:, LINKS] * errors.take(COLUMNS, 1)).dot(self.linked)
            tries[:, now : now + STEP] = (draws * roughness + coasted).reshape(count, STEP, 3)
