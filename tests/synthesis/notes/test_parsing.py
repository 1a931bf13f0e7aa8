import subprocess
import sys

import pytest

from kineme_backend.core.errors import KinemeError
from kineme_backend.spans import Span
from kineme_backend.synthesis.notes.kinds import KinemeNote, Pose
from kineme_backend.synthesis.notes.parsing import is_note, kineme_cue, parse_note
from tests.seeds import seeded

SPELLINGS = {
    "scale 0.5": ["  Scale   .5 ", "scale 0,5", "SCALE 50%", "scale 50 %", "scale=0.5", "scale x0.5", "scale .5,.5,.5"],
    "scale 1 0.3 0": ["scale 1,0.3,0", "scale 1, 0,3, 0", "scale 1 0,3 0", "scale 1;0,3;0", "scale 100% 30% 0%"],
    "hold": ["Hold", "hold\N{NO-BREAK SPACE}"],
    "pose 10 -25 0": ["pose 10,-25,0", "Pose: (10, \N{MINUS SIGN}25, 0)", "pose +10° \N{EN DASH}25° -0°"],
    "pose 10.5 -2.5 0": ["pose 10,5 -2,5 0", "pose 10.5,-2.5,0", "pose 10,5; -2,5; 0"],
    "hit": ["HIT", "hit size=1"],
    "hit size=1.5": ["hit size 1,5", "hit, size=150%"],
    "nod x2": ["Nod X2", "nodx2", "nod 2x", "nod \N{MULTIPLICATION SIGN}2"],
    "turn-right x2 size=0.5": ["Turn Right size=0,5 x2", "turn_right, x2, size .5"],
    "tilt-left": ["tilt"],
    "kineme 3 size=1.5": ["Kineme #3 size 1,5"],
    "kineme sweep left, early": ['kineme "Sweep left, early"'],
    "redo": ["Redo "],
    "redo anger seed=3": ["redo seed 3 anger", "REDO anger, seed = 3"],
    "redo joy:1.5+fear@2.5": ["redo joy:1,5+fear @ 2,5"],
    "redo @1 seed=0": ["redo@1.0 seed=0"],
}


@pytest.mark.parametrize("label", SPELLINGS)
def test_every_spelling_gives_one_note_and_its_label(label):
    note = parse_note(Span(1, 2, label))
    assert (note.start, note.end, note.label) == (1, 2, label)
    assert all(parse_note(Span(1, 2, typed)) == note and is_note(typed) for typed in SPELLINGS[label])


def test_a_label_keeps_every_digit():
    for angles in seeded().normal(size=(50, 3)) * [30, 1e-7, 1]:
        note = Pose(0, 0, tuple(angles))
        assert parse_note(Span(0, 0, note.label)) == note


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("joy", "write scale 0.5, hold, pose"),
        ("", "is unknown"),
        ("holding", "if that means hold"),
        ("scael 2", "if that means scale"),
        ("scale", "write scale 0.5"),
        ("scale 0,5,1,1", "write scale 0.5"),
        ("scale 50", "from 0 to 10"),
        ("scale -1", "from 0 to 10"),
        ("scale nan", "write scale 0.5"),
        ("pose 10 20", "PITCH YAW ROLL"),
        ("pose 10,5 20", "PITCH YAW ROLL"),
        ("pose 1e999 0 0", "from -360 to 360"),
        ("hit the door", "write hit"),
        ("hold on", "write hold"),
        ("nod x0", "from 1 to 100"),
        ("nod size=9", "from 0 to 4"),
        ("turn around", "turn-left"),
        ("kineme", "kineme 3"),
        ("redo seed=1.5", "seed=3"),
        ("redo seed=-1", "seed=3"),
        ("redo joy@9", "from 0 to 3"),
    ],
)
def test_a_refusal_names_the_note_and_what_is_accepted(label, message):
    with pytest.raises(KinemeError, match=message) as refusal:
        parse_note(Span(1.5, 2, label))
    assert f"{label!r} at 1.5 s" in str(refusal.value) and not is_note(label)


@pytest.mark.parametrize("times", [(2, 1), (float("nan"), 1), (0, float("inf"))])
def test_a_note_needs_times_in_order(times):
    with pytest.raises(KinemeError, match="correct its times"):
        parse_note(Span(*times, "hold"))


def test_a_kineme_is_found_by_number_or_name():
    names = ["still", "sweep left, early", "still 2"]
    assert [kineme_cue(KinemeNote(0, 0, k), names, 0).kineme for k in (0, "Sweep left early", "still 2")] == [0, 1, 2]
    with pytest.raises(KinemeError, match="give 'sweep left, early' or a number from 0 to 2"):
        kineme_cue(KinemeNote(0, 0, "sweep left"), names, 0)
    with pytest.raises(KinemeError, match="from 0 to 2"):
        kineme_cue(KinemeNote(0, 0, 3), names, 0)


def test_parsing_loads_no_numpy():
    code = "import sys, kineme_backend.synthesis.notes.parsing; sys.exit('numpy' in sys.modules)"
    assert subprocess.call([sys.executable, "-c", code]) == 0
