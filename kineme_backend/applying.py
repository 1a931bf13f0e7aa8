"""A motion on a character, written as a .blend, glTF or FBX file."""

from pathlib import Path
from typing import TYPE_CHECKING

from .blender_child import call_blender
from .cleaning import clean
from .errors import KinemeError
from .files import PathLike, refuse_overwrite
from .formats import BLENDER_SUFFIXES, read_motion
from .motion import HeadMotion
from .retarget.settings import LayerSettings, RigChoice
from .retarget.timing import usual_rate

if TYPE_CHECKING:
    from .formats.options import ReadOptions


def apply(
    motion: HeadMotion | PathLike,
    output: PathLike,
    settings: LayerSettings | None = None,
    *,
    rig: RigChoice | PathLike | None = None,
    fps: float | None = None,
    reading: "ReadOptions | None" = None,
) -> None:
    """Layer a motion over a rig's own animation, from the scene's first frame, and write .blend, .glb, .gltf or .fbx.

    `rig` is a file of one of those kinds, and by default the shipped character. `fps` is for a rig without a frame
    rate of its own; by default it is the motion's, if that is a usual one, and otherwise 30.
    """
    choice = rig if isinstance(rig, RigChoice) else RigChoice(rig)
    if Path(output).suffix.lower() not in BLENDER_SUFFIXES:
        raise KinemeError(f"{output}: a character is written as {', '.join(BLENDER_SUFFIXES)}; end the name with one")
    if fps is not None and not 1 <= fps <= 1000:
        raise KinemeError(f"the frame rate must be from 1 to 1000, not {fps}")
    refuse_overwrite(output, [choice.path, None if isinstance(motion, HeadMotion) else motion])
    motion = motion if isinstance(motion, HeadMotion) else read_motion(motion, reading)
    motion.require_angles()
    motion = clean(motion)
    rate_hz = fps or usual_rate(motion.rate_hz)
    call_blender("scene.rig_files:apply_to_file", motion, Path(output), choice, settings or LayerSettings(), rate_hz)
