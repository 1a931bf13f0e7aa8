"""Sampling kinemes from the HMMs, and performing them.

In each hop one kineme begins and an earlier one ends. The next kineme is drawn from the HMM, weighted by what the head
can do from where it is. The network then performs the hop several times over, and one attempt is kept, by how well the
codebook recognises the kineme that it ends.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import KinemeError
from ..kinemes.codebook import Codebook
from ..kinemes.hmm import Hmm
from ..kinemes.windows import describe
from ..progress import steps
from .network import COLUMNS, LINKS, MEANS, OUTPUTS, PHASES, ROWS, SIZE, SPREADS, Network, forward, phase_weights
from .senses import HISTORY, SENSES, STEP, sense

ATTEMPTS = 8
GIVEN_ATTEMPTS, GIVEN_INSISTENCE = 48, 4.0
"""Where the kinemes are given, being recognised matters more than being quick or varied."""
TEMPERATURE = 0.92
"""Maximum likelihood errs toward wide Gaussians, which would show as tremor."""
HARSH = 6.0
"""An attempt with this many times the ceiling's squared jerk begins to lose out."""
MAX_DEG_S = 500.0
FAR_DEG = np.array([30.0, 40.0, 25.0])

_LINKED, _AXES = np.eye(SIZE)[ROWS], np.arange(SIZE) % 3


@dataclass(frozen=True, eq=False)
class Plan:
    """One row for each hop.

    contexts: (hops, MANNER + emotions + personas) for the network.
    mixes: (hops, emotions) each HMM's share.
    leanings: (hops, kinemes) log odds that are added to the HMMs'.
    kinemes: (hops,) the kineme that must begin, or -1 to sample one.
    """

    contexts: Array
    mixes: Array
    leanings: Array
    kinemes: Array


def roll_out(
    plan: Plan, network: Network, codebook: Codebook, hmms: Sequence[Hmm], rng: np.random.Generator
) -> tuple[Array, Array]:
    """The (hops * hop, 3) degrees at the codebook's rate, and the (hops,) kinemes that were meant."""
    attempts, insistence = (GIVEN_ATTEMPTS, GIVEN_INSISTENCE) if (plan.kinemes >= 0).any() else (ATTEMPTS, 1.0)
    hop, window = codebook.settings.hop, codebook.settings.window
    lag, past = (window - 1) // hop, max(HISTORY, window)
    actor, chain, judge = _Actor(network, codebook, attempts), _Chain(hmms, plan.mixes), _judge(codebook)
    angles, kinemes = np.zeros((past + len(plan.kinemes) * hop, 3)), plan.kinemes.copy()
    tries = np.empty((attempts, past + hop + STEP, 3))
    jerking, harshness = np.diff(np.eye(hop + 3), 3, axis=0), 1 / (HARSH * hop * network.ceiling**2)
    for index in steps(range(len(kinemes)), "Performing kinemes"):
        now = past + index * hop
        tries[:, :past] = angles[now - past : now]
        sensed, context = actor.sense(angles[now - HISTORY : now].reshape(1, -1)), plan.contexts[index]
        if kinemes[index] < 0:
            possible = np.concatenate([sensed[0][0], context]).dot(actor.network.gate)
            odds = chain.expect(index) + plan.leanings[index] + possible
            kinemes[index] = (odds + rng.gumbel(size=len(odds))).argmax()
        chain.observe(kinemes[index])
        ending = kinemes[max(index - lag, 0)]
        cues = context.dot(actor.context) + actor.ending[ending] + actor.beginning[kinemes[index]]
        actor.perform(tries, past, sensed, cues, rng)
        start = past - lag * hop
        merits = insistence * np.log(judge(tries[:, start : start + window])[:, ending] + 1e-9)
        merits -= (np.maximum(np.abs(tries[:, past + hop - 1]) - FAR_DEG, 0) ** 2).sum(axis=1) / 50
        jerks = np.square(jerking @ tries[:, past - 3 : past + hop]).sum(axis=1) @ harshness
        merits -= jerks**2
        angles[now : now + hop] = tries[(merits + rng.gumbel(size=attempts)).argmax(), past : past + hop]
    if not np.isfinite(angles).all():
        raise KinemeError("the model's performer gives no finite motion; get or train it again")
    return angles[past:], kinemes


class _Chain:
    """The HMMs that take part, as one. Drawing each kineme from the belief about the state samples an HMM exactly."""

    def __init__(self, hmms: Sequence[Hmm], mixes: Array) -> None:
        used = np.flatnonzero(mixes.any(axis=0))
        owners = np.repeat(np.arange(len(used)), [len(hmms[index].start) for index in used])
        self.same = 1.0 * (owners[:, None] == owners)
        self.transitions = np.zeros_like(self.same)
        self.transitions[self.same > 0] = np.concatenate([hmms[index].transitions.ravel() for index in used])
        self.emissions = np.vstack([hmms[index].emissions for index in used])
        self.belief = np.concatenate([hmms[index].start for index in used])
        self.mixes, self.owners = mixes, used[owners]

    def expect(self, index: int) -> Array:
        return np.asarray(np.log((self.belief * self.mixes[index, self.owners]) @ self.emissions))

    def observe(self, kineme: int) -> None:
        belief = self.belief * self.emissions[:, kineme]
        self.belief = (belief / (belief @ self.same)) @ self.transitions


class _Actor:
    """The network, arranged to perform a hop in few numpy calls."""

    def __init__(self, network: Network, codebook: Codebook, attempts: int) -> None:
        # In double precision, rounding is too small to change a choice, and so a seed's motion, between machines.
        self.network = network = Network(**{name: array.astype(float) for name, array in vars(network).items()})
        known, kinemes = network.gate.shape
        self.offsets = range(0, codebook.settings.hop, STEP)
        phases = phase_weights(np.array(self.offsets) / codebook.settings.hop)
        cues = np.tensordot(phases, network.first[known:].reshape(PHASES, 2, kinemes, -1), axes=1)
        self.ending, self.beginning = np.ascontiguousarray(cues.transpose(1, 2, 0, 3))
        self.sensing, self.context = network.first[:SENSES], network.first[SENSES:known]
        self.hidden = list(network.hidden)
        self.gaussians = network.last.shape[1] // OUTPUTS
        self.firsts = np.arange(attempts) * self.gaussians
        # From velocities to the distances that they add up to.
        sums = np.kron(np.tri(STEP).T, np.eye(3))
        self.colour, self.inertia = network.colour @ sums, network.inertia @ sums
        self.furthest = MAX_DEG_S * STEP / codebook.settings.rate_hz

    def sense(self, histories: Array) -> tuple[Array, Array, Array]:
        senses, roughness, recent = sense(histories)
        # Roughness feeds on itself, so without a ceiling a rare burst would grow into a fit.
        return self.network.standardise(senses), np.minimum(roughness, self.network.ceiling), recent

    def perform(
        self, tries: Array, start: int, sensed: tuple[Array, Array, Array], cues: Array, rng: np.random.Generator
    ) -> None:
        """Continue each of the (attempts, frames, 3) degrees for a hop, from the frame `start` and what is `sensed` there."""
        count, flat = len(tries), tries.reshape(len(tries), -1)
        picks = rng.gumbel(size=(len(cues), count, self.gaussians))
        noises = rng.normal(0, TEMPERATURE, (len(cues), count, SIZE))
        for offset, cue, pick, noise in zip(self.offsets, cues, picks, noises, strict=True):
            now = start + offset
            # The attempts share their past at first, and one row costs a fraction of several.
            senses, roughness, recent = self.sense(flat[:, 3 * (now - HISTORY) : 3 * now]) if offset else sensed
            outputs = forward(senses.dot(self.sensing) + cue, self.hidden, self.network.last)[1]
            rows = (outputs[:, ::OUTPUTS] + pick).argmax(axis=1)
            chosen = outputs.reshape(-1, OUTPUTS).take(rows + self.firsts if offset else rows, axis=0)
            errors = np.exp(np.minimum(chosen[:, SPREADS], 4.0)) * noise
            draws = chosen[:, MEANS] + errors + (chosen[:, LINKS] * errors.take(COLUMNS, axis=1)).dot(_LINKED)
            moves = draws.dot(self.colour) * roughness.take(_AXES, axis=1) + recent.dot(self.inertia)
            moves = np.minimum(np.maximum(moves, -self.furthest), self.furthest)
            np.add(tries[:, now - 1 : now], moves.reshape(count, STEP, 3), out=tries[:, now : now + STEP])


def _judge(codebook: Codebook) -> Callable[[Array], Array]:
    """Posteriors of windows. Bases of movement barely overlap, so clipping stands in for their slow exact projection."""
    if codebook.settings.recipe == "paper":
        return codebook.posteriors
    inverse = np.linalg.pinv(codebook.bases, 1e-3)
    return lambda windows: codebook.posteriors_of_codes(np.maximum(describe(windows, codebook.settings) @ inverse, 0))
