"""Every verb through the command line and through Python, on an input and on ten times as much."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import kineme_backend as kineme

from .measure import KINEME, SHARED, process, seconds, table
from .tracking import WEBCAM, repeated

Feature = tuple[str, list[object], Callable[[], object]]
"""Its name with the size of its smaller input, its command line, and the same from Python."""


def corpus_of(source: str, clips: int, path: Path) -> Path:
    """A manifest of evenly chosen clips, each cut to at most half a minute."""
    everything = kineme.read_corpus(SHARED / "corpora" / source)
    rows = ["path,emotion,speaker,labels"]
    for number in range(clips):
        clip = everything[number * len(everything) // clips]
        motion = clip.motion.between(clip.motion.times[0], clip.motion.times[0] + 30)
        name = f"{path.stem}/{number}"
        kineme.write_motion(motion, path.parent / f"{name}.csv")
        if clip.labels:
            kineme.write_spans([s for s in clip.labels if s.end < motion.times[-1]], path.parent / f"{name}-labels.csv")
        rows.append(f"{name}.csv,{clip.emotion or ''},{clip.speaker},{f'{name}-labels.csv' * bool(clip.labels)}")
    path.write_text("\n".join(rows))
    return path


def features(folder: Path, scale: int) -> Iterator[Feature]:
    """Each run of a batch gets a new folder, or it would find its work done."""
    fresh = (folder / f"out{number}" for number in count())
    direction, take, short = kineme.Direction("pride", 360 * scale, seed=5), folder / "take.bvh", folder / "short.csv"
    kineme.write_motion(kineme.generate(direction).motion, take)
    kineme.write_motion(kineme.generate(replace(direction, seconds=3 * scale)).motion, short)
    csv, model, blend, video = (folder / f"out.{suffix}" for suffix in ("csv", "kineme", "blend", "mp4"))
    emotions, movements = (
        corpus_of("ravdess", 28 * scale, folder / "e.csv"),
        corpus_of("nomco", 6 * scale, folder / "m.csv"),
    )
    footage = repeated(WEBCAM, scale, folder / "footage.mp4")

    def shots() -> Path:
        out = next(fresh)
        rows = (f"{out}/{seed}.blend,joy,4,{seed}" for seed in range(4 * scale))
        (folder / "shots.csv").write_text("\n".join(["output,emotion,seconds,seed", *rows]))
        return folder / "shots.csv"

    def read() -> kineme.HeadMotion:
        return kineme.read_motion(take)

    yield (
        "`generate`, 6 min",
        ["generate", "--emotion", "pride", "--seconds", direction.seconds, "-o", csv],
        lambda: kineme.write_motion(kineme.generate(direction).motion, csv),
    )
    yield "`convert`, 6 min", ["convert", take, "-o", csv], lambda: kineme.convert(take, csv)
    yield "`analyze`, 6 min", ["analyze", take, "--json"], lambda: kineme.analyze(read())
    yield "`detect`, 6 min", ["detect", take, "-o", csv], lambda: kineme.write_spans(kineme.detect(read()), csv)
    yield "`style`, 6 min", ["style", take, "-o", model], lambda: kineme.adapt_style([read()]).save(model)
    yield "`apply`, 6 min", ["apply", take, "-o", blend], lambda: kineme.apply(take, blend)
    yield "`render`, 3 s", ["render", short, "-o", video], lambda: kineme.render(short, video)
    yield "`track`, 53 s", ["track", footage, "-o", csv], lambda: kineme.write_motion(kineme.track(footage), csv)
    yield "`batch`, 4 .blend files", ["batch", shots()], lambda: kineme.run_shot_list(shots())
    yield (
        "`train`, 28 clips",
        ["train", emotions, "-o", model],
        lambda: kineme.train(kineme.read_corpus(emotions)).save(model),
    )
    yield "`evaluate`, 28 clips", ["evaluate", emotions], lambda: kineme.evaluate(kineme.read_corpus(emotions))
    yield (
        "`train-detector`, 3 min",
        ["train-detector", movements, "-o", model],
        lambda: kineme.train_detector(kineme.read_corpus(movements)).save(model),
    )


def rows(folder: Path) -> Iterator[list[object]]:
    for small, large in zip(features(folder / "small", 1), features(folder / "large", 10), strict=True):
        (first, _), (second, peak) = process(*KINEME, *small[1]), process(*KINEME, *large[1])
        yield [small[0], first, second, peak, seconds(small[2], 2), seconds(large[2], 1)]


def main() -> None:
    commands = {
        '`python -c "import numpy"`': [sys.executable, "-c", "import numpy"],
        "`kineme --help`": [*KINEME, "--help"],
    }
    table(
        "Start-up",
        ["Command", "s"],
        ([name, min(process(*words)[0] for _ in range(9))] for name, words in commands.items()),
    )
    header = ["Feature and input", "Command, s", "at 10x", "MB at 10x", "Python, s", "at 10x"]
    with TemporaryDirectory() as folder:
        table("Every feature", header, rows(Path(folder)))
