"""One HMM's motion without end, of which only the parts that are asked for are generated.

It is made in blocks, each from a random stream of its own, so no part depends on what else is generated.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from ...core.arrays import Array
from ...kinemes.codebook import Codebook
from ..curves import POSTURE_S, SPLINE_REACH, ease, posture_of, spline
from ..hmm import MotionHmm
from ..sequence import split_oscillations
from .crossfade import FAST_S, SLOW_S, Crossfade
from .parameters import Generator
from .plan import Plan, sample_plan
from .rollout import roll_out

BLOCK_S, WARM_UP_S = 32.0, 1.5


@dataclass(eq=False)
class Track:
    """Times are the track's own seconds, from 0. `kinemes` are those that must be performed, one a hop from there.

    wanted: for each block, the latest time in it that will be read.
    blocks: once generated, each one's (frames, 6) slow and fast degrees, and its kinemes.
    """

    hmm: MotionHmm
    codebook: Codebook
    seed: tuple[int, ...]
    kinemes: Sequence[int] = ()
    wanted: dict[int, float] = field(default_factory=dict)
    blocks: dict[int, tuple[Array, Array]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        settings = self.codebook.settings
        self.hop_s = settings.hop / settings.rate_hz
        self.block_hops = ceil(BLOCK_S / self.hop_s)
        self.performed, self.oscillations = split_oscillations(self.kinemes, self.codebook)

    def _overlaps(self, times: Array) -> Iterable[tuple[int, slice]]:
        """Each block that is heard at some of the rising times, and those."""
        length_s = self.block_hops * self.hop_s
        for block in np.unique((times[:, None] + [-SLOW_S / 2, SLOW_S / 2]).clip(0) // length_s).astype(int).tolist():
            rows = slice(*times.searchsorted([block * length_s - SLOW_S / 2, (block + 1) * length_s + SLOW_S / 2]))
            if rows.start < rows.stop:
                yield block, rows

    def _first_hop(self, block: int) -> int:
        """A block starts from rest, and is under way before it is heard."""
        return block * self.block_hops - ceil((WARM_UP_S + SLOW_S / 2 * bool(block)) / self.hop_s)

    def want(self, times: Array, in_parts: bool) -> None:
        """Telling the slow part from the fast takes a look ahead, which their sum does without."""
        overlaps = list(self._overlaps(times))
        for block, rows in overlaps:
            latest_s = times[rows][-1] + POSTURE_S / 2 * (in_parts or len(overlaps) > 1)
            if latest_s > self.wanted.get(block, -1):
                self.wanted[block] = latest_s
                self.blocks.pop(block, None)

    def plan(self, block: int, generator: Generator) -> Plan:
        settings, first = self.codebook.settings, self._first_hop(block)
        last_s = self.wanted[block] + (SPLINE_REACH + 3) / settings.rate_hz
        plan = sample_plan(self.hmm, generator, settings, ceil(last_s / self.hop_s) - first, (*self.seed, block))
        given = np.array(self.performed[max(first, 0) : first + len(plan.odds)], int)
        own = slice(max(-first, 0), max(-first, 0) + len(given))
        plan.given[own], plan.odds[own] = True, np.where(given[:, None] == np.arange(settings.kinemes), 0, -np.inf)
        return plan

    def keep(self, block: int, angles: Array, kinemes: Array) -> None:
        """Store what the network made of a block's plan."""
        settings, first = self.codebook.settings, self._first_hop(block)
        slow = posture_of(angles, settings.rate_hz)
        fast, before, start = angles - slow, max(-first, 0), max(first, 0)
        added = self.oscillations[start * settings.hop :][: len(fast) - before * settings.hop]
        fast[before * settings.hop :][: len(added)] += added
        given = self.kinemes[start : first + len(kinemes)]
        kinemes[before:][: len(given)] = given
        self.blocks[block] = np.hstack([slow, fast]), kinemes

    def angles(self, times: Array) -> Array:
        """(n, 6) at rising times that were wanted: the slow degrees from the mean posture, and the fast ones."""
        mixed, length_s = Crossfade(len(times)), self.block_hops * self.hop_s
        for block, rows in self._overlaps(times):
            since = times[rows] - block * length_s
            frames = (times[rows] - self._first_hop(block) * self.hop_s) * self.codebook.settings.rate_hz
            fades = np.array([SLOW_S, FAST_S])
            begun = ease(since[:, None] / fades + 0.5) if block else 1
            mixed.add(
                rows, spline(self.blocks[block][0], frames), begun - ease((since[:, None] - length_s) / fades + 0.5)
            )
        return mixed.result()

    def sampled(self) -> list[tuple[float, float, int]]:
        """The start, the end and the number of each kineme, which has the hop in the middle of its window."""
        settings = self.codebook.settings
        delay_s = (settings.window - settings.hop) / 2 / settings.rate_hz
        return [
            (hop * self.hop_s + delay_s, (hop + 1) * self.hop_s + delay_s, kineme)
            for block, (_, kinemes) in sorted(self.blocks.items())
            for hop, kineme in enumerate(kinemes.tolist(), self._first_hop(block))
            if hop < (block + 1) * self.block_hops and (not block or hop >= block * self.block_hops)
        ]


def generate_tracks(tracks: Iterable[Track], generator: Generator, codebook: Codebook) -> None:
    """All the blocks that are still wanted, together, which is several times as fast as one after another."""
    blocks = [(track, block) for track in tracks for block in track.wanted if block not in track.blocks]
    performed = roll_out([track.plan(block, generator) for track, block in blocks], generator, codebook)
    for (track, block), (angles, kinemes) in zip(blocks, performed, strict=True):
        track.keep(block, angles, kinemes)
