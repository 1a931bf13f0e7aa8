"""One performance of a direction, as a function of time, so that every frame rate samples the same motion.

Each mix of emotions has a track that knows nothing of the controls with a time. Those only choose among the tracks,
damp them, and add movements of their own. That is why a change to one of them changes nothing a few seconds away.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import ceil
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...core.arrays import Array
from ...core.options import check_range
from ...kinemes.codebook import Codebook
from ...spans import Span, cropped
from ..accents import Accents
from ..curves import ease, overshoot, spline
from ..directing import directed_hmm
from ..direction import Direction
from ..gestures import Move, agreements, gesture_move
from ..hmm import BEYOND_REACH, MotionHmm, MotionHmms
from ..notes.kinds import Hit
from ..sequence import KinemeMove, kineme_move
from ..speech import Speech, hear
from ..style import HOLDS, STYLE
from ..traits import EmotionNames
from .crossfade import FAST_S, SLOW_S, Crossfade
from .damping import gesture_gain, speech_gains, stillness_pace
from .parameters import Generator
from .schedule import Mix, Schedule
from .track import Track, generate_tracks

GRID_HZ, MARGIN_S = 30, 2.0
"""The clock and the gains are worked out on a grid that reaches this far beyond the clip."""
LISTENING_SIZE, LISTENING_TEMPO = 0.5, 0.8
FAST_PITCH = 3
"""Its column among the slow and the fast degrees."""
DIRECTED_HOLDS = -0.8
"""Where the sound or given kinemes say when to pause, fewer holds are left to chance."""


class Parts(NamedTuple):
    """Those of a model that generate motion."""

    codebook: Codebook
    hmms: MotionHmms
    generator: Generator


class Trajectory:
    """`speech` is that of the direction's `audio`. `speaking` is its own lines, and `hearing` those of others."""

    def __init__(
        self, direction: Direction, parts: Parts, names: EmotionNames, seconds: float, speech: Speech | None
    ) -> None:
        self.direction, self.parts, self.seconds = direction, parts, seconds
        for kineme in (*direction.kinemes, *(cue.kineme for cue in direction.sequence)):
            check_range("a kineme", kineme, 0, len(parts.codebook.names) - 1, whole=True)
        self.schedule = Schedule(direction, names, seconds)
        self.stages = self.schedule.stages()
        self.speaking = speech if not direction.listening else None
        self.hearing = hear(direction.listened_to) if direction.listened_to else None
        mixes = {stretch.mix for stretch in (*self.schedule.stretches, *self.stages)}
        self.tracks = {mix: self._track(mix) for mix in mixes}
        self.grid = np.arange(-MARGIN_S * GRID_HZ, ceil((seconds + SLOW_S + MARGIN_S) * GRID_HZ)) / GRID_HZ
        self.clock = self._clock()
        self.gestures = [
            gesture_move(gesture, self._stream(gesture.kind, float(gesture.time)), direction.tempo**0.5)
            for gesture in direction.gestures
        ]
        self.placed = [kineme_move(cue, parts.codebook) for cue in direction.sequence]
        self.nods = agreements(self.hearing, direction.seed, self.speaking) if self.hearing else []
        cued = [move for cue, move in zip(direction.gestures, self.gestures, strict=True) if cue.kind == "nod"]
        taken = [(move.times[0], move.end) for moves in (cued, self.placed) for move in moves]
        self.accents = Accents(self.speaking.stresses if self.speaking else np.zeros((0, 2)), direction, seconds, taken)

    @property
    def _conversing(self) -> bool:
        """Whether the sound says when to move. With `listening`, the head is quieter throughout instead."""
        return bool(self.speaking or self.hearing) and not self.direction.listening

    def _seed(self, *names: object) -> tuple[int, int]:
        return int(self.direction.seed), crc32(repr(names).encode(errors="replace"))

    def _stream(self, *names: object) -> np.random.Generator:
        """Random numbers for one thing alone, so that no control reshuffles what the others do."""
        return np.random.default_rng(self._seed(*names))

    def _track(self, mix: Mix) -> Track:
        names, given = self.schedule.names, self.direction.kinemes
        hmm = directed_hmm(self.parts.hmms, names, *map(np.array, mix))
        if self._conversing or given:
            hmm = replace(hmm, styles=hmm.styles + DIRECTED_HOLDS * np.eye(STYLE)[HOLDS])
        if given:
            hmm = _for_given_kinemes(hmm)
        seed = self._seed([row for row in zip(names.names, *mix, strict=True) if row[1]])
        return Track(hmm, self.parts.codebook, seed, given)

    def _clock(self) -> Array:
        """The seconds of the tracks at each time of the grid, but for their own tempo."""
        direction = self.direction
        slower = direction.listening and not direction.kinemes
        pace = np.full(len(self.grid), direction.tempo * (LISTENING_TEMPO if slower else 1))
        if direction.stillness:
            pace *= stillness_pace(direction.stillness, self.grid, self._stream("stillness"))
        clock = (pace.cumsum() - pace / 2) / GRID_HZ
        return np.asarray(clock - clock[round(MARGIN_S * GRID_HZ)])

    def _on_grid(self, values: Array, times: Array) -> Array:
        return spline(values.reshape(len(values), -1), (times + MARGIN_S) * GRID_HZ)

    def angles(self, times: Array) -> Array:
        """(n, 3) degrees at rising times within the clip, before the neck's limits."""
        if len(self.accents.frames):
            self.want(times)
        own = self._unaccented(times, self._performed(times))
        if len(self.accents.frames):
            own += self.accents.at(self._accented[1], times)
        return np.asarray(own * self.direction.amount + self.moved([*self.gestures, *self.placed], times))

    @property
    def hits(self) -> list[Hit]:
        """The accents, before `amount` scales them."""
        return self._accented[0] if len(self.accents.frames) else []

    @cached_property
    def _accented(self) -> tuple[list[Hit], Array]:
        """The accents, and the degrees that they add at their frames."""
        frames = self.accents.frames
        performed = self._performed(frames)
        hits = self.accents.hits(performed[:, FAST_PITCH])
        return hits, self.accents.change(hits, self._unaccented(frames, performed))

    def _unaccented(self, times: Array, performed: Array) -> Array:
        """(n, 3) degrees: what was performed, damped and about its posture, and a listener's nods."""
        slow, fast = np.hsplit(performed * self._gains(times).repeat(3, axis=1), 2)
        hmms = (self.tracks[stretch.mix].hmm for stretch in self.schedule.stretches)
        posture, reach = np.hsplit(
            self.schedule.blend([np.r_[h.occupancy @ h.postures, h.reach] for h in hmms], times), 2
        )
        # A crossfade can add two extremes.
        moved = slow + fast - overshoot(slow + fast, reach, BEYOND_REACH)
        size = LISTENING_SIZE if self.direction.listening else 1
        return np.asarray(size * moved + posture + self.moved(self.nods, times))

    def want(self, times: Array) -> list[Track]:
        """The tracks that `angles` will read at these times, to be generated together with other performances'."""
        for own in filter(len, (times, self.accents.frames)):
            self._layers(own)
        return list(self.tracks.values())

    def _layers(self, times: Array) -> list[tuple[Track, Array, Array, Array]]:
        """Each track that is heard, with its own times, the rows of `times` for those, and its shares there."""
        fades = SLOW_S, min(FAST_S, max(self.schedule.transition_s, FAST_S / 2))
        weights: dict[Mix, list[tuple[Array, Array]]] = {stage.mix: [] for stage in self.stages}
        for stage in self.stages:
            rows, slow = self.schedule.weights(stage, times, fades[0])
            inner, fast = self.schedule.weights(stage, times[rows], fades[1])
            weights[stage.mix].append((rows, np.c_[slow, np.bincount(inner, fast, len(rows))]))
        layers = []
        for mix, own in weights.items():
            rows, places = np.unique(np.concatenate([rows for rows, _ in own]), return_inverse=True)
            shares = np.zeros((len(rows), 2))
            np.add.at(shares, places, np.concatenate([shares for _, shares in own]))
            for lap_s, heard, factors in self._laps(times[rows]):
                clock = self._on_grid(self.clock, times[rows[heard]] + lap_s)[:, 0] * self.tracks[mix].hmm.tempo
                layers.append(
                    (self.tracks[mix], np.maximum.accumulate(clock.clip(0)), rows[heard], shares[heard] * factors)
                )
        in_parts = len(layers) > 1 or self._conversing or bool((self._gains(times) != 1).any())
        for track, clock, _, _ in layers:
            track.want(clock, in_parts)
        return layers

    def _performed(self, times: Array) -> Array:
        """(n, 6) slow and fast degrees of the tracks, each where the schedule has it."""
        layers = self._layers(times)
        generate_tracks(self.tracks.values(), self.parts.generator, self.parts.codebook)
        mixed = Crossfade(len(times))
        for track, clock, rows, shares in layers:
            mixed.add(rows, track.angles(clock), shares)
        return mixed.result()

    def _laps(self, times: Array) -> list[tuple[float, slice, Array | float]]:
        """A loop begins with what follows its end, and passes from that to its own beginning."""
        if not self.direction.loop:
            return [(0, slice(None), 1)]
        fades = np.minimum([SLOW_S, FAST_S], self.seconds)
        begun, early = ease(times[:, None] / fades), slice(times.searchsorted(fades[0]))
        return [(0, slice(None), begun), (self.seconds, early, 1 - begun[early])]

    def _gains(self, times: Array) -> Array:
        """(n, 2) factors on the slow and the fast degrees."""
        gains = np.ones((len(times), 2))
        cued: list[Move | KinemeMove] = [*self.gestures, *self.placed, *self.nods]
        if cued:
            stretches = [(move.times[0] + lap_s, move.end + lap_s) for move in cued for lap_s in self._laps_of(move)]
            gains[:, 1] = self._on_grid(gesture_gain(stretches, self.grid), times)[:, 0]
        if self._conversing:
            heard = self.grid % self.seconds if self.direction.loop else self.grid
            gains *= self._on_grid(speech_gains(self.speaking, self.hearing, heard, GRID_HZ), times)
        return gains

    def moved(self, moves: Sequence[Move | KinemeMove], times: Array) -> Array:
        angles = np.zeros((len(times), 3))
        for move in moves:
            for lap_s in self._laps_of(move):
                move.add_to(angles, times - lap_s if lap_s else times)
        return angles

    def _laps_of(self, move: Move | KinemeMove) -> tuple[float, ...]:
        """In a loop, what runs over one end comes in at the other, and what lies outside is left out."""
        if not self.direction.loop:
            return (0,)
        return (-self.seconds, 0, self.seconds) if move.times[1] >= 0 and move.times[0] < self.seconds else ()

    def labels(self) -> tuple[list[Span], list[Span], list[Span]]:
        """The emotions, the gestures and the sampled kinemes, once the angles have been asked for."""
        names, sampled, by_mix = self.parts.codebook.names, [], {}
        for mix in {stage.mix for stage in self.stages}:
            track = self.tracks[mix]
            found = np.reshape(track.sampled(), (-1, 3))
            by_mix[mix] = np.interp(found[:, :2] / track.hmm.tempo, self.clock, self.grid), found[:, 2].astype(int)
        for stage in self.stages:
            edges, kinemes = by_mix[stage.mix]
            own = (edges[:, 1] > stage.start) & (edges[:, 0] < stage.end)
            rows = zip(edges[own].clip(stage.start, stage.end).tolist(), kinemes[own].tolist(), strict=True)
            sampled += [Span(start, end, names[kineme], extra={"kineme": kineme}) for (start, end), kineme in rows]
        cued = zip(self.direction.gestures, self.gestures, strict=True)
        gestures = sorted((Span(cue.time, move.end, cue.kind) for cue, move in cued), key=lambda span: span.start)
        return self.schedule.spans(), cropped(gestures, 0, self.seconds), sampled


def _for_given_kinemes(hmm: MotionHmm) -> MotionHmm:
    """The kinemes say what happens when, so the style and the posture stay at their means, and at the given tempo."""
    styles, postures = (np.tile(hmm.occupancy @ table, (len(table), 1)) for table in (hmm.styles, hmm.postures))
    return replace(hmm, styles=styles, spreads=0 * hmm.spreads, postures=postures, pull=0 * hmm.pull, tempo=1.0)
