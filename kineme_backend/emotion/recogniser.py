"""A fitted recogniser of any method: from excerpts of motion to calibrated probabilities, with numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np

from ..cleaning import pieces
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..kinemes.codebook import Codebook
from ..kinemes.sequence import KinemeSequence
from ..motion import HeadMotion
from ..storage.keys import Key, stored
from .baselines import RawHmms, RawSvm
from .calibration import Calibration
from .ensemble import BASELINE_EXCERPTS, Ensemble, habits
from .excerpts import RATE_HZ, SHORTEST_S, Excerpt, cut_excerpts
from .features import POSTURE, Features, measure
from .kineme_hmms import KinemeHmms
from .lstm import Lstm
from .screening import Screened
from .settings import SERIES_LIMITS_S

Classifier = Ensemble | Screened | KinemeHmms | Lstm | RawSvm | RawHmms


@stored("Recogniser")
@dataclass(frozen=True, eq=False)
class Recogniser:
    """series_s: the length that it learned on, if its clips were cut to one.

    classifier: none where there is one emotion, and so nothing to tell apart.
    relative: a second classifier and calibration, for speakers who have a baseline.
    """

    emotions: Annotated[tuple[str, ...], Key("emotions")]
    series_s: Annotated[float | None, Key("series_s")] = None
    classifier: Annotated[Classifier | None, Key("classifier")] = None
    calibration: Annotated[Calibration, Key("calibration")] = field(default_factory=Calibration)
    relative: Annotated[tuple[Ensemble, Calibration] | None, Key("relative")] = None

    def __post_init__(self) -> None:
        counts = {len(self.emotions), len(set(self.emotions)), self.classifier.emotions if self.classifier else 1}
        if len(counts) > 1 or 0 in counts or (self.relative and self.relative[0].emotions not in counts):
            raise ValueError("the recogniser's emotions do not fit its classifier")
        if self.relative and self.relative[0].kinemes != getattr(self.classifier, "kinemes", None):
            raise ValueError("the recogniser's classifiers have different kinemes")
        if self.series_s is not None and not SERIES_LIMITS_S[0] <= self.series_s <= SERIES_LIMITS_S[1]:
            raise ValueError("the recogniser's series are of an impossible length")
        if isinstance(self.classifier, RawSvm) and self.classifier.frames != round((self.series_s or 0) * RATE_HZ):
            raise ValueError("the SVM does not fit its series")

    @property
    def shortest_s(self) -> float:
        return self.classifier.frames / RATE_HZ if isinstance(self.classifier, RawSvm) else SHORTEST_S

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
        kinemes = self._relative()[0].kinemes
        if len(excerpts) < BASELINE_EXCERPTS:
            raise KinemeError(f"too little motion for a baseline: give {BASELINE_EXCERPTS} clips, or a take of 30 s")
        return habits(measure(excerpts, kinemes))

    def given(self, baseline: Features) -> "Recogniser":
        """The recogniser for the speaker who has this baseline."""
        ensemble, calibration = self._relative()
        if isinstance(self.classifier, Screened):
            own = replace(self.classifier.without_posture(), subtle=ensemble.less(baseline), calibration=calibration)
            return replace(self, classifier=own, relative=None)
        return Recogniser(self.emotions, self.series_s, ensemble.less(baseline), calibration)

    def without_posture(self) -> "Recogniser":
        """The recogniser for takes whose zero means nothing."""
        classifier = self.classifier
        if isinstance(classifier, Screened):
            return replace(self, classifier=classifier.without_posture())
        if classifier and not (
            isinstance(classifier, Ensemble) and all(set(POSTURE).isdisjoint(e.groups) for e in classifier.experts)
        ):
            raise KinemeError("this model cannot leave out posture: train one with the default method and --no-posture")
        return self

    def for_cameras(self) -> "Recogniser":
        """A model that a user trained judges a camera's take as it judged its corpus, which may be of such takes."""
        return self.without_posture() if isinstance(self.classifier, Screened) else self

    def _relative(self) -> tuple[Ensemble, Calibration]:
        if self.relative is None:
            raise KinemeError(
                "this model cannot use a baseline: that needs the default method, trained on at least two named "
                f"speakers with {BASELINE_EXCERPTS} clips each"
            )
        return self.relative

    def scores(self, excerpts: Sequence[Excerpt]) -> Array:
        """(excerpts, emotions), before calibration."""
        return self.classifier.scores(excerpts) if self.classifier else np.zeros((len(excerpts), 1))

    def pooled(self, scores: Array, excerpts: Sequence[Excerpt]) -> Array:
        """(emotions,) probabilities for several excerpts together.

        Their scores are averaged, not added: one speaker's excerpts err alike, so a long take is no surer than a short.
        """
        seconds = np.array([excerpt.end - excerpt.start for excerpt in excerpts])
        return self.calibration.probabilities(seconds @ scores / seconds.sum())

    def probabilities(self, takes: Sequence[Sequence[Excerpt]]) -> Array:
        """(takes, emotions), for takes of at least one excerpt each."""
        scores = self.scores([excerpt for take in takes for excerpt in take])
        owns = np.split(scores, np.cumsum([len(take) for take in takes])[:-1])
        return np.array([self.pooled(own, take) for own, take in zip(owns, takes, strict=True)])
