"""Clips for a glTF file, sampled from the scene as it plays.

Blender's exporter plays one object's action at a time, so what a clip does to the face, to props and through
constraints and drivers would be lost or become a clip of its own. It writes the still scene, and we add the clips.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Matrix

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array
from kineme_backend.gltf.accessors import FLOAT
from kineme_backend.gltf.clips import OURS
from kineme_backend.gltf.document import Document, Json
from kineme_backend.gltf.nodes import Nodes, Transform, to_xyzw

from .clips import Clip, Clips, all_objects
from .clock import to_seconds

MARK = "kineme_object"
"""A custom property that leads from a node back to its object. Names would not do, since they need not be unique."""
Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
TOLERANCE = 1e-5
NOISE = 2e-6
"""Of a translation, as a part of its distance from the origin: Blender's matrices have seven digits."""
Channels = dict[tuple[int, str], Array]
"""For a node's index and a property, (frames, k) values, or (1, k) if they never change."""


@dataclass
class _Node:
    """`item` is the object, or the armature of `bone`. A node that the exporter made up has neither."""

    parent: int | None
    item: Any
    bone: int | None


def mark_objects(scene: Any) -> None:
    for index, item in enumerate(all_objects(scene.objects)):
        item[MARK] = index


def add_clips(document: Document, scene: Any, clips: Clips) -> None:
    """`document` is the export of the scene, with extras, after `mark_objects`."""
    tree, nodes, sampled = Nodes(document), _find_nodes(document.json, all_objects(scene.objects)), []
    with _without_skinning(scene):
        for clip in clips.all:
            clips.play(clip)
            times, frames = _timing(clip, scene)
            sampled.append((clip.name, times, _sample(tree, nodes, scene, frames)))
    # Some players leave a node as the last clip had it, so every clip keys whatever any of them moves.
    moved = {
        channel: None
        for _, _, channels in sampled
        for channel, values in channels.items()
        if len(values) > 1 or not _is_default(tree, channel, values[0])
    }
    # A clip needs a channel, even where nothing ever moves.
    moved = moved or {next(iter(sampled[0][2])): None}
    content = bytearray()
    document.json["animations"] = [
        _animation(document, content, name, times, {channel: channels[channel] for channel in moved})
        for name, times, channels in sampled
    ]
    if clips.only_ours:
        document.json["animations"][0]["extras"] = {OURS: True}
    view = {**document.append(bytes(content)), "byteLength": len(content)}
    document.json["bufferViews"] = [*document.all("bufferViews"), view]


def _animation(document: Document, content: bytearray, name: str, times: Array, channels: Channels) -> Json:
    """Its keys are added to `content`, which becomes the document's next buffer view."""
    accessors, view = document.json.setdefault("accessors", []), len(document.all("bufferViews"))

    def store(rows: Array) -> int:
        values = rows.astype("<f4")
        place = {"bufferView": view, "byteOffset": len(content), "componentType": FLOAT, "count": len(values)}
        shape = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}[values.shape[1]]
        accessors.append(place | {"type": shape, "min": values.min(0).tolist(), "max": values.max(0).tolist()})
        content.extend(values.tobytes())
        return len(accessors) - 1

    targets: list[Json] = []
    samplers, inputs = [], {}
    for (node, path), values in channels.items():
        keys = times if len(values) > 1 else np.unique(times[[0, -1]])
        if len(keys) not in inputs:
            inputs[len(keys)] = store(keys[:, None])
        rows = np.broadcast_to(to_xyzw(values) if path == "rotation" else values, (len(keys), values.shape[1]))
        output = store(rows.reshape(-1, 1) if path == "weights" else rows)
        targets.append({"sampler": len(targets), "target": {"node": node, "path": path}})
        samplers.append({"input": inputs[len(keys)], "output": output, "interpolation": "LINEAR"})
    return {"name": name, "channels": targets, "samplers": samplers}


def _timing(clip: Clip, scene: Any) -> tuple[Array, Array]:
    """Seconds and frames. Time cannot be negative: the scene is cut there, and a stashed clip starts later."""
    first = clip.first if clip.parts else max(clip.first, 0)
    frames = np.r_[np.arange(first, clip.last - 0.01), max(clip.last, first)]
    return to_seconds(frames, scene, min(first, 0)), frames


@contextmanager
def _without_skinning(scene: Any) -> Iterator[None]:
    """Deforming the meshes takes most of a frame's time, and matters only where something is attached to one."""
    holders = [holder for item in scene.objects for holder in (item, *(item.pose.bones if item.pose else ()))]
    needed = {getattr(constraint, "target", None) for holder in holders for constraint in holder.constraints}
    needed |= {item.parent for item in scene.objects if item.parent_type.startswith("VERTEX")}
    idle = [one for item in scene.objects if item not in needed for one in item.modifiers if one.show_viewport]
    for modifier in idle:
        modifier.show_viewport = False
    yield
    for modifier in idle:
        modifier.show_viewport = True


def _find_nodes(content: Json, objects: Sequence[Any]) -> dict[int, _Node]:
    """Parents come before their children. The marks are taken off."""
    nodes: dict[int, _Node] = {}
    waiting: list[tuple[int, int | None]] = [(index, None) for index in content["scenes"][0]["nodes"]]
    for index, parent in waiting:
        entry, above = content["nodes"][index], None if parent is None else nodes[parent].item
        if MARK in entry.get("extras", {}):
            nodes[index] = _Node(parent, objects[entry["extras"].pop(MARK)], None)
            if not entry["extras"]:
                del entry["extras"]
        elif above and above.pose and entry["name"] in above.pose.bones:
            nodes[index] = _Node(parent, above, above.pose.bones.find(entry["name"]))
        else:
            nodes[index] = _Node(parent, None, None)
        waiting += [(child, index) for child in entry.get("children", ())]
    return nodes


def _record(objects: set[Any], scene: Any, frames: Array) -> tuple[dict[Any, Array], ...]:
    """For each object and frame: its world matrix, its bones' matrices, and its shape keys' values."""
    shaped = [item for item in objects if item.type == "MESH" and item.data.shape_keys]
    places = {item: np.empty((len(frames), 4, 4), np.float32) for item in objects}
    poses = {item: np.empty((len(frames), 16 * len(item.pose.bones)), np.float32) for item in objects if item.pose}
    shapes = {item: np.empty((len(frames), len(item.data.shape_keys.key_blocks)), np.float32) for item in shaped}
    for row, frame in enumerate(frames.tolist()):
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        for item, values in places.items():
            values[row] = item.matrix_world
        for item, matrices in poses.items():
            item.pose.bones.foreach_get("matrix", matrices[row])
        for item, weights in shapes.items():
            item.data.shape_keys.key_blocks.foreach_get("value", weights[row])
    return places, {item: rows.reshape(len(frames), -1, 4, 4).swapaxes(2, 3) for item, rows in poses.items()}, shapes


def _sample(tree: Nodes, nodes: dict[int, _Node], scene: Any, frames: Array) -> Channels:
    places, poses, shapes = _record({node.item for node in nodes.values() if node.item}, scene, frames)
    channels: Channels = {}
    # Each node's world matrix as a player will find it, and the space of the collection instance that it is in.
    worlds: dict[int | None, Array] = {None: np.eye(4)[None]}
    spaces: dict[int | None, Array] = {None: Y_UP[None]}
    last_child = {node.parent: index for index, node in nodes.items()}
    for index, node in nodes.items():
        entry, above, space = tree.entries[index], worlds[node.parent], spaces[node.parent]
        if (
            node.item in shapes
            and node.bone is None
            and (names := _mesh(tree, index).get("extras", {}).get("targetNames"))
        ):
            columns = [node.item.data.shape_keys.key_blocks.find(name) for name in names]
            channels[index, "weights"] = _squeezed(shapes[node.item][:, columns], TOLERANCE)
        if node.item is None or "skin" in entry:
            # Players ignore the transform of a skinned mesh.
            world = above @ tree.default(index).matrix
        else:
            world = space @ _squeezed(places[node.item], 0)
            if node.bone is not None:
                world = world @ _squeezed(poses[node.item][:, node.bone], 0)
            elif not ("camera" in entry or "KHR_lights_punctual" in entry.get("extensions", {})):
                if node.item.instance_type == "COLLECTION" and node.item.instance_collection:
                    space = world @ np.array(Matrix.Translation(-node.item.instance_collection.instance_offset))
                # Bones, cameras and lights keep their own axes, but meshes are turned to have Y up.
                world = world @ Y_UP.T
            parts = _relative(world, above)
            channels |= {(index, name): values for name, values in parts._asdict().items()}
            # A node cannot be sheared. Its children make up for that, so that the error does not grow along a limb.
            world = above @ parts.matrix
        if "children" in entry:
            worlds[index], spaces[index] = world, space
        if last_child[node.parent] == index:
            del worlds[node.parent]
    return channels


def _mesh(tree: Nodes, node: int) -> Json:
    return tree.document.item("meshes", tree.entries[node]["mesh"]) if "mesh" in tree.entries[node] else {}


def _squeezed(values: Array, tolerance: float) -> Array:
    return values[:1] if np.ptp(values, axis=0).max() <= tolerance else values


def _relative(world: Array, above: Array) -> Transform:
    """What leads from `above` to `world`."""
    if len(world) > 1 or len(above) > 1:
        # Most bones only follow their parent, which is much quicker to confirm than to work out frame by frame.
        still = _relative(world[:1], above[:1])
        limits = np.abs(world[0, :3]).max(axis=0) * [TOLERANCE, TOLERANCE, TOLERANCE, NOISE]
        if (np.abs(above @ still.matrix - world)[:, :3] <= limits).all():
            return still
    # A prop is often hidden by a scale of 0, which has no inverse.
    invertible = np.abs(np.linalg.det(above)).min() > 1e-18
    inverse = np.linalg.inv(above) if invertible else np.linalg.pinv(above)
    local = inverse @ world
    axes = local[:, :3, :3]
    scale = np.linalg.norm(axes, axis=1) * np.where(np.linalg.det(axes) < 0, -1, 1)[:, None]
    rotation = quat.continuous(quat.from_matrix(axes))
    reach = np.abs(world[:, :3, 3]).max() * np.median(np.abs(inverse[:, :3, :3]).max(axis=(1, 2)))
    translation = _squeezed(local[:, :3, 3], NOISE * reach)
    return Transform(translation, _squeezed(rotation, TOLERANCE), _squeezed(scale, TOLERANCE))


def _is_default(tree: Nodes, channel: tuple[int, str], values: Array) -> bool:
    node, name = channel
    default = _mesh(tree, node).get(name, 0) if name == "weights" else getattr(tree.default(node), name)
    signs = (1, -1) if name == "rotation" else (1,)
    return any(np.allclose(sign * values, default, atol=TOLERANCE) for sign in signs)
