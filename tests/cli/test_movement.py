import json

import pytest

from kineme_backend.formats import read_spans, read_tiers, write_motion, write_spans
from kineme_backend.model import Model
from kineme_backend.spans import Span
from tests.detectors.gestures import assert_match, speaker


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Three speakers, annotated in three formats beside a tier of words."""
    monkeypatch.chdir(tmp_path)
    rows = ["path,labels,speaker"]
    for seed, suffix in enumerate([".eaf", ".anvil", ".TextGrid"]):
        clip = speaker(seed, 6)
        write_motion(clip.motion, f"takes/{seed}.csv")
        write_spans({"head": clip.labels, "words": [Span(10, 11, "hej")]}, f"{seed}{suffix}")
        rows.append(f"takes/{seed}.csv,{seed}{suffix},{clip.speaker}")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    return tmp_path


def test_train_then_detect_into_a_folder(kineme, folder):
    assert "--tier" in kineme("train-detector", "manifest.csv", "-o", "own.kineme", fails=True).err
    kineme("train-detector", "manifest.csv", "--tier", "head", "--method", "svm", "-o", "own.kineme")
    kineme("detect", "takes", "--model", "own.kineme", "-o", "found", "--workers", 1)
    for seed in range(3):
        assert (folder / f"found/{seed}.csv").read_text().startswith("start,end,label,confidence,repetition")
        assert_match(read_spans(f"found/{seed}.csv"), speaker(seed, 6).labels)


@pytest.mark.parametrize("suffix", [".eaf", ".anvil", ".TextGrid", ".csv"])
def test_kinematic_tracks_go_beside_the_movements(kineme, folder, suffix):
    kineme("detect", "takes/0.csv", "--kinematics", "-o", f"out{suffix}")
    tiers = read_tiers(f"out{suffix}")
    assert list(tiers) == ["head-movements", "velocity", "acceleration", "jerk"]
    assert [span.label for span in tiers["head-movements"]] == [span.label for span in speaker(0, 6).labels]
    assert len(tiers["jerk"]) == pytest.approx(25 * speaker(0, 6).motion.duration_s, abs=1)


def test_a_tier_is_added_to_the_users_file(kineme, folder):
    before = read_tiers("0.eaf")
    kineme("detect", "takes/0.csv", "--add-to", "0.eaf", "--tier", "found", "-o", "both.eaf")
    after = read_tiers("both.eaf")
    assert_match(after.pop("found"), before["head"])
    assert after == before


def test_the_evaluation_prints_the_papers_tables(kineme, folder):
    command = "evaluate-detector", "manifest.csv", "--tier", "head", "--method", "svm", "--workers", 1
    text = kineme(*command).out
    assert all(title in text for title in ("By margin and feature set", "By movement type", "By whole movement"))
    result = json.loads(kineme(*command, "--json").out)
    assert {row["features"] for row in result["by_margin"]} == {"VAJ", "VA", "V", "A", "J"}
    assert result["by_movement"][-1]["manual"] == result["by_movement"][-1]["automatic"] == 18


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("detect takes/0.csv -o takes/0.csv", "overwrite"),
        ("detect takes -o takes", "overwrite"),
        ("detect takes/0.csv -o out.bvh", ".eaf"),
        ("detect takes/0.csv -o out.csv --review out.mp4", "--video"),
        ("detect takes/0.csv -o out.csv --video absent.mp4", "no such file"),
        ("detect takes/0.csv -o out.csv --model other.kineme", "train-detector"),
        ("detect takes/0.csv -o out.csv --tier jerk --kinematics", "--tier"),
        ("detect takes -o out --add-to 0.eaf", "one recording"),
        ("train-detector manifest.csv --tier head -o 0.eaf", "overwrite"),
        ("train-detector manifest.csv --tier head --method untrained -o out.kineme", "needs no model"),
        ("evaluate-detector manifest.csv --tier head --folds 0", "--folds must be a whole number from 2 up"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(kineme, folder, command, message):
    Model().save("other.kineme")
    assert message in kineme(*command.split(), fails=True).err
    assert not list(folder.glob("out*"))
