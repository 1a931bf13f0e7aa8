"""A glTF character's eyes, lids and blink shapes."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Array
from ..retarget.face import AT_REST, FaceBone, find_blinks, find_lids, rig_lids
from . import vrm
from .character import Character
from .clips import Channel, Clip
from .curves import Curve
from .document import Json
from .nodes import Nodes

Blinks = dict[int, dict[int, float]]
"""For a mesh's node, the weight of each of its shapes that closes the eyes."""


def read_eyes(character: Character) -> list[FaceBone]:
    return [FaceBone(name, character.placed(name)[:, :3]) for name in character.chain.eyes]


def read_lids(character: Character, blinks: bool) -> list[FaceBone]:
    """Without `blinks` they only follow the eyes."""
    lids = {name: character.placed(name) for name in find_lids(character.armature.skeleton.names)}
    return rig_lids(lids, {}, [character.placed(name)[:, 3] for name in character.chain.eyes], blinks)


def read_blinks(character: Character) -> Blinks:
    """What a VRM's expression `blink` binds, or else the shapes that are named for it."""
    nodes = character.armature.nodes
    meshes = {node: nodes.document.item("meshes", nodes.entries[node]["mesh"]) for node in character.meshes}
    if not (found := vrm.blink_binds(nodes.document)):
        names = {node: _shape_names(mesh) for node, mesh in meshes.items()}
        wanted = find_blinks(tuple(dict.fromkeys(name for own in names.values() for name in own)))
        found = [(node, index, 1.0) for node, own in names.items() for index, name in enumerate(own) if name in wanted]
    blinks: Blinks = {}
    for node, index, weight in found:
        if 0 <= index < len(default_weights(nodes, node)):
            blinks.setdefault(node, {})[index] = weight
    return blinks


def _shape_names(mesh: Json) -> list[str]:
    """glTF has no place for them, so exporters put them among the extras of the mesh or of its first primitive."""
    extras = (holder.get("extras") for holder in (mesh, *mesh.get("primitives", ())[:1]))
    return next(
        ([*map(str, own["targetNames"])] for own in extras if isinstance(own, dict) and "targetNames" in own), []
    )


def default_weights(nodes: Nodes, node: int) -> Array:
    """(shapes,) while no clip plays."""
    entry = nodes.document.item("nodes", node)
    mesh = nodes.document.item("meshes", entry["mesh"]) if "mesh" in entry else {}
    count = max((len(primitive.get("targets", ())) for primitive in mesh.get("primitives", ())), default=0)
    return np.resize(np.array(entry.get("weights") or mesh.get("weights") or [0], float), count)


def is_animated(character: Character, clip: Clip, bones: Sequence[FaceBone], blinks: Blinks) -> bool:
    """Whether the clip moves any of these. Exporters put level keys on all bones and shapes."""
    nodes = [character.armature.node(bone.name) for bone in bones]
    keyed: list[tuple[Channel | None, slice | list[int]]]
    keyed = [(clip.by_target.get((node, path)), slice(None)) for node in nodes for path in ("rotation", "translation")]
    keyed += [(clip.by_target.get((node, "weights")), list(shapes)) for node, shapes in blinks.items()]
    return any(np.ptp(own.curve.values[:, which], axis=0).max() > AT_REST for own, which in keyed if own)


def blink_curves(nodes: Nodes, blinks: Blinks, body: Clip, times: Array, blink: Array) -> dict[int, Curve]:
    """The weights of all the shapes of each mesh that blinks, since glTF keys them together."""
    curves = {}
    for node, shapes in blinks.items():
        own, moving = body.by_target.get((node, "weights")), np.flatnonzero(np.diff(blink))
        keys = times[np.unique(np.r_[0, moving, moving + 1, len(times) - 1])]
        if own and not own.curve.is_constant:
            keys = np.union1d(times, own.times)
        weights = own.curve.at(keys) if own else np.tile(default_weights(nodes, node), (len(keys), 1))
        columns = list(shapes)
        weights[:, columns] += np.interp(keys, times, blink)[:, None] * ([*shapes.values()] - weights[:, columns])
        curves[node] = Curve(keys, weights)
    return curves
