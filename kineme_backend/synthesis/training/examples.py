"""Recordings as examples for the networks: a moment's past, its kinemes and style, and what came next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.arrays import Array
from ...kinemes.codebook import BLOCK, Codebook
from ..generator.history import HISTORY, STEP
from ..generator.parameters import phase_weights
from ..generator.tokens import LEVEL_SHARES, LEVELS, sizes_of, token_inputs
from ..style import phrase_frames, style_of
from .recordings import MIN_PAST, Recording, stretches

LABEL_EVERY = 3
"""Frames between the windows that are labelled."""
FROM_REST = 0.005 * np.maximum(np.arange(1 - HISTORY, STEP + 1, dtype=np.float32), 0)[:, None] ** 2
"""Factors that make an example's past still, and its future the first frames of a fade into the recording."""


@dataclass(frozen=True, eq=False)
class Batch:
    """histories: (n, HISTORY * 3) degrees from the state's posture. futures: (n, STEP * 3) degrees a frame.

    phases: (n,) shares of a hop.
    ending, previous, beginning: (n,) the tokens that end in that hop, began a hop before it, and begin with it;
        -1 beyond the recording.
    odds: (n, kinemes) the log chance that the state emits each kineme.
    """

    histories: Array
    futures: Array
    phases: Array
    ending: Array
    previous: Array
    beginning: Array
    styles: Array
    speakers: Array
    odds: Array

    def cues(self, kinemes: int) -> Array:
        """The inputs of the network that the tokens give, for each of `PHASES`."""
        chosen = token_inputs(kinemes)[np.c_[self.ending, self.beginning]].reshape(len(self.ending), -1)
        return (phase_weights(self.phases)[:, :, None] * chosen[:, None]).reshape(len(chosen), -1)


class Examples:
    """Every frame of the recordings, in overlapping phrases of one style each.

    size: frames in all. styles: (phrases, STYLE). speakers: (phrases,).
    size_edges: between the tokens' levels; by default as these recordings have them.
    resting: the share of the examples that start from rest, as a take does and a steady rhythm never shows.
    """

    def __init__(
        self, recordings: Sequence[Recording], codebook: Codebook, size_edges: Array | None = None, resting: float = 0.0
    ) -> None:
        self.settings = settings = codebook.settings
        self.resting = resting
        self.size = sum(len(recording.angles) for recording in recordings)
        margin = HISTORY + settings.window + settings.hop
        margin += -margin % LABEL_EVERY
        frames, windows, phrases, hops, total, total_hops = [], [], [], [], 0, 0
        for recording in recordings:
            angles = recording.angles
            padding = margin, -len(angles) % LABEL_EVERY
            frames.append(np.pad(angles, (padding, (0, 0)), "reflect", reflect_type="odd"))
            start, total = total + margin, total + len(frames[-1])
            windows.append(start + np.arange(0, len(angles) - settings.window + 1, LABEL_EVERY))
            nearest = np.minimum((np.arange(len(angles)) + settings.hop // 2) // settings.hop, len(recording.odds) - 1)
            hops.append(total_hops + np.pad(nearest, padding, "edge"))
            total_hops += len(recording.odds)
            rows = stretches(len(angles), phrase_frames(settings))
            firsts, lasts = np.maximum(rows[:, 0], MIN_PAST), np.minimum(rows[:, -1], len(angles) - STEP) + 1
            whose = np.full(len(rows), recording.emotion), np.full(len(rows), recording.speaker)
            phrases.append((start + firsts, lasts - firsts, *whose, style_of(angles[rows])))
        self.frames, self.hops = np.concatenate(frames).astype(np.float32), np.concatenate(hops)
        self.postures = np.concatenate([recording.postures for recording in recordings]).astype(np.float32)
        self.odds = np.concatenate([recording.odds for recording in recordings]).astype(np.float32)
        columns = map(np.concatenate, zip(*phrases, strict=True))
        self.firsts, self.lengths, emotions, self.speakers, self.styles = columns
        starts, kinemes, sizes = np.concatenate(windows), [], []
        for block in np.array_split(starts, len(starts) // BLOCK + 1):
            cut = self.frames.take(block[:, None] + np.arange(settings.window), axis=0)
            kinemes.append(codebook.label(cut))
            sizes.append(sizes_of(cut))
        self.size_edges = np.quantile(np.concatenate(sizes), LEVEL_SHARES) if size_edges is None else size_edges
        self.labels, levels = np.full(total // LABEL_EVERY + 1, -1), self.size_edges.searchsorted(np.concatenate(sizes))
        self.labels[starts // LABEL_EVERY] = np.concatenate(kinemes) * LEVELS + levels
        # One emotion's long recordings must not crowd out the others.
        totals = np.bincount(emotions, self.lengths)
        self.weights = np.cumsum(self.lengths * np.minimum(1, 1.5 * np.median(totals) / totals)[emotions])

    def draw(self, count: int, rng: np.random.Generator, at_hop: bool = False) -> Batch:
        """Moments at random, anywhere in a hop or only at its start."""
        hop = self.settings.hop
        phrases = self.weights.searchsorted(rng.random(count) * self.weights[-1])
        now = self.firsts[phrases] + rng.integers(self.lengths[phrases])
        since = np.zeros(count, int) if at_hop else rng.integers(-(-hop // STEP), size=count) * STEP
        hops = self.hops[now - since]
        around = self.frames.take(now[:, None] + np.arange(-HISTORY, STEP), axis=0) - self.postures[hops, None]
        around[: round(self.resting * count)] *= FROM_REST
        ending, previous, beginning = (
            self.labels[(now - since - back + LABEL_EVERY // 2) // LABEL_EVERY]
            for back in ((self.settings.window - 1) // hop * hop, hop, 0)
        )
        histories, futures = around[:, :HISTORY], np.diff(around[:, HISTORY - 1 :], axis=1)
        return Batch(
            histories.reshape(count, -1),
            futures.reshape(count, -1),
            (since / hop).astype(np.float32),
            ending,
            previous,
            beginning,
            self.styles[phrases],
            self.speakers[phrases],
            self.odds[hops],
        )
