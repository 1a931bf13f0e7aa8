"""A motion on a character, written as a .blend, glTF, VRM or FBX file."""

from pathlib import Path

from ..cleaning import clean
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..core.files import PathLike
from ..core.options import FRAME_RATES, check_range, check_suffix
from ..formats.motions import BLENDER_SUFFIXES, read_for_character
from ..formats.options import ReadOptions
from ..gltf import CHARACTER_SUFFIXES
from ..motion import HeadMotion
from ..outputs.writing import forcing, refuse_overwrite
from ..parallel.blender_child import call_blender
from ..retarget.settings import LayerSettings, RigChoice
from ..retarget.timing import usual_rate

CHARACTER_OUTPUTS = tuple(dict.fromkeys((*BLENDER_SUFFIXES, *CHARACTER_SUFFIXES)))


def apply(
    motion: HeadMotion | PathLike,
    output: PathLike,
    settings: LayerSettings | None = None,
    *,
    rig: RigChoice | PathLike | None = None,
    clip: str | None = None,
    name: str | None = None,
    fps: float | None = None,
    reading: ReadOptions | None = None,
    force: bool = False,
) -> None:
    """Layer a motion over a rig's own animation, from its first frame, and write .blend, .glb, .gltf, .vrm or .fbx.

    `rig` is a file of one of those kinds, and by default the shipped character. `fps` is for a rig without a frame
    rate of its own; by default it is the motion's, if that is a usual one, and otherwise 30.

    A glTF or VRM rig that is written as one only gains a clip, called `name` or else Kineme. Its body plays the
    rig's `clip`, by default the first. `force` keeps no backup of another file at `output`.
    """
    choice = rig if isinstance(rig, RigChoice) else RigChoice(rig)
    suffix = check_suffix(output, CHARACTER_OUTPUTS, "a character")
    stays_gltf = {suffix, Path(choice.path or "").suffix.lower()} <= set(CHARACTER_SUFFIXES)
    if not stays_gltf:
        _check_blender_can(Path(output), choice, clip, name)
    if fps is not None:
        check_range("--fps", fps, *FRAME_RATES)
    refuse_overwrite(output, [choice.path, None if isinstance(motion, HeadMotion) else motion])
    motion = motion if isinstance(motion, HeadMotion) else read_for_character(motion, reading)
    motion.require_angles()
    motion = clean(motion)
    rate_hz = fps or usual_rate(motion.rate_hz)
    settings = settings or LayerSettings()
    with forcing(force):
        if stays_gltf:
            from ..gltf.patching import add_motion
            from .turns import Played, turns_of

            def turning(chest_amount: float, seconds: Array, weights: Array, look: Array | None) -> Array:
                return turns_of(Played(motion, settings.keys_eyes(motion), chest_amount), seconds, weights, look)

            add_motion(motion, Path(output), choice, settings, rate_hz, turning, clip=clip, name=name)
        else:
            call_blender("scene.rig_files:apply_to_file", motion, Path(output), choice, settings, rate_hz)


def _check_blender_can(output: Path, rig: RigChoice, clip: str | None, name: str | None) -> None:
    if output.suffix.lower() not in BLENDER_SUFFIXES:
        raise KinemeError(f"{output}: only a VRM can be written as one; give it as --rig, or write .glb")
    if Path(rig.path or "").suffix.lower() == ".vrm":
        raise KinemeError(f"{rig.path}: a VRM is written as {', '.join(CHARACTER_SUFFIXES)}; end the output with one")
    if clip is not None or name is not None:
        raise KinemeError(
            f"{rig.path or output}: {'--name' if clip is None else '--clip'} needs a glTF or VRM file both as --rig "
            "and as the output; leave it out, or export the rig as .glb first"
        )
