"""From scores to probabilities that mean what they say, and from probabilities to a label."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array, softmax
from ..storage.keys import Key, stored

UNCERTAIN = "uncertain"
LEAST_PROBABILITY = 0.55
LEAST_LEAD = 1.5
"""A label must be clearly more likely right than wrong, and this many times as likely as the next: 0.6 of two."""
LAPSES = np.r_[0.01, np.arange(0.05, 0.85, 0.05)]
LAPSE_PENALTY = 2.0
LEAST_EVIDENCE = 2.0
"""Scores that gain less log-likelihood than this over guessing, Akaike's price for two numbers, may be luck."""


def supported(probabilities: Array) -> Array:
    """(..., emotions) probabilities as (...) whether they support their most probable emotion."""
    # A model with one emotion is no evidence for it: that emotion is then its own runner-up.
    best = np.sort(probabilities, axis=-1)[..., -2:]
    return np.asarray(best[..., -1] >= np.maximum(LEAST_PROBABILITY, LEAST_LEAD * best[..., 0]))


def name_emotions(probabilities: Array, emotions: Sequence[str]) -> list[str]:
    """A label for each row of (n, emotions) probabilities."""
    best = np.where(supported(probabilities), probabilities.argmax(axis=1), len(emotions))
    return [(*emotions, UNCERTAIN)[index] for index in best]


@stored("Calibration")
@dataclass(frozen=True)
class Calibration:
    """gain: the factor on the scores. lapse: the share of clips that mislead however clear they look.

    Neither changes which emotion is the most probable.
    """

    gain: Annotated[float, Key("gain")] = 1.0
    lapse: Annotated[float, Key("lapse")] = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.gain < 1e15 and 0 <= self.lapse < 1):
            raise ValueError("the calibration is out of range")

    @classmethod
    def fit(cls, scores: Array, labels: Array) -> "Calibration":
        """Make the top probability the chance of being right, on held-out (n, emotions) scores."""
        hits = scores.argmax(axis=1) == labels
        # Platt's softened targets keep a few clips that were all right from claiming certainty.
        targets = np.where(hits, (hits.sum() + 1) / (hits.sum() + 2), 0)
        gains = np.geomspace(0.01, 10, 91) / (scores.std(axis=1).mean() + 1e-9)
        tops = np.array([softmax(gain * scores).max(axis=1) for gain in gains])
        fits = []
        for lapse in LAPSES:
            chances = tops + lapse * (1 / scores.shape[1] - tops)
            # The penalty settles on a low gain where that fits as well as a high one with many lapses.
            fits.append(np.log(chances) @ targets + np.log1p(-chances) @ (1 - targets) - LAPSE_PENALTY * lapse)
        if np.max(fits) < fits[0][0] + LEAST_EVIDENCE:
            return NO_SKILL
        row, column = np.unravel_index(np.argmax(fits), (len(LAPSES), len(gains)))
        return cls(float(gains[column]), float(LAPSES[row]))

    def probabilities(self, scores: Array) -> Array:
        return (1 - self.lapse) * softmax(self.gain * scores) + self.lapse / scores.shape[-1]


NO_SKILL = Calibration(lapse=0.99)
"""For a classifier that has not shown any: the probabilities are all but equal."""
