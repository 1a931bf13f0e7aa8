"""From a labelled corpus to a model that can label motion and generate it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.options import check_range
from ..corpus import Clip
from ..emotion.examples import can_hold_out_speakers, select
from ..emotion.excerpts import RATE_HZ
from ..emotion.fitting import fit_recogniser
from ..emotion.lstm import require_torch
from ..emotion.recogniser import Recogniser
from ..emotion.settings import TrainingSettings
from ..kinemes.codebook import Codebook
from ..kinemes.discovery import fit_codebook
from ..model import Model
from ..motion import HeadMotion
from ..progress import log, report

SHIPPED_EMOTIONS = ("anger", "joy", "neutral", "sadness")
JITTER_DEG = (0.02, 0.3)


def train(
    clips: Sequence[Clip],
    settings: TrainingSettings | None = None,
    credit: str = "",
    performer_rounds: int | None = None,
) -> Model:
    """Fit a codebook, an HMM for each emotion, a recogniser and a generator. `credit` says whose data it was.

    If the takes have a chest, the model also learns how that moves with the head.

    More `performer_rounds` make generated motion more lifelike. The paper's methods are chosen for their recognisers,
    so by default they get few.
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


def fit_shipped_recogniser(clips: Sequence[Clip], codebook: Codebook) -> Recogniser:
    """For four of MPI's emotions, on takes from anywhere.

    It leaves out posture, because a stranger's take may have any zero. It also learns from two copies of each clip:
    one with a video tracker's jitter, which it would otherwise take for anger, and one softened by keying at 24 fps.
    """
    settings, rng = TrainingSettings(codebook=codebook.settings, posture=False), np.random.default_rng(0)
    clips = select([clip for clip in clips if clip.emotion in SHIPPED_EMOTIONS], settings).clips
    copies = [replace(clip, motion=_jittered(clip.motion, rng)) for clip in clips]
    copies += [replace(clip, motion=clip.motion.resample(RATE_HZ).resample(24)) for clip in clips]
    return fit_recogniser(clips + copies, codebook, settings)


def _jittered(motion: HeadMotion, rng: np.random.Generator) -> HeadMotion:
    motion = motion.resample(RATE_HZ)
    noise = rng.normal(size=(len(motion) + 1, 3))
    size = np.exp(rng.uniform(*np.log(JITTER_DEG)) + rng.normal(0, 0.3, 3))
    return replace(motion, angles=motion.angles + size * (noise[1:] + rng.random() * noise[:-1]))
