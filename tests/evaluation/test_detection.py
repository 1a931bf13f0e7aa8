from dataclasses import replace

import numpy as np
import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.corpus import Clip
from kineme_backend.detectors.settings import DetectorSettings
from kineme_backend.evaluation import detection as evaluation
from kineme_backend.evaluation.detection import evaluate_detector
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import Span
from tests.detectors.gestures import speaker
from tests.seeds import SEED


def test_the_tables_of_a_worked_example(monkeypatch):
    truth = Span(1, 2, "nod"), Span(3, 4, "Nod"), Span(6, 8, "shake")
    found = [Span(1, 1.4, "nod"), Span(1.48, 2, "nod"), Span(7, 9, "turn")]
    monkeypatch.setattr(evaluation, "detect", lambda motion, model: found)
    clip = Clip(HeadMotion.at_rate(np.zeros((250, 3)), 25), labels=truth)
    result = evaluate_detector([clip], DetectorSettings("untrained"))
    # Of 100 frames of movement, 48 are found, and 50 with a margin of 2. Of 150 at rest, 25 are taken for movement.
    figures = {row["margin"]: list(row.values())[2:7] for row in result.by_margin}
    assert figures[0] == figures[1] == [69.2, 60, 65.75, 48, 55.49]
    assert figures[2] == [70, 60, 66.67, 50, 57.14]
    assert [list(row.values()) for row in result.by_type] == [
        ["(no movement)", 150, 83.33, 50, 100],
        ["nod", 50, 46, 0, 92],
        ["shake", 50, 50, 50, 50],
    ]
    assert [list(row.values()) for row in result.by_movement] == [
        ["nod", 2, 1, 50, 50, 1],
        ["shake", 1, 1, 100, 0, 0],
        ["all", 3, 2, 66.67, 33.33, 1],
    ]


def test_no_speaker_is_on_both_sides_of_a_fold(monkeypatch):
    clips = [replace(speaker(n, 3), speaker=name) for n, name in enumerate("abcabd")]
    names, tested = {id(clip.motion): clip.speaker for clip in clips}, []
    monkeypatch.setattr(evaluation, "train_detector", lambda known, settings: {clip.speaker for clip in known})
    monkeypatch.setattr(evaluation, "detect", lambda motion, known: tested.append((names[id(motion)], known)) or [])
    evaluate_detector(clips)
    assert sorted(name for name, _ in tested) == list("aabbcd")
    assert all(known and name not in known for name, known in tested)


def test_one_speaker_is_tested_by_recording_as_in_the_paper(caplog):
    clips = [replace(speaker(seed, 6), speaker="only") for seed in (0, 1)]
    assert evaluate_detector(clips, DetectorSettings("svm", seed=SEED)).by_speaker[0]["F-score"] > 80
    assert "by recording" in caplog.text
    with pytest.raises(KinemeError, match="two recordings"):
        evaluate_detector(clips[:1])
