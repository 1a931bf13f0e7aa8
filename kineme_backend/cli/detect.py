"""`kineme detect`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument

from ..core.errors import KinemeError
from ..formats.options import ReadOptions
from ..movement.settings import AnnotationSettings
from ..parallel.pool import Pool
from .options import Format, Output


def command(
    files: Annotated[list[Path], Argument(help="Videos, motion or 2D tracks, or folders of them.")],
    output: Output,
    reading: ReadOptions,
    pool: Pool,
    settings: AnnotationSettings,
    format: Format = None,
) -> None:
    """Find nods, up-nods, shakes, turns and tilts, and write them as .csv, .eaf, .TextGrid, .anvil or .txt.

    Example: kineme detect clip.mp4 -o clip.eaf --review review.mp4
    """
    from ..formats.motions import MOTION_SUFFIXES
    from ..movement.annotation import annotate
    from ..outputs.writing import refuse_overwrites
    from ..parallel.jobs import Job, find_inputs, name_outputs, run_jobs

    inputs, add_to, review = find_inputs(files, MOTION_SUFFIXES), settings.add_to, settings.review
    if len(inputs) > 1 and (add_to or settings.video):
        raise KinemeError(f"--add-to and --video belong to one recording, and {len(inputs)} were given")
    stems = [path.stem for path in inputs]
    outputs = name_outputs(stems, output, format, add_to.suffix if add_to else "csv")
    reviews = name_outputs(stems, review, None, "mp4") if review else [None] * len(inputs)
    refuse_overwrites(filter(None, reviews), inputs)
    jobs = []
    for path, target, drawn in zip(inputs, outputs, reviews, strict=True):
        work = partial(annotate, path, target, replace(settings, review=drawn), reading)
        jobs.append(Job(str(path), work, (path, settings.model, settings.video), target))
    list(run_jobs(jobs, pool, "Detecting", quick=True))
