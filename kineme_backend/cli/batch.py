"""`kineme batch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..parallel.pool import Pool


def command(shots: Annotated[Path, Argument(help="A CSV with one shot a row.")], pool: Pool) -> None:
    """Make every shot of a shot list, skipping those that are done.

    Each row has an output (motion, a character file or video), and either a motion or a direction. The further
    columns are named as the options of generate and render are. Paths are relative to the list.

    Example: kineme batch shots.csv --workers 4
    """
    from ..api.shot_list import run_shot_list

    run_shot_list(shots, pool)
