"""Sampling an HMM's states, and what they emit for the networks, hop by hop."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from ...core.arrays import Array
from ...kinemes.settings import CodebookSettings
from ..hmm import MotionHmm
from ..style import STYLE, phrase_frames
from .parameters import Generator

STYLE_LIMIT = 2.5
"""How far a style vector may be from the usual one: the networks know nothing beyond."""
PERSISTENCE = 0.5
"""The correlation of one phrase's style noise with the next's."""
SPEAKER_S = 15.0
"""How long one speaker performs, on average."""


@dataclass(frozen=True, eq=False)
class Plan:
    """One row for each hop. With the same seed, a longer plan begins as a shorter one does.

    contexts: (hops, STYLE + speakers) the networks' inputs.
    odds: (hops, kinemes) the log chance that the state emits each kineme.
    given: (hops,) whether the kineme was given, so that it must be recognised.
    postures: (hops, 3) degrees from the HMM's mean posture.
    reach, pull: as in the HMM.
    """

    contexts: Array
    odds: Array
    given: Array
    postures: Array
    reach: Array
    pull: Array
    seed: tuple[int, ...]


def sample_plan(
    hmm: MotionHmm, generator: Generator, settings: CodebookSettings, hops: int, seed: tuple[int, ...]
) -> Plan:
    """The seed's first number is the take's, and its last the block's."""
    for_choices, for_styles = (np.random.default_rng([*seed, stream]) for stream in range(2))
    hop_s, phrase = settings.hop / settings.rate_hz, phrase_frames(settings) / settings.hop
    *rows, first = np.vstack([hmm.transitions, hmm.occupancy]).cumsum(axis=1)[:, :-1].tolist()
    prior, noises = hmm.speakers.cumsum()[:-1].tolist(), for_styles.standard_normal((hops, STYLE))
    turns = _turns(seed[0], seed[-1])
    states, speakers, phrase_end = np.empty(hops, int), np.empty(hops, int), 0.0
    for hop, (for_state, for_length, for_change) in enumerate(for_choices.random((hops, 3)).tolist()):
        states[hop] = bisect(rows[states[hop - 1]] if hop else first, for_state)
        if hop < phrase_end:
            noises[hop], speakers[hop] = noises[hop - 1], speakers[hop - 1]
            continue
        phrase_end = hop + phrase * (0.7 + 0.8 * for_length if hop else for_length)
        stays = hop and for_change > phrase * hop_s / SPEAKER_S
        speakers[hop] = speakers[hop - 1] if stays else bisect(prior, next(turns))
        if hop:
            noises[hop] = PERSISTENCE * noises[hop - 1] + np.sqrt(1 - PERSISTENCE**2) * noises[hop]
    shares = (1 - hmm.variety) * hmm.speakers + hmm.variety * (speakers[:, None] == np.arange(len(hmm.speakers)))
    mean = hmm.occupancy @ hmm.styles
    varied = hmm.styles[states] - mean + (hmm.spreads[states] * noises[:, None]).sum(axis=2)
    varied += hmm.variety * ((generator.mixings[speakers] * varied[:, None]).sum(axis=2) - varied)
    offsets = (1 - hmm.variety) * hmm.speakers @ generator.offsets + hmm.variety * generator.offsets[speakers]
    styles = np.clip(mean - generator.usual_style + generator.gains * varied + offsets, -STYLE_LIMIT, STYLE_LIMIT)
    postures = hmm.postures[states] - hmm.occupancy @ hmm.postures
    contexts, odds = np.hstack([styles, shares], dtype=np.float32), np.log(hmm.emissions)[states]
    return Plan(contexts, odds, np.zeros(hops, bool), postures, hmm.reach, hmm.pull, (*seed, 2))


def _turns(take: int, block: int) -> Iterator[float]:
    """Shares from 0 to 1 that pick the speakers. Irrational steps spread them evenly, so the next seed has another."""
    return ((take % 1_000_003 * (5**0.5 - 1) / 2 + block * 3**0.5 + turn * 2**0.5) % 1 for turn in count())
