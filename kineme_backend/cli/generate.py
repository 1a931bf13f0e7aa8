"""`kineme generate`."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from ..core.errors import KinemeError
from ..core.options import check_range
from ..parallel.pool import Pool
from ..synthesis.direction import GESTURES, Direction, Gesture, Sound
from .options import Format, Heard, ModelFile, Output

MAX_COUNT = 100_000


def command(
    output: Output,
    direction: Direction,
    pool: Pool,
    count: Annotated[int, Option(help="Clips to make, in the folder that -o names.")] = 1,
    timeline: Annotated[Path | None, Option(help="A span file whose labels are emotions, gestures or kinemes.")] = None,
    gesture: Annotated[
        list[str] | None,
        Option(metavar="KIND@TIME", help=f"Such as nod@2 or 'shake x3 size=1.5@4': {', '.join(GESTURES)}."),
    ] = None,
    heard: Heard = None,
    accent_notes: Annotated[
        Path | None, Option(help="Write the accents to this span file as hit notes, and leave them out of the take.")
    ] = None,
    redo: Annotated[Path | None, Option(help="A motion file to keep, apart from --range.")] = None,
    between: Annotated[str | None, Option("--range", metavar="START,END", help="The seconds to redo.")] = None,
    model: ModelFile = None,
    format: Format = None,
) -> None:
    """Generate head motion by sampling an emotion's HMM and performing its kinemes.

    Example: kineme generate --emotion joy --seconds 10 -o joy.bvh
    """
    from ..api.clips import Redo, numbered, with_timeline, write_accents, write_clip
    from ..api.generation import generate
    from ..model import load_model, model_path
    from ..parallel.jobs import Job, name_outputs, run_jobs

    check_range("--count", count, 1, MAX_COUNT, whole=True)
    if (redo is None) != (between is None):
        raise KinemeError("--redo FILE and --range START,END go together")
    if accent_notes and (count > 1 or redo or not direction.spoken):
        raise KinemeError("--accent-notes needs --audio, and does not go with --listening, --count or --redo")
    direction = replace(with_timeline(direction, timeline, model), heard=tuple(map(Sound, heard or ())))
    direction = replace(direction, gestures=(*direction.gestures, *map(_gesture, gesture or ())))
    old = Redo(redo, *_range(between)) if redo and between is not None else None
    clips = numbered(replace(direction, accents=0) if accent_notes else direction, count)
    if count > 1:
        # A mistake in the direction is one message, and not one for each clip.
        generate(replace(direction, seconds=0.1), load_model(model))
    inputs = (model_path(model), timeline, redo, *direction.files)
    jobs = [
        Job(str(path), partial(write_clip, clip, model, path, old), inputs, path)
        for clip, path in zip(clips.values(), name_outputs(list(clips), output, format, "csv"), strict=True)
    ]
    if accent_notes:
        write_accents(direction, model, accent_notes, jobs[0])
    for _ in run_jobs(jobs, pool, "Generating", quick=True):
        pass


def _range(text: str) -> tuple[float, float]:
    with suppress(ValueError):
        start, end = map(float, text.split(","))
        return start, end
    raise KinemeError(f"--range takes two numbers with a comma between them, such as 4,7, not {text!r}")


def _gesture(text: str) -> Gesture:
    label, _, time = text.partition("@")
    with suppress(ValueError):
        if gesture := Gesture.parse(label, float(time)):
            return gesture
    raise KinemeError(f"--gesture takes KIND@SECONDS, such as nod@2, not {text!r}; the kinds are {', '.join(GESTURES)}")
