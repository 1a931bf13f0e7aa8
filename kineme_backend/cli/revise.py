"""`kineme revise`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..core.options import options_of
from ..formats.options import ReadOptions
from ..synthesis.direction import Direction, Sound
from .options import Flags, Heard, ModelFile

FOR_REDO = ("emotion", "intensity", "seed", "audio", "listening", "table", "accents")
FLAGS = Flags([option for option in options_of(Direction) if option.field in FOR_REDO], Direction)


def command(
    motion: Annotated[Path, Argument(help="Motion in any readable format, generated or recorded.")],
    notes: Annotated[Path, Option(help="A span file whose labels are notes, in the order in which they apply.")],
    output: Annotated[Path, Option("--output", "-o", help="The file to write.")],
    direction: Annotated[Direction, FLAGS],
    reading: ReadOptions,
    heard: Heard = None,
    timeline: Annotated[Path | None, Option(help="The take's emotions and gestures, for redo notes.")] = None,
    loop: Annotated[bool, Option("--loop", help="The take is a loop, and must stay seamless.")] = False,
    model: ModelFile = None,
) -> None:
    """Change a take where the notes say, and leave the rest as it is.

    A note is a span with a label such as scale 0.5, hold, pose 10 -25 0, hit, nod x2, kineme 3 or redo anger seed=3.
    The options from --emotion to --accents, and --heard, direct only what redo notes generate.

    Example: kineme revise take.bvh --notes notes.csv -o revised.bvh
    """
    from ..api.clips import with_timeline
    from ..api.revision import revise
    from ..formats.motions import read_motion, write_motion
    from ..model import model_path
    from ..outputs.writing import refuse_overwrite

    direction = replace(with_timeline(direction, timeline, model), loop=loop, heard=tuple(map(Sound, heard or ())))
    refuse_overwrite(output, [motion, notes, timeline, model_path(model), *direction.files])
    write_motion(revise(read_motion(motion, reading), notes, direction, model), output)
