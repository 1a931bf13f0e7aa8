"""A fitted recogniser of any method: from excerpts of motion to calibrated probabilities, with numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..cleaning import pieces
from ..errors import KinemeError
from ..kinemes.codebook import Codebook
from ..kinemes.sequence import KinemeSequence
from ..motion import HeadMotion
from .baselines import RawHmms, RawSvm
from .calibration import softmax
from .ensemble import BASELINE_EXCERPTS, Ensemble
from .excerpts import RATE_HZ, SHORTEST_S, Excerpt, cut_excerpts
from .features import Features
from .kineme_hmms import KinemeHmms
from .lstm import Lstm
from .settings import SERIES_LIMITS_S

Classifier = Ensemble | KinemeHmms | Lstm | RawSvm | RawHmms


@dataclass(frozen=True, eq=False)
class Recogniser:
    """gain: turns the classifier's scores into logarithms of probabilities. series_s: the length that it learned on.

    With one emotion there is nothing to tell apart, and no classifier.
    """

    emotions: tuple[str, ...]
    classifier: Classifier | None
    gain: float = 1.0
    series_s: float | None = None

    def __post_init__(self) -> None:
        count = self.classifier.emotions if self.classifier else 1
        if not len(self.emotions) == len(set(self.emotions)) == count or (self.classifier and count < 2):
            raise ValueError("the recogniser's emotions do not fit its classifier")
        if self.series_s is not None and not SERIES_LIMITS_S[0] <= self.series_s <= SERIES_LIMITS_S[1]:
            raise ValueError("the recogniser's series are of an impossible length")
        if isinstance(self.classifier, RawSvm) and self.classifier.frames != round((self.series_s or 0) * RATE_HZ):
            raise ValueError("the SVM does not fit its series")

    @property
    def shortest_s(self) -> float:
        return self.classifier.frames / RATE_HZ if isinstance(self.classifier, RawSvm) else SHORTEST_S

    @property
    def takes_baselines(self) -> bool:
        return isinstance(self.classifier, Ensemble) and self.classifier.familiar is not None

    def excerpts(self, motion: HeadMotion, sequence: KinemeSequence) -> list[Excerpt]:
        """The parts of a motion that can be judged, given its kinemes under the codebook that this was fitted with."""
        if getattr(self.classifier, "kinemes", len(sequence.names)) != len(sequence.names):
            raise KinemeError("the model's recogniser was fitted with another codebook; get or train the model again")
        shortest = round(self.shortest_s * RATE_HZ)
        return [part for part in cut_excerpts(motion, sequence, self.series_s) if len(part.angles) >= shortest]

    def excerpts_of_all(self, motions: Sequence[HeadMotion], codebook: Codebook) -> list[list[Excerpt]]:
        return [self.excerpts(*pair) for pair in zip(motions, codebook.encode_all(motions), strict=True)]

    def too_short(self, motion: HeadMotion, codebook: Codebook) -> KinemeError:
        """What to raise for a motion without excerpts."""
        longest_s = max((piece.duration_s for piece in pieces(motion)), default=0)
        return KinemeError(
            f"{motion.source.name}: too short to analyse: it has {longest_s:.2f} s of unbroken motion, "
            f"and this model needs {max(self.shortest_s, codebook.settings.window_s):g} s"
        )

    def baseline(self, excerpts: Sequence[Excerpt]) -> Features:
        """A speaker's habits, from excerpts of their recordings in a variety of moods."""
        if not isinstance(self.classifier, Ensemble) or not self.takes_baselines:
            raise KinemeError(
                "this model cannot use a baseline: that needs the default method, trained on at least two named "
                f"speakers with {BASELINE_EXCERPTS} clips each"
            )
        if len(excerpts) < BASELINE_EXCERPTS:
            raise KinemeError(f"too little motion for a baseline: give {BASELINE_EXCERPTS} clips, or half a minute")
        return self.classifier.baseline(excerpts)

    def scores(self, excerpts: Sequence[Excerpt], baseline: Features | None = None) -> Array:
        """(excerpts, emotions) logarithms of the probabilities, but for a constant in each row."""
        if self.classifier is None:
            return np.zeros((len(excerpts), 1))
        if isinstance(self.classifier, Ensemble):
            return self.gain * self.classifier.scores(excerpts, baseline)
        return self.gain * self.classifier.scores(excerpts)

    def probabilities(self, takes: Sequence[Sequence[Excerpt]], baseline: Features | None = None) -> Array:
        """(takes, emotions), for takes of at least one excerpt each."""
        scores = self.scores([excerpt for take in takes for excerpt in take], baseline)
        owns = np.split(scores, np.cumsum([len(take) for take in takes])[:-1])
        return np.array([overall(own, take) for own, take in zip(owns, takes, strict=True)])


def overall(scores: Array, excerpts: Sequence[Excerpt]) -> Array:
    """(emotions,) probabilities for several excerpts together.

    Their scores are averaged, not added: one speaker's excerpts err alike, so a long take is no surer than a short.
    """
    return softmax(np.average(scores, axis=0, weights=[excerpt.end - excerpt.start for excerpt in excerpts]))
