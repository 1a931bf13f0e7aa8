"""Sampling kinemes from the HMMs, and performing them.

In each hop one kineme begins and an earlier one ends. The next kineme is drawn from the HMM, weighted by what the head
can do from where it is. The network then performs the hop several times over, and one attempt is kept, by how well the
codebook recognises the kineme that it ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..errors import KinemeError
from ..kinemes.codebook import Codebook
from ..kinemes.hmm import Hmm
from ..kinemes.windows import describe
from ..progress import steps
from .actor import Actor
from .network import Network
from .senses import HISTORY, STEP

ATTEMPTS = 8
GIVEN_ATTEMPTS, GIVEN_INSISTENCE = 48, 4.0
"""Where the kinemes are given, being recognised matters more than being quick or varied."""
HARSH = 6.0
"""An attempt with this many times the ceiling's squared jerk begins to lose out."""
FAR_DEG, FAR_SPREAD_DEG = np.array([30.0, 40.0, 25.0]), 7.0
TETHER = 1.4
"""Clips of a few seconds seldom show the way back, so without a pull the head would wander further than it did."""


@dataclass(frozen=True, eq=False)
class Plan:
    """One row for each hop.

    contexts: (hops, MANNER + emotions + personas) for the network.
    mixes: (hops, emotions) each HMM's share.
    leanings: (hops, kinemes) log odds that are added to the HMMs'.
    kinemes: (hops,) the kineme that must begin, or -1 to sample one.
    tethers: (hops,) the network is told that the head is this many times as far from the posture as it is.
    """

    contexts: Array
    mixes: Array
    leanings: Array
    kinemes: Array
    tethers: Array

    @classmethod
    def as_recorded(cls, contexts: Array, mixes: Array, kinemes: int) -> "Plan":
        return cls(contexts, mixes, np.zeros((len(mixes), kinemes)), np.full(len(mixes), -1), np.ones(len(mixes)))


def roll_out(
    plan: Plan, network: Network, codebook: Codebook, hmms: Sequence[Hmm], rng: np.random.Generator
) -> tuple[Array, Array]:
    """The (hops * hop, 3) degrees at the codebook's rate, and the (hops,) kinemes that were meant."""
    attempts, insistence = (GIVEN_ATTEMPTS, GIVEN_INSISTENCE) if (plan.kinemes >= 0).any() else (ATTEMPTS, 1.0)
    hop, window = codebook.settings.hop, codebook.settings.window
    lag, past = (window - 1) // hop, max(HISTORY, window)
    actor, chain = Actor(network, codebook.settings, attempts), _Chain(hmms, plan.mixes)
    judge = _Judge(codebook, network.ceiling, insistence)
    angles, kinemes = np.zeros((past + len(plan.kinemes) * hop, 3)), plan.kinemes.copy()
    tries = np.empty((attempts, past + hop + STEP, 3))
    # The paper's kinemes are postures, which the network must see as they are.
    pulls = (TETHER * plan.tethers - 1) * (codebook.settings.recipe != "paper")
    for index in steps(range(len(kinemes)), "Performing kinemes"):
        now, context = past + index * hop, plan.contexts[index]
        pull = pulls[index] * angles[now - 1]
        tries[:, :past] = angles[now - past : now] + pull
        sensed = actor.sense(tries[0, past - HISTORY : past].reshape(1, -1))
        if kinemes[index] < 0:
            odds = chain.expect(index) + plan.leanings[index] + actor.options(sensed, context)
            kinemes[index] = (odds + rng.gumbel(size=len(odds))).argmax()
        chain.observe(kinemes[index])
        ending = kinemes[max(index - lag, 0)]
        actor.perform(tries, past, sensed, actor.cues(context, ending, kinemes[index]), rng)
        merits = judge.recognition(tries[:, past - lag * hop :][:, :window], ending)
        merits -= judge.strain(tries[:, past - 3 : past + hop], pull)
        angles[now : now + hop] = tries[(merits + rng.gumbel(size=attempts)).argmax(), past : past + hop] - pull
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


class _Judge:
    """Scores the attempts at a hop, in log odds."""

    def __init__(self, codebook: Codebook, ceiling: Array, insistence: float) -> None:
        self.codebook, self.insistence, hop = codebook, insistence, codebook.settings.hop
        self.inverse = np.linalg.pinv(codebook.bases, 1e-3)
        self.jerking, self.harshness = np.diff(np.eye(hop + 3), 3, axis=0), 1 / (HARSH * hop * ceiling**2)

    def recognition(self, windows: Array, kineme: int) -> Array:
        codebook = self.codebook
        if codebook.settings.recipe == "paper":
            codes = codebook.codes(windows)
        else:
            # Bases of movement barely overlap, so clipping can stand in for the slow exact projection.
            codes = np.maximum(describe(windows, codebook.settings).dot(self.inverse), 0.0)
        return np.asarray(self.insistence * np.log(codebook.posteriors_of_codes(codes)[:, kineme] + 1e-9))

    def strain(self, hops: Array, pull: Array) -> Array:
        """Of (attempts, 3 + hop, 3) degrees, by how harsh they are and how far out they end."""
        harsh = np.square(self.jerking @ hops).sum(axis=1).dot(self.harshness)
        far = np.square(np.maximum(np.abs(hops[:, -1] - pull) - FAR_DEG, 0.0)).sum(axis=1) / FAR_SPREAD_DEG**2
        return np.asarray(harsh**2 + far)
