"""The default trained detector: boosted trees and small neural networks vote on each frame."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array
from ..core.signals import smooth
from ..progress import steps
from ..spans import Span
from ..storage.keys import Key, stored
from .activity import beyond_jitter, bridged, energy, jitter_energy, parts, stretches
from .examples import Examples
from .features import frame_features
from .perceptron import Perceptron
from .signals import AXES, RATE_HZ, UP, Piece, Space, highest
from .strokes import Gesture
from .trees import Trees

NETWORKS = 4
TRAINING_FRAMES = 40_000
"""At most, and as many again in the mirror. Neighbouring frames say much the same."""
THRESHOLD = 0.4
LEAST_FRAMES = 7
SIZE_SLACK = 2.0
RARITY = 0.3


@stored("EnsembleDetector")
@dataclass(frozen=True, eq=False)
class EnsembleDetector:
    """The trees tell movement from rest. The networks tell rest and each of the labels apart.

    mirror: whether a movement's mirror image has the same label, and so is one more example and one more vote.
    shares: of the training frames, at rest and under each label.
    sizes: the least and the greatest mean energy among the training takes.
    """

    space: Annotated[Space, Key("space")]
    labels: Annotated[tuple[str, ...], Key("labels")]
    mirror: Annotated[bool, Key("mirror")]
    shares: Annotated[Array, Key("shares", "classes")]
    sizes: Annotated[tuple[float, float], Key("sizes")]
    trees: Annotated[Trees, Key("trees")]
    networks: Annotated[tuple[Perceptron, ...], Key("networks")]

    def __post_init__(self) -> None:
        features = frame_features([Piece(0, 1, np.zeros((2, AXES[self.space])))], 1, mirrored=False).shape[1]
        classes = len(self.labels) + 1
        shapes = {(len(network.mean), len(network.last_bias)) for network in self.networks}
        if shapes != {(features, classes)} or (self.trees.features, len(self.trees.offset)) != (features, 2):
            raise ValueError("the detector's parts do not fit its features and labels")
        if classes < 2 or len(self.shares) != classes or self.shares.min() <= 0 or min(self.sizes) <= 0:
            raise ValueError("the detector lacks labels, or their shares")

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> "EnsembleDetector":
        from sklearn.ensemble import HistGradientBoostingClassifier

        stride = max(-(-sum(len(take.classes) for take in examples.takes) // TRAINING_FRAMES), 2)
        tables, targets, mirror = [], [], not _tells_sides(examples)
        for take in steps(examples.takes, "Measuring"):
            for first, mirrored in (0, False), (stride // 2, mirror):
                chosen = slice(first, None, stride)
                tables.append(frame_features(take.pieces, 1, mirrored=mirrored)[chosen].copy())
                targets.append(take.classes[chosen])
        rows = np.concatenate(tables)
        seen, classes, counts = np.unique(np.concatenate(targets), return_inverse=True, return_counts=True)
        networks = tuple(Perceptron.fit(rows, classes, (seed + n) % 2**32) for n in steps(range(NETWORKS), "Training"))
        boosting = HistGradientBoostingClassifier(
            learning_rate=0.05,
            max_iter=min(250, 50 + len(rows) // 100),
            max_leaf_nodes=16,
            min_samples_leaf=int(np.clip(len(rows) // 400, 5, 150)),
            max_features=0.1,
            max_bins=31,
            early_stopping=False,
            random_state=seed,
        )
        trees = Trees.from_boosting(boosting.fit(rows, classes > 0))
        sizes = [_size([energy(piece) for piece in take.pieces]) for take in examples.takes]
        labels = tuple(examples.labels[number - 1] for number in seen[1:])
        return cls(examples.space, labels, mirror, counts / len(rows), (min(sizes), max(sizes)), trees, networks)

    def detect(self, pieces: Sequence[Piece]) -> list[Span]:
        energies = [energy(piece) for piece in pieces]
        jitter, size = jitter_energy(pieces, energies), _size(energies)
        # Pixels depend on the camera, so a take on quite another scale is brought to that of the training.
        familiar = self.space == "angles" or self.sizes[0] / SIZE_SLACK < size < self.sizes[1] * SIZE_SLACK
        moving, kinds = self._probabilities(pieces, 1 if familiar else sum(self.sizes) / 2 / size)
        edges = np.cumsum([len(level) for level in energies])[:-1]
        spans = []
        for piece, level, chance, kind in zip(
            pieces, energies, np.split(self._levelled(moving), edges), np.split(kinds, edges), strict=True
        ):
            # The user's labels say how small a movement can be, but a head that only jitters for long is at rest.
            awake = highest(beyond_jitter(piece, level, jitter, self.space), 10 * RATE_HZ)
            found = bridged((smooth(chance, 1.5) > THRESHOLD) & awake, 2)
            # Without a lift, the rarer labels would hardly ever be named.
            scores = smooth(kind, 4) / self.shares[1:] ** RARITY
            for first, last in stretches(found, LEAST_FRAMES):
                for start, end in np.add(parts(scores[first:last], 10), first):
                    best = scores[start:end].sum(axis=0).argmax()
                    confidence = chance[start:end].mean() * kind[start:end, best].sum() / (kind[start:end].sum() or 1)
                    spans.append(Gesture.of(piece, start, end).span(piece, start, end, self.labels[best], confidence))
        return spans

    def _probabilities(self, pieces: Sequence[Piece], gain: float) -> tuple[Array, Array]:
        """(n,) of movement, and (n, labels) of each label."""
        by_trees, by_networks = [], []
        for mirrored in {False, self.mirror}:
            rows = frame_features(pieces, gain, mirrored=mirrored)
            by_trees.append(self.trees.probabilities(rows)[:, 1])
            by_networks += [network.probabilities(rows)[:, 1:] for network in self.networks]
        kinds = np.mean(by_networks, axis=0)
        return (np.mean(by_trees, axis=0) + kinds.sum(axis=1)) / 2, kinds

    def _levelled(self, moving: Array) -> Array:
        """Annotators mark less of a lively person's motion, and more of a calm one's. A short take shows neither."""
        usual, here = np.clip([1 - self.shares[0], moving.mean()], 0.01, 0.99)
        excess = np.log(here / (1 - here) * (1 - usual) / usual)
        odds = np.exp(-np.clip(excess, -0.8, 0.8) * len(moving) / (len(moving) + 60 * RATE_HZ))
        return np.asarray(moving * odds / (moving * odds + 1 - moving))


def _tells_sides(examples: Examples) -> bool:
    """Whether two labels, such as "left" and "right", nearly always set off in opposite directions."""
    sides = defaultdict(list)
    for take in examples.takes:
        joined = Piece(0, 0, np.concatenate([piece.values for piece in take.pieces]))
        for number in range(1, len(examples.labels) + 1):
            for start, end in stretches(take.classes == number, 2):
                if (gesture := Gesture.of(joined, start, end)).axis != UP:
                    sides[number].append(np.sign(gesture.strokes[0]))
    leanings = [sum(signs) / (len(signs) + 2) for signs in sides.values()]
    return bool(leanings and min(leanings) < -0.55 and max(leanings) > 0.55)


def _size(energies: Sequence[Array]) -> float:
    return float(np.concatenate(energies).mean() + 1e-6)
