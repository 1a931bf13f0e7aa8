import csv
import json
import shutil

import pytest

from kineme_backend.formats import read_motion, read_spans, read_tiers, write_motion
from kineme_backend.model import load_model
from tests.emotion.corpora import SMALL, act, corpus, write_corpus


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def takes(tmp_path):
    for emotion in "anger", "joy":
        write_motion(act(emotion).starting_at(50), tmp_path / "takes" / f"{emotion}.csv")
    return tmp_path / "takes"


def test_a_trained_model_labels_and_generates(kineme, emotion_manifest, takes, tmp_path):
    model = tmp_path / "mine.kineme"
    kineme(
        "train",
        emotion_manifest,
        "--emotions",
        "joy, Anger",
        "--method",
        "hmm",
        "--credit",
        "ours",
        *SMALL,
        "-o",
        model,
    )
    assert (load_model(model).credit, load_model(model).codebook.settings.recipe) == ("ours", "paper")
    records = [json.loads(line) for line in kineme("analyze", takes, "--model", model, "--json").out.splitlines()]
    assert [(r["path"], r["emotion"]) for r in records] == [(str(takes / f"{e}.csv"), e) for e in ("anger", "joy")]
    assert list(records[0]["probabilities"]) == ["anger", "joy"]
    assert [len(records[0]["kinemes"]), records[0]["kinemes"][0]["start"]] == [7, 50]
    kineme("generate", "--model", model, "--emotion", "anger", "--seconds", 6, "--seed", 0, "-o", tmp_path / "new.csv")
    assert read_motion(tmp_path / "new.csv").duration_s == pytest.approx(6, abs=0.05)


def test_spans_and_tables_are_written(kineme, trained_file, trained, takes, tmp_path):
    tables = "--sequences", tmp_path / "windows.csv", "--histograms", tmp_path / "shares.csv"
    kineme("analyze", takes, "--model", trained_file, "-o", tmp_path / "spans", "--format", "eaf", *tables)
    assert [span.label for span in read_tiers(tmp_path / "spans" / "joy.eaf")["emotions"]] == ["joy"]
    sequence = trained.codebook.encode(read_motion(takes / "joy.csv"))
    windows, shares = rows(tmp_path / "windows.csv")[7:], rows(tmp_path / "shares.csv")[1]
    assert [int(row["kineme"]) for row in windows] == sequence.ids.tolist()
    assert [float(row["rmse"]) for row in windows] == pytest.approx(sequence.errors, abs=1e-6)
    assert [float(cell) for cell in list(shares.values())[3:]] == pytest.approx(sequence.histogram(), abs=1e-6)
    kineme("analyze", takes / "joy.csv", "--model", trained_file, "--tier", "kinemes", "-o", tmp_path / "one.csv")
    assert [span.label for span in read_spans(tmp_path / "one.csv")] == [span.label for span in sequence.spans()]


def test_a_short_clip_gets_one_line_and_the_others_carry_on(kineme, takes):
    write_motion(act("joy", 0.4), takes / "blink.csv")
    alone = kineme("analyze", takes / "blink.csv", fails=True)
    assert (alone.out, alone.err.count("\n")) == ("", 1)
    assert "blink.csv: too short to analyse" in alone.err
    (takes / "manifest.csv").write_text("path,emotion\njoy.csv,joy\n")
    batch = kineme("analyze", takes, fails=True)
    assert [line.split(":")[0] for line in batch.out.splitlines()] == [str(takes / "anger.csv"), str(takes / "joy.csv")]
    assert "1 of 3 failed" in batch.err


def test_no_output_replaces_an_input(kineme, emotion_manifest, takes):
    for command in (
        ("analyze", takes, "--histograms", takes / "joy.csv"),
        ("analyze", takes, "-o", takes),
        ("train", emotion_manifest, "-o", emotion_manifest.with_name("0.csv")),
        ("train", emotion_manifest.parent, "-o", emotion_manifest),
    ):
        assert "would overwrite an input" in kineme(*command, fails=True).err


def test_evaluate_reports_a_task_and_its_sweeps(kineme, emotion_manifest, tmp_path):
    options = "--task", "arousal", "--method", "hmm", "--sweep", "bases=2,6", "--sweep", "series=9", "--workers", 1
    done = kineme("evaluate", emotion_manifest, *options, *SMALL, "--json", "-o", tmp_path / "report.txt")
    report = json.loads(done.out)
    assert (report["emotions"], [sum(row) for row in report["confusion"]]) == (["high", "low"], [24, 12])
    assert report["kappa"]["value"] > 0.8
    assert report["sweeps"]["bases"][0]["rmse"] > report["sweeps"]["bases"][1]["rmse"] == report["rmse"]
    assert "The sweep leaves out series=9" in done.err
    assert "largest class (high)" in (tmp_path / "report.txt").read_text()


@pytest.mark.parametrize("command", ["train", "evaluate"])
def test_an_unreadable_file_is_named_and_nothing_is_written(kineme, command, tmp_path):
    manifest = write_corpus(tmp_path, corpus(2, 1))
    shutil.copy(manifest, tmp_path / "3.csv")
    output = tmp_path / ("out.kineme" if command == "train" else "out.json")
    assert "3.csv" in kineme(command, manifest, "-o", output, fails=True).err
    assert not output.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--emotions glee", "no emotion glee"),
        ("--emotions ,", "names nothing"),
        ("--emotions joy", "only joy"),
        ("--method magic", "--method takes default, hmm"),
        ("--series-seconds nan", "--series-seconds must be a number from 1 to 30"),
        ("--series-seconds 5", "less than 5 s"),
        ("--states 0", "states"),
        ("--folds 1", "--folds must be a whole number from 2 up"),
        ("--folds 4", "allows 3"),
        ("--sweep colour", "cannot sweep"),
        ("--sweep kinemes=2.5", "write it as"),
        ("--sweep window=0", "--window-seconds must be"),
        ("-o report.pdf", ".html"),
    ],
)
def test_a_bad_option_gets_one_line(kineme, emotion_manifest, options, cause):
    err = kineme("evaluate", emotion_manifest, *options.split(), fails=True).err
    assert cause in err
    assert err.count("\n") == 1
