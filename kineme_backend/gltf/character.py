"""The character in a glTF file: which armature it is, which bones form its neck, and which way it faces."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..core.errors import KinemeError
from ..retarget.axes import body_axes
from ..retarget.chain import HELPER, Chain, find_chain
from ..retarget.pose import Joint, end_rotation
from ..retarget.skeleton import words
from ..retarget.spine import find_spine
from . import vrm
from .armatures import Armature
from .clips import Clip
from .rest import rotation_of, squared


@dataclass(frozen=True, eq=False)
class Character:
    armature: Armature
    chain: Chain

    @property
    def neck(self) -> list[str]:
        """From the neck's base to the head, each bone carrying the next. A control rig's own chain need not do that."""
        lineage = self._lineage(self.chain.head)
        return lineage[min(lineage.index(name) for name in self.chain.bones if name in lineage) :]

    @cached_property
    def chest(self) -> str | None:
        """The bone that really carries the neck, which a chest control only steers."""
        above = self._lineage(self.chain.bones[0])[:-1]
        if self.chain.chest is None or self.chain.chest in above:
            return self.chain.chest
        return next((name for name in reversed(above) if HELPER.isdisjoint(words(name))), self.chain.chest)

    @cached_property
    def axes(self) -> Array:
        """(3, 3) whose columns are the subject's left, up and forward in the armature's space."""
        armature, skeleton, chain = self.armature, self.armature.skeleton, self.chain
        world = armature.nodes.world(armature.parent)
        # An armature that is only turned about the vertical takes its character along. Mixamo's lies on its back.
        upright = squared(rotation_of(world * [-1 if _mirrors(world) else 1, 1, 1, 1]))
        default = (np.eye(3) if upright[1, 1] > 0 else upright.T) @ vrm.world_axes(armature.nodes.document)
        if armature.humanoid:
            # Only the table says which side a bone is on.
            known = {node: role for role, node in armature.humanoid.items()}
            known |= {armature.node(name): name for name in (chain.chest, *chain.bones) if name}
            skeleton = replace(skeleton, names=tuple(known.get(node, f"#{node}") for node in armature.bones))
        # A mirrored character turns to the left that is seen, which is where its right bones are.
        inner = _mirrors(armature.matrices[armature.node(self.chest or chain.head)])
        unmirror = np.diag([-1.0 if inner else 1, 1, 1])
        axes = unmirror @ body_axes(replace(skeleton, heads=skeleton.heads @ unmirror), chain, default)
        return np.asarray(axes * [-1 if inner != _mirrors(world) else 1, 1, 1])

    def joints(self, names: Sequence[str]) -> list[Joint]:
        return [self._joint(name) for name in names]

    @cached_property
    def spine(self) -> tuple[str, ...]:
        """From the waist to the chest."""
        armature = self.armature
        if not armature.humanoid:
            return find_spine(armature.skeleton, self.chest)
        hips, lineage = armature.humanoid.get("hips"), self._lineage(self.chest)
        return tuple(name for name in lineage if hips in armature.nodes.lineage(armature.node(name))[:-1])

    @cached_property
    def meshes(self) -> list[int]:
        """The nodes of those that its bones deform or carry."""
        nodes, bones = self.armature.nodes, set(self.armature.bones)

        def carriers(node: int) -> list[int]:
            skin = nodes.entries[node].get("skin")
            return nodes.lineage(node) if skin is None else list(nodes.document.item("skins", skin)["joints"])

        return [node for node, entry in enumerate(nodes.entries) if "mesh" in entry and bones & {*carriers(node)}]

    def placed(self, name: str) -> Array:
        """(3, 4): a bone's axes and its place at rest, in the subject's axes."""
        armature, node = self.armature, self.armature.node(name)
        # A node rotates before it scales, so its own scale, which may mirror it, is no part of its axes.
        unscaled = armature.rest[node]._replace(scale=np.ones(3)).matrix
        return np.asarray(self.axes.T @ (armature.matrices[armature.nodes.parents[node]] @ unscaled)[:3])

    def _joint(self, name: str) -> Joint:
        skeleton = self.armature.skeleton
        # On a Biped the arms hang from the neck.
        spare = skeleton.carries_limbs(skeleton.names.index(name)) or not HELPER.isdisjoint(words(name))
        return Joint(name, quat.from_matrix(self.placed(name)), shares=not spare)

    def pose(self, names: Sequence[str], clip: Clip, times: Array) -> dict[str, Array]:
        """(n, 4): how far the clip turns each of these bones from its rest, in its own axes."""
        armature = self.armature
        return {
            name: quat.product(quat.inverse(armature.rest[node].rotation), armature.nodes.rotations(node, clip, times))
            for name, node in zip(names, map(armature.node, names), strict=True)
        }

    def turned(self, name: str | None, against: str | None, clip: Clip, times: Array) -> Array:
        """How far one bone is from its rest against another, or the armature for None, in the subject's axes."""
        one, other = self._lineage(name), self._lineage(against)
        ends = ([bone for bone in own if bone not in shared] for own, shared in ((one, other), (other, one)))
        turn, base = (end_rotation(self.joints(bones), self.pose(bones, clip, times)) for bones in ends)
        return quat.product(quat.inverse(base), turn)

    def _lineage(self, name: str | None) -> list[str]:
        skeleton = self.armature.skeleton
        if name is None:
            return []
        return [*(skeleton.names[joint] for joint in skeleton.ancestors(skeleton.names.index(name))[::-1]), name]


def _mirrors(matrix: Array) -> bool:
    return bool(np.linalg.det(matrix[:3, :3]) < 0)


def find_character(
    skinned: list[Armature],
    loose: list[Armature],
    ends: tuple[str | None, str | None],
    option: str,
    moving: Collection[int | None] = (),
) -> Character:
    """The one character among these armatures, whose head and chest the user may have named as `ends`.

    Of several, one with `moving` nodes is preferred. `option` is how a user chooses where that leaves several.
    """
    errors: list[KinemeError] = []

    def characters(armatures: list[Armature]) -> list[Character]:
        found = []
        for armature in armatures:
            try:
                found.append(Character(armature, _chain(armature, *ends)))
            except KinemeError as error:
                errors.append(error)
        return found

    found = characters(skinned)
    # A skin need only list the joints that its vertices follow, which may leave out the chest or the head.
    if not any(character.chain.chest for character in found):
        found = characters(loose) or found
    if not found:
        raise errors[0] if errors else KinemeError("has no armature")
    nodes = found[0].armature.nodes
    scenes = nodes.document.all("scenes")
    shown = scenes[nodes.document.json.get("scene", 0)].get("nodes", ()) if scenes else ()
    preferences: list[Callable[[Armature], bool]] = [
        lambda armature: nodes.lineage(armature.bones[0])[0] in shown,
        lambda armature: any(bone in moving for bone in armature.bones),
        _has_mesh,
    ]
    for suits in preferences:
        found = [character for character in found if suits(character.armature)] or found
    if len(found) > 1:
        names = ", ".join(repr(character.armature.name) for character in found)
        raise KinemeError(f"has several characters, {names}; choose one with {option}")
    return found[0]


def _has_mesh(armature: Armature) -> bool:
    """A generated rig's template stays in its file, without one."""
    document, bones = armature.nodes.document, set(armature.bones)
    skins = {entry["skin"] for entry in armature.nodes.entries if "skin" in entry}
    return any(not bones.isdisjoint(document.item("skins", skin)["joints"]) for skin in skins)


def _chain(armature: Armature, head: str | None, chest: str | None) -> Chain:
    if not (table := armature.humanoid):
        return find_chain(armature.skeleton, head, chest)
    above = armature.nodes.parents[table.get("neck", table["head"])]
    if not (head or chest) and above in armature.bones:
        chest = armature.name_of(above)
    chain = find_chain(armature.skeleton, head or armature.name_of(table["head"]), chest)
    return replace(chain, eyes=tuple(armature.name_of(table[eye]) for eye in ("leftEye", "rightEye") if eye in table))
