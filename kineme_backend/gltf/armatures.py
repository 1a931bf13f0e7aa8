"""glTF has no armatures, only nodes. These are the sets of nodes that stand for one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..retarget.chain import find_chain
from ..retarget.skeleton import Skeleton
from . import vrm
from .accessors import Accessors
from .names import unique
from .nodes import Nodes, Transform
from .rest import bind_pose

MAX_BONES = 5_000


@dataclass(frozen=True, eq=False)
class Armature:
    """`bones` are nodes, parents first. `humanoid` is a VRM's table of them."""

    nodes: Nodes
    accessors: Accessors
    name: str
    bones: tuple[int, ...]
    humanoid: dict[str, int] | None = None

    @property
    def parent(self) -> int:
        """The node in whose space the bones lie, or -1 for the world."""
        return self.nodes.parents[self.bones[0]]

    @cached_property
    def rest(self) -> dict[int, Transform]:
        """Each bone against its parent. A VRM rests in its nodes' own T-pose, however it was bound."""
        bound = {} if self.humanoid else bind_pose(self.nodes, self.accessors, self.bones)
        return {bone: bound.get(bone) or self.nodes.default(bone) for bone in self.bones}

    @cached_property
    def matrices(self) -> dict[int, Array]:
        """Each bone at rest, as (4, 4) in the armature's space."""
        found = {self.parent: np.eye(4)}
        for bone in self.bones:
            found[bone] = found[self.nodes.parents[bone]] @ self.rest[bone].matrix
        return found

    @cached_property
    def skeleton(self) -> Skeleton:
        if len(self.bones) > MAX_BONES:
            raise KinemeError(
                f"{self.name}: has more than the limit of {MAX_BONES:,} bones; export the character alone"
            )
        places = {bone: place for place, bone in enumerate(self.bones)}
        parents = tuple(places.get(self.nodes.parents[bone], -1) for bone in self.bones)
        names = tuple(unique(self.nodes.names[bone] for bone in self.bones))
        return Skeleton(names, parents, np.array([self.matrices[bone][:3, 3] for bone in self.bones]), self.name)

    def node(self, name: str) -> int:
        return self.bones[self.skeleton.names.index(name)]

    def name_of(self, node: int) -> str:
        return self.skeleton.names[self.bones.index(node)]


def skinned_armatures(nodes: Nodes, accessors: Accessors) -> list[Armature]:
    """A VRM's humanoid, or else the joints of the skins. Each is named after the node above it, as in Blender."""
    if "head" in (humanoid := vrm.humanoid(nodes.document)):
        top = humanoid.get("hips", nodes.lineage(humanoid["head"])[0])
        name = nodes.names[parent] if (parent := nodes.parents[top]) >= 0 else "Armature"
        return [Armature(nodes, accessors, name, _below(nodes, top), humanoid)]
    groups: list[tuple[str, int, set[int]]] = []
    skins = [(skin, *_skin_bones(nodes, skin["joints"])) for skin in nodes.document.all("skins") if skin["joints"]]
    for skin, parent, bones in sorted(skins, key=lambda found: (len(nodes.lineage(found[1])), -len(found[2]))):
        # A body, its hair and its clothes are often skins of their own, on one skeleton.
        if shared := next((own for _, _, own in groups if parent in own or not own.isdisjoint(bones)), None):
            shared |= bones
        else:
            groups.append((nodes.names[parent] if parent >= 0 else str(skin.get("name") or "Armature"), parent, bones))
    order = [node for root in nodes.roots for node in nodes.branch(root)]
    ordered = [tuple(node for node in order if node in bones) for _, _, bones in groups]
    names = unique(name for name, _, _ in groups)
    return [Armature(nodes, accessors, name, bones) for name, bones in zip(names, ordered, strict=True)]


def _skin_bones(nodes: Nodes, joints: list[int]) -> tuple[int, set[int]]:
    """The lowest node that is above all these joints, and the nodes from below it down to them."""
    for joint in joints:
        nodes.document.item("nodes", joint)
    lineages = [nodes.lineage(joint) for joint in joints]
    above = [level[0] for level in zip(*(lineage[:-1] for lineage in lineages), strict=False) if len(set(level)) == 1]
    return (above[-1] if above else -1), {node for lineage in lineages for node in lineage[len(above) :]}


def loose_armatures(nodes: Nodes, accessors: Accessors) -> list[Armature]:
    """Trees of nodes, whatever the skins say: a clip without its skin, or a figure of rigid parts."""

    def tree(top: int) -> Armature:
        return Armature(nodes, accessors, nodes.unique_names[top], _below(nodes, top))

    def figures(root: int) -> list[Armature]:
        """Several characters may share a root, such as an exporter's node for the scene."""
        found = [whole := tree(root)]
        while len(found) == 1:
            branches = (tree(child) for child in nodes.children(found[0].bones[0]) if nodes.children(child))
            found = list(filter(_is_figure, branches))
        return found or [whole]

    return [figure for root in nodes.roots if nodes.children(root) for figure in figures(root)]


def _is_figure(armature: Armature) -> bool:
    try:
        chain = find_chain(armature.skeleton)
    except KinemeError:
        return False
    return chain.chest is not None and chain.family != "by shape"


def _below(nodes: Nodes, top: int) -> tuple[int, ...]:
    """A mesh that is called Head must not pass for the bone, where it is skinned and so goes nowhere with its node."""
    return tuple(n for n in nodes.branch(top) if n == top or nodes.children(n) or "skin" not in nodes.entries[n])
