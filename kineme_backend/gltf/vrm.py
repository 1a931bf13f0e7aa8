"""What a VRM avatar, or a VRM animation, says about its own skeleton and face."""

import numpy as np

from ..core.arrays import Array
from .document import Document

VERSION_0 = "VRM"
EXTENSIONS = ("VRMC_vrm", "VRMC_vrm_animation", VERSION_0)


def version(document: Document) -> str | None:
    """The name of its extension; None for a file that is no VRM."""
    return next((name for name in EXTENSIONS if name in document.json.get("extensions", {})), None)


def humanoid(document: Document) -> dict[str, int]:
    """The node of each bone, such as `head` and `leftEye`."""
    name = version(document)
    bones = document.json["extensions"][name].get("humanoid", {}).get("humanBones", {}) if name else {}
    pairs = bones.items() if isinstance(bones, dict) else ((bone.get("bone"), bone) for bone in bones)
    # Version 0 lists the bones that a model lacks too, with the node -1.
    return {role: bone["node"] for role, bone in pairs if bone and bone.get("node", -1) >= 0}


def blink_binds(document: Document) -> list[tuple[int, int, float]]:
    """The node, the shape and the weight of each part of its expression `blink`."""
    name = version(document)
    avatar = document.json["extensions"][name] if name else {}
    if name != VERSION_0:
        binds = avatar.get("expressions", {}).get("preset", {}).get("blink", {}).get("morphTargetBinds", ())
        return [(bind["node"], bind["index"], float(bind["weight"])) for bind in binds]
    groups = avatar.get("blendShapeMaster", {}).get("blendShapeGroups", ())
    binds = [bind for group in groups if group.get("presetName") == "blink" for bind in group.get("binds", ())]
    # Version 0 names meshes where version 1 names nodes, and counts in percent.
    return [
        (node, bind["index"], bind["weight"] / 100)
        for bind in binds
        for node, entry in enumerate(document.all("nodes"))
        if entry.get("mesh") == bind["mesh"]
    ]


def world_axes(document: Document) -> Array:
    """(3, 3) whose columns are a character's left, up and forward: glTF faces +Z, but VRM 0 faces -Z."""
    return np.diag([-1.0, 1, -1]) if version(document) == VERSION_0 else np.eye(3)
