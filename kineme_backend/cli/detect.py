"""`kineme detect`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..batch.jobs import Job, find_inputs, name_outputs, run_jobs
from ..batch.pool import Pool
from ..errors import KinemeError
from .options import Format, Output, with_pool
from .reading import with_reading

if TYPE_CHECKING:
    from ..formats.options import ReadOptions


@with_pool
@with_reading
def command(
    files: Annotated[list[Path], Argument(help="Videos, motion or 2D tracks, or folders of them.")],
    output: Output,
    reading: "ReadOptions",
    pool: Pool,
    model: Annotated[Path | None, Option(help="Made by train-detector.  [default: the untrained detector]")] = None,
    tier: Annotated[str, Option(help="The name of the tier to write.")] = "head-movements",
    kinematics: Annotated[bool, Option("--kinematics", help="Add tiers of velocity, acceleration and jerk.")] = False,
    add_to: Annotated[Path | None, Option(help="An annotation file whose tiers the output also holds.")] = None,
    video: Annotated[Path | None, Option(help="A track's footage, to link and to review.")] = None,
    review: Annotated[
        Path | None, Option(help="Draw the pose, jerk and labels into this video; for several, their folder.")
    ] = None,
    format: Format = None,
) -> None:
    """Find nods, up-nods, shakes, turns and tilts, and write them as .csv, .eaf, .TextGrid or .anvil.

    Example: kineme detect clip.mp4 -o clip.eaf --review review.mp4
    """
    from ..files import refuse_overwrites
    from ..formats import MOTION_SUFFIXES
    from ..movement.annotation import AnnotationSettings, annotate

    inputs = find_inputs(files, MOTION_SUFFIXES)
    if len(inputs) > 1 and (add_to or video):
        raise KinemeError(f"--add-to and --video belong to one recording, and {len(inputs)} were given")
    stems = [path.stem for path in inputs]
    outputs = name_outputs(stems, output, format, add_to.suffix if add_to else "csv")
    reviews = name_outputs(stems, review, None, "mp4") if review else [None] * len(inputs)
    refuse_overwrites(filter(None, reviews), inputs)
    jobs = []
    for path, target, drawn in zip(inputs, outputs, reviews, strict=True):
        settings = AnnotationSettings(model, tier, kinematics, add_to, video, drawn)
        jobs.append(Job(str(path), partial(annotate, path, target, settings, reading), (path, model, video), target))
    list(run_jobs(jobs, pool, "Detecting", quick=True))
