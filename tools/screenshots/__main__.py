"""Install the extension into a fresh Blender on a virtual screen, and take the pictures in docs/animators.md.

Needs Linux with xvfb-run. Example: python -m tools.screenshots --blender blender --zip dist/kineme-*.zip
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kineme_backend.formats import write_motion
from kineme_backend.synthesis.direction import Direction
from kineme_backend.synthesis.generation import generate

ROOT = Path(__file__).parents[2]
WIDTH, HEIGHT = 1400, 900
EMOTIONS = ("anger", "joy", "sadness")


def write_inputs(folder: Path) -> None:
    """A take to import, and takes to train on."""
    write_motion(generate(Direction("joy", seconds=12, intensity=1.5, seed=3)).motion, folder / "take.bvh")
    for seed in range(30):
        emotion = EMOTIONS[seed % len(EMOTIONS)]
        write_motion(generate(Direction(emotion, seconds=20, seed=seed)).motion, folder / f"takes/{emotion}/{seed}.csv")


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.screenshots", description=__doc__)
    parser.add_argument("--blender", default="blender", help="a Blender with a window")
    parser.add_argument("--zip", type=Path, required=True, help="the extension, built for that Blender")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs/images", help="default: docs/images")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as scratch:
        write_inputs(Path(scratch))
        settings = os.environ | {"BLENDER_USER_RESOURCES": f"{scratch}/user"}
        install = [
            "--command",
            "extension",
            "install-file",
            "--repo",
            "user_default",
            "--enable",
            options.zip.resolve(),
        ]
        subprocess.run([options.blender, *install], env=settings, check=True)
        screen = [
            "xvfb-run",
            "--auto-servernum",
            "--server-args",
            f"-screen 0 {WIDTH}x{HEIGHT}x24 -nocursor -fbdir {scratch}",
        ]
        window = ["--enable-event-simulate", "--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
        folders = [scratch, str(options.output.resolve())]
        start = f"import sys; sys.path.append({str(ROOT / 'tools')!r}); from screenshots import tour, window;"
        start += f"window.run(tour.tour, *{folders!r})"
        command = [*screen, options.blender, *window, "--python-exit-code", "1", "--python-expr", start]
        sys.exit(subprocess.run(command, env=settings, cwd=scratch, timeout=1800).returncode)


if __name__ == "__main__":
    main()
