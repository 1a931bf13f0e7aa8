"""From a labelled corpus to a model that can label motion and generate it."""

from collections.abc import Sequence

from ..core.options import check_range
from ..corpus import Clip
from ..emotion.examples import can_hold_out_speakers, select
from ..emotion.fitting import fit_recogniser
from ..emotion.lstm import require_torch
from ..emotion.recogniser import Recogniser
from ..emotion.regressor import Regressor, describe_takes
from ..emotion.settings import TrainingSettings
from ..kinemes.discovery import fit_codebook
from ..model import Model
from ..progress import log, report

SHIPPED_EMOTIONS = ("anger", "joy", "neutral", "sadness")


def train(
    clips: Sequence[Clip],
    settings: TrainingSettings | None = None,
    credit: str = "",
    performer_rounds: int | None = None,
) -> Model:
    """Fit a codebook, an HMM for each emotion, a recogniser and a generator. `credit` says whose data it was.

    If the takes have a chest, the model also learns how that moves with the head.

    More `performer_rounds` make generated motion more lifelike. The paper's methods are chosen for their recognisers,
    so by default they get few. If the task is a score, the model has a codebook and a regression, and cannot generate.
    """
    from ..synthesis.training.chest_fitting import fit_chest
    from ..synthesis.training.fitting import FEWEST_ROUNDS, MOST_ROUNDS, ROUNDS, fit_generator

    settings = settings or TrainingSettings()
    if performer_rounds is None:
        performer_rounds = ROUNDS if settings.method == "default" else FEWEST_ROUNDS
    check_range("--performer-rounds", performer_rounds, FEWEST_ROUNDS, MOST_ROUNDS, whole=True)
    if settings.method == "lstm":
        require_torch()
    chosen = select(clips, settings)
    motions, emotions = [clip.motion for clip in chosen.clips], [str(clip.emotion) for clip in chosen.clips]
    if chosen.scores is not None:
        codebook, name = fit_codebook(motions, settings.codebook), emotions[0]
        tables = describe_takes(motions, codebook)
        regressor = Regressor.fit(name, tables, chosen.scores, chosen.speakers, settings.posture)
        return Model(credit).with_parts(codebook=codebook, recogniser=Recogniser((name,)), regressor=regressor)
    if len(chosen.emotions) == 1:
        log.warning("The corpus has only %s, so the model can generate it but cannot recognise emotions", emotions[0])
    elif not can_hold_out_speakers(chosen.labels, chosen.speakers):
        log.warning(
            "The corpus names too few speakers to hold any out, so the probabilities are calibrated on held-out "
            "clips and hold for these speakers only"
        )
    seed = settings.codebook.seed
    report("Training", 0, 3)
    codebook = fit_codebook(motions, settings.codebook)
    report("Training", 1, 3)
    recogniser = fit_recogniser(chosen.clips, codebook, settings, chosen.origins)
    report("Training", 2, 3)
    hmms, generator = fit_generator(chosen.clips, codebook, seed, performer_rounds, settings.states)
    report("Training", 3, 3)
    model = Model(credit).with_parts(codebook=codebook, hmms=hmms, recogniser=recogniser, performer=generator)
    if chest := fit_chest(motions):
        return model.with_parts(chest=chest)
    if any(motion.chest is not None for motion in motions):
        log.warning("The corpus has too little of a moving chest to learn from, so --body will use the shipped one")
    return model
