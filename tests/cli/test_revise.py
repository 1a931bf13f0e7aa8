"""Files of notes, and the commands that take them."""

from pathlib import Path

import numpy as np
import pytest

from kineme_backend import Direction, KinemeCue, KinemeError, Span, generate, read_notes, revise, write_notes
from kineme_backend.formats import read_motion, write_motion, write_spans
from tests.synthesis.measures import restless

NOTES = [
    Span(6, 6, "pose 10,-25,0"),
    Span(1, 4, "scale 0.5"),
    Span(2, 2, "hit"),
    Span(2, 2, "nod"),
    Span(0, 2, "redo"),
]


@pytest.fixture(autouse=True)
def take(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_motion(restless(10), "take.csv")
    write_notes(NOTES, "notes.csv")
    return read_motion("take.csv")


def written(path):
    return pytest.approx(read_motion(path).angles, abs=1e-3)


@pytest.mark.parametrize("suffix", [".csv", ".eaf", ".TextGrid", ".anvil"])
def test_every_format_keeps_the_order_and_the_instants(suffix):
    for notes in (NOTES, NOTES[::-1], NOTES[:1], []):
        write_notes(notes, f"written{suffix}")
        assert read_notes(f"written{suffix}") == notes


@pytest.mark.parametrize("suffix", [".csv", ".eaf"])
def test_other_tiers_are_left_out_beside_one_called_notes(suffix):
    write_spans({"words": [Span(0, 1, "hello")], "Notes": NOTES[1:2]}, f"tiers{suffix}")
    assert read_notes(f"tiers{suffix}") == NOTES[1:2]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,label\n6,,pose 10,-25,0\n1.5,4,scale 50%\n",
        "Start, End, Note, Why\n6, 6, Pose 10, \N{MINUS SIGN}25, 0, to her\n1.5, 4, scale 0,5,\n",
        "Start;End;Label\r\n6;;pose 10,-25,0\r\n1,5;4;scale 0,5\r\n",
        "start end label\n0:06 0:06 pose 10 -25 0\n1.5 4 scale 0.5\n",
        'time,end,label,tier\n6,,"pose 10,-25,0",b\n1.5,4,scale .5,a\n',
    ],
)
def test_notes_are_read_as_people_type_them(text, take):
    Path("typed.csv").write_text(text, "utf-8")
    expected = revise(take, [NOTES[0], Span(1.5, 4, "scale 0.5")])
    assert [note.start for note in read_notes("typed.csv")] == [6, 1.5]
    assert (revise(take, "typed.csv").angles == expected.angles).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,label\n1,2,hodl\n", "bad.csv: the note 'hodl' at 1 s: is unknown; if that means hold"),
        ("start,end,label\n30,31,hold\n", "bad.csv: the note 'hold' at 30 s: is outside the take"),
        ("start,end,label\n3,2,hold\n", "bad.csv, line 2: a span runs from 3 to 2"),
        ("start,duration,label\n3,2,hold\n", "has a column duration but no end"),
        ("1,2,hold\n", "has no header with start, end and label"),
    ],
)
def test_a_bad_file_is_one_message_and_no_output(kineme, text, message):
    Path("bad.csv").write_text(text)
    assert message in kineme("revise", "take.csv", "--notes", "bad.csv", "-o", "out.csv", fails=True).err
    assert not Path("out.csv").exists()
    with pytest.raises(KinemeError):
        revise(read_motion("take.csv"), Path("bad.csv"))


def test_every_option_reaches_the_revision(kineme, take, voice):
    options = "--emotion joy --intensity 1 --seed 4 --listening --loop --flip yaw"
    kineme("revise", "take.csv", "--notes", "notes.csv", *options.split(), "--audio", voice, "-o", "out.csv")
    direction = Direction("joy", intensity=1, seed=4, listening=True, loop=True, audio=voice)
    assert revise(take.flipped(["yaw"]), NOTES, direction).angles == written("out.csv")
    for own in ("take.csv", "notes.csv"):
        assert "overwrite" in kineme("revise", "take.csv", "--notes", "notes.csv", "-o", own, fails=True).err


def test_generate_redo_is_a_redo_note_and_both_keep_the_clock(kineme, take):
    write_motion(take.starting_at(100), "late.csv")
    write_notes([Span(102, 106, "redo anger seed=3")], "redo.csv")
    kineme("revise", "late.csv", "--notes", "redo.csv", "-o", "a.csv")
    kineme("generate", "--redo", "late.csv", "--range", "102,106", "--emotion", "anger", "--seed", 3, "-o", "b.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes() and read_motion("a.csv").times[0] == 100


def test_a_timeline_places_kinemes(kineme, trained, trained_file):
    rows = [Span(1, 1, "Kineme 1 size=1.5"), Span(3, 6, f"kineme {trained.codebook.names[2]}")]
    write_spans(rows, "cues.csv")
    kineme("generate", "--timeline", "cues.csv", "--seconds", 6, "--model", trained_file, "-o", "out.csv")
    direction = Direction(seconds=6, sequence=(KinemeCue(1, 1, 1.5), KinemeCue(2, 3)))
    assert generate(direction, trained).motion.angles == written("out.csv")


def test_a_shot_list_applies_files_of_notes_and_leaves_remarks_alone(kineme, take):
    Path("shots.csv").write_text(
        "output,motion,emotion,Notes,Note\n"
        "a.csv,take.csv,fear,notes.csv,\nb.csv,,joy,notes.csv,too fast\nc.csv,take.csv,,hold,\nd.csv,,joy,gone.csv,\n"
    )
    listed = kineme("batch", "shots.csv", "--workers", 1, fails=True).err
    assert "1 of 4 failed" in listed and "gone.csv: no such file" in listed
    assert revise(take, NOTES, Direction("fear")).angles == written("a.csv")
    assert revise(generate(Direction("joy")).motion, NOTES, Direction("joy")).angles == written("b.csv")
    assert take.angles == written("c.csv")
    write_notes([Span(0, 10, "pose 1 2 3")], "notes.csv")
    kineme("batch", "shots.csv", "--workers", 1, fails=True)
    assert np.tile([1, 2, 3], (300, 1)) == written("a.csv")
