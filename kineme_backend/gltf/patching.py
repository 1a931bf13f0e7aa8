"""A head motion added to a glTF or VRM character as one more clip. All else in the file stays as it is."""

from pathlib import Path

from ..core.errors import KinemeError
from ..motion import HeadMotion
from ..outputs.writing import refuse_overwrite, whole_file
from ..progress import log
from ..retarget.settings import LayerSettings, RigChoice
from . import vrm
from .accessors import Accessors
from .animations import add_clip, remove_clip
from .armatures import loose_armatures, skinned_armatures
from .body import choose_body, choose_name
from .character import Character, find_character
from .clips import Channel, Record, read_clips
from .document import opened
from .names import not_found
from .nodes import Nodes
from .turning import Turning, find_timing, head_curves
from .writing import encode, named_files


def add_motion(
    motion: HeadMotion,
    output: Path,
    rig: RigChoice,
    settings: LayerSettings,
    rate_hz: float,
    turning: Turning,
    *,
    clip: str | None = None,
    name: str | None = None,
) -> None:
    """The glTF half of `kineme_backend.api.applying.apply`. `rate_hz` is for a body clip that has no frame rate."""
    with opened(Path(rig.path or "")) as document:
        if output.suffix.lower() == ".vrm" and not vrm.version(document):
            raise KinemeError("is no VRM, and a clip does not make it one; write .glb or .gltf")
        refuse_overwrite(output, [document.path, *named_files(document)])
        accessors, nodes = Accessors(document), Nodes(document)
        character, clips = _choose(nodes, accessors, rig), read_clips(accessors)
        name, replaced = choose_name(clips, name)
        body = choose_body(clips, character, clip, replaced)
        if clip is None and body.source and sum(not other.record for other in clips) > 1:
            log.info("the body plays the clip %r; --clip chooses another", body.source)

        timing = find_timing(motion, body.clip, settings.start_frame, body.clip.rate_hz or rate_hz)
        cycled = body.clip.cycled(timing.times[-1], timing.rate_hz)
        turned = head_curves(character, cycled, motion, timing, settings, turning)
        channels = [channel for channel in cycled.channels if channel.target not in turned]
        for (node, path), keys in turned.items():
            nodes.make_animatable(node)
            channels.append(Channel(accessors, {"target": {"node": node, "path": path}}, {}, keys))

        if replaced:
            remove_clip(document, replaced.index, channels)
        names = [*body.turned, *dict.fromkeys(nodes.unique_names[node] for node, _ in turned)]
        add_clip(document, name, channels, Record(body.source, names, timing.rate_hz))
        parts = encode(document, output)
    with whole_file(output) as scratch, scratch.open("wb") as file:
        file.writelines(parts)


def _choose(nodes: Nodes, accessors: Accessors, rig: RigChoice) -> Character:
    skinned, loose = skinned_armatures(nodes, accessors), loose_armatures(nodes, accessors)
    if rig.armature:
        known = [armature.name for armature in skinned or loose]
        skinned, loose = ([own for own in kind if own.name == rig.armature] for kind in (skinned, loose))
        if not (skinned or loose):
            raise not_found("armature", rig.armature, known)
    return find_character(skinned, loose, (rig.head, rig.chest), "--armature NAME")
