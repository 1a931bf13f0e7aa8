"""`kineme track`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.options import check_suffix
from ..media import VIDEO_SUFFIXES
from ..parallel.pool import Pool
from .options import Format, Output


def command(
    videos: Annotated[list[Path], Argument(help="Videos, or folders of them.")],
    output: Output,
    pool: Pool,
    face: Annotated[int | None, Option(help="Which face, from 1.  [default: the one seen longest]")] = None,
    smooth: Annotated[bool, Option("--smooth", help="Remove the tracker's jitter, and keep the nods.")] = False,
    face_models: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where the face models are.  [default: fetched once through pip]")
    ] = None,
    format: Format = None,
) -> None:
    """Follow a face through a video, and write its pose against the camera at each frame's own time.

    A .csv file also holds the place in the picture and the confidence. A lost face is a gap.

    Example: kineme track clip.mp4 -o clip.csv
    """
    from ..formats.motions import WRITTEN_SUFFIXES
    from ..parallel.jobs import Job, find_inputs, name_outputs, run_jobs

    inputs = find_inputs(videos, VIDEO_SUFFIXES)
    outputs = name_outputs([path.stem for path in inputs], output, format, "csv")
    check_suffix(outputs[0], WRITTEN_SUFFIXES, "a track")
    jobs = [
        Job(str(path), partial(_track, path, target, face, face_models, smooth), (path,), target)
        for path, target in zip(inputs, outputs, strict=True)
    ]
    list(run_jobs(jobs, pool, "Tracking videos"))


def _track(video: Path, output: Path, face: int | None, face_models: Path | None, smooth: bool) -> None:
    from ..formats.motions import write_motion
    from ..tracking.jitter import remove_jitter
    from ..tracking.poses import track

    motion = track(video, face, face_models)
    write_motion(remove_jitter(motion) if smooth else motion, output)
