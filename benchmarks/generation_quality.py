"""How good generated motion is, by the yardstick's scorers: `python -m benchmarks.generation_quality [PART...]`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np
import soundfile
from scipy.ndimage import gaussian_filter1d

from kineme_backend.api.generation import emotions_of, generate, perform
from kineme_backend.api.revision import redo
from kineme_backend.api.style import adapt_style
from kineme_backend.api.training import train
from kineme_backend.core.arrays import Array
from kineme_backend.corpus import Clip
from kineme_backend.emotion.settings import TrainingSettings
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.model import Model, load_model
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import span_at
from kineme_backend.synthesis.curves import LIMITS_DEG
from kineme_backend.synthesis.directing import directed_hmm
from kineme_backend.synthesis.direction import MAX_INTENSITY, Cue, Direction
from kineme_backend.synthesis.hmm import MotionHmm, MotionHmms
from kineme_backend.synthesis.traits import EmotionNames, load_traits
from tools.default_model import fit_generating_parts

from .accent_quality import accents
from .measure import SHARED, table, yardstick
from .velocity_judge import velocity_auc

FPS = 30
CLIP_S = 15
FOUR = ("anger", "joy", "neutral", "sadness")
REALISM = ("frechet", "detector", "hellinger", "jerk", "velocity judge")
RAVDESS = SHARED / "corpora" / "ravdess"


@cache
def corpus(name: str) -> list[Clip]:
    """As the yardstick reads it, at 30 frames a second."""
    columns = yardstick("corpus").read_manifest(SHARED / "corpora" / name / "manifest.csv")
    return [Clip(HeadMotion.at_rate(a, FPS), str(e), str(s)) for a, e, s in zip(*columns, strict=True)]


def recorded(clips: Sequence[Clip]) -> list[Array]:
    return [clip.motion.angles for clip in clips]


def generated(
    emotions: Sequence[str | None], intensity: float = 1, model: Model | None = None, first_seed: int = 0
) -> list[Array]:
    directions = (Direction(str(emotion), CLIP_S, intensity, seed) for seed, emotion in enumerate(emotions, first_seed))
    return [generate(direction, model).motion.angles for direction in directions]


def mixed_like(clips: Sequence[Clip], count: int = 200) -> list[str | None]:
    emotions = sorted(str(clip.emotion) for clip in clips)
    return [emotions[number * len(emotions) // count] for number in range(count)]


def scores(clips: list[Array], real: list[Array]) -> list[float]:
    return [*yardstick("realism").score(clips, real).values(), velocity_auc(clips, real)]


def mean_scores(model: Model | None, like: Sequence[Clip], real: list[Array]) -> list[object]:
    """Over five sets of 200 clips, whose Frechet distances differ a good deal by chance, and the range of those."""
    sets = np.array([scores(generated(mixed_like(like), 1, model, seed), real) for seed in range(0, 1000, 200)])
    return [*sets.mean(axis=0), f"{sets[:, 0].min():.2f} to {sets[:, 0].max():.2f}"]


def frechet(clips: list[Array], real: list[Array]) -> float:
    scorer = yardstick("realism")
    return float(scorer.frechet(*(scorer.features(scorer.windows(side)[0]) for side in (real, clips))))


def noise(real: list[Array]) -> list[Array]:
    """Blender's Noise modifier, at the best of 60 settings. Each axis is as strong as it is in the recordings."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.object.empty_add()
    bpy.context.object.keyframe_insert("location", index=0)
    curve = bpy.context.object.animation_data.action.layers[0].strips[0].channelbags[0].fcurves[0]
    modifier = curve.modifiers.new("NOISE")
    spread = np.median(yardstick("realism").windows(real)[0].std(axis=1), axis=0)

    def clips(count: int, scale: float, depth: int) -> Array:
        modifier.scale, modifier.depth, series = scale, depth, []
        for modifier.phase in np.random.default_rng(0).uniform(0, 200, 3 * count):
            series.append([curve.evaluate(frame) for frame in range(CLIP_S * FPS)])
        angles = np.reshape(series, (count, 3, -1)).swapaxes(1, 2)
        return angles * spread / np.median(angles.reshape(count, -1, 75, 3).std(axis=2))

    tried = {setting: clips(20, *setting) for setting in product((8, 12, 18, 27, 40), (0, 1, 2, 3))}
    setting, gain = min(product(tried, (0.7, 1, 1.4)), key=lambda pair: frechet(list(tried[pair[0]] * pair[1]), real))
    return list(clips(200, *setting) * gain)


def realism() -> None:
    mpi, idle = corpus("mpi"), corpus("reactidle")
    real = recorded(mpi)

    def rows() -> Iterator[list[object]]:
        yield ["Half of the recordings, against the other half", *scores(real[::2], real[1::2]), ""]
        yield ["Blender's Noise modifier", *scores(noise(real), real), ""]
        yield ["Kineme, intensity 1", *mean_scores(None, mpi, real)]

    table("Realism against MPI", ("Motion", *REALISM, "frechet's range"), rows())
    still = recorded(idle)
    rows_idle = (
        ["Half of the people, against the other half", *scores(*(recorded(people(idle, side)) for side in (0, 1)))],
        ["Kineme, idle", *scores(generated(["idle"] * 200, Direction.intensity), still)],
        ["Kineme, neutral", *scores(generated(["neutral"] * 200, Direction.intensity), still)],
    )
    table("Realism against ReActIdle", ("Motion", *REALISM), rows_idle)


def people(clips: list[Clip], side: int) -> list[Clip]:
    chosen = sorted({str(clip.speaker) for clip in clips})[side::2]
    return [clip for clip in clips if clip.speaker in chosen]


def held_out() -> None:
    """The shipped recipe again, without a third of MPI's clips."""
    mpi = corpus("mpi")
    held = np.random.default_rng(0).permutation(len(mpi)) % 3 == 0
    seen, unseen = ([clip for clip, out in zip(mpi, held, strict=True) if out == side] for side in (False, True))
    real = recorded(unseen)

    def rows() -> Iterator[list[object]]:
        yield ["The recordings that were fitted on", *scores(recorded(seen), real), ""]
        for label, fit in {
            "like the shipped model": lambda: fit_generating_parts(seen + corpus("reactidle")),
            "as by `kineme train`": lambda: train(seen),
        }.items():
            yield [f"Kineme, fitted {label}", *mean_scores(fit(), seen, real)]

    table("Realism against held-out MPI clips", ("Motion", *REALISM, "frechet's range"), rows())


def legibility() -> None:
    mpi, scorer = corpus("mpi"), yardstick("legibility")

    def row(label: str, clips: dict[str, list[Array]]) -> list[object]:
        figures = scorer.score(clips, RAVDESS / "manifest.csv").values()
        return [label, *figures, frechet([clip for own in clips.values() for clip in own], recorded(mpi))]

    def rows() -> Iterator[list[object]]:
        yield row("MPI's own clips", {e: recorded([clip for clip in mpi if clip.emotion == e]) for e in FOUR})
        for intensity in (1, Direction.intensity, MAX_INTENSITY):
            yield row(f"Kineme, intensity {intensity:g}", {e: generated([e] * 50, intensity) for e in FOUR})
        everything = {emotion: generated([emotion] * 30, Direction.intensity) for emotion in emotions_of()}
        yield row(f"Kineme, intensity {Direction.intensity:g}, all {len(emotions_of())} emotions", everything)

    table(f"Legibility of {', '.join(FOUR)}", ("Motion", "stranger", "distinct", "dynamics", "frechet"), rows())


def ablations() -> None:
    """The yardstick's `distinct` judge learns the true emotions, and then names the motion of other HMMs."""
    model, scorer = load_model(), yardstick("legibility")
    names = EmotionNames(model.hmms.emotions, load_traits())
    rows = {emotion: np.eye(len(names.names))[names.index(emotion)] for emotion in FOUR}
    directed = {e: directed_hmm(model.hmms, names, row, (Direction.intensity - 1) * row) for e, row in rows.items()}

    def pieces(hmms: dict[str, MotionHmm], first_seed: int) -> Array:
        """(emotions, pieces, features). The HMMs have been directed already, so intensity 1 leaves them alone."""
        changed = model.with_parts(hmms=MotionHmms(hmms))
        directions = [[Direction(e, CLIP_S, 1, first_seed + seed) for seed in range(50)] for e in FOUR]
        clips = np.array([[generate(direction, changed).motion.angles for direction in own] for own in directions])
        return np.array([list(map(scorer.describe, own.reshape(-1, scorer.PIECE, 3))) for own in clips])

    known = pieces(directed, 0)
    judge = scorer.judge().fit(np.concatenate(known), np.repeat(FOUR, known.shape[1]))

    def named(hmms: dict[str, MotionHmm]) -> dict[str, Array]:
        return dict(zip(FOUR, map(judge.predict, pieces(hmms, 100)), strict=True))

    def results() -> Iterator[list[object]]:
        yield ["As shipped", "the emotion asked for", np.mean([own == e for e, own in named(directed).items()])]
        for one, other in combinations(FOUR, 2):
            found = named(directed | {one: directed[other], other: directed[one]})
            yield [f"{one} and {other} exchanged", "the other", np.mean([found[one] == other, found[other] == one])]
        same = model.with_parts(hmms=MotionHmms(dict.fromkeys(FOUR, directed["neutral"])))
        clips = {emotion: generated([emotion] * 100, 1, same) for emotion in FOUR}
        yield ["One HMM for all", "the emotion asked for", scorer.score(clips, RAVDESS / "manifest.csv")["distinct"]]

    table("Does the HMM carry the emotion? Chance is 0.25", ("HMMs", "The judge names", "Share"), results())


def clean_curves() -> None:
    """Trained on two minutes of sines, with a range of 16 degrees on one axis and a fifth of that on the others."""

    def row(seed: int) -> list[object]:
        rng, times, axis = np.random.default_rng(seed), np.arange(20 * FPS)[:, None] / FPS, seed % 3
        waves = (np.sin(2 * np.pi * (rng.uniform(0.4, 1.5, 3) * times + rng.random(3))) for _ in range(6))
        clips = [Clip(HeadMotion.at_rate(wave * np.roll([8, 1.6, 1.6], axis), FPS), "joy") for wave in waves]
        model = train(clips, TrainingSettings(codebook=CodebookSettings(seed=seed)))
        ranges = np.ptp([generate(Direction("joy", 60, level, seed), model).motion.angles for level in (1, 2)], axis=1)
        return [seed, ranges[:, axis].max(), (ranges[:, axis] / np.delete(ranges, axis, axis=1).max(axis=1)).min()]

    table("Clean curves, at intensity 1 and 2", ("Seed", "Largest range", "Least ratio"), map(row, range(10)))


def idle() -> None:
    def row(label: str, clips: Sequence[Array]) -> list[object]:
        speeds = [speed(clip).mean() for clip in clips]
        return [
            label,
            *np.percentile(speeds, [0, 5, 50, 95, 100]),
            np.mean([np.ptp(clip, axis=0).max() for clip in clips]),
        ]

    real = [own[i : i + CLIP_S * FPS] for own in recorded(corpus("reactidle")) for i in range(0, len(own) - 450, 450)]
    rows = row("Recorded", real), row("Kineme", generated(["idle"] * 200, Direction.intensity))
    table("Idle takes' mean deg/s", ("Motion", "Least", "5%", "Median", "95%", "Most", "Mean range, deg"), rows)


def kinemes() -> None:
    codebook, rng = load_model().codebook, np.random.default_rng(0)

    def sampled(intensity: float) -> Iterator[tuple[list[int], list[int]]]:
        for seed, emotion in enumerate(mixed_like(corpus("mpi"), 100)):
            performance = generate(Direction(str(emotion), CLIP_S, intensity, seed))
            found = performance.kinemes
            meant = [span_at(performance.sampled, (span.start + span.end) / 2) for span in found]
            yield [span.extra["kineme"] for span in meant], [span.extra["kineme"] for span in found]

    def given(sequences: Sequence[Sequence[int]]) -> Iterator[tuple[Sequence[int], Array]]:
        for seed, ids in enumerate(sequences):
            yield ids, codebook.encode(perform(ids, Direction(seed=seed)).motion).ids

    count = len(codebook.names)
    cases = {
        "Sampled, intensity 1": sampled(1),
        f"Sampled, intensity {Direction.intensity:g}": sampled(Direction.intensity),
        "Given: one kineme": given([[kineme] for kineme in range(count)] * 8),
        "Given: a recording's sequence": given([codebook.encode(clip.motion).ids for clip in corpus("mpi")[::15]]),
        "Given: a random sequence": given(rng.integers(count, size=(50, 8))),
    }

    def row(label: str, pairs: Iterator[tuple[Sequence[int], Sequence[int]]]) -> list[object]:
        meant, found = map(np.concatenate, zip(*pairs, strict=True))
        return [label, np.mean(meant == found), np.mean(meant == rng.permutation(found))]

    header = ("Kinemes", "Found again by analysis", "By chance")
    table("Are the kinemes performed?", header, (row(*case) for case in cases.items()))


def speed(angles: Array) -> Array:
    return np.linalg.norm(np.gradient(angles, axis=0), axis=1) * FPS


def speech() -> None:
    """Loudness is measured here afresh, and speech is whatever comes within 25 dB of the clip's loudest."""
    files, levels = sorted((RAVDESS / "audio").glob("*.flac")), []
    for file in files:
        samples, rate_hz = soundfile.read(file)
        edges = np.arange(0, len(samples), rate_hz / FPS).astype(int)
        levels.append(10 * np.log10(gaussian_filter1d(np.add.reduceat(samples**2, edges), 1.5) + 1e-9))
    real = [yardstick("corpus").read_clip(RAVDESS / "clips" / f"{file.stem}.csv") for file in files]
    emotions = ["joy" if file.stem[6:8] == "03" else "sadness" for file in files]
    plain = [Direction(e, len(a) / FPS, seed=n) for n, (e, a) in enumerate(zip(emotions, levels, strict=True))]
    ours = [generate(replace(d, audio=file)).motion.angles for d, file in zip(plain, files, strict=True)]
    rng = np.random.default_rng(0)
    others = [levels[index] for index in rng.permutation(len(levels))]
    shifted = [np.roll(level, rng.integers(len(level))) for level in levels]

    def figures(motions: list[Array], sounds: list[Array]) -> list[float]:
        pairs = [
            (gaussian_filter1d(speed(a), 1.5)[: len(b)], b[: len(a)]) for a, b in zip(motions, sounds, strict=True)
        ]
        speeds, voiced = map(np.concatenate, zip(*((a, b > b.max() - 25) for a, b in pairs), strict=True))
        return [np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs]), speeds[voiced].mean() / speeds[~voiced].mean()]

    motions = {"Recorded": real, "Kineme": ours, "Kineme without the audio": [generate(d).motion.angles for d in plain]}
    rows = (
        [label, *figures(own, levels), figures(own, others)[0], figures(own, shifted)[0]]
        for label, own in motions.items()
    )
    header = ("Motion", "r", "Speed in speech over pauses", "r, another clip's sound", "r, sound shifted at random")
    table("Loudness and head speed on RAVDESS", header, rows)
    accents(files, recorded(corpus("mpi")), mixed_like(corpus("mpi"), 120))


def seams() -> None:
    """Mean jerk around a seam over the mean elsewhere, in 200 clips of 10 s."""
    directions = [Direction(FOUR[seed % 4], 10, seed=seed) for seed in range(200)]

    def change(direction: Direction) -> Array:
        after = FOUR[(direction.seed + 1 + direction.seed // 4 % 3) % 4]
        return generate(replace(direction, timeline=(Cue(5, 10, after),))).motion.angles

    def redone(direction: Direction) -> Array:
        return redo(generate(direction).motion, 3, 7, replace(direction, seed=direction.seed + 1000)).motion.angles

    def row(label: str, clips: list[Array], frames: list[int]) -> list[object]:
        jerks = np.linalg.norm(np.diff(clips, 3, axis=1), axis=2).mean(axis=0)
        away = np.abs(np.arange(len(jerks))[:, None] + 1.5 - frames).min(axis=1)
        return [label, *(jerks[away <= reach].mean() / jerks[away > 30].mean() for reach in (2, 15, 30))]

    loops = [np.roll(generate(replace(d, loop=True)).motion.angles, 150, axis=0) for d in directions]
    rows = (
        row("A loop's seam", loops, [150]),
        row("A change of emotion", [change(d) for d in directions], [150]),
        row("The ends of a redone range", [redone(d) for d in directions], [90, 210]),
    )
    table("Jerk at seams, over the rest", ("Seam", "Within 2 frames", "Within 0.5 s", "Within 1 s"), rows)


def hours() -> None:
    def row(emotion: str) -> list[object]:
        angles = generate(Direction(emotion, 3600, MAX_INTENSITY)).motion.angles
        ranges = (f"{low:.0f} to {high:.0f}" for low, high in zip(angles.min(axis=0), angles.max(axis=0), strict=True))
        drift = np.abs(angles[:18_000].mean(axis=0) - angles[-18_000:].mean(axis=0)).max()
        sound = bool(((LIMITS_DEG[0] <= angles) & (angles <= LIMITS_DEG[1])).all())
        return [emotion, sound, *ranges, np.median(speed(angles)), speed(angles).max(), drift]

    header = ("Emotion", "Finite, within limits", "Pitch", "Yaw", "Roll", "Median deg/s", "Top deg/s", "Drift, deg")
    table(f"An hour at intensity {MAX_INTENSITY:g}", header, map(row, emotions_of()))


def style() -> None:
    """Each style is learnt from half of an actor's clips, or 90 s of them, and scored against the other half."""

    def row(actor: str) -> list[object]:
        clips = [clip for clip in corpus("mpi") if clip.speaker == actor]
        clips = [clips[index] for index in np.random.default_rng(0).permutation(len(clips))]
        count = int(np.searchsorted(np.cumsum([clip.motion.duration_s for clip in clips]), 90)) + 1
        half, emotions = len(clips) // 2, mixed_like(clips, 30)
        models = [None, *(adapt_style([clip.motion for clip in clips[:end]]) for end in (min(count, half), half))]
        return [actor, *(frechet(generated(emotions, model=model), recorded(clips[half:])) for model in models)]

    header = ("Actor", "Default model", "Style from 90 s", "Style from half")
    table("Frechet to an actor's other clips", header, map(row, sorted({str(c.speaker) for c in corpus("mpi")})))


PARTS = {
    part.__name__: part
    for part in (realism, held_out, legibility, ablations, clean_curves, idle, kinemes, speech, seams, hours, style)
}


def main(parts: Sequence[str] = ()) -> None:
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
