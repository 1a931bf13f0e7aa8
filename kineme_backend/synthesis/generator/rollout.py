"""Sampling kinemes from the HMMs, and performing them.

In each hop one kineme begins and an earlier one ends. The next kineme is drawn from the HMM, weighted by what the head
can do from where it is. The network then performs the hop several times over, and one attempt is kept, by how well the
codebook recognises the kineme that it ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from ...core.arrays import Array
from ...core.errors import KinemeError
from ...kinemes.codebook import Codebook
from ...kinemes.hmm import Hmm, forward_step, side_by_side
from ...kinemes.windows import describe
from ...progress import steps
from .actor import Actor
from .network import Network
from .senses import HISTORY, SPEEDS, STEP

ATTEMPTS, INSISTENCE = 4, 1.5
GIVEN_KEPT, GIVEN_INSISTENCE, GIVEN_LIKENESS = 24, 4.0, 25.0
"""Where the kinemes are given, being recognised matters more than being quick, so several attempts are carried on."""
HARSH = 6.0
"""An attempt with this many times the ceiling's squared jerk begins to lose out."""
TOO_FAST = 3.0
"""So does one this many standard deviations above the recorded speeds: a small corpus can teach a runaway."""
FAR_DEG, FAR_STRAIN = np.array([30.0, 40.0, 25.0]), np.full(3, 0.02)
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


# On products this small, handing work to BLAS's threads takes longer than the work.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def roll_out(
    plan: Plan, network: Network, codebook: Codebook, hmms: Sequence[Hmm], rng: np.random.Generator
) -> tuple[Array, Array]:
    """The (hops * hop, 3) degrees at the codebook's rate, and the (hops,) kinemes that were meant."""
    settings, kinemes, given = codebook.settings, plan.kinemes.copy(), plan.kinemes >= 0
    hop, window = settings.hop, settings.window
    lag, past = (window - 1) // hop, max(HISTORY, window)
    kept, insistence = (GIVEN_KEPT, GIVEN_INSISTENCE * given) if given.any() else (1, np.full(len(given), INSISTENCE))
    actor, chain = Actor(network, settings, kept * ATTEMPTS), _Chain(hmms, plan.mixes)
    judge = _Judge(codebook, network)
    # The paper's kinemes are postures, which the network must see as they are.
    pulls = (TETHER * plan.tethers - 1) * (settings.recipe != "paper")
    pasts, scores = np.zeros((kept, 1, past, 3)), np.zeros(kept)
    grouped = np.empty((kept, ATTEMPTS, past + hop + STEP, 3))
    tries = grouped.reshape(kept * ATTEMPTS, -1, 3)
    windows, latest = tries[:, past - lag * hop :][:, :window], tries[:, past - 3 : past + hop]
    performed, choices = np.empty((len(kinemes), kept, hop, 3)), np.empty((len(kinemes), kept), int)
    for index in steps(range(len(kinemes)), "Performing kinemes"):
        context, pull = plan.contexts[index], pulls[index] * pasts[:, :, -1:]
        grouped[:, :, :past] = pasts + pull
        sensed = actor.sense(tries[: 1 if kept == 1 else None], past)
        draws = rng.gumbel(size=settings.kinemes + len(tries))
        if not given[index]:
            odds = chain.expect(index) + plan.leanings[index] + actor.options(sensed, context)
            kinemes[index] = (odds + draws[len(tries) :]).argmax()
        chain.observe(kinemes[index])
        ending = max(index - lag, 0)
        actor.perform(tries, past, sensed, actor.cues(context, kinemes[ending], kinemes[index]), rng)
        # The pull shifts whole windows, which changes no kineme of movement.
        merits = insistence[ending] * judge.recognition(windows, kinemes[ending])
        merits -= judge.strain(latest, (grouped[:, :, past + hop - 1] - pull[:, 0]).reshape(-1, 3))
        if given[ending]:
            merits += GIVEN_LIKENESS * judge.likeness(windows, kinemes[ending])
        if kept > 1:
            merits += scores.repeat(ATTEMPTS)
        choices[index] = best = (merits + draws[: len(tries)]).argsort()[: -kept - 1 : -1]
        pasts, scores = tries.take(best, 0)[:, None, hop : past + hop] - pull.take(best // ATTEMPTS, 0), merits[best]
        performed[index] = pasts[:, 0, -hop:]
    angles = _traced_back(performed, choices // ATTEMPTS)
    if not np.isfinite(angles).all():
        raise KinemeError("the model's performer gives no finite motion; get or train it again")
    return angles, kinemes


def _traced_back(performed: Array, parents: Array) -> Array:
    """The hops that lead to the best last one, of (hops, kept, hop, 3) degrees that continue (hops, kept) parents."""
    line = [0]
    for row in parents[:0:-1].tolist():
        line.append(row[line[-1]])
    return np.asarray(performed[np.arange(len(line)), line[::-1]].reshape(-1, 3))


class _Chain:
    """The HMMs that take part, as one. Drawing each kineme from the belief about the state samples an HMM exactly."""

    def __init__(self, hmms: Sequence[Hmm], mixes: Array) -> None:
        used = np.flatnonzero(mixes.any(axis=0))
        self.belief, self.transitions, self.emissions = side_by_side([hmms[index] for index in used.tolist()])
        self.mixes = mixes[:, used, None]

    def expect(self, index: int) -> Array:
        return np.asarray(np.log(np.einsum("hs,hsk", self.belief * self.mixes[index], self.emissions)))

    def observe(self, kineme: int) -> None:
        self.belief, _ = forward_step(self.belief, self.emissions[..., kineme], self.transitions)


class _Judge:
    """Scores the attempts at a hop, in log odds."""

    def __init__(self, codebook: Codebook, network: Network) -> None:
        self.codebook, hop = codebook, codebook.settings.hop
        self.inverse = np.linalg.pinv(codebook.bases, 1e-3)
        precisions = 1 / codebook.variances
        self.linear, self.square = (codebook.means * precisions).T.copy(), -0.5 * precisions.T.copy()
        self.priors = np.log(codebook.weights) - 0.5 * (codebook.means**2 * precisions - np.log(precisions)).sum(axis=1)
        frames, fastest = np.eye(hop + 3), np.exp((network.centre + TOO_FAST * network.scale)[SPEEDS].max())
        self.changes = np.kron(np.hstack([np.diff(frames, 3), np.diff(frames[:, 2:])]), np.eye(3))
        self.harshness = np.r_[np.tile(1 / (HARSH * network.ceiling**2), hop), np.full(3 * hop, 1 / fastest)] / hop

    def recognition(self, windows: Array, kineme: int) -> Array:
        """The log posterior of the kineme in each window, with less work a call than the codebook does."""
        codebook = self.codebook
        if codebook.settings.recipe == "paper":
            codes = codebook.codes(windows)
        else:
            # Bases of movement barely overlap, so clipping can stand in for the slow exact projection.
            codes = np.maximum(describe(windows, codebook.settings).dot(self.inverse), 0.0)
        scores = codes.dot(self.linear) + (codes * codes).dot(self.square) + self.priors
        return np.asarray(np.maximum(scores[:, kineme] - np.logaddexp.reduce(scores, axis=1), -20.0))

    def likeness(self, windows: Array, kineme: int) -> Array:
        """The cosine of each window with the kineme's waveform, which is near 0 if either hardly moves."""
        shapes, waveform = (x - x.mean(axis=-2, keepdims=True) for x in (windows, self.codebook.waveforms[kineme]))
        powers = ((shapes**2).sum(axis=(1, 2)) + len(waveform)) * ((waveform**2).sum() + len(waveform))
        return np.asarray(np.tensordot(shapes, waveform) / np.sqrt(powers))

    def strain(self, hops: Array, ends: Array) -> Array:
        """Of (attempts, 3 + hop, 3) degrees, by how harsh or fast they are and how far out their (attempts, 3) ends."""
        harsh = np.square(hops.reshape(len(hops), -1).dot(self.changes)).dot(self.harshness)
        far = np.square(np.maximum(np.abs(ends) - FAR_DEG, 0.0)).dot(FAR_STRAIN)
        return np.asarray(harsh**2 + far)
