"""`kineme render`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..api.render_settings import RenderSettings
from ..formats.options import ReadOptions
from ..parallel.pool import Pool
from ..retarget.settings import RigChoice
from .options import Format, ModelFile, Output


def command(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Motion in any format, or folders of it.")],
    output: Output,
    settings: RenderSettings,
    reading: ReadOptions,
    pool: Pool,
    rig: RigChoice,
    audio: Annotated[Path | None, Option(help="A sound, or a video's, to start with the first frame.")] = None,
    side_by_side: Annotated[bool, Option("--side-by-side", help="One video of all the files, not one each.")] = False,
    format: Format = None,
    model: ModelFile = None,
) -> None:
    """Render head motion on a character, with labels, to .mp4, .gif or .png frames.

    It needs no display or GPU. For NAME.png the frames go into the folder NAME.

    Example: kineme render take.bvh --audio speech.wav -o take.mp4
    """
    from ..api.rendering import render
    from ..formats.motions import MOTION_SUFFIXES
    from ..media.writer import written_path
    from ..parallel.jobs import Job, find_inputs, name_outputs, run_jobs

    found = find_inputs(files, MOTION_SUFFIXES)
    groups = [found] if side_by_side else [[file] for file in found]
    stems = ["side-by-side"] if side_by_side else [file.stem for file in found]
    jobs = [
        Job(
            str(group[0]),
            partial(render, group, path, settings, rig=rig, audio=audio, model=model, reading=reading),
            (*group, rig.file, audio, model),
            written_path(path),
        )
        for group, path in zip(groups, name_outputs(stems, output, format, "mp4"), strict=True)
    ]
    list(run_jobs(jobs, pool, "Rendering takes"))
