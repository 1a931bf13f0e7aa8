"""`kineme apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..retarget.settings import LayerSettings, RigChoice
from .picture import with_rig
from .reading import with_reading

if TYPE_CHECKING:
    from ..formats.options import ReadOptions


@with_reading
@with_rig
def command(
    motion: Annotated[Path, Argument(help="Motion in any readable format.")],
    output: Annotated[Path, Option("--output", "-o", help="The .blend, .glb, .gltf, .vrm or .fbx file to write.")],
    reading: "ReadOptions",
    rig: RigChoice,
    clip: Annotated[
        str | None, Option(metavar="NAME", help="The glTF rig's clip that the body plays.  [default: its first]")
    ] = None,
    name: Annotated[str | None, Option(help="Of the clip that a glTF rig gains.  [default: Kineme]")] = None,
    neck_share: Annotated[float, Option(help="The neck's part of the rotation, 0 to 1.")] = LayerSettings.neck_share,
    tolerance: Annotated[float, Option(metavar="DEGREES", help="Use few Bezier keys, this near to the motion.")] = 0,
    eyes: Annotated[
        bool | None, Option(help="Let the eyes hold their gaze.  [default: the shipped character's]")
    ] = None,
    look_at: Annotated[str | None, Option(metavar="OBJECT", help="An object in the rig's file to face.")] = None,
    look_amount: Annotated[float, Option(help="How far the head turns to it, 0 to 1.")] = LayerSettings.look_amount,
    start_frame: Annotated[int | None, Option(min=0, help="Where it starts.  [default: the scene's first]")] = None,
    fps: Annotated[float | None, Option(help="For a rig with no frame rate.  [default: the motion's]")] = None,
) -> None:
    """Put a motion on a character, over the animation that it has.

    Scripts in the rig's file are never run, and the file itself is never changed. A glTF or VRM rig that is
    written as one gains a clip, and all else in it stays as it was.

    Example: kineme apply take.bvh --rig hero.fbx -o shot.blend
    """
    from ..applying import apply

    settings = LayerSettings(start_frame, neck_share, tolerance, eyes, look_at, look_amount)
    apply(motion, output, settings, rig=rig, clip=clip, name=name, fps=fps, reading=reading)
