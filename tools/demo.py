"""python -m tools.demo FOLDER: the character acting several emotions, as a labelled video and as a .blend."""

import sys
from pathlib import Path

from kineme_backend.api.applying import apply
from kineme_backend.api.generation import generate
from kineme_backend.api.rendering import Take, render
from kineme_backend.cli.terminal import reporting
from kineme_backend.core.errors import KinemeError
from kineme_backend.spans import Span
from kineme_backend.synthesis.direction import Cue, Direction

EMOTIONS = ("neutral", "joy", "sadness", "anger", "pride")


def make_demo(folder: Path, seconds_each: float = 5.0) -> tuple[Path, Path]:
    cues = tuple(Cue(n * seconds_each, (n + 1) * seconds_each, emotion) for n, emotion in enumerate(EMOTIONS))
    motion = generate(Direction(timeline=cues)).motion
    video, blend = folder / "demo.mp4", folder / "demo.blend"
    render(Take(motion, [Span(cue.start, cue.end, f"acting: {cue.emotion}") for cue in cues]), video)
    apply(motion, blend)
    return video, blend


if __name__ == "__main__":
    try:
        with reporting():
            written = make_demo(Path(sys.argv[1] if sys.argv[1:] else "demo"))
    except KinemeError as error:
        sys.exit(f"kineme: {error}")
    print(*written, sep="\n")
