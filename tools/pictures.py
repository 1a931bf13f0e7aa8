"""python -m tools.pictures [NAME...]: remake the rendered pictures in docs/images, or only the named sets."""

import csv
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from kineme_backend import evaluate, read_corpus
from kineme_backend.api.generation import generate
from kineme_backend.api.render_settings import ENGINES, RenderSettings
from kineme_backend.api.rendering import Take, render, render_gallery
from kineme_backend.api.shot_list import run_shot_list
from kineme_backend.cli.terminal import reporting
from kineme_backend.core.shipped import CHARACTER_FILES
from kineme_backend.evaluation import plots
from kineme_backend.evaluation.states import States, states_over_time
from kineme_backend.kinemes.discovery import fit_codebook
from kineme_backend.kinemes.settings import CodebookSettings
from kineme_backend.motion import EXPRESSION_SHAPES, HeadMotion
from kineme_backend.spans import Span, span_at
from kineme_backend.synthesis.direction import Direction, Sound
from kineme_backend.synthesis.speech import hear

from .default_model import CORPORA
from .demo import write_shot_list

IMAGES = Path(__file__).parents[1] / "docs" / "images"
TUTORIAL = IMAGES.parent / "tutorial-researcher.md"
FOUR = ("anger", "joy", "neutral", "sadness")
GIF_SIZE, GIF_FPS, GIF_LETTERS, GIF_COLOURS, GIF_TOLERANCE = (480, 270), 12.5, 14, 127, 7


def emotions(_scratch: Path) -> None:
    """Each emotion's default motion, with the default seed, as a loop."""
    takes = [Take(generate(Direction(name, seconds=4, loop=True)).motion, name) for name in FOUR]
    render(takes, IMAGES / "emotions.gif", RenderSettings((200, 200), fps=12.5, samples=16, labels=False), force=True)


def conversation(scratch: Path) -> None:
    """The demo, with subtitles in place of its sound."""
    size = "x".join(map(str, GIF_SIZE))
    run_shot_list(write_shot_list(scratch, ("demo.png",), size=size, fps=str(GIF_FPS), samples="9", labels="no"))
    starts, texts = (
        {row["audio"]: row[column] for row in csv.DictReader((scratch / name).read_text("utf-8").splitlines())}
        for name, column in (("shots.csv", "audio_start"), ("lines.csv", "text"))
    )
    lines = [
        Span(float(at), hear([Sound(scratch / name, float(at))]).end_s, texts[name]) for name, at in starts.items()
    ]
    font, frames = ImageFont.load_default(GIF_LETTERS), []
    for number, file in enumerate(sorted((scratch / "demo").iterdir())):
        frames.append(Image.open(file).convert("RGB"))
        if line := span_at(lines, number / GIF_FPS):
            draw, place = ImageDraw.Draw(frames[-1]), (GIF_SIZE[0] // 2, round(0.95 * GIF_SIZE[1]))
            left, _, right, _ = draw.textbbox(place, line.label, font, "ms")
            draw.rectangle((left - 6, place[1] - GIF_LETTERS - 1, right + 6, place[1] + 6), (24, 30, 38))
            draw.text(place, line.label, "white", font, "ms")
    _save_gif(frames, IMAGES / "conversation.gif")


def _save_gif(frames: list[Image.Image], path: Path) -> None:
    """With one palette, and with a pixel left as it is until it has clearly changed, which makes the file small."""
    palette = Image.fromarray(np.vstack([np.array(frame) for frame in frames[::8]])).quantize(
        GIF_COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1
    )
    shown, kept = np.array(frames[0], int), []
    for frame in (np.array(frame, int) for frame in frames):
        shown = np.where(abs(frame - shown).max(axis=-1, keepdims=True) > GIF_TOLERANCE, frame, shown)
        kept.append(Image.fromarray(shown.astype(np.uint8)).quantize(palette=palette, dither=Image.Dither.NONE))
    kept[0].save(path, save_all=True, append_images=kept[1:], duration=1000 / GIF_FPS, loop=0, optimize=True)


def characters(scratch: Path) -> None:
    pictures = []
    for name in CHARACTER_FILES:
        for yaw, blink, face in (
            (0, 0, {}),
            (20, 0, {"jawOpen": 0.3, "mouthSmile": 0.5}),
            (-15, 1, {"browInnerUp": 0.6}),
        ):
            expression = np.array([[face.get(shape, 0) for shape in EXPRESSION_SHAPES]])
            motion = replace(HeadMotion.at_rate([(0, yaw, 0)], 30), blink=np.array([blink]), expression=expression)
            render(motion, scratch / "face.png", RenderSettings((220, 250), samples=16, labels=False), rig=name)
            pictures.append(np.array(_frame(scratch / "face", 0)))
    Image.fromarray(np.hstack(pictures)).save(IMAGES / "characters.jpg", quality=90)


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


def _follow(page: Path, folder: Path) -> None:
    """Save a page's tables and run its `kineme` commands, the slow ones too, so that the pictures show that run."""
    text = page.read_text("utf-8")
    for name, table in re.findall(r"^```csv (\S+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        (folder / name).write_text(table, "utf-8")
    for arguments in re.findall(r"^(?:\$ )?kineme (.*)", text, re.MULTILINE):
        print("$ kineme", arguments, flush=True)
        subprocess.run([sys.executable, "-m", "kineme_backend", *shlex.split(arguments)], cwd=folder, check=True)


def _pixels(figure: Figure) -> NDArray[np.uint8]:
    png = BytesIO()
    figure.set_layout_engine("constrained", w_pad=0.15, h_pad=0.1)
    figure.savefig(png, dpi=90)
    return np.array(Image.open(png))


def _save_plot(picture: Image.Image, name: str) -> None:
    """A plot has few colours, so a palette makes its file much smaller."""
    picture.convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(IMAGES / name, optimize=True)


def tutorial(scratch: Path) -> None:
    """The researcher's tutorial. Its commands print the output that the page quotes."""
    _follow(TUTORIAL, scratch)
    _save_plot(Image.open(scratch / "interview.png"), "tutorial-track.png")

    with av.open(scratch / "review.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    at_rest, in_the_nod, in_the_shake = frames[75], frames[33], frames[128]
    review = Image.fromarray(np.hstack([at_rest, in_the_nod, in_the_shake]))
    review.thumbnail((960, 960))
    review.save(IMAGES / "tutorial-review.jpg", quality=85)

    result = evaluate(read_corpus(scratch / "manifest.csv"))
    confusion = plots.confusion(np.array(result.scores.confusion), result.chosen.emotions)
    calibration = plots.calibration(result.chosen.labels, result.probabilities)
    _save_plot(Image.fromarray(np.hstack([_pixels(confusion), _pixels(calibration)])), "tutorial-report.png")


def report(_scratch: Path) -> None:
    """Two figures of the HTML report on four of MPI's emotions."""
    clips = [clip for clip in read_corpus(CORPORA / "mpi") if clip.emotion in FOUR]
    codebook = fit_codebook([clip.motion for clip in clips], CodebookSettings())
    _save_plot(Image.fromarray(_pixels(plots.waveforms(codebook))), "kineme-report.png")
    _save_plot(Image.fromarray(_pixels(states_over_time(States.fit(clips, codebook, None)))), "states.png")


PICTURES = {
    "conversation": conversation,
    "characters": characters,
    "emotions": emotions,
    "gallery": gallery,
    "engines": engines,
    "tutorial": tutorial,
    "report": report,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        with reporting(), TemporaryDirectory() as folder:
            PICTURES[name](Path(folder))
