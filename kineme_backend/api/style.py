"""Adapting a model to one person's way of moving."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike
from ..corpus import Clip
from ..model import Model, load_model
from ..motion import HeadMotion
from ..synthesis.generator.performer import Performer
from ..synthesis.training.calibration import calibrated, stretch_frames
from ..synthesis.training.examples import Examples
from ..synthesis.training.fitting import learn_motion, spread_of

MIN_SECONDS = 30.0
MIN_DEG_S = 0.3
ROUNDS = 120
RATE = 2e-3
REHEARSED_PHRASES = 70


def adapt_style(motions: Sequence[HeadMotion], model: Model | PathLike | None = None, name: str = "") -> Model:
    """The model, moving as these takes do. Their emotion is not asked: they count as the person's average.

    Every emotion keeps its difference from that average. A minute of motion is good, and more is better.
    """
    model = load_model(model)
    settings = model.codebook.settings
    for motion in motions:
        motion.require_angles()
    sources = motions[0].source.name if len(motions) == 1 else f"the {len(motions)} takes"
    if (seconds := sum(motion.duration_s * motion.present.mean() for motion in motions)) < MIN_SECONDS - 0.5:
        raise KinemeError(
            f"{sources}: {seconds:.0f} s of motion is too little for a style; give {MIN_SECONDS:g} s or more"
        )
    # Each take has its own zero. One person's lopsidedness is part of their style, so nothing is mirrored.
    examples = Examples([Clip(m, speaker=str(n)) for n, m in enumerate(motions)], model.codebook, mirror=False)
    if np.exp(examples.manners[:, :3].max()) * settings.rate_hz < MIN_DEG_S:
        raise KinemeError(f"{sources}: the head hardly moves, so there is no style to learn")
    performer = _as_one_persona(model.performer, examples.manners, name)
    rng = np.random.default_rng(0)
    examples.owners = rng.integers(len(performer.emotions), size=len(examples.owners))
    examples.personas[:] = 0
    learn_motion(performer, examples, ROUNDS, RATE, rng)
    own = examples.manners_over(stretch_frames(settings), 0)
    recorded = [own + difference for difference in performer.manners - examples.manners.mean(axis=0)]
    shares = examples.follows[:, -1].repeat(len(recorded), axis=0)
    performer, _ = calibrated(performer, recorded, shares, model.codebook, model.hmms, REHEARSED_PHRASES, rng)
    credit = f"{model.credit} Adapted to the style {name or 'of other takes'}.".strip()
    return replace(model, credit=credit).with_parts(performer=performer)


def _as_one_persona(performer: Performer, manners: Array, name: str) -> Performer:
    """A copy whose only persona has these (n, MANNER) manners, and otherwise begins as the average of the personas."""
    network, shares = deepcopy(performer.network), performer.casting.mean(axis=0)
    last = len(network.gate)
    first = last - len(shares)
    entry, gate = (
        np.vstack([rows[:first], shares @ rows[first:last], rows[last:]], dtype=np.float32)
        for rows in (network.first, network.gate)
    )
    variety = np.tensordot(shares, performer.spreads @ performer.spreads.swapaxes(1, 2), axes=1)
    return replace(
        performer,
        network=replace(network, first=entry, gate=gate),
        manners=performer.manners - np.median(performer.manners, axis=0) + manners.mean(axis=0),
        casting=np.ones((len(performer.emotions), 1)),
        habits=np.zeros_like(manners[:1]),
        spreads=spread_of(manners, variety)[None],
        style=name,
    )
