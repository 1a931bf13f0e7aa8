"""How plainly the head marks stress in long speech, and at what cost in realism. Part of `generation_quality`."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from kineme_backend.api.generation import generate_many
from kineme_backend.core.arrays import Array
from kineme_backend.synthesis.direction import Direction, Sound
from kineme_backend.synthesis.speech import during, hear

from .measure import table, yardstick

SECONDS, FPS, FIRST_SEED = 15, 30, 1000
PAUSE_S = (0.2, 1.2)
LINES, SEEDS = 4, 12
ALONE = ("anger", "joy", "neutral", "sadness")


def monologue(files: Sequence[Path], seed: int) -> tuple[Sound, ...]:
    """Sentences without their silences, one after another, with short pauses between them."""
    rng, start_s, sounds = np.random.default_rng(seed), 0.0, []
    while start_s < SECONDS:
        file = files[rng.integers(len(files))]
        first, last = hear([Sound(file)]).phrases.flat[[0, -1]]
        sounds.append(Sound(file, start_s, first, last - first))
        start_s += last - first + rng.uniform(*PAUSE_S)
    return tuple(sounds)


def accents(files: Sequence[Path], real: list[Array], mixed: Sequence[str | None]) -> None:
    """`mixed` has an emotion for each clip, in the shares of the `real` clips."""
    lines, scorer = [monologue(files, seed) for seed in range(len(mixed))], yardstick("realism")
    speaking = np.array([during(hear(line).phrases, np.arange(SECONDS * FPS) / FPS) for line in lines])

    def takes(cases: Sequence[tuple[str | None, int]], intensity: float, amount: float) -> Array:
        directions = (
            Direction(str(emotion), SECONDS, intensity, seed, audio=lines[line], accents=amount)
            for seed, (emotion, line) in enumerate(cases, FIRST_SEED)
        )
        return np.array([performance.motion.angles for performance in generate_many(directions)])

    def common(emotion: str, line: int, intensity: float, amount: float) -> float:
        """The mean covariance of two different seeds over the mean variance, which has no bias from their number."""
        velocities = np.gradient(takes([(emotion, line)] * SEEDS, intensity, amount)[..., 0], axis=1)
        covariances = np.cov(velocities[:, speaking[line]])
        return float(covariances[np.triu_indices(SEEDS, 1)].mean() / covariances.diagonal().mean())

    def rows() -> Iterator[list[object]]:
        groups = [("Mixed", mixed, 1), ("Mixed", mixed, 2), *((name, [name] * len(mixed), 2) for name in ALONE)]
        for (label, emotions, intensity), amount in product(groups, (0, 1, 2)):
            clips = takes([(emotion, line) for line, emotion in enumerate(emotions)], intensity, amount)
            speeds = np.linalg.norm(np.gradient(clips, axis=1), axis=2)
            distance = scorer.frechet(*(scorer.features(scorer.windows(side)[0]) for side in (real, clips)))
            shares = [common(label, line, intensity, amount) for line in range(LINES * (label in ALONE))]
            spread = f"{np.mean(shares):.2f} ({min(shares):.2f} to {max(shares):.2f})" if shares else ""
            yield [label, intensity, amount, speeds[speaking].mean() / speeds[~speaking].mean(), distance, spread]

    header = ("Emotion", "Intensity", "Accents", "Speed in speech over pauses", "frechet", "Common to all seeds")
    table("Accents in long speech", header, rows())
