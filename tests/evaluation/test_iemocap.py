import json

import numpy as np
import pytest

from kineme_backend.evaluation.published import EXPERIMENTS
from tests.emotion.corpora import act
from tests.formats.writers import write_iemocap
from tests.seeds import SEED

UTTERANCES = [
    ("sad", "sadness", 1.5, 1.5, 21),
    ("ang", "anger", 1.5, 4.5, 11),
    ("neu", "anger", 3.5, 2.5, 10.5),
    ("hap", "joy", 4.5, 4, 12),
    ("exc", "joy", 4.5, 4.5, 10.2),
    ("fru", "anger", 2, 3.5, 13),
    ("sad", "sadness", 1, 1, 9),
]


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    rows = [(speaker, *row) for speaker in ("Ses01F", "Ses01M", "Ses02F") for row in UTTERANCES]
    acted = [(who, code, v, a, act(style, s, seed, 60)) for seed, (who, code, style, v, a, s) in enumerate(rows)]
    return write_iemocap(tmp_path_factory.mktemp("iemocap"), acted)


def test_the_published_figures_agree_with_each_other():
    for experiment in EXPERIMENTS.values():
        counts = np.array(list(experiment.counts.values()))
        for paper in experiment.results.values():
            precision, recall = np.array(paper.precision), np.array(paper.recall)
            hits = np.round(recall * counts)
            chance = np.average(counts / counts.sum(), weights=hits / precision)
            assert hits.sum() / counts.sum() == pytest.approx(paper.accuracy, abs=0.007)
            assert np.mean(2 / (1 / precision + 1 / recall)) == pytest.approx(paper.macro_f1, abs=0.011)
            assert (paper.accuracy - chance) / (1 - chance) == pytest.approx(paper.kappa, abs=0.015)


def test_tables_and_counts_stand_beside_the_papers(kineme, tree):
    out = kineme("iemocap", tree, "--methods", "svm-baseline", "--folds", 2, "--workers", 1, "--seed", SEED).out
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert {"all 21 299", "sadness 6 93", "anger 3 36", "neutral 3 23", "joy 3 17"} <= set(lines)
    assert {"positive valence 9 105", "high arousal 12 185"} <= set(lines)
    assert "Excitement does not count as joy" in out
    assert [line for line in lines if line.startswith("Table")] == [e.title for e in EXPERIMENTS.values()]
    assert "svm-baseline sadness 1.00 (0.69) 1.00 (0.77)" in " ".join(lines)


def test_excitement_can_count_as_joy(kineme, tree):
    options = "--methods", "svm-baseline", "--by", "speaker", "--folds", 2, "--workers", 1, "--seed", SEED
    report = json.loads(kineme("iemocap", tree, "--excitement-as-joy", "--json", *options).out)
    assert report["experiments"]["four"]["counts"] == {"sadness": 6, "anger": 3, "neutral": 3, "joy": 6}
    assert report["experiments"]["four"]["results"]["svm-baseline"]["count"] == 18


def test_the_papers_rate_classes_and_sweeps(kineme, tmp_path):
    rows = [("neu", "joy", 3, 3), ("ang", "anger", 2.5, 3.5), ("xxx", "joy", 5, 5)] * 4
    acted = [("Ses01F", code, v, a, act(style, 10.2, seed, 120)) for seed, (code, style, v, a) in enumerate(rows)]
    sweeps = [word for sweep in ("bases=2,6", "kinemes=4", "series=5", "window=1") for word in ("--sweep", sweep)]
    options = "--methods", "svm-baseline", "--folds", 2, "--workers", 1, "--json", *sweeps
    report = json.loads(kineme("iemocap", write_iemocap(tmp_path, acted), *options).out)
    valence, arousal = (report["experiments"][task] for task in ("valence", "arousal"))
    assert (valence["counts"], arousal["counts"]) == ({"positive": 4, "negative": 4}, {"high": 4, "low": 4})
    assert valence["results"]["svm-baseline"]["settings"]["codebook"]["rate_hz"] == 120
    assert report["sweeps"]["bases"][0]["rmse"] > report["sweeps"]["bases"][1]["rmse"]
    assert [(row["task"], row["count"]) for row in report["sweeps"]["kinemes"]] == [("valence", 8), ("arousal", 8)]
    assert [(row["series"], row["window"], row["count"]) for row in report["sweeps"]["lengths"]] == [(5, 1, 16)] * 2
