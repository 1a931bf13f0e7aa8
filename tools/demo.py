"""python -m tools.demo FOLDER: two characters in conversation, as a video with sound and as a .blend.

The folder also gets the shot list, its notes and its sounds, to change and to give to `kineme batch`.
"""

import sys
from pathlib import Path

from kineme_backend.api.shot_list import run_shot_list
from kineme_backend.cli.terminal import reporting
from kineme_backend.core.errors import KinemeError
from kineme_backend.outputs.writing import whole_file

SCENE = Path(__file__).with_name("demo_scene")
VIDEO, BLEND = "demo.mp4", "demo.blend"


def write_shot_list(folder: Path, outputs: tuple[str, ...] = (VIDEO, BLEND), **columns: str) -> Path:
    """Copy the scene into a folder, with its rows once for each output and with further columns."""
    header, *rows = (SCENE / "shots.csv").read_text("utf-8").splitlines()
    lines = [",".join([header, *columns])]
    lines += [",".join([row.replace(VIDEO, output, 1), *columns.values()]) for output in outputs for row in rows]
    files = {file.name: file.read_bytes() for file in SCENE.iterdir()} | {"shots.csv": "\n".join([*lines, ""]).encode()}
    for name, content in files.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            with whole_file(folder / name) as scratch:
                scratch.write_bytes(content)
    return folder / "shots.csv"


if __name__ == "__main__":
    where = Path(sys.argv[1] if sys.argv[1:] else "demo")
    try:
        with reporting():
            run_shot_list(write_shot_list(where))
    except KinemeError as error:
        sys.exit(f"kineme: {error}")
    print(where / VIDEO, where / BLEND, sep="\n")
