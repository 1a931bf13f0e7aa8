"""How often the shipped recogniser is right, wrong and uncertain: `python -m benchmarks.label_quality`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.signal import savgol_filter
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from kineme_backend.api.analysis import analyze
from kineme_backend.api.generation import emotions_of, generate
from kineme_backend.api.training import SHIPPED_EMOTIONS
from kineme_backend.core.arrays import Array
from kineme_backend.core.signals import smooth
from kineme_backend.corpus import Clip
from kineme_backend.emotion.calibration import UNCERTAIN, name_emotions
from kineme_backend.emotion.description import describe
from kineme_backend.emotion.examples import select
from kineme_backend.emotion.settings import TrainingSettings
from kineme_backend.formats import read_corpus
from kineme_backend.model import load_model
from kineme_backend.synthesis.direction import Direction
from kineme_backend.tracking.jitter import remove_jitter
from tools.shipped_recogniser import Material, fit_shipped_recogniser, gather

from .measure import SHARED, table

CORPORA = SHARED / "corpora"
KIN = {"amusement": "joy", "pride": "joy", "shame": "sadness", "disgust": "anger", "idle": "neutral"}
FILTERS: dict[str, Callable[[Array], Array]] = {
    "a Gaussian of 0.7 frames": lambda angles: smooth(angles, 0.7),
    "a Gaussian of 1 frame": lambda angles: smooth(angles, 1.0),
    "a Gaussian of 2 frames": lambda angles: smooth(angles, 2.0),
    "a mean of 5 frames": lambda angles: uniform_filter1d(angles, 5, axis=0, mode="nearest"),
    "Savitzky-Golay of 7 frames": lambda angles: savgol_filter(angles, 7, 2, axis=0),
}


def shares(title: str, clips: Sequence[Clip], labels: Sequence[str | None]) -> list[object]:
    right = np.mean([label == KIN.get(str(c.emotion), c.emotion) for label, c in zip(labels, clips, strict=True)])
    unsure = np.mean([label == UNCERTAIN for label in labels])
    return [title, len(clips), *(f"{share:.1%}" for share in (right, abs(1 - right - unsure), unsure))]


def judged(title: str, clips: Sequence[Clip], posture: bool = True) -> list[object]:
    return shares(title, clips, [analyze(clip.motion, movements=False, posture=posture).emotion for clip in clips])


def acted(count: int, emotions: Sequence[str] = SHIPPED_EMOTIONS, **controls: object) -> list[Clip]:
    """With a seed of its own for each clip, none of which the recogniser has met."""
    directions = (Direction(emotion, 5, seed=seed) for seed, emotion in enumerate(list(emotions) * count))
    return [Clip(generate(replace(direction, **controls)).motion, direction.emotion) for direction in directions]


def generated() -> Iterator[list[object]]:
    yield judged("Generated, by default", plain := acted(100))
    yield judged("Generated, judged without posture", plain, posture=False)
    for name, value in ("seconds", 3), ("seconds", 20), ("fps", 24), ("intensity", 1), ("tempo", 0.7), ("tempo", 1.4):
        yield judged(f"Generated, `--{name} {value}`", acted(25, **{name: value}))
    voices = sorted((CORPORA / "ravdess" / "audio").iterdir())[:25]
    directions = [Direction(e, seed=seed, audio=voice) for e in SHIPPED_EMOTIONS for seed, voice in enumerate(voices)]
    yield judged("Generated, speaking RAVDESS's lines", [Clip(generate(d).motion, d.emotion) for d in directions])
    yield judged("Generated, the other emotions", acted(25, sorted(set(emotions_of()) - set(SHIPPED_EMOTIONS))))


def recorded(clips: Sequence[Clip]) -> Iterator[list[object]]:
    yield judged("RAVDESS, as tracked", clips)
    yield judged("RAVDESS, judged without posture", clips, posture=False)
    yield judged("RAVDESS, after `remove_jitter`", [replace(c, motion=remove_jitter(c.motion)) for c in clips])
    for name, apply in FILTERS.items():
        smoothed = [replace(c, motion=replace(c.motion, angles=apply(c.motion.angles))) for c in clips]
        yield judged(f"RAVDESS, after {name}", smoothed)


def unseen_actors(clips: Sequence[Clip], material: Material) -> list[object]:
    """The recogniser is fitted again without each of MPI's actors. The generator that it learns from is not."""
    codebook, chances = load_model().codebook, []
    four = select([clip for clip in clips if clip.emotion in SHIPPED_EMOTIONS], TrainingSettings()).clips
    four.sort(key=lambda clip: str(clip.speaker))
    for speaker in sorted({str(clip.speaker) for clip in four}):
        recogniser = fit_shipped_recogniser([clip for clip in clips if clip.speaker != speaker], material, codebook)
        takes = recogniser.excerpts_of_all([clip.motion for clip in four if clip.speaker == speaker], codebook)
        chances.extend(recogniser.probabilities(takes))
    kappa = cohen_kappa_score([clip.emotion for clip in four], np.take(SHIPPED_EMOTIONS, np.argmax(chances, axis=1)))
    return shares(f"MPI, unseen actors (kappa {kappa:.2f})", four, name_emotions(np.array(chances), SHIPPED_EMOTIONS))


def main() -> None:
    ravdess, known = read_corpus(CORPORA / "ravdess"), read_corpus(CORPORA / "mpi") + read_corpus(CORPORA / "reactidle")
    rows = [*generated(), *recorded(ravdess), unseen_actors(known, gather(known, load_model()))]
    table("The shipped recogniser", ["Motion", "Clips", "Right", "Wrong", "Uncertain"], rows)
    auc = roc_auc_score([clip.emotion == "joy" for clip in ravdess], [describe(c.motion).energy for c in ravdess])
    table("Energy", ["Corpus", "AUC of joy over sadness"], [["RAVDESS", f"{auc:.2f}"]])


if __name__ == "__main__":
    main()
