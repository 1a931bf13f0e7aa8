"""The generator's fitted parameters. They are the same for every emotion."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ...core.arrays import Array
from ...storage.keys import Key, stored
from ..style import STYLE
from .history import FEATURES, RECENT, STEP
from .mlp import Mlp
from .tokens import LEVELS

SIZE = 3 * STEP
ROWS, COLUMNS = np.tril_indices(SIZE, -1)
MEANS, SPREADS, LINKS = slice(1, 1 + SIZE), slice(1 + SIZE, 1 + 2 * SIZE), slice(1 + 2 * SIZE, None)
OUTPUTS = 1 + 2 * SIZE + len(ROWS)
"""Each Gaussian's logit, mean, log spread, and the lower triangle that links its dimensions."""
PHASES = 3
CRITIC_INPUTS = 2 * FEATURES + 1
FEATURE_LIMIT = 5.0
"""Standard deviations. A pose or a speed that was never recorded is treated like the nearest that was."""


def phase_weights(phases: Array) -> Array:
    """(n,) shares of a hop as (n, PHASES) weights of its start, middle and end."""
    return np.stack([(1 - phases) ** 2, 2 * phases * (1 - phases), phases**2], axis=1)


@stored("Generator")
@dataclass(frozen=True, eq=False)
class Generator:
    """The next `STEP` velocities are `recent @ predictor + (draw @ unwhitening) * jerk_scale`.

    mdn: gives the mixture of Gaussians for `draw`. Its inputs are the history features, the style vector, the speaker,
        and for each of `PHASES` the token that ends in this hop and the one that begins.
    gate: how much likelier each token is to begin now than the HMM alone says, in log odds. Its inputs are the
        history features, the style vector, the speaker and the token before.
    critic: the log odds that a hop is recorded and not generated. Its inputs are the history features at the hop's
        first step and at its last, and a 1.
    centre, scale: standardise the history features.
    ceiling: a jerk scale that few recorded moments pass.
    size_edges: part the tokens' levels.
    usual_style: what the networks' style vectors are measured from.
    offsets: what each speaker adds to a style vector.
    mixings: and the matrix by which each reshapes its variation within an emotion.
    gains: the networks follow a style only in part, so its variation within an emotion is widened by these factors.
    style: the name of the style that the model was adapted to, if any.
    """

    mdn: Annotated[Mlp, Key("mdn")]
    gate: Annotated[Mlp, Key("gate")]
    critic: Annotated[Mlp, Key("critic")]
    centre: Annotated[Array, Key("centre", f"{FEATURES}")]
    scale: Annotated[Array, Key("scale", f"{FEATURES}")]
    predictor: Annotated[Array, Key("predictor", f"{3 * RECENT} {SIZE}")]
    unwhitening: Annotated[Array, Key("unwhitening", f"{SIZE} {SIZE}")]
    ceiling: Annotated[Array, Key("ceiling", "3")]
    size_edges: Annotated[Array, Key("size_edges", f"{LEVELS - 1}")]
    usual_style: Annotated[Array, Key("usual_style", f"{STYLE}")]
    offsets: Annotated[Array, Key("offsets", f"speakers {STYLE}")]
    mixings: Annotated[Array, Key("mixings", f"speakers {STYLE} {STYLE}")]
    gains: Annotated[Array, Key("gains", f"{STYLE}")]
    style: Annotated[str, Key("style")] = ""

    def __post_init__(self) -> None:
        outputs, tokens = self.mdn.last.shape[1], self.kinemes + LEVELS
        found = [(len(network.first), network.last.shape[1]) for network in (self.mdn, self.gate, self.critic)]
        expected = [
            (self.known + 2 * PHASES * tokens, max(1, outputs // OUTPUTS) * OUTPUTS),
            (self.known + tokens, max(1, self.kinemes) * LEVELS),
            (CRITIC_INPUTS, 1),
        ]
        if found != expected or min(len(self.offsets), self.scale.min(), self.ceiling.min()) <= 0:
            raise ValueError("the generator's arrays do not fit together")

    @property
    def kinemes(self) -> int:
        return int(self.gate.last.shape[1] // LEVELS)

    @property
    def known(self) -> int:
        """The inputs that both networks share, which come before the tokens."""
        return FEATURES + STYLE + len(self.offsets)

    def standardise(self, features: Array) -> Array:
        return np.asarray(np.clip((features - self.centre) / self.scale, -FEATURE_LIMIT, FEATURE_LIMIT))
