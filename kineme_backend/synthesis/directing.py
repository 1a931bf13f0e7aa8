"""What a blend, an intensity and the authored table make of the emotions' HMMs: one HMM, and nothing else."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.arrays import Array, softmax
from .hmm import MotionHmm, MotionHmms
from .style import STYLE
from .traits import EmotionNames, Traits

SWITCHING = 0.15
"""In a blend, the chance at each hop that the next state is drawn afresh from any of its emotions."""
NARROWING_PULL = 0.3
LEAST_CHANCE = 1e-15


def emotion_hmm(hmms: MotionHmms, name: str) -> MotionHmm:
    """A neutral that was not recorded is the blend of all the emotions."""
    every = list(hmms.by_emotion.values())
    return hmms.by_emotion.get(name) or blended(every, np.full(len(every), 1 / len(every)))


def blended(hmms: Sequence[MotionHmm], shares: Array) -> MotionHmm:
    """An HMM with the states of them all. Each keeps its character, but moves to the blend's mean style and posture."""
    if len(hmms) == 1:
        return hmms[0]
    occupancy = np.concatenate([share * hmm.occupancy for share, hmm in zip(shares, hmms, strict=True)])
    within, first = np.zeros((len(occupancy), len(occupancy))), 0
    for hmm in hmms:
        own = slice(first, first := first + len(hmm.start))
        within[own, own] = hmm.transitions

    def recentred(tables: list[Array]) -> Array:
        means = np.array([hmm.occupancy @ table for hmm, table in zip(hmms, tables, strict=True)])
        return np.vstack([table - mean for table, mean in zip(tables, means, strict=True)]) + shares @ means

    return MotionHmm(
        start=occupancy,
        transitions=(1 - SWITCHING) * within + SWITCHING * occupancy,
        emissions=np.vstack([hmm.emissions for hmm in hmms]),
        styles=recentred([hmm.styles for hmm in hmms]),
        spreads=np.vstack([hmm.spreads for hmm in hmms]),
        postures=recentred([hmm.postures for hmm in hmms]),
        reach=shares @ [hmm.reach for hmm in hmms],
        pull=shares @ [hmm.pull for hmm in hmms],
        speakers=shares @ [hmm.speakers for hmm in hmms],
        variety=min(1.0, float(shares @ [hmm.variety for hmm in hmms])),
        tempo=float(shares @ [hmm.tempo for hmm in hmms]),
    )


def directed_hmm(hmms: MotionHmms, names: EmotionNames, recorded: Array, excess: Array) -> MotionHmm:
    """The HMM for a mix of emotions.

    recorded: (names,) each one's share, summing to 1. excess: (names,) its share of the intensity above 1.
    """
    used, neutral = np.flatnonzero(recorded).tolist(), emotion_hmm(hmms, names.names[names.neutral])
    own = [emotion_hmm(hmms, names.names[index]) for index in used]
    hmm = blended(own, recorded[used] / recorded.sum())
    if not excess.any():
        return hmm
    excess, traits = excess[used], [names.traits(index) for index in used]
    leans = np.array([row.lean for row in traits])
    differences = (
        np.array(part) - base for part, base in zip(zip(*map(_means, own), strict=True), _means(neutral), strict=True)
    )
    kinemes, styles, postures = (leans[:, None] * difference for difference in differences)
    # Factors compound, and a neck has a top speed, so the last unit of intensity adds less than the first.
    style_shift = excess / max(excess.sum(), 1) ** 0.6 @ (styles + list(map(_authored_style, traits)))
    posture_shift = excess @ (postures + [(row.pitch, row.yaw, row.roll) for row in traits])
    return replace(
        narrowed(hmm, 1 / (1 + 2 * excess @ leans), style_shift, posture_shift),
        emissions=favouring(hmm, excess @ kinemes),
        tempo=float(hmm.tempo * np.exp(excess @ np.log([row.tempo for row in traits]))),
    )


def narrowed(
    hmm: MotionHmm, variety: float, style_shift: Array | float = 0, posture_shift: Array | float = 0
) -> MotionHmm:
    """With only that share of the differences between its states, phrases and speakers, and its means shifted."""
    _, style, posture = _means(hmm)
    return replace(
        hmm,
        styles=style + style_shift + variety * (hmm.styles - style),
        spreads=variety * hmm.spreads,
        postures=posture + posture_shift + variety * (hmm.postures - posture),
        pull=hmm.pull + NARROWING_PULL * (1 / variety - 1),
        variety=float(variety * hmm.variety),
    )


def favouring(hmm: MotionHmm, odds: Array) -> Array:
    """Its emissions, with (kinemes,) log odds added in every state."""
    return np.maximum(softmax(np.log(hmm.emissions) + odds), LEAST_CHANCE)


def _means(hmm: MotionHmm) -> tuple[Array, Array, Array]:
    """The log shares of its kinemes, its mean style and its mean posture."""
    return np.log(hmm.occupancy @ hmm.emissions), hmm.occupancy @ hmm.styles, hmm.occupancy @ hmm.postures


def _authored_style(traits: Traits) -> Array:
    factors = traits.pitch_energy, traits.yaw_energy, traits.roll_energy, traits.sharpness**2, traits.pauses
    return np.pad(np.log(factors), (0, STYLE - len(factors)))
