"""The paper's detector: a support-vector machine decides each frame, and short pauses are filled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..spans import Span
from ..storage.keys import Key, stored
from .activity import beyond_jitter, bridged, energy, jitter_energy, stretches
from .examples import Examples
from .kinematics import derivatives
from .settings import FeatureSet
from .signals import AXES, RATE_HZ, Piece, Space, highest, slope
from .strokes import Gesture

TRAINING_FRAMES = 4000
BATCH = 1024


@stored("SvmDetector")
@dataclass(frozen=True, eq=False)
class SvmDetector:
    """A Gaussian kernel on features divided by `scale`. margin: the longest pause that is filled, in frames."""

    space: Annotated[Space, Key("space")]
    feature_set: Annotated[FeatureSet, Key("feature_set")]
    margin: Annotated[int, Key("margin")]
    scale: Annotated[Array, Key("scale", "features")]
    vectors: Annotated[Array, Key("vectors", "vectors features")]
    weights: Annotated[Array, Key("weights", "vectors")]
    offset: Annotated[float, Key("offset")]

    def __post_init__(self) -> None:
        if len(self.scale) != len(self.feature_set) * (AXES[self.space] + 1) or not (self.scale > 0).all():
            raise ValueError("the detector's scales do not fit its features")

    @classmethod
    def fit(cls, examples: Examples, feature_set: FeatureSet, margin: int, seed: int) -> "SvmDetector":
        from sklearn.svm import SVC

        rows = np.concatenate([_features(piece, feature_set) for take in examples.takes for piece in take.pieces])
        moving = np.concatenate([take.classes for take in examples.takes]) > 0
        # Evenly through each class, so that even a rare one is there.
        order = np.lexsort([np.random.default_rng(seed).random(len(rows)), moving])
        chosen = order[np.linspace(0, len(rows) - 1, min(len(rows), TRAINING_FRAMES)).astype(int)]
        scale = (rows.std(axis=0) + 1e-9) * np.sqrt(rows.shape[1])
        svm = SVC(gamma=1.0).fit(rows[chosen] / scale, moving[chosen])
        offset = float(svm.intercept_[0])
        return cls(examples.space, feature_set, margin, scale, svm.support_vectors_, svm.dual_coef_[0], offset)

    def decisions(self, piece: Piece) -> Array:
        """(n,) positive where the head moves."""
        rows, lengths = _features(piece, self.feature_set) / self.scale, (self.vectors**2).sum(axis=1)
        sums = [
            np.exp(2 * batch @ self.vectors.T - lengths - (batch**2).sum(axis=1, keepdims=True)) @ self.weights
            for batch in np.split(rows, range(BATCH, len(rows), BATCH))
        ]
        return np.concatenate(sums) + self.offset

    def detect(self, pieces: Sequence[Piece]) -> list[Span]:
        """The paper tells only movement from rest, so the strokes give the names."""
        spans = []
        for piece in pieces:
            decisions = self.decisions(piece)
            for start, end in stretches(bridged(decisions > 0, self.margin), 1):
                gesture, confidence = Gesture.of(piece, start, end), (1 + np.tanh(decisions[start:end].max())) / 2
                spans.append(gesture.span(piece, start, end, gesture.name, confidence))
        return [span for span in spans if span.end > span.start]


@stored("ScaledSvmDetector")
@dataclass(frozen=True, eq=False)
class ScaledSvmDetector:
    """The SVM for places in a picture, which it measures in head sizes, as the authors' plug-in does.

    usual_speed: in head sizes a frame. A take whose head size is not known is taken to move that fast. It is None if
        no training take had a size, and then every take is measured against its own speed.
    """

    svm: Annotated[SvmDetector, Key("svm")]
    usual_speed: Annotated[float | None, Key("usual_speed")]

    def __post_init__(self) -> None:
        if self.usual_speed is not None and self.usual_speed <= 0:
            raise ValueError("the detector's usual speed must be positive")

    @property
    def space(self) -> Space:
        return self.svm.space

    @classmethod
    def fit(cls, examples: Examples, feature_set: FeatureSet, margin: int, seed: int) -> "ScaledSvmDetector":
        known = [_speed(take.pieces) / size for take in examples.takes if (size := take.pieces[0].head_size)]
        usual = float(np.median(known)) if known else None
        takes = [replace(take, pieces=_in_head_sizes(take.pieces, usual)) for take in examples.takes]
        return cls(SvmDetector.fit(replace(examples, takes=takes), feature_set, margin, seed), usual)

    def detect(self, pieces: Sequence[Piece]) -> list[Span]:
        # Against its own speed, the jitter of a head that is at rest throughout would pass for movement.
        energies = [energy(piece) for piece in pieces]
        jitter, spans = jitter_energy(pieces, energies), []
        for piece, level, scaled in zip(pieces, energies, _in_head_sizes(pieces, self.usual_speed), strict=True):
            awake = piece.times[highest(beyond_jitter(piece, level, jitter, self.space), 10 * RATE_HZ)]
            spans += [span for span in self.svm.detect([scaled]) if np.ptp(awake.searchsorted([span.start, span.end]))]
        return spans


def _speed(pieces: Sequence[Piece]) -> float:
    """The mean pixels a frame, without a tracker's jitter."""
    return float(np.linalg.norm(np.concatenate([slope(piece.values, 2) for piece in pieces]), axis=1).mean() + 1e-9)


def _in_head_sizes(pieces: Sequence[Piece], usual_speed: float | None) -> list[Piece]:
    size = (usual_speed and pieces[0].head_size) or _speed(pieces) / (usual_speed or 1)
    return [replace(piece, values=piece.values / size) for piece in pieces]


def _features(piece: Piece, feature_set: FeatureSet) -> Array:
    """Each derivative along each axis, and its magnitude."""
    vectors = derivatives(piece)[:, ["VAJ".index(letter) for letter in feature_set]]
    return np.concatenate([vectors, np.linalg.norm(vectors, axis=2, keepdims=True)], axis=2).reshape(len(vectors), -1)
