"""The parts of the extension's build that need no download. `check_installed.py` tries a real zip."""

import tomllib
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

from kineme_backend.core.errors import KinemeError
from tools import extension, extension_wheels
from tools.extension_notices import notices
from tools.extension_wheels import PLATFORMS, ROOT, needed_wheels


def wheel(folder, name, *requirements, version="1.0", header=""):
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with ZipFile(path, "w") as archive:
        metadata = header + "".join(f"Requires-Dist: {requirement}\n" for requirement in requirements)
        archive.writestr(f"{name}-{version}.dist-info/METADATA", metadata)
    return path


def test_requirements_are_judged_for_the_target_and_numpy_is_left_to_blender(tmp_path):
    needs = (
        "numpy>=1",
        "Paint_Box>=2; platform_system == 'Windows'",
        "old; python_version < '3.12'",
        "doc; extra == 'a'",
    )
    top, old, _ = wheel(tmp_path, "top", *needs), wheel(tmp_path, "old"), wheel(tmp_path, "numpy")
    wheels, roots = [*tmp_path.iterdir(), wheel(tmp_path, "paint_box")], [Requirement("top")]
    assert needed_wheels(roots, wheels, PLATFORMS["linux-x64"], "3.11") == ([old, top], [])
    assert needed_wheels(roots, wheels, PLATFORMS["windows-x64"], "3.13") == ([top], ["paint-box>=2"])


@pytest.mark.parametrize(
    ("python", "lowered", "versions"),
    [("3.11", None, ("4.5.0", "5.1.0")), ("3.13", None, ("5.1.0", None)), ("3.13", "4.3.0", ("4.3.0", None))],
)
def test_the_zip_passes_blenders_validator_for_the_blenders_of_its_python(
    tmp_path, monkeypatch, python, lowered, versions
):
    library = wheel(tmp_path, "library")
    monkeypatch.setattr(extension, "dependency_wheels", lambda *_: [library])
    with ZipFile(extension.build_zip("macos-arm64", python, wheel(tmp_path, "kineme"), tmp_path, lowered)) as archive:
        manifest, names = tomllib.loads(archive.read(extension.MANIFEST).decode()), archive.namelist()
        assert archive.read(f"wheels/{library.name}") == library.read_bytes()
    assert (manifest["blender_version_min"], manifest.get("blender_version_max")) == versions
    assert f"Copyright (c) {manifest['copyright'][0]}" in (ROOT / "LICENSE").read_text()
    assert manifest["platforms"] == ["macos-arm64"]
    assert manifest["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert {"__init__.py", "LICENSE", "NOTICES.md", "scene/layer.py"} <= set(names)
    assert not any("__pycache__" in name for name in names)


def test_the_notices_name_each_wheels_licence_and_what_is_inside_the_wheels(tmp_path):
    headers = {
        "new": "License-Expression: MIT-CMU\n",
        "classified": "License: Copyright someone\nClassifier: License :: OSI Approved :: BSD License\n",
        "old": "License: PSFL\n  and its whole text\n",
    }
    text = notices([wheel(tmp_path, name, header=header) for name, header in headers.items()])
    assert text.endswith("|---|\n| classified | 1.0 | BSD License |\n| new | 1.0 | MIT-CMU |\n| old | 1.0 | PSFL |\n")
    for part, licence in ("x264", "GPL-2.0-or-later"), ("FFmpeg", "GPL-3.0-or-later"), ("MediaPipe", "Apache-2.0"):
        assert any(part in line.split("|")[1] and licence in line for line in text.splitlines() if "|" in line)


def test_a_zip_asks_only_for_versions_that_work_and_for_no_library_of_the_tests(tmp_path, monkeypatch):
    asked = {}

    def download(task, *arguments):
        needs = [Requirement(word) for word in arguments[arguments.index("--only-binary=:all:") + 1 :]]
        asked.update({need.name: need.specifier for need in needs})

    monkeypatch.setattr(extension_wheels, "run", download)
    monkeypatch.setattr(extension_wheels, "needed_wheels", lambda *_: ([], []))
    extension_wheels.dependency_wheels("macos-arm64", "3.13", tmp_path)
    assert list(asked["opencv-python-headless"].filter(["4.11.0.86", "5.0.0.93", "5.1.0.1"])) == [
        "4.11.0.86",
        "5.1.0.1",
    ]
    for name, too_old in ("pillow", "10.1.0"), ("defusedxml", "0.7.0"), ("rich", "13.7.1"):
        assert too_old not in asked[name]
    assert not {"soundfile", "pympi-ling"} & set(asked)


def test_targets_are_the_blenders_that_exist():
    assert len(extension.choose_targets(None, None, every=True)) == 7
    with pytest.raises(KinemeError, match="no build"):
        extension.choose_targets(["macos-x64"], ["3.13"], every=False)
