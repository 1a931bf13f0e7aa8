"""Estimating a score, such as a questionnaire's, by ridge regression on how a take moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..kinemes.codebook import Codebook
from ..motion import HeadMotion
from ..storage.keys import Key, stored
from .excerpts import cut_excerpts
from .features import measure

GROUPS = ("kinemes", "speed", "bands", "posture")
PENALTIES = np.geomspace(0.01, 100, 9)
LEAST_PEOPLE = 3


def describe_takes(motions: Sequence[HeadMotion], codebook: Codebook) -> list[Array]:
    """For each of `GROUPS`, a (takes, size) table of the means over each take's excerpts."""
    takes = [cut_excerpts(*pair) for pair in zip(motions, codebook.encode_all(motions), strict=True)]
    for motion, take in zip(motions, takes, strict=True):
        if not take:
            raise KinemeError(f"{motion.source.name}: has too little unbroken motion to estimate a score from")
    features = measure([excerpt for take in takes for excerpt in take], len(codebook.names))
    sizes = np.array([len(take) for take in takes])
    return [np.add.reduceat(features[name], sizes.cumsum() - sizes) / sizes[:, None] for name in GROUPS]


@stored("Regressor")
@dataclass(frozen=True, eq=False)
class Regressor:
    """name: the manifest's column. usual: its mean over the people who were trained on."""

    name: Annotated[str, Key("name")]
    usual: Annotated[float, Key("usual")]
    centre: Annotated[Array, Key("centre", "features")]
    weights: Annotated[Array, Key("weights", "features")]

    @classmethod
    def fit(cls, name: str, tables: Sequence[Array], scores: Array, speakers: Array, posture: bool) -> "Regressor":
        """From `describe_takes`. Each person weighs the same, and the penalty is chosen on held-out people."""
        from sklearn.linear_model import RidgeCV
        from sklearn.model_selection import GroupKFold

        people = np.unique(speakers, return_inverse=True)[1]
        if people.max() + 1 < LEAST_PEOPLE:
            people = np.arange(len(scores))
        if len(scores) < LEAST_PEOPLE:
            raise KinemeError(f"a regression on {name} needs {LEAST_PEOPLE} recordings to learn from; add more")
        shares, rows = 1 / np.bincount(people)[people], np.hstack(tables)
        used = [(posture or group != "posture") / table.shape[1] for group, table in zip(GROUPS, tables, strict=True)]
        scale = np.sqrt(np.repeat(used, [table.shape[1] for table in tables])) / (rows.std(axis=0) + 0.01)
        centre = np.average(rows, axis=0, weights=shares)
        folds = list(GroupKFold(min(5, people.max() + 1)).split(rows, groups=people))
        ridge = RidgeCV(PENALTIES, cv=folds, scoring="neg_mean_squared_error")
        ridge.fit((rows - centre) * scale, scores, sample_weight=shares)
        return cls(name, float(ridge.intercept_), centre, ridge.coef_ * scale)

    def estimates(self, tables: Sequence[Array]) -> Array:
        """(takes,) scores, from `describe_takes` with the codebook that this was fitted with."""
        rows = np.hstack(tables)
        if rows.shape[1] != len(self.weights):
            raise KinemeError("the model's regression was fitted with another codebook; get or train the model again")
        return np.asarray(self.usual + (rows - self.centre) @ self.weights)
