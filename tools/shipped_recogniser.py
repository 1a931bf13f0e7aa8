"""What the shipped recogniser learns from: recordings, the model's own acting, and disturbed copies of both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from kineme_backend.api.generation import emotions_of, generate
from kineme_backend.api.training import SHIPPED_EMOTIONS
from kineme_backend.cleaning import pieces
from kineme_backend.core.arrays import Array
from kineme_backend.corpus import Clip
from kineme_backend.emotion.calibration import Calibration
from kineme_backend.emotion.ensemble import Ensemble
from kineme_backend.emotion.examples import select
from kineme_backend.emotion.excerpts import RATE_HZ, cut_excerpts
from kineme_backend.emotion.features import Features, measure
from kineme_backend.emotion.fitting import fit_recogniser
from kineme_backend.emotion.recogniser import Recogniser
from kineme_backend.emotion.screening import Screen, Screened, log_size
from kineme_backend.emotion.settings import TrainingSettings
from kineme_backend.kinemes.codebook import Codebook
from kineme_backend.model import Model
from kineme_backend.motion import HeadMotion
from kineme_backend.progress import steps
from kineme_backend.synthesis.direction import NEUTRAL, Direction

from .disturbances import log_uniform, moved, restrained, tracked, well_tracked, write_voice

SUBTLE, OTHER = len(SHIPPED_EMOTIONS), len(SHIPPED_EMOTIONS) + 1
KIN = {"amusement": "joy", "shame": "sadness"}
TAKES, OTHER_TAKES, MILD_TAKES, VOICES = 1800, 700, 550, 60
"""Of each of the four emotions, of each other one, and of each as recorded."""
DISTURBED = -1
"""The kind of a disturbed copy until it is measured. It is then other motion, if it is quiet enough to be kept."""
QUIET = -1.15
"""The `log_size` above which a tracker's jitter no longer hides the acting. Most generated joy is larger."""
TOO_SMALL = (0.09, 0.01, 0.01, 0.01, 0.08)
"""For each of the four, and for subtle acting. Small, quick movements are common before a camera, and are not anger."""
FIRST_SEED = 1_000_000
"""Far from the seeds that people try, so that those are a fair test."""


class Material(NamedTuple):
    """For each excerpt its features, its kind as `Screen` counts them, and its speaker, which is "" if generated."""

    features: Features
    kinds: Array
    speakers: Array


def _varied(direction: Direction, voices: Sequence[Path], rng: np.random.Generator) -> Direction:
    """Each control leaves its default in some of the takes."""
    changes: dict[str, tuple[float, Any]] = {
        "seconds": (0.7, rng.uniform(2.5, 8)),
        "intensity": (0.25, rng.uniform(1.6, 3)),
        "fps": (0.4, float(rng.choice([24, 25, 60]))),
        "tempo": (0.25, log_uniform(rng, 0.7, 1.45)),
        "stillness": (0.08, rng.uniform(0, 0.3)),
        "loop": (0.08, True),
        "audio": (0.25, voices[int(rng.integers(len(voices)))]),
    }
    return replace(direction, **{name: value for name, (share, value) in changes.items() if rng.random() < share})


def _directions(model: Model, voices: Sequence[Path], rng: np.random.Generator) -> Iterator[tuple[Direction, int]]:
    for emotion in emotions_of(model):
        named = KIN.get(emotion, emotion)
        kind = SHIPPED_EMOTIONS.index(named) if named in SHIPPED_EMOTIONS else OTHER
        for _ in range(TAKES if emotion in SHIPPED_EMOTIONS else OTHER_TAKES):
            yield _varied(Direction(emotion, 5), voices, rng), kind
        for _ in range(MILD_TAKES if emotion in SHIPPED_EMOTIONS and emotion != NEUTRAL else 0):
            yield replace(_varied(Direction(emotion, 5), voices, rng), intensity=rng.uniform(0.8, 1.2)), SUBTLE


def _motions(clips: Sequence[Clip], model: Model, rng: np.random.Generator) -> Iterator[tuple[HeadMotion, int, str]]:
    with TemporaryDirectory() as folder:
        voices = [write_voice(Path(folder, f"{number}.wav"), rng) for number in range(VOICES)]
        for number, (direction, kind) in enumerate(steps(list(_directions(model, voices, rng)), "Generating")):
            motion = generate(replace(direction, seed=FIRST_SEED + number), model).motion.resample(RATE_HZ)
            yield motion, kind, ""
            yield tracked(restrained(motion, rng) if number % 2 else motion, rng), DISTURBED, ""
            if number % 4 == 0:
                yield well_tracked(restrained(motion, rng), rng), DISTURBED, ""
    for clip in clips:
        # MPI's other emotions are too like its four to be set apart.
        kind, speaker = OTHER if clip.emotion == "idle" else SUBTLE, str(clip.speaker)
        for piece in (piece.resample(RATE_HZ) for piece in pieces(clip.motion) if piece.duration_s > 1):
            for motion in piece, moved(piece.resample(24), rng):
                yield motion, kind, speaker
            for tracker in [tracked] if kind == OTHER else [tracked] * 6 + [well_tracked] * 4:
                yield tracker(restrained(piece, rng), rng), DISTURBED, speaker


def gather(clips: Sequence[Clip], model: Model, seed: int = 0) -> Material:
    """`clips` are MPI's and ReActIdle's, and `model` generates."""
    motions, kinds, speakers = zip(*_motions(clips, model, np.random.default_rng(seed)), strict=True)
    takes = [cut_excerpts(*pair) for pair in zip(motions, model.codebook.encode_all(motions), strict=True)]
    features = measure([excerpt for take in takes for excerpt in take], len(model.codebook.names))
    counts = [len(take) for take in takes]
    kind, speaker = np.repeat(kinds, counts), np.repeat(speakers, counts)
    kept = (kind != DISTURBED) | (log_size(features) < QUIET)
    kind[kind == DISTURBED] = OTHER
    return Material({name: table[kept] for name, table in features.items()}, kind[kept], speaker[kept])


def fit_shipped_recogniser(clips: Sequence[Clip], material: Material, codebook: Codebook) -> Recogniser:
    """Of the recorded `material`, only that of these clips' speakers is used.

    The default method leaves out posture, because MPI's zero is not calibrated.
    """
    settings = TrainingSettings(codebook=codebook.settings, posture=False)
    four = select([clip for clip in clips if clip.emotion in SHIPPED_EMOTIONS], settings).clips
    subtle = fit_recogniser(four, codebook, settings)
    assert isinstance(subtle.classifier, Ensemble)
    used = np.isin(material.speakers, ["", *{str(clip.speaker) for clip in clips}])
    features = {name: table[used] for name, table in material.features.items()}
    screen, spare = (Screen.fit(features, material.kinds[used], TOO_SMALL, posture) for posture in (True, False))
    screened = Screened(screen, spare, subtle.classifier, subtle.calibration)
    return replace(subtle, classifier=screened, calibration=Calibration())
