"""Synthetic actors: joy nods quickly with the chin up, sadness sways slowly with it down, and anger shakes."""

import csv
from functools import cache

import numpy as np

from kineme_backend.corpus import Clip
from kineme_backend.emotion.settings import TrainingSettings, usual_recipe
from kineme_backend.formats import write_motion
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.motion import HeadMotion
from tests.seeds import SEED, seeded

STYLES = {"anger": (1, 2.0, 0), "joy": (0, 1.4, 9), "sadness": (2, 0.3, -9)}
"""The axis that moves, its frequency, and the mean pitch."""
RATINGS = {"anger": (1.5, 4.5), "joy": (4.5, 4.0), "sadness": (2.0, 1.5)}
SMALL = ("--kinemes", 6, "--bases", 6, "--states", 2, "--seed", SEED)


def small(method="default", **more):
    return TrainingSettings(
        method, codebook=CodebookSettings(usual_recipe(method), bases=6, kinemes=6, seed=SEED), states=2, **more
    )


def act(emotion, seconds=4.0, seed=0, rate_hz=30):
    rng, (axis, hertz, pitch) = seeded(seed), STYLES.get(emotion, (1, 0.5, 0))
    times = np.arange(round(seconds * rate_hz)) / rate_hz
    drift = np.sin(2 * np.pi * (times[:, None, None] * rng.uniform(0.1, 3, (3, 8)) + rng.random((3, 8)))).sum(axis=2)
    angles = 0.2 * drift + rng.normal([pitch, 0, 0], 1)
    angles[:, axis] += rng.uniform(4, 7) * np.sin(2 * np.pi * (hertz * rng.uniform(0.9, 1.1) * times + rng.random()))
    return HeadMotion(times, angles)


@cache
def corpus(speakers=3, each=4, emotions=tuple(STYLES), seed=1000):
    rows = [(f"actor{n}", emotion) for n in range(speakers) for emotion in emotions for _ in range(each)]
    return [Clip(act(e, seed=seed + i), e, who, None, *RATINGS[e]) for i, (who, e) in enumerate(rows)]


def write_corpus(folder, clips):
    rows = [(f"{i}.csv", clip.emotion, clip.speaker, clip.valence, clip.arousal) for i, clip in enumerate(clips)]
    for clip, row in zip(clips, rows, strict=True):
        write_motion(clip.motion, folder / row[0])
    with (folder / "manifest.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("path", "emotion", "speaker", "valence", "arousal"), *rows])
    return folder / "manifest.csv"
