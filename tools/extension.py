"""Build the Blender extension: one zip for each platform and Python, with the backend and its wheels inside."""

import argparse
import json
import platform as this_machine
import re
import shutil
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from kineme_backend.core.errors import KinemeError
from kineme_backend.outputs.writing import whole_file

from .extension_notices import NOTICES, notices
from .extension_wheels import CLUTTER, GENERATIONS, PLATFORMS, ROOT, backend_wheel, dependency_wheels, run

ADDON = ROOT / "blender_addon"
MANIFEST = "blender_manifest.toml"


def packager() -> Path:
    """Blender's own script that builds and validates extensions."""
    spec = find_spec("bpy")
    if not (spec and spec.origin):
        raise KinemeError("building the extension needs bpy: run `python3 build.py extension`")
    return next(Path(spec.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def manifest(platform: str, python: str, wheels: list[Path], min_blender: str | None = None) -> str:
    """Wheels fit one Python only, so the manifest makes any other Blender refuse the zip."""
    generation = GENERATIONS[python]
    fields = {
        "blender_version_min": min_blender or generation.first,
        "blender_version_max": generation.until,
        "platforms": [platform],
        "wheels": [f"./wheels/{wheel.name}" for wheel in wheels],
    }
    lines = "\n".join(f"{name} = {json.dumps(value, indent=4)}" for name, value in fields.items() if value)
    return re.sub(r"(?m)^blender_version_min = .*$", lines, (ADDON / MANIFEST).read_text().partition("\n")[2])


def build_zip(platform: str, python: str, backend: Path, folder: Path, min_blender: str | None = None) -> Path:
    version, generation = tomllib.loads((ADDON / MANIFEST).read_text())["version"], GENERATIONS[python]
    first = (min_blender or generation.first).rpartition(".")[0]
    output = folder / f"kineme-{version}-blender{first}-{platform}.zip"
    with TemporaryDirectory() as scratch, whole_file(output) as unfinished:
        wheels = [backend, *dependency_wheels(platform, python, Path(scratch, "downloads"))]
        stage = shutil.copytree(ADDON, Path(scratch, "kineme"), ignore=CLUTTER)
        (stage / "wheels").mkdir()
        for wheel in wheels:
            shutil.copy(wheel, stage / "wheels")
        (stage / MANIFEST).write_text(manifest(platform, python, wheels, min_blender))
        (stage / NOTICES).write_text(notices(wheels), encoding="utf-8")
        run("build the zip", packager(), "build", "--source-dir", stage, "--output-filepath", unfinished)
        run("validate the zip", packager(), "validate", unfinished)
    return output


def choose_targets(platforms: list[str] | None, pythons: list[str] | None, every: bool) -> list[tuple[str, str]]:
    here = sys.platform, this_machine.machine()
    own = [name for name, known in PLATFORMS.items() if (known.sys_platform, known.platform_machine) == here]
    platforms = platforms or (list(PLATFORMS) if every else own)
    pythons = pythons or (list(GENERATIONS) if every else [".".join(map(str, sys.version_info[:2]))])
    # Blender 5 does not run on Intel Macs.
    targets = [(one, python) for one in platforms for python in pythons if (one, python) != ("macos-x64", "3.13")]
    if not targets or not set(pythons) <= set(GENERATIONS):
        raise KinemeError("Blender has no build for that; choose with --platform and --python, or pass --all")
    return targets


def _version(text: str) -> str:
    if not re.fullmatch(r"\d+\.\d+\.\d+", text):
        raise argparse.ArgumentTypeError(f"takes three numbers such as 4.3.0, not {text!r}")
    return text


def main() -> None:
    parser = argparse.ArgumentParser("build.py extension", description=__doc__)
    parser.add_argument("--platform", nargs="+", choices=list(PLATFORMS), help="default: this machine's")
    parser.add_argument("--python", nargs="+", choices=list(GENERATIONS), help="3.11: Blender 4.5, 5.0. 3.13: later")
    parser.add_argument("--all", action="store_true", help="every platform and Python that is not named")
    parser.add_argument("--min-blender", type=_version, metavar="X.Y.Z", help="admit an older, unsupported Blender")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", help="the folder; default: dist")
    options = parser.parse_args()
    try:
        targets = choose_targets(options.platform, options.python, options.all)
        with TemporaryDirectory() as scratch:
            backend = backend_wheel(Path(scratch))
            for platform, python in targets:
                print(build_zip(platform, python, backend, options.output, options.min_blender), flush=True)
    except KinemeError as error:
        sys.exit(f"extension: {error}")


if __name__ == "__main__":
    main()
