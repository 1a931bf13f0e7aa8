import sys

import pytest

import build


def test_a_missing_python_is_named_with_what_to_install():
    with pytest.raises(SystemExit, match=r"needs Python 2\.1.*conda create"):
        build.find_python(["2.1"])


def test_another_python_is_found_when_this_one_has_no_bpy(monkeypatch):
    versions = {sys.executable: "3.12", "python3.13": "3.13"}
    monkeypatch.setattr(build, "version_of", lambda *command: versions.get(command[0]))
    assert build.find_python(["3.11", "3.13"]) == ["python3.13"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lacks these libraries")
def test_missing_libraries_are_installed_by_root_and_named_to_others(monkeypatch):
    commands = []
    monkeypatch.setattr(build, "find_library", lambda name: name != "Xi")
    monkeypatch.setattr(build.shutil, "which", lambda name: name)
    monkeypatch.setattr(build, "run", lambda *command, **_: commands.append(command))
    monkeypatch.setattr(build.os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match=r"sudo apt-get install .* libxi6"):
        build.install_system_libraries()
    assert not commands
    monkeypatch.setattr(build.os, "geteuid", lambda: 0)
    build.install_system_libraries()
    assert "libxi6" in commands[-1]
