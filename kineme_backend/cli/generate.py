"""`kineme generate`."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..batch.pool import Pool
from ..errors import KinemeError
from ..synthesis.direction import DEFAULT_INTENSITY, GESTURES, MAX_INTENSITY, NEUTRAL, Direction, Gesture
from .options import Format, ModelFile, Output, with_pool

MAX_COUNT = 100_000


@with_pool
def command(
    output: Output,
    pool: Pool,
    emotion: Annotated[str, Option(help="An emotion, a synonym, or a blend such as joy:2+surprise:1.")] = NEUTRAL,
    seconds: Annotated[float | None, Option(help="[default: the sound's or the timeline's length, or 10]")] = None,
    intensity: Annotated[
        float, Option(help=f"0 is neutral, 1 is as recorded, and up to {MAX_INTENSITY:g} is more typical.")
    ] = DEFAULT_INTENSITY,
    seed: Annotated[int, Option(help="The same seed gives the same motion.")] = 0,
    fps: Annotated[float, Option(help="Frames a second.")] = 30.0,
    count: Annotated[int, Option(help="Clips to make, in the folder that -o names.")] = 1,
    loop: Annotated[bool, Option("--loop", help="The last frame leads into the first.")] = False,
    audio: Annotated[Path | None, Option(help="Dialogue to move with: a sound or video file.")] = None,
    listening: Annotated[bool, Option("--listening", help="Keep quieter, and nod as the phrases end.")] = False,
    timeline: Annotated[Path | None, Option(help="A span file whose labels are emotions or gestures.")] = None,
    transition: Annotated[float, Option(help="Seconds that a change of emotion takes.")] = 1.0,
    gesture: Annotated[
        list[str] | None,
        Option(metavar="KIND@TIME", help=f"Such as nod@2 or 'shake x3 size=1.5@4': {', '.join(GESTURES)}."),
    ] = None,
    amount: Annotated[str, Option(metavar="P,Y,R", help="Scales pitch, yaw and roll; one number scales all.")] = "1",
    tempo: Annotated[float, Option(help="2 is twice as fast.")] = 1.0,
    stillness: Annotated[float, Option(help="The share of the time for which the head is held.")] = 0.0,
    kinemes: Annotated[str | None, Option(metavar="N,N...", help="Perform these kinemes, by number.")] = None,
    redo: Annotated[Path | None, Option(help="A motion file to keep, apart from --range.")] = None,
    between: Annotated[str | None, Option("--range", metavar="START,END", help="The seconds to redo.")] = None,
    table: Annotated[Path | None, Option(help="Your own CSV of posture and energy per emotion.")] = None,
    model: ModelFile = None,
    format: Format = None,
) -> None:
    """Generate head motion by sampling an emotion's HMM and performing its kinemes.

    Example: kineme generate --emotion joy --seconds 10 -o joy.bvh
    """
    from ..batch.jobs import Job, name_outputs, run_jobs
    from ..model import load_model, model_path
    from ..synthesis.generation import generate
    from ..synthesis.writing import Redo, numbered, read_timeline, write_clip

    if not 1 <= count <= MAX_COUNT:
        raise KinemeError(f"--count must be from 1 to {MAX_COUNT}, not {count}")
    if (redo is None) != (between is None):
        raise KinemeError("--redo FILE and --range START,END go together")
    cues, gestures = read_timeline(timeline) if timeline else ((), ())
    amounts = _numbers("--amount", amount, (1, 3))
    direction = Direction(
        emotion=emotion,
        seconds=seconds,
        intensity=intensity,
        seed=seed,
        fps=fps,
        timeline=cues,
        transition_s=transition,
        amount=(amounts[0], amounts[len(amounts) // 2], amounts[-1]),
        tempo=tempo,
        stillness=stillness,
        loop=loop,
        audio=audio,
        listening=listening,
        gestures=(*gestures, *map(_gesture, gesture or ())),
        kinemes=tuple(_numbers("--kinemes", kinemes, kind=int)) if kinemes else (),
        table=table,
    )
    old = Redo(redo, *_numbers("--range", between, (2,))) if redo and between is not None else None
    clips = numbered(direction, count)
    if count > 1:
        # A mistake in the direction is one message, and not one for each clip.
        generate(replace(direction, seconds=0.1), load_model(model))
    inputs = (model_path(model), audio, timeline, redo, table)
    jobs = [
        Job(str(path), partial(write_clip, clip, model, path, old), inputs, path)
        for clip, path in zip(clips.values(), name_outputs(list(clips), output, format, "csv"), strict=True)
    ]
    for _ in run_jobs(jobs, pool, "Generating", quick=True):
        pass


def _numbers(option: str, text: str, counts: Container[int] = range(1, 2**31), kind: type = float) -> list[Any]:
    with suppress(ValueError):
        if len(numbers := [kind(part) for part in text.split(",")]) in counts:
            return numbers
    raise KinemeError(f"{option} takes numbers with commas between them, as --help shows, not {text!r}")


def _gesture(text: str) -> Gesture:
    label, _, time = text.partition("@")
    with suppress(ValueError):
        if gesture := Gesture.parse(label, float(time)):
            return gesture
    raise KinemeError(f"--gesture takes KIND@SECONDS, such as nod@2, not {text!r}; the kinds are {', '.join(GESTURES)}")
