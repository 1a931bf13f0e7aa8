"""`kineme apply`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..formats.options import ReadOptions
from ..retarget.settings import LayerSettings, RigChoice


def command(
    motion: Annotated[Path, Argument(help="Motion in any readable format.")],
    output: Annotated[Path, Option("--output", "-o", help="The .blend, .glb, .gltf, .vrm or .fbx file to write.")],
    reading: ReadOptions,
    rig: RigChoice,
    settings: LayerSettings,
    clip: Annotated[
        str | None, Option(metavar="NAME", help="The glTF rig's clip that the body plays.  [default: its first]")
    ] = None,
    name: Annotated[str | None, Option(help="Of the clip that a glTF rig gains.  [default: Kineme]")] = None,
    fps: Annotated[float | None, Option(help="For a rig with no frame rate.  [default: the motion's]")] = None,
) -> None:
    """Put a motion on a character, over the animation that it has.

    Scripts in the rig's file are never run, and the file itself is never changed. A glTF or VRM rig that is
    written as one gains a clip, and all else in it stays as it was.

    Example: kineme apply take.bvh --rig hero.fbx -o shot.blend
    """
    from ..api.applying import apply

    apply(motion, output, settings, rig=rig, clip=clip, name=name, fps=fps, reading=reading)
