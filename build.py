"""Set Kineme up in `.venv`, then run it, test it or build its parts. This needs only the standard library."""

from __future__ import annotations

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from ctypes.util import find_library
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BPY_BY_PYTHON = {"3.11": "bpy==4.5.*", "3.13": "bpy==5.2.*"}
SYSTEM_LIBRARIES = {
    "libx11-6": "X11",
    "libxrender1": "Xrender",
    "libxfixes3": "Xfixes",
    "libxi6": "Xi",
    "libxkbcommon0": "xkbcommon",
    "libsm6": "SM",
    "libgl1": "GL",
    "libegl1": "EGL",
    "libegl-mesa0": "EGL_mesa",
}
"""Debian's packages that bpy needs to start and to render without a display, and the library that each brings."""
SOFTWARE_RENDERER = "libgl1-mesa-dri"
TORCH = "torch==2.13.0"


def run(*command: object, **environment: str) -> None:
    print("+", *command, flush=True)
    status = subprocess.call([str(word) for word in command], cwd=ROOT, env={**os.environ, **environment})
    if status:
        sys.exit(status)


def install_system_libraries() -> None:
    if sys.platform != "linux":
        return
    missing = [package for package, library in SYSTEM_LIBRARIES.items() if not find_library(library)]
    if not shutil.which("apt-get"):
        if missing:
            print("Blender needs Mesa's drivers and these libraries:", *(SYSTEM_LIBRARIES[name] for name in missing))
        return
    if not any(Path("/usr/lib").glob("*/dri/swrast_dri.so")):
        missing.append(SOFTWARE_RENDERER)
    if not missing:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    if os.geteuid() != 0:
        sys.exit(f"Blender needs some system libraries. Install them, then try again:\n  sudo {' '.join(install)}")
    run("apt-get", "update", "-q")
    run(*install, DEBIAN_FRONTEND="noninteractive")


def version_of(*python: object) -> str | None:
    """Such as "3.11", or None if that command does not work."""
    command = [*map(str, python), "-c", "import sys; print('%d.%d' % sys.version_info[:2])"]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def find_python(versions: list[str]) -> list[str]:
    """The command of a Python that has one of these versions, this one if it will do."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")) / "versions"
    commands = [[sys.executable]]
    for version in versions:
        commands += [[f"python{version}"], ["py", f"-{version}"]]
        commands += [[str(path)] for path in sorted(pyenv.glob(f"{version}.*/bin/python"))]
    for command in commands:
        if version_of(*command) in versions:
            return command
    sys.exit(
        f"Blender's bpy needs Python {' or '.join(versions)}, and none was found. Install one from python.org, or with "
        f"`conda create -n kineme python={versions[-1]}` and `conda activate kineme`, then try again."
    )


def setup(version: str | None, extras: list[str], lstm: bool) -> Path:
    """Make or update the environment, and return its Python."""
    install_system_libraries()
    folder = ROOT / (f".venv-{version}" if version else ".venv")
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    versions = [version] if version else list(BPY_BY_PYTHON)
    if version_of(python) not in versions or not any(python.parent.glob("pip*")):
        run(*find_python(versions), "-m", "venv", "--clear", folder)
    target = f".[{','.join(extras)}]" if extras else "."
    wanted = [BPY_BY_PYTHON[str(version_of(python))], "-e", target, *([TORCH] if lstm else [])]
    # pip takes seconds to find that nothing has changed.
    stamp = folder / f"installed-{hashlib.sha256(' '.join(wanted).encode()).hexdigest()[:12]}"
    project = (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)
    if not stamp.exists() or stamp.read_bytes() != project:
        run(python, "-m", "pip", "install", "--quiet", *wanted)
        stamp.write_bytes(project)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--python", choices=list(BPY_BY_PYTHON), help="use this version, in .venv-VERSION")
    parser.add_argument("--lstm", action="store_true", help="also install PyTorch, which trains the LSTM")
    parser.add_argument(
        "command",
        choices=["setup", "demo", "test", "extension", "reference", "assets"],
        help="setup: only set up. demo: write a conversation to demo/, as a video and a .blend. "
        "test: run ruff, mypy and pytest. "
        "extension: build Blender's zip in dist/. reference: write docs/reference from the code. "
        "assets: rebuild the characters and the model from their data.",
    )
    parser.add_argument("more", nargs=argparse.REMAINDER, help="passed on to pytest or the extension's builder")
    options = parser.parse_args()
    python = setup(options.python, ["dev", "cluster"] if options.command == "test" else [], options.lstm)
    if options.command == "setup":
        print(f"Ready. Try: {python.parent.relative_to(ROOT) / 'kineme'} --help")
    elif options.command == "demo":
        run(python, "-m", "tools.demo", *options.more or ["demo"])
    elif options.command == "test":
        run(python, "-m", "ruff", "check")
        run(python, "-m", "ruff", "format", "--check", "--quiet")
        run(python, "-m", "mypy")
        # The tests already fill the cores.
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        run(python, "-m", "pytest", "-n", "auto", "--maxprocesses", "4", "--dist", "loadfile", *options.more, **threads)
    elif options.command == "extension":
        run(python, "-m", "tools.extension", *options.more)
    elif options.command == "reference":
        run(python, "-m", "tools.reference")
    else:
        run(python, "-m", "tools.character")
        run(python, "-m", "tools.default_model")


if __name__ == "__main__":
    main()
