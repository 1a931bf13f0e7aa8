"""Adapting a model to one person's way of moving."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.errors import KinemeError
from ..core.files import PathLike
from ..corpus import Clip
from ..model import Model, load_model
from ..motion import HeadMotion
from ..synthesis.training.adaptation import adapted, top_speed
from ..synthesis.training.recordings import recordings_of
from .generation import motion_hmms

MIN_SECONDS = 30.0
MIN_DEG_S = 0.3


def adapt_style(motions: Sequence[HeadMotion], model: Model | PathLike | None = None, name: str = "") -> Model:
    """The model, moving as these takes do. Their emotion is not asked: they count as the person's average.

    Every emotion keeps its difference from that average. A minute of motion is good, and more is better.
    """
    model = load_model(model)
    for motion in motions:
        motion.require_angles()
    sources = motions[0].source.name if len(motions) == 1 else f"the {len(motions)} takes"
    if (seconds := sum(motion.duration_s * motion.present.mean() for motion in motions)) < MIN_SECONDS - 0.5:
        raise KinemeError(
            f"{sources}: {seconds:.0f} s of motion is too little for a style; give {MIN_SECONDS:g} s or more"
        )
    # Each take has its own zero.
    recordings, _ = recordings_of([Clip(m, speaker=str(n)) for n, m in enumerate(motions)], model.codebook.settings)
    if top_speed(recordings) * model.codebook.settings.rate_hz < MIN_DEG_S:
        raise KinemeError(f"{sources}: the head hardly moves, so there is no style to learn")
    hmms, generator = adapted(motion_hmms(model), model.performer, recordings, model.codebook)
    credit = f"{model.credit} Adapted to the style {name or 'of other takes'}.".strip()
    return replace(model, credit=credit).with_parts(hmms=hmms, performer=replace(generator, style=name))
