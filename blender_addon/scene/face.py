"""A character's eyes, lids, face shapes and spine: which they are, and the user's corrections of that."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.retarget.face import FaceBone, find_blinks, find_lids, rig_lids
from kineme_backend.retarget.skeleton import words

from .armature import AIMING, FACE, Neck, chosen, constraints_of, held_by, holder_of, is_driven, neck_chain, read_neck

CHOICES = ("eyes", "lids", "blinks")


def chosen_face(armature: Any) -> dict[str, tuple[str, ...]]:
    """The `eyes`, `lids` and `blinks` that the user chose; empty where they are found automatically."""
    return {part: tuple(chosen(armature, FACE).get(part, "").splitlines()) for part in CHOICES}


def choose_face(armature: Any, eyes: Sequence[str] = (), lids: Sequence[str] = (), blinks: Sequence[str] = ()) -> None:
    """Correct the eye bones, the lid bones and the blink shapes, for good."""
    names = {part: [*filter(None, own)] for part, own in zip(CHOICES, (eyes, lids, blinks), strict=True)}
    if unknown := [name for name in (*names["eyes"], *names["lids"]) if name not in armature.pose.bones]:
        raise KinemeError(f"{armature.name}: has no bone named {unknown[0]!r}")
    if taken := [name for name in (*names["eyes"], *names["lids"]) if name in neck_chain(armature).bones]:
        raise KinemeError(f"{armature.name}: {taken[0]!r} is a part of the neck; choose a bone of the face")
    if unknown := [name for name in names["blinks"] if name not in shape_names(armature)]:
        raise KinemeError(f"{armature.name}: none of its meshes has a shape key named {unknown[0]!r} that is free")
    armature[FACE] = {part: "\n".join(dict.fromkeys(own)) for part, own in names.items()}


def describe_face(armature: Any) -> dict[str, tuple[str, ...]]:
    """What was found or chosen, under the titles of the panel's rows."""
    neck = read_neck(armature)
    bones = {"Eyes": read_eyes(armature, neck), "Lids": read_lids(armature, neck, blinks=True)}
    found = {title: tuple(bone.name for bone in own) for title, own in bones.items()}
    return found | {"Blinks": blink_shapes(armature), "Spine": tuple(joint.name for joint in reversed(neck.spine))}


def _eyeballs(armature: Any) -> list[Any]:
    """The bones at the eyes' centres. Where the user chose a control, this is the bone that tracks it."""
    bones, names = armature.pose.bones, chosen_face(armature)["eyes"]
    own = [bones[name] for name in names or neck_chain(armature).eyes if name in bones]
    if own and not names and all(bone.bone.use_deform for bone in own):
        return own
    tracking = {control.name: bone for bone in bones if bone.constraints and (control := _control(bone))}
    guessed = [bone for bone in tracking.values() if "eye" in words(bone.name) and not find_lids((bone.name,))]
    return [tracking.get(bone.name, bone) for bone in own] or guessed[:2]


def _control(bone: Any) -> Any:
    """The bone of the same rig that this one is aimed at, if there is one."""
    holder, armature = holder_of(bone), bone.id_data
    aimed = holder and holder.type in AIMING and holder.target == armature
    return armature.pose.bones.get(holder.subtarget) if aimed else None


def eye_bones(armature: Any) -> list[str]:
    """Those between whose heads another character looks: the eyeballs, or else the head."""
    return [bone.name for bone in _eyeballs(armature)] or [neck_chain(armature).head]


def _rest(bone: Any, neck: Neck) -> Array:
    """(3, 4): its axes and its place, in the subject's axes."""
    return np.asarray(neck.axes.T @ np.array(bone.bone.matrix_local)[:3])


def read_eyes(armature: Any, neck: Neck) -> list[FaceBone]:
    """The bones whose keys aim the eyes: the eyeballs, or the controls that they track if those go with the head."""
    found = []
    for eyeball in _eyeballs(armature):
        rest = _rest(eyeball, neck)
        if control := _control(eyeball):
            if _is_free_to_move(control) and _goes_with(control, armature.pose.bones[neck.head.name]):
                own = _rest(control, neck)
                found.append(FaceBone(control.name, own[:, :3], own[:, 3] - rest[:, 3]))
        elif _is_free_to_turn(eyeball) and (eyeball.bone.use_deform or eyeball.children):
            found.append(FaceBone(eyeball.name, rest[:, :3]))
    return list({bone.name: bone for bone in found}.values())


def read_lids(armature: Any, neck: Neck, blinks: bool) -> list[FaceBone]:
    """Without `blinks`, only those that need keys to follow the eyes."""
    bones, eyeballs = armature.pose.bones, _eyeballs(armature)
    names = chosen_face(armature)["lids"] or find_lids(tuple(bones.keys()))
    lids = [bones[name] for name in names if name in bones and bones[name] not in eyeballs]
    tips = {lid.name: neck.axes.T @ np.array(lid.bone.tail_local) for lid in lids}
    centres = [_rest(eyeball, neck)[:, 3] for eyeball in eyeballs]
    # A control rig, or a constraint on the lid, makes it follow the eye already.
    followers = {lid.name for lid in lids if constraints_of(lid) or any(map(_control, eyeballs))}
    rigged = rig_lids({lid.name: _rest(lid, neck) for lid in lids}, tips, centres, blinks, followers)
    return [lid for lid in rigged if (_is_free_to_turn if lid.lever is None else _is_free_to_move)(bones[lid.name])]


def _is_free_to_turn(bone: Any) -> bool:
    return not (held_by(bone) or all(bone.lock_rotation))


def _is_free_to_move(bone: Any) -> bool:
    return not (bone.bone.use_connect or all(bone.lock_location) or is_driven(bone.id_data, location_path(bone)))


def location_path(bone: Any) -> str:
    return str(bone.path_from_id("location"))


def _goes_with(bone: Any, head: Any, depth: int = 64) -> bool:
    """Whether the head carries this bone, as a parent or through constraints such as Rigify's choice of parent."""
    if bone is None or bone == head or not depth:
        return bool(bone == head)
    names = []
    for constraint in constraints_of(bone):
        if constraint.influence > 0.5 and constraint.type in ("ARMATURE", "CHILD_OF", "COPY_TRANSFORMS"):
            targets = constraint.targets if constraint.type == "ARMATURE" else [constraint]
            names += [target.subtarget for target in targets if getattr(target, "weight", 1) > 0.5]
    carriers = [bone.id_data.pose.bones.get(name) for name in names] or [bone.parent]
    return any(_goes_with(carrier, head, depth - 1) for carrier in carriers)


def _wearer(item: Any) -> Any:
    return item.find_armature() or item.parent


def shape_sets(armature: Any) -> list[Any]:
    """The shape keys of its meshes. Those of a mesh that is linked, or that another character shares, take no keys."""
    shaped = [item for item in bpy.data.objects if item.type == "MESH" and item.data.shape_keys]
    own = {item.data for item in shaped if _wearer(item) == armature and item.data.shape_keys.is_editable}
    if any(mesh.users > 1 for mesh in own):
        others = [item for item in shaped if _wearer(item) not in (armature, None)]
        own -= {item.data for item in others if not getattr(getattr(item, "kineme", None), "stand_in_for", None)}
    return sorted((mesh.shape_keys for mesh in own), key=lambda shapes: shapes.name)


def shape_path(name: str) -> str:
    return f'key_blocks["{bpy.utils.escape_identifier(name)}"].value'


def shape_names(armature: Any) -> list[str]:
    """Of all its shapes that no driver sets."""
    found = (
        name
        for shapes in shape_sets(armature)
        for name in shapes.key_blocks.keys()[1:]
        if not (shapes.animation_data and is_driven(shapes, shape_path(name)))
    )
    return list(dict.fromkeys(found))


def blink_shapes(armature: Any) -> tuple[str, ...]:
    """None where the user chose lid bones and no shapes."""
    names, choice = shape_names(armature), chosen_face(armature)
    if choice["blinks"] or choice["lids"]:
        return tuple(name for name in choice["blinks"] if name in names)
    return find_blinks(tuple(names))
