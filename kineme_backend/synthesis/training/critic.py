"""The critic, which learns what still tells generated motion from recorded, so that sampling can avoid it.

A classifier's log odds estimate the ratio of two densities. Resampling candidates by that ratio brings what is
generated nearer to what was recorded.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.arrays import Array
from ...kinemes.settings import CodebookSettings
from ..generator.history import HISTORY, POSE, STEP, history_features
from ..generator.mlp import Mlp
from ..generator.parameters import CRITIC_INPUTS, Generator
from .learning import backpropagate, descend

UNITS, ROUNDS, RATE, HALF_BATCH = 32, 500, 4e-3, 256
NOISE, PENALTY = 0.1, 1e-3
"""On the standardised inputs and on the squared weights, so that single recordings are not learnt."""
EMPHASIS = 2.0
"""A choice among a few candidates makes only a part of the correction that the odds ask for."""


def with_better_critic(
    generator: Generator,
    recorded: Sequence[Sequence[Array]],
    generated: Sequence[Sequence[Array]],
    settings: CodebookSettings,
    rng: np.random.Generator,
) -> Generator:
    """Its critic gains units that tell these takes apart. Each side has some (n, 3) degrees for each emotion."""
    gap = (settings.hop - 1) // STEP * STEP
    usable = [min(max(map(len, own)) for own in pair) > HISTORY + gap for pair in zip(recorded, generated, strict=True)]
    if not any(usable):
        return generator
    sides = [
        [_inputs(own, gap, generator) for own, used in zip(side, usable, strict=True) if used]
        for side in (recorded, generated)
    ]
    network, is_recorded = Mlp.random(CRITIC_INPUTS, UNITS, 0, 1, rng), np.repeat([[1], [0]], HALF_BATCH, axis=0)
    pools = [
        (np.concatenate(side), np.concatenate([np.full(len(own), 1 / len(own)) for own in side]).cumsum())
        for side in sides
    ]

    def gradients() -> list[Array]:
        # Every emotion is as common on one side as on the other.
        inputs = np.vstack([rows[shares.searchsorted(rng.random(HALF_BATCH) * shares[-1])] for rows, shares in pools])
        inputs[:, :-1] += NOISE * rng.standard_normal(inputs[:, :-1].shape, np.float32)
        slopes = backpropagate(network, inputs, lambda odds: (1 / (1 + np.exp(-odds)) - is_recorded) / len(inputs))
        return [slope + PENALTY * weights for slope, weights in zip(slopes, network.weights, strict=True)]

    descend(network.weights, gradients, ROUNDS, RATE, "Learning what is not yet lifelike")
    first = np.hstack([generator.critic.first, network.first])
    first[:-1].reshape(2, -1, first.shape[1])[:, POSE] = 0
    last = np.vstack([generator.critic.last[:-1], EMPHASIS * network.last])
    return replace(generator, critic=Mlp(first, np.zeros((0, len(last), len(last) - 1), np.float32), last))


def _inputs(takes: Sequence[Array], gap: int, generator: Generator) -> Array:
    """For every other frame. The pose is left out, since it is measured from a posture that only sampling knows."""
    frames = np.arange(HISTORY + gap)
    cuts = np.concatenate([take[np.arange(0, len(take) - len(frames), 2)[:, None] + frames] for take in takes])
    histories = np.stack([cuts[:, :HISTORY], cuts[:, gap:]], axis=1).reshape(2 * len(cuts), -1).astype(np.float32)
    features = generator.standardise(history_features(histories)[0])
    features[:, POSE] = 0
    return np.hstack([features.reshape(len(cuts), -1), np.ones((len(cuts), 1))], dtype=np.float32)
