"""From a labelled corpus to a model that can label motion and generate it."""

from collections.abc import Sequence

import numpy as np

from .corpus import Clip
from .emotion.examples import can_hold_out_speakers, select
from .emotion.fitting import fit_recogniser
from .emotion.lstm import require_torch
from .emotion.recogniser import Recogniser
from .emotion.settings import TrainingSettings
from .kinemes.baum_welch import fit_hmms
from .kinemes.codebook import Codebook
from .kinemes.discovery import fit_codebook
from .model import Model
from .progress import log, report

SHIPPED_EMOTIONS = ("anger", "joy", "neutral", "sadness")


def train(clips: Sequence[Clip], settings: TrainingSettings | None = None, credit: str = "") -> Model:
    """Fit a codebook, an HMM for each emotion, a recogniser and a performer. `credit` says whose data it was."""
    from .synthesis.fitting import fit_performer

    settings = settings or TrainingSettings()
    if settings.method == "lstm":
        require_torch()
    chosen = select(clips, settings)
    motions, emotions = [clip.motion for clip in chosen.clips], [str(clip.emotion) for clip in chosen.clips]
    speakers = np.array([clip.speaker or "" for clip in chosen.clips])
    if len(chosen.emotions) == 1:
        log.warning("The corpus has only %s, so the model can generate it but cannot recognise emotions", emotions[0])
    elif not can_hold_out_speakers(np.array(emotions), speakers):
        log.warning(
            "The corpus does not name two speakers of each emotion, so the probabilities are calibrated on held-out "
            "clips and hold for these speakers only"
        )
    seed = settings.codebook.seed
    report("Training", 0, 4)
    codebook = fit_codebook(motions, settings.codebook)
    report("Training", 1, 4)
    hmms = fit_hmms(codebook.encode_all(motions), emotions, len(codebook.names), settings.states, seed)
    report("Training", 2, 4)
    recogniser = fit_recogniser(chosen.clips, codebook, settings, chosen.origins)
    report("Training", 3, 4)
    performer = fit_performer(chosen.clips, codebook, seed=seed)
    report("Training", 4, 4)
    return Model(credit).with_parts(codebook=codebook, hmms=hmms, recogniser=recogniser, performer=performer)


def fit_shipped_recogniser(clips: Sequence[Clip], codebook: Codebook) -> Recogniser:
    """For four of MPI's emotions. It leaves out posture, because a stranger's take may have any zero."""
    settings = TrainingSettings(codebook=codebook.settings, posture=False)
    chosen = select([clip for clip in clips if clip.emotion in SHIPPED_EMOTIONS], settings)
    return fit_recogniser(chosen.clips, codebook, settings)
