"""Recordings as examples for the network: a moment's past, its kinemes and manner, and what came next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...cleaning import pieces
from ...core.arrays import Array
from ...core.errors import KinemeError
from ...corpus import Clip
from ...kinemes.codebook import BLOCK, Codebook
from ..direction import NEUTRAL
from ..generator.manner import manner_of, phrase_frames
from ..generator.network import phase_weights
from ..generator.senses import HISTORY, STEP

MIRROR = np.array([1, -1, -1])
LABEL_EVERY = 3
"""Frames between the windows that are labelled."""
MAX_SPEAKERS = 32
"""More than this share their personas."""
PHRASE_OVERLAP = 6
MIN_PAST = 8
"""Recorded frames before an example. The rest of its history may be a reflection of them."""


@dataclass(frozen=True, eq=False)
class Batch:
    """histories: (n, HISTORY * 3) degrees. futures: (n, STEP * 3) degrees a frame. phases: (n,) shares of a hop.

    ending, previous, beginning: (n,) the kinemes that end in that hop, began a hop before it, and begin with it;
        -1 beyond the recording.
    """

    histories: Array
    futures: Array
    phases: Array
    ending: Array
    previous: Array
    beginning: Array
    manners: Array
    emotions: Array
    personas: Array

    def cues(self, kinemes: int) -> Array:
        """(n, PHASES * 2 * kinemes): the rows of the network's first layer that the kinemes select."""
        chosen = np.hstack([ids[:, None] == np.arange(kinemes) for ids in (self.ending, self.beginning)])
        return (phase_weights(self.phases)[:, :, None] * chosen[:, None]).reshape(len(chosen), -1)


class Examples:
    """Every frame of a corpus and of its mirror image, in overlapping phrases of one manner each.

    size: frames in all.
    manners: (phrases, MANNER). owners, personas: (phrases,) whose each is; an owner is an index into `emotions`.
    follows: (emotions, kinemes + 1, kinemes) the chance of a kineme a hop after another or, last, after any.
    postures: (emotions, 3) degrees, which have been taken out of the motion.
    """

    def __init__(self, clips: Sequence[Clip], codebook: Codebook, mirror: bool = True) -> None:
        self.settings = settings = codebook.settings
        takes = [
            (angles, clip)
            for clip in clips
            for piece in pieces(clip.motion)
            if len(angles := piece.resample(settings.rate_hz).angles) >= max(settings.window, MIN_PAST + STEP + 1)
        ]
        if not takes:
            raise KinemeError("no clip is long enough to learn a performance from; add clips of a few seconds")
        self.emotions = tuple(sorted({clip.emotion or NEUTRAL for _, clip in takes}))
        owners = [self.emotions.index(clip.emotion or NEUTRAL) for _, clip in takes]
        speakers = {speaker: n for n, speaker in enumerate(dict.fromkeys(clip.speaker for _, clip in takes))}
        personas = [speakers[clip.speaker] % MAX_SPEAKERS for _, clip in takes]
        motions, self.postures = [angles for angles, _ in takes], np.zeros((len(self.emotions), 3))
        # The paper's kinemes are postures, so there the posture has to stay in the motion.
        if settings.recipe != "paper":
            motions, self.postures = _centred(motions, [clip.speaker for _, clip in takes], owners)
            if mirror:
                motions, owners = motions + [angles * MIRROR for angles in motions], owners * 2
                personas += [persona + max(personas) + 1 for persona in personas]
                self.postures[:, 1:] = 0
        self.size, self._takes = sum(map(len, motions)), list(zip(motions, owners, strict=True))
        self._lay_out(motions, owners, personas, codebook)

    def _lay_out(self, motions: list[Array], owners: list[int], personas: list[int], codebook: Codebook) -> None:
        settings = self.settings
        margin = HISTORY + settings.window + settings.hop
        margin += -margin % LABEL_EVERY
        frames, windows, phrases, total = [], [], [], 0
        for angles, owner, persona in zip(motions, owners, personas, strict=True):
            padding = ((margin, -len(angles) % LABEL_EVERY), (0, 0))
            frames.append(np.pad(angles, padding, "reflect", reflect_type="odd"))
            start, total = total + margin, total + len(frames[-1])
            windows.append(start + np.arange(0, len(angles) - settings.window + 1, LABEL_EVERY))
            rows = _stretches(len(angles), phrase_frames(settings))
            firsts, lasts = np.maximum(rows[:, 0], MIN_PAST), np.minimum(rows[:, -1], len(angles) - STEP) + 1
            whose = np.full(len(rows), owner), np.full(len(rows), persona)
            phrases.append((start + firsts, lasts - firsts, *whose, manner_of(angles[rows])))
        self.frames = np.concatenate(frames).astype(np.float32)
        columns = map(np.concatenate, zip(*phrases, strict=True))
        self.firsts, self.lengths, self.owners, self.personas, self.manners = columns
        starts, self.labels = np.concatenate(windows), np.full(total // LABEL_EVERY + 1, -1)
        for block in np.array_split(starts, len(starts) // BLOCK + 1):
            cut = self.frames.take(block[:, None] + np.arange(settings.window), axis=0)
            self.labels[block // LABEL_EVERY] = codebook.label(cut)
        self.follows = self._follows(np.repeat(owners, [len(own) // LABEL_EVERY for own in frames]))
        # One emotion's long recordings must not crowd out the others.
        totals = np.bincount(self.owners, self.lengths)
        self.odds = np.cumsum(self.lengths * np.minimum(1, 1.5 * np.median(totals) / totals)[self.owners])

    def _follows(self, owners: Array) -> Array:
        kinemes, apart = self.settings.kinemes, max(1, round(self.settings.hop / LABEL_EVERY))
        counts = np.zeros((len(self.emotions), kinemes + 1, kinemes + 1))
        labels = self.labels[: len(owners)]
        np.add.at(counts, (owners[apart:], labels[:-apart], labels[apart:]), 1 / apart)
        counts[:, -1] = counts[:, :-1].sum(axis=1)
        counts = counts[..., :-1] + 2 / kinemes
        return np.asarray(counts / counts.sum(axis=2, keepdims=True))

    def manners_over(self, frames: int, emotion: int) -> Array:
        """(n, MANNER) of one emotion, over stretches of another length than a phrase's."""
        own = (angles for angles, owner in self._takes if owner == emotion)
        return np.concatenate([manner_of(angles[_stretches(len(angles), frames)]) for angles in own])

    def draw(self, count: int, rng: np.random.Generator, at_hop: bool = False) -> Batch:
        """Moments at random, anywhere in a hop or only at its start."""
        hop = self.settings.hop
        phrases = self.odds.searchsorted(rng.random(count) * self.odds[-1])
        now = self.firsts[phrases] + rng.integers(self.lengths[phrases])
        since = np.zeros(count, int) if at_hop else rng.integers(-(-hop // STEP), size=count) * STEP
        around = self.frames.take(now[:, None] + np.arange(-HISTORY, STEP), axis=0)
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
            self.manners[phrases],
            self.owners[phrases],
            self.personas[phrases],
        )


def _stretches(total: int, frames: int) -> Array:
    """(n, frames) indices of overlapping stretches, evenly spread. A shorter take is one stretch."""
    frames = min(frames, total)
    count = max(1, round(PHRASE_OVERLAP * (total - frames + 1) / frames))
    return ((np.arange(count) + 0.5) * (total - frames + 1) / count).astype(int)[:, None] + np.arange(frames)


def _centred(motions: list[Array], speakers: list[str | None], owners: list[int]) -> tuple[list[Array], Array]:
    """Without each speaker's usual pose, which is mostly the sensor's zero, and without each emotion's posture."""
    by_speaker, by_emotion = defaultdict(list), defaultdict(list)
    for angles, speaker in zip(motions, speakers, strict=True):
        by_speaker[speaker].append(angles)
    zeros = {speaker: np.median(np.concatenate(own), axis=0) for speaker, own in by_speaker.items()}
    motions = [angles - zeros[speaker] for angles, speaker in zip(motions, speakers, strict=True)]
    for angles, owner in zip(motions, owners, strict=True):
        by_emotion[owner].append(angles)
    postures = np.array([np.concatenate(own).mean(axis=0) for _, own in sorted(by_emotion.items())])
    return [angles - postures[owner] for angles, owner in zip(motions, owners, strict=True)], postures
