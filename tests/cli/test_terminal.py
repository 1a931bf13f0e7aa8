"""What holds for every command."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import kineme_backend
from kineme_backend.cli import COMMANDS

HEAVY = {"av", "bpy", "cv2", "dask", "hmmlearn", "joblib", "matplotlib", "rich", "scipy", "sklearn", "torch"}


def imported_by(*args):
    script = (
        "import atexit, json, sys; from kineme_backend.cli import main;"
        "atexit.register(lambda: print(json.dumps(list(sys.modules)))); main()"
    )
    output = subprocess.check_output([sys.executable, "-c", script, *map(str, args)], text=True)
    return set(json.loads(output.splitlines()[-1]))


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example(kineme, name):
    assert f"kineme {name}" in kineme(name, "--help").out.partition("Example")[2]


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {*HEAVY, "numpy"}


def test_generate_imports_only_what_it_uses(tmp_path):
    assert not imported_by("generate", "--emotion", "joy", "--seconds", 1, "-o", tmp_path / "joy.csv") & HEAVY


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["generate", "--emotion", "zeal", "-o", "out.csv"], "zeal"),
        (["generate", "--seconds", "long", "-o", "out.csv"], "--seconds"),
        (["generate", "--emotion", "joy"], "--output"),
        (["convert", "gone.bvh", "-o", "out.csv"], "gone.bvh: no such file"),
        (["analyze", "short.csv"], "short.csv"),
        (["analyze", "short.csv", "--model", "gone.kineme"], "gone.kineme: no such file"),
        (["dance"], "dance"),
    ],
)
def test_a_mistake_gets_one_line_and_no_output(kineme, tmp_path, monkeypatch, args, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.csv").write_text("time,pitch,yaw,roll\n0,10,0,0\n0.1,12,0,0\n")
    outcome = kineme(*args, fails=True)
    assert (outcome.out, len(outcome.err.splitlines())) == ("", 1)
    assert cause in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["short.csv"]


def test_the_python_api_has_every_name_that_it_lists_and_the_backend_never_imports_bpy():
    script = "import sys; from kineme_backend import *; assert 'bpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert {"generate", "convert", "train", "analyze", "evaluate", "track", "detect"} < set(dir(kineme_backend))


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "頷き.csv").write_text("time,pitch,yaw,roll\n0,10,0,0\n0.1,12,0,0\n")
    command = [sys.executable, "-m", "kineme_backend", "info", "頷き.csv", "首.csv"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "頷き.csv" in done.stdout.decode()
    assert "首.csv: no such file" in done.stderr.decode()


def test_on_windows_stars_are_expanded_and_brackets_are_not(kineme, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "take[1].csv", "take1.csv":
        (tmp_path / name).write_text("time,pitch,yaw,roll\n0,10,0,0\n0.1,12,0,0\n")
    monkeypatch.setattr("kineme_backend.cli.sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))
    meant = {"take[1].csv": ["take[1].csv"], "take[1]*": ["take[1].csv"], "*": ["take1.csv", "take[1].csv"]}
    for word, names in meant.items():
        assert [json.loads(line)["path"] for line in kineme("info", word, "--json").out.splitlines()] == names
