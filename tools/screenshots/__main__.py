"""Install the extension into a fresh Blender on a virtual screen, and take the pictures of the animators' pages.

Needs Linux with xvfb-run and espeak-ng. Example: python -m tools.screenshots --blender blender --zip dist/kineme-*.zip
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kineme_backend import Direction, generate, write_motion

ROOT = Path(__file__).parents[2]
WIDTH, HEIGHT = 1400, 900
EMOTIONS = ("anger", "joy", "sadness")
LINE = "I looked everywhere for you. The station, the harbour, even the old school. And yes, here you are at last!"
DIALOGUE = {
    "woman_1": "Where have you been all night?",
    "man_1": "I missed the very last train.",
    "woman_2": "Again? Really?",
}


def speak(text: str, path: Path) -> None:
    subprocess.run(["espeak-ng", "-s", "140", "-w", path, text], check=True)


def write_line(folder: Path) -> None:
    speak(LINE, folder / "line.wav")


def write_dialogue(folder: Path) -> None:
    for name, text in DIALOGUE.items():
        speak(text, folder / f"{name}.wav")


def write_takes(folder: Path) -> None:
    """A take to import, and takes to train on."""
    write_motion(generate(Direction("joy", seconds=12, intensity=1.5, seed=3)).motion, folder / "take.bvh")
    for seed in range(30):
        emotion = EMOTIONS[seed % len(EMOTIONS)]
        write_motion(generate(Direction(emotion, seconds=20, seed=seed)).motion, folder / f"takes/{emotion}/{seed}.csv")


TOURS = {"tutorial": write_line, "panels": write_takes, "notes": lambda _folder: None, "conversation": write_dialogue}
"""The modules of this package that have a `tour`, and what writes the files that each one opens."""


def run_tour(name: str, blender: str, extension: Path, output: Path) -> int:
    """Returns Blender's exit status."""
    with TemporaryDirectory() as scratch:
        TOURS[name](Path(scratch))
        settings = os.environ | {"BLENDER_USER_RESOURCES": f"{scratch}/.blender"}
        install = ["--command", "extension", "install-file", "--repo", "user_default", "--enable", str(extension)]
        subprocess.run([blender, *install], env=settings, check=True)
        screen = [
            "xvfb-run",
            "--auto-servernum",
            "--server-args",
            f"-screen 0 {WIDTH}x{HEIGHT}x24 -nocursor -fbdir {scratch}",
        ]
        window = ["--enable-event-simulate", "--window-geometry", "0", "0", str(WIDTH), str(HEIGHT)]
        start = f"import sys; sys.path.append({str(ROOT / 'tools')!r}); from screenshots import {name}, window;"
        start += f"window.run({name}.tour, {scratch!r}, {str(output)!r})"
        command = [*screen, blender, *window, "--python-exit-code", "1", "--python-expr", start]
        return subprocess.run(command, env=settings, cwd=scratch, timeout=1800).returncode


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.screenshots", description=__doc__)
    parser.add_argument("--blender", default="blender", help="a Blender with a window")
    parser.add_argument("--zip", type=Path, required=True, help="the extension, built for that Blender")
    parser.add_argument("--only", choices=list(TOURS), help="one tour alone")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "docs/images", help="default: docs/images")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    for name in [options.only] if options.only else TOURS:
        if status := run_tour(name, options.blender, options.zip.resolve(), options.output.resolve()):
            sys.exit(status)


if __name__ == "__main__":
    main()
