"""Sampling the network, for several attempts at once and in as few numpy calls as can be."""

import numpy as np

from ..arrays import Array
from ..kinemes.settings import CodebookSettings
from .network import COLUMNS, LINKS, MEANS, OUTPUTS, PHASES, ROWS, SIZE, SPREADS, Network, forward, phase_weights
from .senses import HISTORY, SENSES, STEP, sense

TEMPERATURE = 0.92
"""Maximum likelihood errs toward wide Gaussians, which would show as tremor."""
MAX_DEG_S = 500.0

Sensed = tuple[Array, Array, Array]
"""As from `senses.sense`, standardised."""

_LINKED, _AXES = np.eye(SIZE)[ROWS], np.arange(SIZE) % 3


class Actor:
    def __init__(self, network: Network, settings: CodebookSettings, attempts: int) -> None:
        # In double precision, rounding is too small to change a choice, and so a seed's motion, between machines.
        self.network = network = Network(**{name: array.astype(float) for name, array in vars(network).items()})
        known, kinemes = network.gate.shape
        self.offsets = range(0, settings.hop, STEP)
        phases = phase_weights(np.array(self.offsets) / settings.hop)
        cues = np.tensordot(phases, network.first[known:].reshape(PHASES, 2, kinemes, -1), axes=1)
        self.ending, self.beginning = np.ascontiguousarray(cues.transpose(1, 2, 0, 3))
        self.sensing, self.context = network.first[:SENSES], network.first[SENSES:known]
        self.hidden = list(network.hidden)
        self.gaussians = network.last.shape[1] // OUTPUTS
        self.firsts = np.arange(attempts) * self.gaussians
        # From velocities to the distances that they add up to.
        sums = np.kron(np.tri(STEP).T, np.eye(3))
        self.colour, self.inertia = network.colour @ sums, network.inertia @ sums
        self.furthest = MAX_DEG_S * STEP / settings.rate_hz

    def sense(self, tries: Array, now: int) -> Sensed:
        """Of (n, frames, 3) degrees before the frame `now`."""
        senses, roughness, recent = sense(tries.reshape(len(tries), -1)[:, 3 * (now - HISTORY) : 3 * now])
        # Roughness feeds on itself, so without a ceiling a rare burst would grow into a fit.
        return self.network.standardise(senses), np.minimum(roughness, self.network.ceiling), recent

    def options(self, sensed: Sensed, context: Array) -> Array:
        """(kinemes,) log odds of what the head can begin from here."""
        return np.asarray(np.concatenate([sensed[0][0], context]).dot(self.network.gate))

    def cues(self, context: Array, ending: int, beginning: int) -> Array:
        """(steps, units): what the first layer gets, at each step of a hop, from all but the senses."""
        return np.asarray(context.dot(self.context) + self.ending[ending] + self.beginning[beginning])

    def perform(self, tries: Array, start: int, sensed: Sensed, cues: Array, rng: np.random.Generator) -> None:
        """Continue the (attempts, frames, 3) degrees for a hop, from the frame `start` and what is sensed there."""
        count = len(tries)
        picks = rng.gumbel(size=(len(cues), count, self.gaussians))
        noises = rng.normal(0, TEMPERATURE, (len(cues), count, SIZE))
        for offset, cue, pick, noise in zip(self.offsets, cues, picks, noises, strict=True):
            now = start + offset
            # Attempts that share their past share its row of senses, which costs a fraction of several rows.
            senses, roughness, recent = self.sense(tries, now) if offset else sensed
            outputs = forward(senses.dot(self.sensing) + cue, self.hidden, self.network.last)[1]
            rows = (outputs[:, ::OUTPUTS] + pick).argmax(axis=1)
            chosen = outputs.reshape(-1, OUTPUTS).take(rows + self.firsts if len(outputs) > 1 else rows, axis=0)
            errors = np.exp(np.minimum(chosen[:, SPREADS], 4.0)) * noise
            draws = chosen[:, MEANS] + errors + (chosen[:, LINKS] * errors.take(COLUMNS, axis=1)).dot(_LINKED)
            moves = draws.dot(self.colour) * roughness.take(_AXES, axis=1) + recent.dot(self.inertia)
            moves = np.minimum(np.maximum(moves, -self.furthest), self.furthest)
            np.add(tries[:, now - 1 : now], moves.reshape(count, STEP, 3), out=tries[:, now : now + STEP])
