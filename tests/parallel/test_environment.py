import json
import os
import subprocess
import sys

import pytest

from kineme_backend.api.render_settings import RenderSettings
from kineme_backend.api.rendering import render
from kineme_backend.motion import HeadMotion
from kineme_backend.parallel import blender_child
from kineme_backend.parallel.environment import child_environment


@pytest.fixture
def foreign(tmp_path, monkeypatch):
    """Variables that belong to another program's Python, and that this one did not obey."""
    (tmp_path / "foreign").mkdir()
    (tmp_path / "foreign" / "numpy.py").write_text("raise ImportError('built for another Python')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "foreign"))
    monkeypatch.setenv("PYTHONHOME", str(tmp_path / "foreign"))


def test_the_add_ons_child_ignores_what_blender_ignores(foreign, tmp_path):
    pytest.importorskip("bpy")
    from kineme_blender.child import Child

    child = Child("Generating")
    child.start(["generate", "--seconds", 1, "-o", tmp_path / "clip.csv"])
    try:
        assert child.finished(wait=True)
    finally:
        child.close()
    assert (tmp_path / "clip.csv").read_text().startswith("time,pitch")


def test_blender_starts_in_a_child_of_a_process_that_has_blender_too(foreign, tmp_path):
    pytest.importorskip("bpy")
    blender_child._stop_idle()
    render(HeadMotion.at_rate([(0, 0, 0)], 30), tmp_path / "a.gif", RenderSettings((16, 16), labels=False))
    assert (tmp_path / "a.gif").stat().st_size


def test_a_child_finds_what_its_parent_finds_and_in_the_same_order(foreign, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "bundled.py").touch()
    code = "import bundled, json, numpy, typer; print(json.dumps([m.__file__ for m in (bundled, json, numpy, typer)]))"
    found = subprocess.check_output([sys.executable, "-P", "-c", code], env=child_environment())
    ours = [__import__(name).__file__ for name in ("json", "numpy", "typer")]
    assert json.loads(found) == [str(tmp_path / "bundled.py"), *ours]


def test_a_home_that_the_parent_needs_is_kept(monkeypatch):
    monkeypatch.setenv("PYTHONHOME", sys.base_prefix)
    assert child_environment()["PYTHONHOME"] == sys.base_prefix


def test_an_isolated_parent_passes_on_none_of_pythons_variables(foreign):
    code = "from kineme_backend.parallel.environment import *; print(*child_environment())"
    code = f"import sys; sys.path += {sys.path!r}; {code}"
    names = subprocess.check_output([sys.executable, "-I", "-c", code], env=os.environ | {"PYTHONINSPECT": "1"})
    assert {name for name in names.split() if name.startswith(b"PYTHON")} == {b"PYTHONPATH", b"PYTHONNOUSERSITE"}
