"""Build the zip, install it where there is bpy and nothing else, and use it as an animator would.

Run it with the Python to check: `python -m tests.extension.check_installed [ZIP]`.
"""

import os
import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.extension import build_zip, choose_targets
from tools.extension_wheels import ROOT, backend_wheel


def bare_python():
    """It is kept between runs, as bpy is large."""
    folder = ROOT / "build" / f"only-bpy-{version('bpy')}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    subprocess.run([python, "-m", "pip", "install", "--quiet", f"bpy=={version('bpy')}"], check=True)
    return python


def main():
    with TemporaryDirectory() as name:
        scratch = Path(name)
        ((platform, python),) = choose_targets(None, None, every=False)
        archive = Path(sys.argv[1]) if sys.argv[1:] else build_zip(platform, python, backend_wheel(scratch), scratch)
        # With no index to ask and an empty cache, anything that the zip lacks is an error.
        isolated = {"BLENDER_USER_RESOURCES": str(scratch / "blender"), "XDG_CACHE_HOME": name, "PIP_NO_INDEX": "1"}
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("PYTHON", "KINEME"))}
        session = [
            bare_python(),
            "-P",
            Path(__file__).with_name("session.py"),
            archive.resolve(),
            ROOT.parent / "shared",
        ]
        sys.exit(subprocess.run(session, cwd=scratch, env=environment | isolated).returncode)


if __name__ == "__main__":
    main()
