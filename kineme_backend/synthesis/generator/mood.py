"""Which emotions play when, and what that means for posture, tempo, manner and the choice of kinemes."""

from zlib import crc32

import numpy as np

from ...core.arrays import Array
from ...core.errors import KinemeError
from ...kinemes.hmm import EmotionHmms
from ...spans import Span
from ..curves import ramped
from ..direction import Direction
from ..traits import Cast, load_traits
from .manner import MANNER
from .performer import Performer

SETTLING_S = 0.3
"""Even a sudden change of emotion takes this long."""


class Mood:
    """The timeline at evenly spaced times, over the emotions that take part in it.

    recorded: (times, emotions) each one's share, summing to 1. Below intensity 1, neutral has the rest.
    excess: (times, emotions) its share of the intensity above 1.
    """

    def __init__(
        self, direction: Direction, performer: Performer, hmms: EmotionHmms, times: Array, seconds: float
    ) -> None:
        self.performer, self.times = performer, times
        self.hmms = [hmms.by_emotion[name] for name in performer.emotions]
        cast = Cast(self.performer.emotions, load_traits(direction.table))
        if strangers := [name for name in cast.table if name not in load_traits() and cast.find(name) is None]:
            raise KinemeError(
                f"{direction.table}: unknown emotion {strangers[0]!r}: the model has {', '.join(cast.names)}"
            )
        texts = dict.fromkeys([direction.emotion, *(cue.emotion for cue in direction.timeline)])
        blends = {text: cast.blend(text) for text in texts}
        used = list(dict.fromkeys([cast.neutral, *(index for blend in blends.values() for index in blend)]))
        self.names, self.traits = [cast.names[index] for index in used], [cast.traits(index) for index in used]
        count = len(self.performer.emotions)
        # Rows of the performer's emotions. A neutral that was not recorded is the average of them all.
        self.sources = np.vstack([np.eye(count), np.full(count, 1 / count)])[used]

        def levels(emotion: str, intensity: float | None) -> Array:
            intensity = direction.intensity if intensity is None else intensity
            shares = np.array([blends[emotion].get(index, 0) for index in used])
            recorded = shares * min(intensity, 1)
            recorded[0] += 1 - min(intensity, 1)
            return np.array([recorded, shares * max(intensity - 1, 0)])

        sums, cues = np.zeros((len(times), 2, len(used))), np.zeros(len(times))
        # Beyond the clip its ends are held, so that it neither begins nor ends in a change that was not asked for.
        inside = np.clip(times, 0, max(0, seconds - 0.1))
        for cue in direction.timeline:
            during = slice(*inside.searchsorted([cue.start - 1e-9, cue.end - 1e-9]))
            sums[during] += levels(cue.emotion, cue.intensity)
            cues[during] += 1
        sums[cues == 0] = levels(direction.emotion, None)
        sums /= np.maximum(cues, 1)[:, None, None]
        self.plain = sums[:, 0].argmax(axis=1)
        if direction.timeline:
            sums = np.maximum(ramped(sums, max(direction.transition_s, SETTLING_S) / (times[1] - times[0])), 0)
        self.recorded, self.excess = sums.swapaxes(0, 1)

    def _authored(self, *columns: str) -> Array:
        return np.array([[getattr(traits, column) for column in columns] for traits in self.traits])

    def _leaning(self, values: Array) -> Array:
        """Each emotion's exaggeration of its recorded difference from neutral."""
        return np.asarray(self._authored("lean") * (values - values[0]))

    def key(self) -> int:
        """Stands for the opening emotion, so that one seed does not give every emotion the same luck."""
        return crc32(self.names[self.plain[0]].encode(errors="replace"))

    def posture(self) -> Array:
        """(times, 3) degrees."""
        recorded = self.sources @ self.performer.postures
        added = self._leaning(recorded) + self._authored("pitch", "yaw", "roll")
        return np.asarray(self.recorded @ recorded + self.excess @ added)

    def tempo(self) -> Array:
        """(times,) factors."""
        return np.asarray(np.exp(self.excess @ np.log(self._authored("tempo")[:, 0])))

    def mixes(self, rows: Array) -> Array:
        """(rows, the performer's emotions) shares."""
        return np.asarray(self.recorded[rows] @ self.sources)

    def shifts(self, rows: Array) -> Array:
        """(rows, MANNER) from the recorded manner."""
        factors = self._authored("pitch_energy", "yaw_energy", "roll_energy", "sharpness", "pauses")
        authored = np.log(factors) * [1, 1, 1, 2, 1] @ np.eye(factors.shape[1], MANNER)
        # Factors compound, and a neck has a top speed, so the last unit of intensity adds less than the first.
        excess = self.excess[rows] / np.maximum(self.excess[rows].sum(axis=1, keepdims=True), 1) ** 0.6
        return np.asarray(excess @ (self._leaning(self.sources @ self.performer.manners) + authored))

    def variety(self, rows: Array) -> Array:
        """(rows, 1) shares of the recorded variety of manners."""
        return np.asarray(1 / (1 + 2 * self.excess[rows] @ self._authored("lean")))

    def leanings(self, rows: Array) -> Array:
        """(rows, kinemes) log odds for the kinemes that tell each emotion from neutral."""
        shares = [hmm.start @ np.linalg.matrix_power(hmm.transitions, 8) @ hmm.emissions for hmm in self.hmms]
        return np.asarray(self.excess[rows] @ self._leaning(np.log(self.sources @ shares)))

    def spans(self, seconds: float) -> list[Span]:
        """The leading emotion over the clip."""
        changes = np.flatnonzero(np.diff(self.plain, prepend=-1))
        edges = np.clip([*self.times[changes], seconds], 0, seconds).round(6).tolist()
        labels = [self.names[index] for index in self.plain[changes]]
        return [Span(a, b, label) for a, b, label in zip(edges, edges[1:], labels, strict=False) if a < b]
