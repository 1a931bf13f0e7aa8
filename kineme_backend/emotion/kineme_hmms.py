"""The paper's first method: the emotion whose HMM finds the kinemes most likely."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from ..core.arrays import Array
from ..kinemes.hmm import EmotionHmms
from ..kinemes.hmm_fitting import fit_hmms
from ..storage.keys import Key, stored
from .examples import Examples
from .excerpts import Excerpt
from .settings import TrainingSettings


@stored("KinemeHmms")
@dataclass(frozen=True, eq=False)
class KinemeHmms:
    hmms: Annotated[EmotionHmms, Key("hmms")]

    @classmethod
    def fit(cls, examples: Examples, settings: TrainingSettings) -> "KinemeHmms":
        sequences = [excerpt.kinemes for excerpt in examples.excerpts]
        # The HMMs come in the order of their names.
        names = [f"{label:03}" for label in examples.labels]
        return cls(fit_hmms(sequences, names, settings.codebook.kinemes, settings.states, settings.codebook.seed))

    @property
    def emotions(self) -> int:
        return len(self.hmms.emotions)

    @property
    def kinemes(self) -> int:
        return int(self.hmms.by_emotion[self.hmms.emotions[0]].emissions.shape[1])

    def scores(self, excerpts: Sequence[Excerpt]) -> Array:
        return self.hmms.log_likelihoods(excerpt.kinemes for excerpt in excerpts)
