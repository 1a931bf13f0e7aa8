"""What would keep a layer from being keyed, seen or removed."""

from typing import Any

from kineme_backend.core.errors import KinemeError

from . import stack
from .armature import held_by, neck_chain
from .strip import find_layer, newer_layer


def protection(armature: Any) -> str | None:
    """Why the layer may be neither replaced nor removed."""
    layer = find_layer(armature)
    ours = [layer.track, *(track for track, _ in stack.marked(armature, stack.HELD))] if layer else []
    if locked := [track for track in ours if track.lock]:
        return f"the NLA track {locked[0].name!r} of {armature.name} is locked; unlock it first"
    return newer_layer(armature)


def obstacle(armature: Any) -> str | None:
    """Why a layer could not be keyed on this armature now, or would not show."""
    data, layer = armature.animation_data, find_layer(armature)
    if armature.library:
        return f"{armature.name} is linked from another file; make a library override of it"
    if reason := protection(armature):
        return reason
    if armature.mode == "EDIT":
        return f"{armature.name} is in Edit Mode; leave that first"
    tracks = [track for track in (data.nla_tracks if data else ()) if not (layer and track == layer.track)]
    if solo := [track for track in tracks if track.is_solo]:
        return f"the NLA track {solo[0].name!r} of {armature.name} plays solo; turn its star off"
    if data and not data.use_nla and any(track.strips and not track.mute for track in tracks):
        return f"the NLA of {armature.name} is turned off; turn it on, or mute its tracks"
    try:
        chain = neck_chain(armature)
    except KinemeError as error:
        return str(error)
    head = armature.pose.bones[chain.head]
    if (
        "DEF-spine" in armature.pose.bones
        and chain.family == "Rigify"
        and not any(b.constraints for b in armature.pose.bones)
    ):
        return f"{armature.name} is an exported Rigify rig, whose controls move nothing; use its .blend"
    if holder := held_by(head):
        return f"the bone {head.name!r} of {armature.name} is held by {holder}; turn that off, or choose another head"
    return None
