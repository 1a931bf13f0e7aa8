"""Performing plans.

In each hop one kineme begins and an earlier one ends. The next kineme and its size are drawn from the state's
emissions, weighted by what the head can do from where it is. The network then performs the hop several times over, and
one candidate is kept, by how well the codebook recognises the kineme that it ends and by how lifelike it is.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

from ...core.arrays import Array
from ...core.errors import KinemeError
from ...kinemes.codebook import Codebook
from ...progress import report
from ..curves import ease
from .history import HISTORY, STEP
from .parameters import Generator
from .plan import Plan
from .sampler import Sampler
from .scoring import Scorer
from .tokens import LEVELS, sizes_of

CANDIDATES, INSISTENCE = 3, 1.5
BEAM, GIVEN_INSISTENCE, GIVEN_LIKENESS = 24, 6.0, 25.0
"""Where the kinemes are given, being recognised matters more than being quick, so a beam search finds the motion."""
READABLE, OFF_LEVEL = 1.5, 2.0
"""A given kineme is this many times as large as its waveform, which is an average; other levels lose these log odds."""
LEEWAY = 0.85
"""Motion is scaled down where it passes this share of its reach, which leaves a growing swing room for the next hop."""
TOGETHER = 32
"""Plans. More would be no faster."""


def roll_out(plans: Sequence[Plan], generator: Generator, codebook: Codebook) -> list[tuple[Array, Array]]:
    """For each plan, (hops * hop, 3) degrees from its mean posture at the codebook's rate, and the (hops,) kinemes."""
    results: dict[int, tuple[Array, Array]] = {}
    for beam in 1, BEAM:
        alike = [n for n, plan in enumerate(plans) if plan.given.any() == (beam > 1)]
        alike.sort(key=lambda n: -len(plans[n].odds))
        for first in range(0, len(alike), TOGETHER):
            batch = alike[first : first + TOGETHER]
            results |= dict(zip(batch, _perform([plans[n] for n in batch], generator, codebook, beam), strict=True))
            report("Performing kinemes", len(results), len(plans))
    if not all(np.isfinite(angles).all() for angles, _ in results.values()):
        raise KinemeError("the model's generator gives no finite motion; get or train it again")
    return [results[n] for n in range(len(plans))]


@lru_cache(maxsize=2)
def _prepared(generator: Generator, codebook: Codebook) -> tuple[Sampler, Scorer]:
    return Sampler(generator, codebook.settings), Scorer(codebook, generator)


def _by_hop(tables: Sequence[Array]) -> Array:
    """Each plan's rows side by side, the first plan being the longest."""
    stacked = np.zeros((len(tables), *tables[0].shape), tables[0].dtype)
    for own, table in zip(stacked, tables, strict=True):
        own[: len(table)] = table
    return stacked.swapaxes(0, 1)


# On products this small, handing work to BLAS's threads takes longer than the work.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def _perform(plans: list[Plan], generator: Generator, codebook: Codebook, beam: int) -> list[tuple[Array, Array]]:
    """The plans come longest first, so those that are still running are always the first few."""
    (sampler, scorer), settings = _prepared(generator, codebook), codebook.settings
    hop, window, width = settings.hop, settings.window, beam * CANDIDATES
    lag, past, lengths = (window - 1) // hop, max(HISTORY, window), [len(plan.odds) for plan in plans]
    levels = generator.size_edges.searchsorted(READABLE * sizes_of(codebook.waveforms))
    sizes = -OFF_LEVEL * np.abs(np.arange(LEVELS) - levels[:, None]).ravel()
    tables = ((p.contexts, p.postures, p.given, *_noise(p, sampler, width, sizes)) for p in plans)
    contexts, postures, given, odds, chance, picks, normals = map(_by_hop, zip(*tables, strict=True))
    insistence = GIVEN_INSISTENCE * given if beam > 1 else np.full(given.shape, INSISTENCE)
    reach, pull = np.array([(plan.reach, plan.pull) for plan in plans]).swapaxes(0, 1)[:, :, None, None]
    ramp = ease(np.arange(1, hop + 1)[:, None] / hop)

    pasts, scores = np.zeros((len(plans), beam, past, 3)) + postures[0, :, None, None], np.zeros((len(plans), beam))
    performed, parents = np.empty((*given.shape, beam, hop, 3)), np.zeros((*given.shape, beam), int)
    tokens = np.full(given.shape, -1)
    for index in range(lengths[0]):
        count = sum(index < length for length in lengths)
        now, before, ending = ((hop_index, slice(count)) for hop_index in (index, index - 1, max(index - lag, 0)))
        posture = postures[now][:, None, None]
        tries = np.zeros((count, width, past + hop + STEP, 3), np.float32)
        tries[:, :, :past] = (pasts[:count] - posture).repeat(CANDIDATES, axis=1)
        rows = tries.reshape(count * width, -1, 3)
        observed = sampler.observe(rows, past)
        tokens[now] = (odds[now] + sampler.gate(observed[0][::width], contexts[now], tokens[before])).argmax(axis=1)
        cues = sampler.cues(contexts[now], tokens[ending], tokens[now]).repeat(width, axis=0)
        latest = sampler.sample(rows, past, observed, cues, picks[now], normals[now])

        tried = tries[:, :, : past + hop] + posture
        windows, wanted = tried[:, :, past - lag * hop :][:, :, :window], tokens[ending] // LEVELS
        merits = insistence[ending][:, None] * scorer.recognition(windows, wanted)
        merits += scorer.realism(observed[0], latest).reshape(count, width)
        merits -= scorer.strain(tried[:, :, past - 3 :], reach[:count, 0])
        if beam > 1:
            merits += GIVEN_LIKENESS * given[ending][:, None] * scorer.likeness(windows, wanted)
            merits += scores[:count].repeat(CANDIDATES, axis=1)
        best = np.arange(count)[:, None], (merits + chance[now]).argsort(axis=1)[:, : -beam - 1 : -1]
        pasts, scores, parents[now] = tried[best][:, :, hop:], merits[best], best[1] // CANDIDATES
        shifts, gains = _restraint(pasts[:, :, -hop:], posture, reach[:count], pull[:count])
        performed[now] = (pasts[:, :, -hop:] - ramp * shifts) * (1 + ramp * (gains - 1))
        pasts = (pasts - shifts) * gains
    return [(_traced_back(performed[:n, p], parents[:n, p]), tokens[:n, p] // LEVELS) for p, n in enumerate(lengths)]


def _restraint(hops: Array, posture: Array, reach: Array, pull: Array) -> tuple[Array, Array]:
    """The shift that leads a hop's degrees toward the posture, and the gain that keeps them near their reach.

    The shift grows with the hop's own movement, so a hold stays a hold. Both are applied to the whole past, so that
    the network still knows its shape: clipped, it would be like nothing recorded, and the network would run away.
    """
    lowest, highest = hops.min(axis=2, keepdims=True), hops.max(axis=2, keepdims=True)
    shifts = np.tanh(pull * (highest - lowest) / reach) * ((lowest + highest) / 2 - posture)
    return shifts, reach / np.maximum(np.maximum(highest - shifts, shifts - lowest) / LEEWAY, reach)


def _noise(plan: Plan, sampler: Sampler, width: int, given_sizes: Array) -> tuple[Array, ...]:
    """The tokens' and the candidates' odds with Gumbel noise, whose largest is a draw; and the sampler's noise."""
    odds = plan.odds.repeat(LEVELS, axis=1) + np.outer(plan.given, given_sizes)
    gumbels = np.random.default_rng([*plan.seed, 2]).gumbel(size=(len(odds), width + odds.shape[1]))
    return odds + gumbels[:, width:], gumbels[:, :width], *sampler.noise(len(odds), width, plan.seed)


def _traced_back(performed: Array, parents: Array) -> Array:
    """The hops that lead to the best last one, of (hops, beam, hop, 3) degrees that continue (hops, beam) parents."""
    line = [0]
    for row in parents[:0:-1].tolist():
        line.append(row[line[-1]])
    return np.asarray(performed[np.arange(len(line)), line[::-1]].reshape(-1, 3))
