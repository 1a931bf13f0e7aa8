"""python -m tools.pictures: remake the rendered pictures in docs/images."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from kineme_backend.cli.terminal import reporting
from kineme_backend.motion import HeadMotion
from kineme_backend.rendering import ENGINES, RenderSettings, Take, render, render_gallery
from kineme_backend.synthesis.direction import Direction
from kineme_backend.synthesis.generation import generate

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def emotions() -> None:
    """Each emotion's default motion, with the default seed, as a loop."""
    names = ("anger", "joy", "neutral", "sadness")
    takes = [Take(generate(Direction(name, seconds=4, loop=True)).motion, name) for name in names]
    render(takes, IMAGES / "emotions.gif", RenderSettings((200, 200), fps=12.5, samples=16, labels=False))


def _frame(folder: Path, number: int) -> Image.Image:
    return Image.open(sorted(folder.iterdir())[number])


def gallery(scratch: Path) -> None:
    render_gallery(scratch / "gallery.png", RenderSettings((220, 220), fps=4, samples=16))
    _frame(scratch / "gallery", 5).save(IMAGES / "gallery.jpg", quality=88)


def engines(scratch: Path) -> None:
    pictures = []
    for engine in ENGINES:
        take = Take(HeadMotion.at_rate([(2, 14, -4)], 30), engine)
        render(take, scratch / f"{engine}.png", RenderSettings((320, 320), engine=engine))
        pictures.append(np.array(_frame(scratch / engine, 0)))
    Image.fromarray(np.hstack(pictures)).save(IMAGES / "engines.jpg", quality=92)


if __name__ == "__main__":
    with reporting(), TemporaryDirectory() as folder:
        emotions()
        gallery(Path(folder))
        engines(Path(folder))
