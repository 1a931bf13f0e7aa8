"""A small neural network, fitted by scikit-learn and kept as plain arrays."""

import warnings
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ..core.arrays import Array, softmax
from ..storage.keys import Key, stored

HIDDEN = (128, 64)
BATCH = 256
UPDATES = 2400
MOST_EPOCHS = 150


@stored("Perceptron")
@dataclass(frozen=True, eq=False)
class Perceptron:
    """Two rectified layers and a softmax, on features less `mean` and times `gain`."""

    mean: Annotated[Array, Key("mean", "features")]
    gain: Annotated[Array, Key("gain", "features")]
    first: Annotated[Array, Key("first", "features wide")]
    first_bias: Annotated[Array, Key("first_bias", "wide")]
    second: Annotated[Array, Key("second", "wide narrow")]
    second_bias: Annotated[Array, Key("second_bias", "narrow")]
    last: Annotated[Array, Key("last", "narrow classes")]
    last_bias: Annotated[Array, Key("last_bias", "classes")]

    @classmethod
    def fit(cls, rows: Array, classes: Array, seed: int) -> "Perceptron":
        """classes: (n,) with each number from 0 to the highest among them."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        mean, gain = rows.mean(axis=0), 1 / (rows.std(axis=0) + 1e-3)
        batch = min(BATCH, len(rows))
        epochs = min(max(UPDATES * batch // len(rows), 1), MOST_EPOCHS)
        network = MLPClassifier(
            HIDDEN, alpha=1.0, batch_size=batch, learning_rate_init=6e-4, max_iter=epochs, random_state=seed
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # Stopping early is meant.
            network.fit((rows - mean) * gain, classes)
        (first, second, last), (first_bias, second_bias, last_bias) = network.coefs_, network.intercepts_
        if len(last_bias) == 1:  # With two classes there is one output, for the second.
            last, last_bias = np.pad(last, ((0, 0), (1, 0))), np.pad(last_bias, (1, 0))
        return cls(mean, gain, first, first_bias, second, second_bias, last, last_bias)

    def probabilities(self, rows: Array) -> Array:
        """(n, features) to (n, classes)."""
        hidden = np.maximum((rows - self.mean) * self.gain @ self.first + self.first_bias, 0)
        logits = np.maximum(hidden @ self.second + self.second_bias, 0) @ self.last + self.last_bias
        return softmax(logits.astype(float))
