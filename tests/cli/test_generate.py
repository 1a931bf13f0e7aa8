import subprocess
import sys

import numpy as np
import pytest

from kineme_backend.formats import read_motion, write_motion
from kineme_backend.synthesis.direction import Cue, Gesture, Sound
from tests.seeds import SEED
from tests.synthesis.measures import angles, restless


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def written(path):
    return pytest.approx(read_motion(path).angles, abs=1e-3)


@pytest.mark.parametrize("name", ["clip.csv", "clip.bvh"])
def test_every_option_reaches_the_motion(kineme, tmp_path, voice, name):
    (tmp_path / "cues.csv").write_text(
        "start,end,label,Intensity\n0,2,sad,3\n2,3,uncertain,\n3,3,nod x2,\n4,6,joy+fear,\n"
    )
    options = "--emotion angry --intensity 1.5 --fps 24 --loop --listening --timeline cues.csv --transition 2"
    options += " --gesture turn-right@5 --amount 1,0.5,0.8 --tempo 1.2 --stillness 0.2"
    kineme("generate", *options.split(), "--seed", SEED + 7, "--audio", voice, "-o", name)
    cued = {
        "timeline": (Cue(0, 2, "sad", 3), Cue(4, 6, "joy+fear")),
        "gestures": (Gesture("nod", 3, repeats=2), Gesture("turn-right", 5)),
    }
    shaped = {"transition_s": 2, "amount": (1, 0.5, 0.8), "tempo": 1.2, "stillness": 0.2, "loop": True}
    assert angles("anger", 10, 1.5, 7, 24, audio=voice, listening=True, **cued, **shaped) == written(name)


def test_counted_clips_differ_and_do_not_depend_on_the_count(kineme, tmp_path):
    for folder, seed, count in (("a", 0, 3), ("b", 0, 2), ("c", 1, 2)):
        kineme("generate", "--emotion", "joy", "--seconds", 2, "--seed", SEED + seed, "--count", count, "-o", folder)
    a, b, c = ([file.read_bytes() for file in sorted((tmp_path / folder).iterdir())] for folder in "abc")
    assert a[:2] == b and len({*a, *c}) == 5
    assert angles("joy", 2, seed=0) == written("a/joy_001.csv")


def test_given_kinemes_and_a_redone_range(kineme):
    kineme("generate", "--kinemes", "1,2,3,4,5,6,7", "--seed", SEED, "-o", "old.csv")
    assert angles(kinemes=(1, 2, 3, 4, 5, 6, 7), seed=0) == written("old.csv")
    kineme("generate", "--redo", "old.csv", "--range", "1,3", "--emotion", "anger", "-o", "new.csv")
    changed = np.flatnonzero((read_motion("old.csv").angles != read_motion("new.csv").angles).any(axis=1))
    assert (changed[0], changed[-1]) == (31, 89)
    assert "overwrite" in kineme("generate", "--redo", "old.csv", "--range", "1,3", "-o", "old.csv", fails=True).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--emotion glee", "unknown emotion 'glee': choose from amusement"),
        ("--emotion glee --count 3", "unknown emotion"),
        ("--count 0", "--count"),
        ("--seconds nan", "seconds must be"),
        ("--amount 1,2", "--amount"),
        ("--gesture wave@1", "the kinds are nod"),
        ("--gesture nod", "KIND@SECONDS"),
        ("--kinemes 99", "from 0 to 15"),
        ("--audio none.wav", "none.wav: no such file"),
        ("--timeline none.csv", "none.csv: no such file"),
        ("--range 1,2", "go together"),
        ("--heard none.wav", "none.wav: no such file"),
        ("--accent-notes notes.csv", "needs --audio"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(kineme, tmp_path, options, message):
    error = kineme("generate", *options.split(), "-o", "out", fails=True).err
    assert message in error and error.count("\n") == 1 and not (tmp_path / "out").exists()


def test_a_style_is_learnt_from_a_folder_and_used(kineme):
    for seed in range(2):
        write_motion(restless(20, (1.5, 1.5, 1), seed=seed), f"takes/{seed}.csv")
    kineme("style", "takes", "-o", "small.kineme")
    kineme(
        "generate", "--emotion", "joy", "--seconds", 90, "--model", "small.kineme", "--seed", SEED, "-o", "small.csv"
    )
    assert read_motion("small.csv").angles.std(axis=0).mean() < 0.6 * angles("joy", 90).std(axis=0).mean()


def test_a_csv_needs_no_heavy_library():
    script = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules)); from kineme_backend.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "generate", "-o", "clip.csv"], capture_output=True, text=True, check=True
    )
    assert not {"scipy", "sklearn", "hmmlearn", "av", "cv2"} & set(done.stdout.split())


def test_an_analysis_serves_as_a_timeline(kineme, tmp_path):
    (tmp_path / "found.csv").write_text("start,end,label,tier\n0,1,look down,kinemes\n0,3,sadness,emotions\n")
    kineme("generate", "--timeline", "found.csv", "--seed", SEED, "-o", "again.csv")
    assert angles("sadness", 3, seed=0) == written("again.csv")


def test_the_accents_come_out_as_notes_that_give_the_take_back(kineme, voice):
    kineme("generate", "--audio", voice, "--seed", SEED, "--accent-notes", "accents.csv", "-o", "plain.csv")
    kineme("revise", "plain.csv", "--notes", "accents.csv", "-o", "take.csv")
    assert angles(audio=voice, accents=0) == written("plain.csv")
    assert angles(audio=voice) == written("take.csv")
    assert "both" in kineme("generate", "--audio", voice, "--accent-notes", "one.csv", "-o", "one.csv", fails=True).err


def test_other_peoples_lines_are_heard(kineme, voice):
    kineme("generate", "--heard", voice, "--seed", SEED, "-o", "listener.csv")
    assert angles(heard=(Sound(voice),)) == written("listener.csv")
