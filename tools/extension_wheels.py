"""The wheels that go into the extension's zip."""

import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from email.message import Message
from email.parser import BytesParser
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from kineme_backend.core.errors import KinemeError
from kineme_backend.tracking.face_models import MEMBERS, fetch_face_models

ROOT = Path(__file__).parents[1]
LEFT_OUT = {"numpy", "matplotlib"}
"""Blender brings its own numpy, and only the command line plots."""
CLUTTER = shutil.ignore_patterns("__pycache__", ".*", "*.blend1")


@dataclass(frozen=True)
class Platform:
    """`tags` are the newest wheel tags that will do; the rest is what environment markers ask about."""

    tags: tuple[str, ...]
    sys_platform: str
    platform_system: str
    platform_machine: str


@dataclass(frozen=True)
class Generation:
    """The Blenders that share a Python: from `first` up to but not including `until`, and their oldest numpy."""

    first: str
    until: str | None
    numpy: str


GLIBC = (*(f"manylinux_2_{minor}_x86_64" for minor in range(28, 16, -1)), "manylinux2014_x86_64")
PLATFORMS = {
    "linux-x64": Platform(GLIBC, "linux", "Linux", "x86_64"),
    "windows-x64": Platform(("win_amd64",), "win32", "Windows", "AMD64"),
    "macos-arm64": Platform(("macosx_13_0_arm64",), "darwin", "Darwin", "arm64"),
    "macos-x64": Platform(("macosx_13_0_x86_64",), "darwin", "Darwin", "x86_64"),
}
GENERATIONS = {"3.11": Generation("4.5.0", "5.1.0", "1.26.4"), "3.13": Generation("5.1.0", None, "2.2.*")}


def run(task: str, *arguments: object) -> None:
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise KinemeError(f"could not {task}:\n{(done.stderr or done.stdout).strip()}")


def backend_wheel(folder: Path) -> Path:
    """The project's wheel with the face models, and without the add-on, which the zip holds as source."""
    with TemporaryDirectory() as scratch:
        stage = Path(scratch)
        for package in "kineme_backend", "assets":
            shutil.copytree(ROOT / package, stage / package, ignore=CLUTTER)
        for name in MEMBERS:
            shutil.copy(fetch_face_models() / name, stage / "assets")
        for name in "README.md", "LICENSE":
            shutil.copy(ROOT / name, stage)
        lines = (ROOT / "pyproject.toml").read_text().splitlines()
        project = "\n".join(line for line in lines if "kineme_blender" not in line)
        project = project.replace(', "blender_addon/LICENSE"', "").replace(" AND GPL-3.0-or-later", " AND Apache-2.0")
        (stage / "pyproject.toml").write_text(project)
        run("build Kineme's wheel", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, stage)
    return next(folder.glob("kineme-*.whl"))


def dependency_wheels(platform: str, python: str, folder: Path) -> list[Path]:
    """Download what the panel needs on that platform, in versions that accept Blender's numpy."""
    target = PLATFORMS[platform]
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    roots = [need for need in map(Requirement, declared) if need.name not in LEFT_OUT]
    tags = [f"--platform={tag}" for tag in target.tags] + [f"--python-version={python}", "--only-binary=:all:"]
    wanted = [f"numpy=={GENERATIONS[python].numpy}", *map(str, roots)]
    while True:
        run(f"download the wheels for {platform}", "-m", "pip", "download", "--dest", folder, *tags, *wanted)
        needed, lacking = needed_wheels(roots, list(folder.glob("*.whl")), target, python)
        if not lacking:
            return needed
        wanted += lacking


def needed_wheels(
    roots: list[Requirement], wheels: list[Path], target: Platform, python: str
) -> tuple[list[Path], list[str]]:
    """Which of the wheels the target needs, and what else it does: pip judges markers by the machine that it is on."""
    markers = {name: value for name, value in vars(target).items() if name != "tags"}
    markers |= {"os_name": "nt" if target.sys_platform == "win32" else "posix"}
    markers |= {"python_version": python, "python_full_version": f"{python}.9"}
    known = [(parse_wheel_filename(wheel.name), wheel) for wheel in wheels]
    needed, lacking, queue = set[Path](), list[str](), list(roots)
    for need in queue:
        name = canonicalize_name(need.name)
        wheel = next((wheel for parts, wheel in known if parts[0] == name and parts[1] in need.specifier), None)
        if name in LEFT_OUT or wheel in needed:
            continue
        if wheel is None:
            lacking.append(f"{name}{need.specifier}")
            continue
        needed.add(wheel)
        for further in map(Requirement, wheel_metadata(wheel).get_all("Requires-Dist", [])):
            if not further.marker or any(further.marker.evaluate(markers | {"extra": x}) for x in ("", *need.extras)):
                queue.append(further)
    return sorted(needed), lacking


def wheel_metadata(wheel: Path) -> Message:
    with ZipFile(wheel) as archive:
        name = min((name for name in archive.namelist() if name.endswith(".dist-info/METADATA")), key=len)
        return BytesParser().parsebytes(archive.read(name))
