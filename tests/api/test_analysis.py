import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from kineme_backend.api.analysis import analyze, speaker_baseline
from kineme_backend.api.band import band_labels
from kineme_backend.api.training import train
from kineme_backend.core.errors import KinemeError
from kineme_backend.corpus import Clip
from kineme_backend.emotion.calibration import UNCERTAIN
from kineme_backend.emotion.fitting import fit_recogniser
from kineme_backend.formats import read_corpus, write_motion
from kineme_backend.motion import HeadMotion
from kineme_backend.spans import span_at
from tests.emotion.corpora import act, corpus, small
from tests.seeds import seeded


def test_a_long_take_is_labelled_over_time_on_its_own_clock_and_not_in_its_gaps(trained):
    parts = [act("joy", 20).angles, act("sadness", 20).angles, np.full((150, 3), np.nan), act("sadness", 10).angles]
    analysis = analyze(HeadMotion.at_rate(np.vstack(parts), 30, start_s=1000), trained)
    labels = [span_at(analysis.emotions, 1000 + time).label for time in (0, 15, 25, 39.9, 45.1, 54.9)]
    assert labels == ["joy"] * 2 + ["sadness"] * 4
    for spans in analysis.emotions, analysis.kinemes, analysis.movements:
        assert all(a.start < a.end <= b.start + 1e-9 for a, b in pairwise(spans))
        assert not any(span.start < 1044.9 and span.end > 1040.1 for span in spans)
    assert all(span.confidence == max(span.extra.values()) for span in analysis.emotions)


@pytest.mark.parametrize("rate_hz", [24, 29.97, 120])
def test_any_rate_gives_the_emotion(trained, rate_hz):
    analysis = analyze(act("anger", rate_hz=rate_hz), trained)
    assert max(analysis.probabilities, key=analysis.probabilities.get) == "anger"
    assert sum(analysis.probabilities.values()) == pytest.approx(1)


def test_a_short_take_is_refused_or_left_unlabelled():
    with pytest.raises(KinemeError, match=r"too short to analyse: it has 0.47 s .* needs 1 s"):
        analyze(act("joy", 0.5))
    for frames in 1, 15:
        analysis = analyze(act("joy")[:frames], allow_short=True)
        assert (analysis.emotion, analysis.kinemes, analysis.emotions) == (None, [], [])
    assert analyze(act("joy", 1)).probabilities


@pytest.mark.parametrize("jitter", [0, 0.05, 1])
def test_the_shipped_model_has_no_opinion_of_a_still_head(jitter):
    analysis = analyze(HeadMotion.at_rate(seeded(0).normal(0, jitter, (600, 3)), 30))
    assert {span.label for span in analysis.emotions} == {analysis.emotion} == {UNCERTAIN}
    assert analysis.probabilities == pytest.approx(
        dict.fromkeys(["anger", "joy", "neutral", "sadness"], 0.25), abs=0.05
    )


def test_without_posture_the_shipped_model_does_not_mind_where_zero_is(shared):
    for clip in read_corpus(shared / "corpora" / "mpi", ["neutral"])[:3]:
        moved = replace(clip.motion, angles=clip.motion.angles + np.array([25, -40, 350]))
        before, after = (analyze(motion, posture=False).probabilities for motion in (clip.motion, moved))
        assert after == pytest.approx(before, abs=1e-4)
        assert max(after.values()) > 0.26


def test_a_model_that_learned_from_posture_keeps_it_for_a_camera_and_cannot_be_asked_to_leave_it(trained):
    take = act("joy")
    assert (
        analyze(replace(take, position=take.angles[:, :2]), trained).probabilities
        == analyze(take, trained).probabilities
    )
    with pytest.raises(KinemeError, match="cannot leave out posture"):
        analyze(take, trained, posture=False)
    blind = trained.with_parts(recogniser=fit_recogniser(corpus(), trained.codebook, small(posture=False)))
    assert analyze(take, blind, posture=False).probabilities == analyze(take, blind).probabilities


def test_the_band_has_plain_words_and_no_guess_where_the_emotion_is_uncertain():
    labels = band_labels(analyze(HeadMotion.at_rate(np.tile([-20, 0, 0], (300, 1)), 30)))
    assert {span.label for span in labels["recognised emotion"]} == {"still, head lowered"}
    assert {span.extra["energy"] for span in labels["energy"]} == {0}


def test_a_baseline_needs_enough_motion_and_undoes_another_zero(trained):
    takes = [replace(c.motion, angles=c.motion.angles + np.array([30, 20, 0])) for c in corpus(1, seed=0)]
    with pytest.raises(KinemeError, match="too little motion for a baseline"):
        speaker_baseline(takes[:2], trained)
    assert analyze(takes[0], trained).emotion == UNCERTAIN
    assert analyze(takes[0], trained, baseline=speaker_baseline(takes, trained)).emotion == "anger"


@pytest.mark.parametrize(
    ("clips", "note"), [(corpus(1, 2), "hold for these speakers only"), (corpus(2, 2, ("anger",)), "only anger")]
)
def test_one_speaker_or_one_emotion_gives_a_model_and_a_note(clips, note, caplog):
    probabilities = analyze(act("anger"), train(clips, small())).probabilities
    assert max(probabilities, key=probabilities.get) == "anger"
    assert note in caplog.text


def test_one_clip_of_each_emotion_proves_no_skill(trained):
    clips = [Clip(act(emotion, 12), emotion) for emotion in ("anger", "joy")]
    model = trained.with_parts(recogniser=fit_recogniser(clips, trained.codebook, small()))
    assert analyze(act("anger"), model).probabilities == pytest.approx({"anger": 0.5, "joy": 0.5}, abs=0.01)


def test_analysing_loads_no_learning_library(tmp_path):
    write_motion(act("joy"), tmp_path / "take.csv")
    command = [sys.executable, "-X", "importtime", "-m", "kineme_backend", "analyze", tmp_path / "take.csv"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {"sklearn", "hmmlearn", "torch", "matplotlib"} & set(imports.split())
