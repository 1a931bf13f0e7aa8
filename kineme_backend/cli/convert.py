"""`kineme convert`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument

from ..formats.options import ReadOptions
from ..parallel.pool import Pool
from .options import Format, Output


def command(
    files: Annotated[list[Path], Argument(help="Motion in any readable format, or folders of it.")],
    output: Output,
    reading: ReadOptions,
    pool: Pool,
    format: Format = None,
) -> None:
    """Write a take as .csv, .bvh, .glb, .gltf, .fbx or .blend.

    It keeps the file's own samples and times, from 0, and neither centres, fills nor smooths them.

    Example: kineme convert take.bvh -o take.csv
    """
    from ..formats.motions import MOTION_SUFFIXES, convert
    from ..parallel.jobs import Job, find_inputs, name_outputs, run_jobs

    inputs = find_inputs(files, MOTION_SUFFIXES)
    outputs = name_outputs([path.stem for path in inputs], output, format, "csv")
    pairs = zip(inputs, outputs, strict=True)
    jobs = [Job(str(path), partial(convert, path, target, reading), (path,), target) for path, target in pairs]
    list(run_jobs(jobs, pool, "Converting", quick=True))
