"""Where a character's targets are, as it sees them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.core.errors import KinemeError
from kineme_backend.retarget.looking import seen_from_chest

from . import curves, stack
from .armature import Neck, read_neck
from .evaluation import posed
from .face import eye_bones

TURNED = 0.5
"""Another face may turn to the one who looks, or not. Halfway from its eyes to its head's axis suits both."""
EYES_IN_HEAD = 0.3
"""Of the head bone's length: how high the eyes of a character without eye bones are taken to be."""


def _character(target: Any, armature: Any) -> Any:
    """The other character that an object is, or is a mesh of."""
    other = target if target.type == "ARMATURE" else target.find_armature()
    try:
        return other if other and other != armature and read_neck(other) else None
    except KinemeError:
        return None


def _between_eyes(armature: Any, neck: Neck) -> Array:
    """(4,) in the head bone's space, and `TURNED` of the way back."""
    bones, names = armature.data.bones, eye_bones(armature)
    head = bones[neck.head.name]
    place = np.mean([bones[name].head_local for name in names], axis=0)
    place += neck.axes[:, 1] * EYES_IN_HEAD * head.length * (names == [head.name])
    place -= TURNED * neck.axes[:, 2] * ((place - np.array(head.head_local)) @ neck.axes[:, 2])
    return np.asarray(np.array(head.matrix_local.inverted_safe()) @ np.r_[place, 1])


def _without_layers(data: Any) -> None:
    """Two characters who look at each other must not depend on which was keyed first."""
    for _, strip in stack.marked(data.id_data, stack.LAYER):
        strip.mute = True


def _stands_still(item: Any) -> bool:
    """Whether nothing but a Kineme layer can move it."""
    data, holders = item.animation_data, [item, *(item.pose.bones if item.pose else ())]
    drivers = [curve.driver for curve in data.drivers] if data else []
    followed = {target.id for driver in drivers for one in driver.variables for target in one.targets}
    for constraint in (constraint for holder in holders for constraint in holder.constraints):
        followed |= {getattr(one, "target", None) for one in getattr(constraint, "targets", [constraint])}
    keyed = data and (curves.playing(data) or not all(map(stack.is_ours, stack.live_strips(data))))
    driven = any("frame" in driver.expression for driver in drivers) or followed - {item, item.data, None}
    carried = item.parent and (item.parent_type != "OBJECT" or item.parent.type == "CURVE")
    return not (keyed or driven or carried or item.rigid_body) and (not item.parent or _stands_still(item.parent))


def sight_lines(
    armature: Any, scene: Any, neck: Neck, names: Sequence[str], frames: Array
) -> tuple[dict[str, Array], Array]:
    """For each target the (n, 3) degrees toward it, and the head's (n, 4) rotation, all against the chest.

    A target that is a character is looked in the eyes.
    """
    characters = [_character(scene.objects[name], armature) for name in names]
    targets = [character or scene.objects[name] for name, character in zip(names, characters, strict=True)]
    necks = [character and read_neck(character) for character in characters]
    sampled = frames[:1] if all(map(_stands_still, (armature, *targets))) else frames
    ends, rows = [(neck.chest or neck.head).name, neck.head.name], []
    for rig, *others in posed(armature, scene, sampled, _without_layers, targets):
        into = rig.matrix_world.inverted_safe()
        places = [into @ other.matrix_world for other in others]
        places = [
            p @ o.pose.bones[n.head.name].matrix if n else p for p, o, n in zip(places, others, necks, strict=True)
        ]
        rows.append([*(rig.pose.bones[name].matrix.copy() for name in ends), *places])
    chests, heads, *matrices = np.array(rows).swapaxes(0, 1)
    chest = neck.turned(neck.chest, chests) if neck.chest else quat.IDENTITY
    own = np.array(armature.data.bones[neck.head.name].matrix_local)[:3, :3] @ _between_eyes(armature, neck)[:3]
    lines = {}
    for name, character, other_neck, matrix in zip(names, characters, necks, matrices, strict=True):
        point = matrix @ (_between_eyes(character, other_neck) if character else np.array([0, 0, 0, 1]))
        angles = seen_from_chest((point - heads[:, :, 3])[:, :3] @ neck.axes, chest, own @ neck.axes[:, 1])
        lines[name] = np.broadcast_to(angles, (len(frames), 3))
    head = quat.product(quat.inverse(chest), neck.turned(neck.head, heads))
    return lines, np.broadcast_to(head, (len(frames), 4))
