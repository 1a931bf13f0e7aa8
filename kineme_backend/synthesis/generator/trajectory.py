"""One performance of a direction, as a function of time, so that every frame rate samples the same motion."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np

from ...core.arrays import Array
from ...core.options import check_range
from ...kinemes.codebook import Codebook
from ...kinemes.hmm import EmotionHmms
from ...spans import Span
from ..curves import ease, spline
from ..direction import Direction
from ..gestures import accents, agreements, gesture_move
from ..sequence import kineme_move
from ..speech import Speech
from .manner import PAUSES, luck
from .mood import Mood
from .pacing import gesture_pace, seam_pace, speech_pace, stillness_pace
from .performer import Performer
from .rollout import Plan, roll_out

MARGIN_S = 1.0
"""The trajectory exists for this long before and after the clip. A loop blends its end into what precedes its start."""
WARM_UP_S = 1.5
LISTENING_SIZE, LISTENING_TEMPO = 0.5, 0.8
DIRECTED_PAUSES = -0.8
"""Where the sound or given kinemes say when to pause, fewer pauses are left to chance."""


class Parts(NamedTuple):
    """Those of a model that generate motion."""

    codebook: Codebook
    hmms: EmotionHmms
    performer: Performer


class Trajectory:
    """`times` is a grid at the codebook's rate. At each, `clock` is the frame of `performed` that is shown."""

    def __init__(self, direction: Direction, parts: Parts, seconds: float, speech: Speech | None, joined: bool) -> None:
        """`joined` says that the ends will be blended with other motion, or with each other."""
        self.direction, self.seconds, self.codebook = direction, seconds, parts.codebook
        rate_hz = self.codebook.settings.rate_hz
        for kineme in (*direction.kinemes, *(cue.kineme for cue in direction.sequence)):
            check_range("a kineme", kineme, 0, len(self.codebook.names) - 1, whole=True)
        self.margin = ceil(MARGIN_S * rate_hz)
        self.times = np.arange(-self.margin, ceil(seconds * rate_hz) + self.margin) / rate_hz
        self.mood = Mood(direction, parts.performer, parts.hmms, self.times, seconds)
        # A stream each, so that one control does not reshuffle what the others do.
        seeds = np.random.SeedSequence([int(direction.seed), self.mood.key()]).spawn(5)
        for_kinemes, for_manners, for_holds, for_gestures, for_speech = map(np.random.default_rng, seeds)

        self.gestures = [gesture_move(gesture, for_gestures, direction.tempo**0.5) for gesture in direction.gestures]
        self.placed = [kineme_move(cue, self.codebook) for cue in direction.sequence]
        self.beats = (
            (agreements if direction.listening else accents)(speech, int(for_speech.integers(2**32))) if speech else []
        )
        speaking = speech if not direction.listening else None
        pace = self._pace(speaking, joined, for_holds)
        self.clock, self.lead = self._clock(pace)
        plan = self._plan(bool(speaking), for_manners)
        self.performed, self.kinemes = roll_out(
            plan, parts.performer.network, self.codebook, self.mood.hmms, for_kinemes
        )

    def _pace(self, speaking: Speech | None, joined: bool, rng: np.random.Generator) -> Array:
        direction = self.direction
        pace = np.full(len(self.times), float(direction.tempo))
        if not direction.kinemes:
            pace *= self.mood.tempo() * (LISTENING_TEMPO if direction.listening else 1)
            changes = [span.start for span in self.mood.spans(self.seconds)[1:]]
            if seams := changes + [0, self.seconds] * joined:
                pace *= seam_pace(seams, self.times)
        if speaking:
            pace *= speech_pace(speaking, self.times)
        if direction.stillness:
            pace *= stillness_pace(direction.stillness, self.times, rng)
        if cued := self.gestures + self.beats * direction.listening:
            pace *= gesture_pace(cued, self.times)
        return pace

    def _clock(self, pace: Array) -> tuple[Array, int]:
        """And the hops before the clip, whose first frame is the first of a kineme."""
        settings = self.codebook.settings
        clock = pace.cumsum() - pace / 2
        clock -= clock[self.margin]
        lead = ceil((WARM_UP_S * settings.rate_hz + max(-clock[0], 1.5 * self.margin)) / settings.hop)
        return clock + lead * settings.hop, lead

    def _plan(self, speaking: bool, rng: np.random.Generator) -> Plan:
        settings, given = self.codebook.settings, self.direction.kinemes
        middles = (np.arange(int(self.clock[-1] + 4) // settings.hop + 1) + 0.5) * settings.hop
        rows = np.minimum(self.clock.searchsorted(middles), len(self.times) - 1)
        mixes, shifts = self.mood.mixes(rows), self.mood.shifts(rows)
        shifts[:, PAUSES] += (speaking or bool(given)) * DIRECTED_PAUSES
        variety = self.mood.variety(rows)
        contexts = self.mood.performer.contexts(mixes, *luck(len(rows), settings, rng), shifts, variety * (not given))
        kinemes = np.full(len(rows), -1)
        asked = kinemes[self.lead : self.lead + len(given)]
        asked[:] = given[: len(asked)]
        return Plan(contexts, mixes, self.mood.leanings(rows), kinemes, 1 / variety[:, 0])

    def angles(self, times: Array) -> Array:
        """(n, 3) degrees at rising times within the clip, before the neck's limits."""
        direction = self.direction
        wander, posture = self._looped(times) if direction.loop else self._parts(times)
        beats, gestures = np.zeros((2, len(times), 3))
        for moves, angles in ((self.beats, beats), ([*self.gestures, *self.placed], gestures)):
            for move in moves:
                # In a loop, what runs over one end comes in at the other.
                laps = (-1, 0, 1) if direction.loop and move.times[1] >= 0 and move.times[0] < self.seconds else (0,)
                for lap in laps:
                    move.add_to(angles, times + lap * self.seconds if lap else times)
        size = LISTENING_SIZE if direction.listening else 1
        return np.asarray((size * wander + posture + beats) * direction.amount + gestures)

    def _parts(self, times: Array) -> tuple[Array, Array]:
        rows = (times - self.times[0]) * self.codebook.settings.rate_hz
        steering = spline(np.column_stack([self.clock, self.mood.posture()]), rows)
        return spline(self.performed, steering[:, 0]), steering[:, 1:]

    def _looped(self, times: Array) -> tuple[Array, Array]:
        """The end turns into what precedes the start. The poses' difference there is spread over the whole loop."""
        join_s = min(MARGIN_S, self.seconds)
        tail = times > self.seconds - join_s
        share = ease((times[tail] - self.seconds) / join_s + 1)[:, None]
        middles = np.array([0, self.seconds]) - join_s / 2
        wander, posture = self._parts(np.concatenate([times, times[tail] - self.seconds, middles]))
        drift = (wander[-1] - wander[-2]) / self.seconds
        wander[:-2] -= np.outer(np.concatenate([times, times[tail] - self.seconds]) - self.seconds / 2, drift)
        for part in (wander, posture):
            end = part[: len(times)][tail]
            part[: len(times)][tail] = end + share * (part[len(times) : -2] - end)
        return wander[: len(times)], posture[: len(times)]

    def labels(self) -> tuple[list[Span], list[Span], list[Span]]:
        """The emotions, the gestures and the sampled kinemes. A kineme has the hop in the middle of its window."""
        settings, names = self.codebook.settings, self.codebook.names
        edges = np.arange(len(self.kinemes) + 1) * settings.hop + (settings.window - settings.hop) / 2
        times = np.interp(edges, self.clock, self.times).tolist()
        sampled = [
            Span(start, end, names[kineme], extra={"kineme": kineme})
            for start, end, kineme in zip(times, times[1:], self.kinemes.tolist(), strict=False)
        ]
        cued = zip(self.direction.gestures, self.gestures, strict=True)
        gestures = sorted((Span(cue.time, move.end, cue.kind) for cue, move in cued), key=lambda span: span.start)
        return self.mood.spans(self.seconds), cropped(gestures, 0, self.seconds), cropped(sampled, 0, self.seconds)


def cropped(spans: Sequence[Span], start: float, end: float) -> list[Span]:
    inside = (span for span in spans if span.end > start and span.start < end)
    return [
        s if start <= s.start and s.end <= end else replace(s, start=max(s.start, start), end=min(s.end, end))
        for s in inside
    ]
