"""Emotions, intensity, timelines and the authored table."""

import numpy as np
import pytest

from kineme_backend.api.generation import generate, is_emotion
from kineme_backend.core.errors import KinemeError
from kineme_backend.synthesis.direction import Cue, Direction, Gesture
from kineme_backend.synthesis.traits import EmotionNames, load_traits
from tests.synthesis.measures import angles, directed, jerk, speed


def test_intensity_0_is_neutral():
    assert (angles("anger", 3, 0) == angles("neutral", 3, 1)).all()


@pytest.mark.parametrize(("synonym", "name"), [("happy", "joy"), (" Sad ", "sadness"), ("ANGRY", "anger")])
def test_synonyms(synonym, name):
    assert (angles(synonym, 1) == angles(name, 1)).all()


def test_a_models_own_names_come_before_synonyms():
    names = EmotionNames(["Happy", "excited", "ang+fru", "Calm"], load_traits())
    assert [names.index(name) for name in ("joy", "excited", "neutral")] == [0, 1, 3]
    assert names.blend("ang+fru") == {2: 1} and names.blend("happy:3+calm") == {0: 0.75, 3: 0.25}


def test_more_intensity_is_more_of_the_emotion():
    sad, glad = ([angles(emotion, 180, intensity) for intensity in (1, 2, 3)] for emotion in ("sadness", "joy"))
    assert (np.diff([motion[:, 0].mean() for motion in sad]) < -8).all()
    assert (np.diff([motion[:, 0].mean() for motion in glad]) > 3).all()
    assert speed(glad[1]).mean() > 2 * speed(sad[1]).mean() > 2 * speed(sad[2]).mean()


def test_a_blend_lies_between_its_emotions():
    sad, blend, proud = (angles(emotion, 200)[:, 0].mean() for emotion in ("sad", "sad+proud", "proud"))
    assert blend == pytest.approx((sad + proud) / 2, abs=3)


def test_a_timeline_changes_emotion_on_time_and_smoothly():
    timeline = (Cue(0, 3, "pride"), Cue(3, 6, "sad"), Cue(8, 10, "sad", intensity=0))
    performances = [generate(directed("pride", timeline=timeline, seed=seed)) for seed in range(40)]
    spans = [(span.start, span.end, span.label) for span in performances[0].emotions]
    assert spans == [(0, 3, "pride"), (3, 6, "sadness"), (6, 8, "pride"), (8, 10, "neutral")]
    motions = np.array([performance.motion.angles for performance in performances])
    pitch = motions[..., 0].mean(axis=0)
    assert pitch[:75].min() > 7 and pitch[105:165].max() < -10 and pitch[195:225].min() > 7
    assert jerk(motions)[:, 75:105].mean() < 1.5 * jerk(motions).mean()


def test_a_long_transition_passes_gradually():
    timeline = (Cue(0, 20, "pride"), Cue(20, 40, "sad"))
    pitch = np.mean([angles(timeline=timeline, transition_s=24, seed=seed)[:, 0] for seed in range(16)], axis=0)
    before, early, late, after = (pitch[30 * start : 30 * (start + 4)].mean() for start in (2, 14, 22, 34))
    assert before - 2 > early > (before + after) / 2 > late > after + 2


def test_a_timeline_that_is_over_before_the_clip_still_gives_one():
    assert len(generate(directed(timeline=(Cue(-5, -1, "joy"),))).motion) == 300


@pytest.mark.parametrize("text", ["emotion,pitch,yaw\nsad,20,\n", "\ufeffEmotion; Pitch (deg)\r\nSadness;20,0\r\n\r\n"])
def test_a_users_table_replaces_only_its_own_cells(tmp_path, text):
    (table := tmp_path / "mine.csv").write_text(text, "utf-8")
    change = angles("sadness", 5, table=table, amount=(0.5,) * 3) - angles("sadness", 5, amount=(0.5,) * 3)
    assert change == pytest.approx(np.tile([(20 - load_traits()["sadness"].pitch) / 2, 0, 0], (150, 1)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a header"),
        ("emotion,pich\njoy,1", "unknown column 'pich'"),
        ("emotion,pitch\njoy,high", "line 2: pitch must be a number"),
        ("emotion,tempo\njoy,0", "line 2: tempo must be"),
        ("emotion,pitch\njoyy,5", "unknown emotion 'joyy'"),
    ],
)
def test_a_bad_table_is_named(tmp_path, text, message):
    (table := tmp_path / "mine.csv").write_text(text)
    with pytest.raises(KinemeError, match=f"mine.csv.*{message}"):
        angles(table=table)


@pytest.mark.parametrize("text", ["joy", "Sad@2.5", "joy:2+fear"])
def test_labels_that_are_emotions(text):
    assert is_emotion(text)


@pytest.mark.parametrize("text", ["", "F_01", "joy@9", "joy@x", "joy:-1+fear", "joy:0", "joy:nan", "joy+"])
def test_labels_that_are_not(text):
    assert not is_emotion(text)


@pytest.mark.parametrize(
    "controls",
    [
        {"seconds": 0},
        {"seconds": np.nan},
        {"seconds": 1e9},
        {"seconds": 80_000, "fps": 1000},
        {"intensity": -1},
        {"fps": 0},
        {"seed": -1},
        {"seed": 1.5},
        {"tempo": np.inf},
        {"stillness": 2},
        {"amount": (1, 1)},
        {"amount": (1, -1, 1)},
        {"emotion": "glee"},
    ],
)
def test_bad_controls_are_refused(controls):
    with pytest.raises(KinemeError):
        generate(Direction(**controls))


def test_marker_names_as_gestures():
    assert Gesture.parse("Shake x3 size=1.5", 2) == Gesture("shake", 2, 1.5, 3)
    assert Gesture.parse("turn right", 0) == Gesture("turn-right", 0)
    assert Gesture.parse("tilt", 0) == Gesture("tilt-left", 0)
    assert Gesture.parse("nodule", 0) is None
