"""An armature's neck: which bones form it, how they rest, and what would keep our keys from showing."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any

import bpy
import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.retarget.axes import body_axes
from kineme_backend.retarget.chain import HELPER, Chain, find_chain
from kineme_backend.retarget.channels import property_name
from kineme_backend.retarget.pose import Joint
from kineme_backend.retarget.skeleton import Skeleton, words
from kineme_backend.retarget.spine import find_spine

OVERRIDE, FACE = "kineme_chain", "kineme_face"
"""Custom properties with the bones and shapes that the user chose."""
BLENDER_AXES = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
"""Its columns are the left, up and forward of a character that faces -Y with Z up."""
COPYING = ("COPY_ROTATION", "COPY_TRANSFORMS")
AIMING = ("TRACK_TO", "DAMPED_TRACK")


def chosen(armature: Any, key: str) -> dict[str, str]:
    """What the user chose under `OVERRIDE` or `FACE`."""
    # A library override loses its new custom properties when the file is closed, so the layer's action has a copy.
    tracks = armature.animation_data.nla_tracks if armature.override_library and armature.animation_data else ()
    holders = [armature, *(strip.action for track in tracks for strip in track.strips if strip.action)]
    return next((dict(holder[key]) for holder in holders if key in holder), {})


def chain_override(armature: Any) -> tuple[str, str]:
    """The head and the chest that the user chose; empty where they are found automatically."""
    names = chosen(armature, OVERRIDE)
    return names.get("head", ""), names.get("chest", "")


def set_chain(armature: Any, head: str | None = None, chest: str | None = None) -> None:
    """Correct the neck chain, for good. With no names, it is found automatically again."""
    if head or chest:
        _chain(armature, _skeleton(armature), head, chest)
    armature[OVERRIDE] = {"head": head or "", "chest": chest or ""}


def copy_chain(armature: Any, action: Any) -> None:
    for key in OVERRIDE, FACE:
        action[key] = chosen(armature, key)


def neck_chain(armature: Any) -> Chain:
    """The bones to key. Where the head only copies another bone, that one is its control."""
    skeleton = _skeleton(armature)
    ends = chain_override(armature)
    if gone := [name for name in ends if name and name not in skeleton.names]:
        raise KinemeError(f"{armature.name}: its chosen bone {gone[0]!r} is gone; correct the neck chain (--head)")
    chain = _chain(armature, skeleton, *ends)
    for _ in range(4):
        holder = holder_of(armature.pose.bones[chain.head])
        if not (holder and holder.type in COPYING and holder.target == armature and holder.subtarget in skeleton.names):
            break
        chain = replace(_chain(armature, skeleton, holder.subtarget, ""), eyes=chain.eyes)
    return chain


def find_armature(armatures: list[Any], option: str) -> Any:
    """The one character among these. `option` is how a user chooses where there are several."""
    # A generated rig's template stays in its file, as do the armatures of props.
    skinned = {getattr(modifier, "object", None) for item in bpy.data.objects for modifier in item.modifiers}
    for suits in _has_neck, skinned.__contains__:
        armatures = list(filter(suits, armatures)) or armatures
    if len(armatures) > 1:
        names = ", ".join(repr(item.name) for item in armatures)
        raise KinemeError(f"has several characters, {names}; choose one with {option}")
    if not armatures:
        raise KinemeError("has no armature")
    return armatures[0]


def _has_neck(armature: Any) -> bool:
    try:
        return bool(neck_chain(armature))
    except KinemeError:
        return False


def _skeleton(armature: Any) -> Skeleton:
    bones = armature.data.bones
    heads = np.empty(3 * len(bones), np.float32)
    bones.foreach_get("head_local", heads)
    parents = tuple(bone.parent and bone.parent.name for bone in bones)
    return _cached_skeleton(tuple(bones.keys()), parents, heads.tobytes())


# The panel asks for the chain at every redraw, and a crowd has one skeleton many times.
@lru_cache(8)
def _cached_skeleton(names: tuple[str, ...], parents: tuple[str, ...], heads: bytes) -> Skeleton:
    index = {bone: number for number, bone in enumerate(names)}
    positions = np.frombuffer(heads, np.float32).reshape(-1, 3).astype(float)
    return Skeleton(names, tuple(index.get(parent, -1) for parent in parents), positions)


_found_chain, _spine = lru_cache(16)(find_chain), lru_cache(16)(find_spine)


def _chain(armature: Any, skeleton: Skeleton, head: str | None, chest: str | None) -> Chain:
    try:
        return _found_chain(skeleton, head, chest)
    except KinemeError:
        # Again, for a message with its name.
        return find_chain(replace(skeleton, name=armature.name), head, chest)


def constraints_of(bone: Any) -> list[Any]:
    return [constraint for constraint in bone.constraints if constraint.enabled and constraint.is_valid]


def holder_of(bone: Any) -> Any:
    """The constraint, if any, that sets a bone's rotation whatever its keys say."""
    for constraint in constraints_of(bone):
        whole = all(getattr(constraint, name, True) for name in ("use_x", "use_y", "use_z"))
        copies = constraint.type in COPYING and constraint.mix_mode == "REPLACE" and whole
        if constraint.influence > 0.999 and (copies or constraint.type in AIMING):
            return constraint
    return None


def rotation_path(bone: Any) -> str:
    return str(bone.path_from_id(property_name(bone.rotation_mode)))


def is_driven(armature: Any, path: str) -> bool:
    data = armature.animation_data
    return bool(data) and any(driver.data_path == path and not driver.mute for driver in data.drivers)


def held_by(bone: Any) -> str | None:
    """What would hide keys on this bone."""
    if holder := holder_of(bone):
        return f"the constraint {holder.name!r}"
    return "a driver" if is_driven(bone.id_data, rotation_path(bone)) else None


@dataclass(frozen=True, eq=False)
class Neck:
    """
    axes: (3, 3) whose columns are the subject's left, up and forward in the armature's space.
    chest: the bone that the head is measured against, if there is one.
    joints: from the neck's base to the head.
    spine: those from the waist to the chest that are free to turn.
    plain: whether these joints' own rotations are all that lies between the chest and the head.
    """

    axes: Array
    chest: Joint | None
    joints: tuple[Joint, ...]
    spine: tuple[Joint, ...]
    plain: bool

    @property
    def head(self) -> Joint:
        return self.joints[-1]

    def turned(self, joint: Joint, matrices: Array) -> Array:
        """(n, 4): how far a bone with these (n, 4, 4) pose matrices is from its rest, in the subject's axes."""
        return quat.product(quat.from_matrix(self.axes.T @ matrices[:, :3, :3]), quat.inverse(joint.rest))

    @property
    def ends(self) -> list[Joint]:
        return [joint for joint in (self.chest, self.head) if joint]

    def against_chest(self, matrices: Array) -> Array:
        """(n, 4): how far the head is from its rest against the chest, from the pose matrices of the `ends`."""
        *chest, head = map(self.turned, self.ends, matrices)
        return quat.product(*map(quat.inverse, chest), head)


def read_neck(armature: Any) -> Neck:
    skeleton, chain, bones = _skeleton(armature), neck_chain(armature), armature.pose.bones
    # The left of a mirrored character is where its right bones are.
    axes = body_axes(skeleton, chain, _usual_axes(armature)) * [-1 if is_mirrored(armature) else 1, 1, 1]

    def joint(bone: Any, before: Any = None) -> Joint:
        rest = quat.from_matrix(axes.T @ np.array(bone.bone.matrix_local)[:3, :3])
        # On a Biped the arms hang from the neck.
        spare = skeleton.carries_limbs(skeleton.names.index(bone.name)) or _helps(bone)
        return Joint(bone.name, rest, before is None or _follows(bone, before), not (spare or held_by(bone)))

    links = [bones[name] for name in chain.bones]
    chest = bones[chain.chest] if chain.chest else None
    if chest and chest not in links[0].parent_recursive:
        # A chest control only steers the bone that really carries the neck.
        chest = next((bone for bone in links[0].parent_recursive if not (constraints_of(bone) or _helps(bone))), chest)
    plain = all(
        bone.parent == before and bone.bone.use_inherit_rotation and not (constraints_of(bone) or bone.is_in_ik_chain)
        for before, bone in zip([chest, *links], links, strict=False)
    )
    joints = tuple(joint(bone, before) for before, bone in pairwise([None, *links]))
    trunk = [bones[name] for name in _spine(skeleton, chest and chest.name)]
    spine = tuple(Joint(b.name, joint(b).rest) for b in trunk if not (held_by(b) or all(b.lock_rotation)))
    return Neck(axes, chest and joint(chest), joints, spine, plain)


def _usual_axes(armature: Any) -> Array:
    """For what the bones leave open. An imported armature often keeps Y up, and is stood upright as an object."""
    crown, item = np.array([0.0, 1, 0]), armature
    while item:
        crown, item = np.array(item.matrix_basis.to_3x3()) @ crown, item.parent
    return np.eye(3) if crown[2] > 0.9 * np.linalg.norm(crown) else BLENDER_AXES


def is_mirrored(item: Any) -> bool:
    """The world matrix would not do: that of a hidden or newly scaled object is out of date."""
    own = bool(item.matrix_basis.is_negative)
    return own ^ item.matrix_parent_inverse.is_negative ^ is_mirrored(item.parent) if item.parent else own


def _helps(bone: Any) -> bool:
    """Whether its name makes it a part of the rig's mechanism."""
    return not HELPER.isdisjoint(words(bone.name))


def _follows(bone: Any, before: Any) -> bool:
    lineage = [bone, *bone.parent_recursive]
    if before not in lineage:
        return False
    return all(link.bone.use_inherit_rotation and not holder_of(link) for link in lineage[: lineage.index(before)])
