import csv
import re
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_people import Person
from kineme_backend.api.analysis import analyze
from kineme_backend.formats import read_motion, write_motion
from kineme_backend.model import load_model
from kineme_backend.study import recordings
from tests.seeds import SEED, seeded

QUICK = "--permutations", 999, "--workers", 1, "--seed", SEED
ODD = "<i>=ill"


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The ill shake their heads far more. Their second recording is shorter, and a fifth of it is not tracked."""
    folder, rng, lines = tmp_path_factory.mktemp("study"), seeded(0), ["File,Code,Diagnosis,Age,Severity"]
    for number in range(16):
        ill = number < 7
        person = Person.draw(rng, {"shake, repeated": 1 + 5 * ill})
        for session in range(2):
            motion = person.record(20 if ill and session else 40, rng)
            motion.angles[100 : 100 + 120 * ill * session] = np.nan
            write_motion(motion, folder / f"{number}-{session}.csv")
            cells = f"{number}-{session}.csv", f"p{number}", ODD if ill else "control", 20 + 7 * number % 30
            lines.append(",".join(map(str, [*cells, round(100 * person.shares[-1])])))
    (folder / "manifest.csv").write_text("\n".join(lines), "utf-8")
    return folder


def test_a_planted_effect_is_found_and_named(kineme, corpus, tmp_path):
    options = "--by", "diagnosis", "--person", "code", "--covariates", "age", "--kinemes", 8, "--resamples", 2
    out = kineme("study", corpus, *options, *QUICK, "-o", tmp_path).out
    shake = [row for row in rows(tmp_path / "tests.csv") if row["measure"].startswith("share_shake_repeated")]
    assert float(shake[0]["q"]) < 0.05 < 1 < float(shake[0]["effect"]) and shake[0]["people"] == "16"
    assert re.search(f"“shake, repeated.*” is higher in {ODD} than in control", out)
    assert "The groups differ in length" in out and "The groups differ in share tracked" in out
    first, (one, other, *_) = rows(tmp_path / "people.csv")[0], rows(tmp_path / "recordings.csv")
    assert [float(row["tracked"]) for row in (one, other, first)] == pytest.approx([1, 0.8, 56 / 60], abs=1e-3)
    assert int(first["windows"]) == int(one["windows"]) + int(other["windows"])
    assert sum(float(cell) for name, cell in first.items() if name.startswith("share_")) == pytest.approx(1, abs=1e-4)
    transitions = [row for row in rows(tmp_path / "person_transitions.csv") if row["person"] == "p0"]
    assert sum(int(row["count"]) for row in transitions) == int(first["windows"]) - 3
    assert all(0 <= float(row["stability"]) <= 1 for row in rows(tmp_path / "kinemes.csv"))
    assert len(load_model(tmp_path / "kinemes.kineme").codebook.names) == 8
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ODD not in page and "&lt;i&gt;=ill" in page and "one of 8 kinemes" in page and "Benjamini, Y." in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"]*)"', page))


def test_a_given_model_measures_as_analyze_does_and_a_score_is_correlated(
    kineme, corpus, trained, trained_file, tmp_path
):
    options = "--by", "severity", "--person", "Code", "--model", trained_file, "--neutral", "recorded"
    kineme("study", corpus, *options, *QUICK, "-o", tmp_path)
    row, analysis = rows(tmp_path / "recordings.csv")[0], analyze(read_motion(corpus / "0-0.csv"), trained)
    shares = [float(cell) for name, cell in row.items() if name.startswith("share_")]
    assert [*shares, float(row["energy"])] == pytest.approx([*analysis.sequence.histogram(), analysis.energy], abs=1e-5)
    assert float(row["movements_per_min"]) == pytest.approx(len(analysis.movements) * 60 / 40)
    tests = {row["measure"]: row for row in rows(tmp_path / "tests.csv")}
    assert tests["energy"]["effect_kind"] == "r" and float(tests["energy"]["effect"]) > 0.4


def test_a_folder_of_videos_needs_no_labels_and_is_tracked_once(kineme, tmp_path, monkeypatch):
    tracked, rng = [], seeded(0)
    for name in "a.mp4", "b.mp4":
        (tmp_path / name).write_text(name)
    monkeypatch.setattr(
        recordings, "read_motion", lambda path, _: tracked.append(path.name) or Person.draw(rng).record(20, rng)
    )
    write_motion(replace(Person.draw(rng).record(1, rng)[:20]), tmp_path / "short.csv")
    for _ in range(2):
        out = kineme("study", tmp_path, "--kinemes", 4, "--resamples", 0, *QUICK, "-o", tmp_path / "results").out
    assert tracked == ["a.mp4", "b.mp4"]
    assert "each recording counts as one" in out and "unbroken motion: short.csv" in out
    assert [row["energy"] == "" for row in rows(tmp_path / "results" / "people.csv")] == [False, False, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--by mood", "no column 'mood'; its columns are path, code, diagnosis"),
        ("--person who", "no column 'who'"),
        ("--covariates age", "with --by"),
        ("--by diagnosis --covariates diagnosis", "determine it"),
        ("--by path", "limit is 20"),
    ],
)
def test_a_study_that_cannot_be_made_gets_one_line_and_writes_nothing(kineme, corpus, tmp_path, options, cause):
    err = kineme("study", corpus, *options.split(), "-o", tmp_path / "out", fails=True).err
    assert cause in err and err.count("\n") == 1 and not (tmp_path / "out").exists()
