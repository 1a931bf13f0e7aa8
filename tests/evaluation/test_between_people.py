"""Evaluations in which each person has one label or score."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from benchmarks.simulated_people import Person
from kineme_backend.core.errors import KinemeError
from kineme_backend.corpus import Clip
from kineme_backend.emotion.examples import Selection
from kineme_backend.emotion.settings import Folds, TrainingSettings
from kineme_backend.evaluation.folds import split
from kineme_backend.evaluation.permutation import p_with_refits, shuffles
from kineme_backend.evaluation.recognition import cross_validate, evaluate
from kineme_backend.evaluation.report import as_text
from kineme_backend.formats import write_motion
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.parallel.pool import Pool
from tests.seeds import SEED, seeded

HERE, SMALL = Pool(1), CodebookSettings(bases=4, kinemes=4, seed=SEED)


def labelled(groups, counts):
    """With no motion, for what needs only the labels."""
    clips = [
        Clip(None, group, str(n))
        for n, (group, count) in enumerate(zip(groups, counts, strict=True))
        for _ in range(count)
    ]
    return Selection(clips, list(range(len(clips))), {})


def test_every_fold_learns_from_the_same_number_of_each_class_and_not_from_whom_it_tests():
    chosen = labelled("aaaaabbbbbbbb", seeded(0).integers(1, 6, 13))
    divided = split(Folds(), chosen, SEED)
    assert len({tuple(np.bincount(chosen.labels[known])) for known in divided.known}) == 1
    assert not any(set(chosen.speakers[known]) & set(chosen.speakers[out]) for known, out in divided.sides)
    with pytest.raises(KinemeError, match="only one person has a"):
        split(Folds(), labelled("abbb", [3] * 4), SEED)


def test_noise_scores_zero_and_is_seldom_significant():
    """With a learner that follows the classes' shares, for which leaving one person out gives a kappa far below 0."""

    def run(seed):
        rng = seeded(seed)
        chosen = labelled("a" * 6 + "b" * 9, rng.integers(1, 4, 15))
        rows = rng.normal(size=(15, 8))[chosen.speakers.astype(int)] + rng.normal(size=(len(chosen.clips), 8))

        def test(chosen, known, out, *_):
            scores = (1 + 0.3 * rows[out] @ rows[known].T) @ np.eye(2)[chosen.labels[known]]
            return [np.eye(2)[scores.argmax(axis=1)]] * 2 + [0]

        result = cross_validate(chosen, TrainingSettings(codebook=SMALL), Folds(), HERE, test)
        return result.effect.value, result.p <= 0.05, result.effect.low <= 0 <= result.effect.high

    kappa, significant, held = np.mean([run(seed) for seed in range(100)], axis=0)
    assert abs(kappa) < 0.07 and significant <= 0.08 and held >= 0.9


def test_people_exchange_their_labels_whole_and_actors_keep_theirs():
    chosen = labelled("aabbb", [1, 2, 3, 1, 2])
    for labels in chosen.labels[shuffles(chosen, 20, SEED)]:
        assert sorted(label for _, label in set(zip(chosen.speakers, labels, strict=True))) == [0, 0, 1, 1, 1]
    actors = replace(chosen, clips=[Clip(None, label, who) for who in "xyz" for label in "abc"])
    sources = shuffles(actors, 20, SEED)
    assert (actors.speakers[sources] == actors.speakers).all() and (sources != np.arange(9)).any()
    assert (chosen.labels[shuffles(chosen, 20, SEED, folds=np.arange(9))] == chosen.labels).all()


def test_the_exact_test_counts_the_shuffles_that_do_as_well():
    chosen = labelled("aabb", [2] * 4)
    p = p_with_refits(1, chosen, 1200, SEED, lambda own: np.mean(own.labels == chosen.labels))
    assert p == pytest.approx(1 / 6, abs=0.04)


def test_groups_that_differ_only_by_the_cameras_tilt_are_explained_by_posture():
    rng, clips = seeded(0), []
    # Each person has a twin in the other group, so that nothing but the camera differs.
    for number in range(8):
        motion = Person.draw(rng).record(6, rng)
        clips += [Clip(motion, "level", f"a{number}"), Clip(motion.with_neutral([15, 0, 0]), "tilted", f"b{number}")]
    result = evaluate(clips, TrainingSettings(codebook=SMALL), Folds(count=4), HERE)
    assert result.posture_alone.effect.value == 1
    assert "Posture alone explains this result" in as_text(result)


def test_a_numeric_column_is_a_regression(kineme, tmp_path):
    rng, lines = seeded(0), ["video,subject id,Vigour,group"]
    for number, size in enumerate(np.linspace(0.4, 2, 14)):
        write_motion(replace(Person.draw(rng), size=size).record(30, rng), tmp_path / f"{number}.csv")
        lines.append(f"{number}.csv,{number},{10 * size:.1f},{'AB'[number % 2]}")
    (tmp_path / "manifest.csv").write_text("\n".join(lines))
    options = "--task", "vigour", "--kinemes", 4, "--bases", 4
    report = json.loads(
        kineme("evaluate", tmp_path, *options, "--folds", 4, "--workers", 1, "--json", "-o", tmp_path / "r.html").out
    )
    truth, estimate, baseline = np.array(
        [[row[key] for row in report["predictions"]] for key in ("truth", "estimate", "baseline")]
    )
    assert report["r"]["value"] == pytest.approx(stats.pearsonr(truth, estimate - baseline)[0])
    assert report["mae"]["value"] == pytest.approx(np.abs(truth - estimate).mean())
    assert report["r"]["value"] > 0.7 and report["p"] < 0.05
    kineme("train", tmp_path, *options, "-o", tmp_path / "m.kineme")
    out = kineme("predict", tmp_path / "1.csv", tmp_path / "12.csv", "--model", tmp_path / "m.kineme", "--json").out
    assert [json.loads(line)["score"] for line in out.splitlines()] == pytest.approx([5.2, 18.8], abs=4)
    assert "learns only classes" in kineme("evaluate", tmp_path, *options, "--method", "hmm", fails=True).err
