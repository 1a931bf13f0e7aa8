"""Run the speed benchmarks, or the named ones: `python -m benchmarks [NAME...]`."""

import os
import platform
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("[a-z]*.py") if "\ndef main(" in path.read_text(encoding="utf-8"))

chosen = sys.argv[1:] or [name for name in NAMES if not name.endswith("_quality")]
if unknown := set(chosen) - set(NAMES):
    sys.exit(f"no benchmark is called {', '.join(unknown)}: choose among {', '.join(NAMES)}")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}", flush=True)
# A process each, so that none inherits another's imports, memory or Blender scene.
runs = [[sys.executable, "-c", f"from benchmarks.{name} import main; main()"] for name in chosen]
sys.exit(max(subprocess.call(command, cwd=FOLDER.parent) != 0 for command in runs))
