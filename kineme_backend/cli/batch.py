"""`kineme batch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..batch.pool import Pool
from .options import with_pool


@with_pool
def command(shots: Annotated[Path, Argument(help="A CSV with one shot a row.")], pool: Pool) -> None:
    """Make every shot of a shot list, skipping those that are done.

    Each row has an output (motion, a character file or video), and either a motion or a direction: emotion, seconds,
    intensity, seed, tempo, stillness, loop, listening, timeline. Further columns are neutral, audio, rig, armature,
    head, chest, model, size, fps, engine, samples and labels. Paths are relative to the list.

    Example: kineme batch shots.csv --workers 4
    """
    from ..batch.shot_list import run_shot_list

    run_shot_list(shots, pool)
