"""Whether evaluations and studies mislead, by simulation: `python -m benchmarks.study_quality [PART...]`."""

import sys
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from kineme_backend.core.arrays import Array
from kineme_backend.corpus import Clip
from kineme_backend.emotion.examples import select
from kineme_backend.emotion.settings import Folds, TrainingSettings
from kineme_backend.evaluation.recognition import cross_validate
from kineme_backend.evaluation.regression import cross_validate_scores
from kineme_backend.formats import read_corpus
from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.kinemes.stability import RESAMPLES, match, measure_stability, windows_by_person
from kineme_backend.parallel.pool import Pool
from kineme_backend.study.design import Design, Kind
from kineme_backend.study.measures import Measure
from kineme_backend.study.statistics import compare, corrected

from .measure import SHARED, table
from .simulated_people import Person

STUDIES, TABLES, MEASURES = 100, 300, 25
SMALL = CodebookSettings(bases=6, kinemes=6)
HERE = Pool(1)


def evaluations() -> None:
    """Each person has one label, which has nothing to do with their motion."""

    def run(seed: int, sizes: Sequence[int], recordings: tuple[int, int], task: str) -> tuple[float, bool, bool]:
        rng, clips = np.random.default_rng(seed), []
        for number, group in enumerate(np.repeat(list("abc")[: len(sizes)], sizes)):
            person, cells = Person.draw(rng), {"group": str(group), "score": f"{rng.gamma(3, 3):.1f}"}
            count = rng.integers(*recordings, endpoint=True)
            clips += [Clip(person.record(6, rng), speaker=str(number), extra=cells) for _ in range(count)]
        settings = TrainingSettings(task=task, codebook=SMALL)
        validate = cross_validate if task == "group" else cross_validate_scores
        result = validate(select(clips, settings), settings, Folds(), HERE)
        return result.effect.value, result.p <= 0.05, result.effect.low <= 0 <= result.effect.high

    def rows() -> Iterator[list[object]]:
        for name, *case in (
            ("8 and 8 people, 3 recordings each", (8, 8), (3, 3), "group"),
            ("5 and 11 people, 1 to 5 recordings each", (5, 11), (1, 5), "group"),
            ("A score, 16 people, 1 to 3 recordings each", (16,), (1, 3), "score"),
        ):
            effects, significant, held = np.transpose([run(seed, *case) for seed in range(STUDIES)])
            yield [name, float(effects.mean()), int(significant.sum()), int(held.sum())]

    table(
        f"{STUDIES} evaluations with no effect", ["Design", "Mean kappa or r", "p <= 0.05", "Interval holds 0"], rows()
    )


def null_table(
    rng: np.random.Generator, kind: Kind, sizes: Sequence[int], spreads: Sequence[float]
) -> tuple[Design, Array]:
    """Skewed measures that depend on a covariate, which in turn goes with the groups or the score."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    people = np.concatenate([np.arange(size) for size in sizes]) if kind == "conditions" else np.arange(len(group))
    values = rng.gamma(3, 1, len(group)) if kind == "score" else group
    covariate = (values - values.mean()) / values.std() * 0.6 + rng.normal(size=len(group))
    noise = (rng.gamma(4, 0.5, (len(group), MEASURES)) - 2) * np.array(spreads)[group, None]
    habits = rng.normal(size=(len(group), MEASURES))[people] * (kind == "conditions")
    levels = () if kind == "score" else tuple("abc"[: len(sizes)])
    design = Design("by", kind, levels, [[row] for row in range(len(group))], people, values, covariate[:, None])
    return design, noise + habits + covariate[:, None]


def false_positives() -> None:
    measures, rng = [Measure(str(number), "") for number in range(MEASURES)], np.random.default_rng(0)

    def row(name: str, kind: Kind, sizes: Sequence[int], spreads: Sequence[float]) -> list[object]:
        drawn = (null_table(rng, kind, sizes, spreads) for _ in range(TABLES))
        found = [corrected(compare(design, measures, values, 999, seed)) for seed, (design, values) in enumerate(drawn)]
        single = np.mean([finding.p <= 0.05 for findings in found for finding in findings])
        return [name, f"{single:.1%}", f"{np.mean([findings[0].q <= 0.05 for findings in found]):.1%}"]

    rows = (
        row(*case)
        for case in (
            ("15 and 15 people", "groups", (15, 15), (1, 1)),
            ("5 and 5 people", "groups", (5, 5), (1, 1)),
            ("6 and 24 people", "groups", (6, 24), (1, 1)),
            ("6 and 24, the few twice as spread", "groups", (6, 24), (2, 1)),
            ("6, 10 and 20 people", "groups", (6, 10, 20), (1, 1, 1)),
            ("A score, 30 people", "score", (30,), (1,)),
            ("15 people in two conditions", "conditions", (15, 15), (1, 1)),
            ("12 people in three conditions, unequally spread", "conditions", (12, 12, 12), (1, 1, 2)),
        )
    )
    table(
        f"{TABLES} studies with no effect, and a confounding covariate", ["Design", "p <= 0.05", "Any q <= 0.05"], rows
    )


def replication() -> None:
    clips, settings = read_corpus(SHARED / "corpora" / "mpi"), CodebookSettings()
    names = sorted({str(clip.speaker) for clip in clips})
    people = [[clip.motion for clip in clips if clip.speaker == name] for name in names]
    motions = [clip.motion for clip in clips]
    orders = (np.random.default_rng(seed).permutation(len(motions)) for seed in range(3))
    books = [
        fit_codebook([motions[n] for n in order], CodebookSettings(seed=seed)) for seed, order in enumerate(orders)
    ]
    labels = [np.concatenate([sequence.ids for sequence in book.encode_all(motions)]) for book in books]
    seeds = [match(*pair, settings.kinemes)[1] for pair in combinations(labels, 2)]
    stability = measure_stability(windows_by_person(people, settings), books[0], settings, RESAMPLES, HERE)
    assert stability
    rows = [["Another seed and order of the clips", np.mean(seeds), min(seeds)]]
    rows.append(["The people drawn anew", stability.agreements.mean(), stability.agreements.min()])
    table("MPI's windows that keep their kineme", ["With", "Mean", "Least"], rows)
    print({verdict: stability.verdicts.count(verdict) for verdict in set(stability.verdicts)})


PARTS = {part.__name__: part for part in (evaluations, false_positives, replication)}


def main(parts: Sequence[str] = ()) -> None:
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
