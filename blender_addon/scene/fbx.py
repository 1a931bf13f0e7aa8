"""What Blender's FBX add-on would lose if left to itself, and what its importer does not pass on."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from kineme_backend.core import rotations as quat
from kineme_backend.core.arrays import Array


@contextmanager
def keeping_prop_animation(scene: Any) -> Iterator[None]:
    """The importer drops the keys of any mesh under an armature, even a prop. So props are unparented meanwhile."""
    importer = import_module("io_scene_fbx.import_fbx")
    read_animations = importer.blen_read_animations

    def read_unparented(*arguments: Any) -> None:
        meshes = (item for item in scene.objects if item.type == "MESH" and item.parent and not item.modifiers)
        props = [(item, item.parent, item.parent_type, item.parent_bone) for item in meshes]
        for item, *_ in props:
            item.parent = None
        read_animations(*arguments)
        for item, parent, kind, bone in props:
            item.parent, item.parent_type, item.parent_bone = parent, kind, bone

    with patch.object(importer, "blen_read_animations", read_unparented):
        yield


@contextmanager
def keeping_every_skin() -> Iterator[None]:
    """The importer takes skins out of a list while it goes through it, and so misses the next armature."""
    node_type = import_module("io_scene_fbx.import_fbx").FbxImportHelperNode
    collect = node_type.collect_armature_meshes

    def collect_from_copy(node: Any) -> None:
        if node.is_armature:
            collect(node)
        else:
            for child in list(node.children):
                child.collect_armature_meshes()

    with patch.object(node_type, "collect_armature_meshes", collect_from_copy):
        yield


@contextmanager
def armatures_first() -> Iterator[None]:
    """Have the exporter write an order that is safe from the fault in `keeping_every_skin`. Its own is by name."""
    exporter = import_module("io_scene_fbx.export_fbx_bin")
    save = exporter.save_single

    def save_in_order(*arguments: Any, context_objects: Any, **options: Any) -> Any:
        ordered = sorted(context_objects, key=lambda item: item.type != "ARMATURE")
        return save(*arguments, context_objects=ordered, **options)

    with patch.object(exporter, "save_single", save_in_order):
        yield


def _objects(path: Path) -> list[Any]:
    """Of a file that the importer has read, and so found sound."""
    root, _ = import_module("io_scene_fbx.parse_fbx").parse(str(path))
    return [element for section in root.elems if section.id == b"Objects" for element in section.elems]


def _name(element: Any) -> str:
    return str(element.props[1].partition(b"\0\1")[0].decode(errors="replace"))


def take_names(path: Path) -> list[str]:
    return [_name(element) for element in _objects(path) if element.id == b"AnimationStack"]


def joint_orients(path: Path) -> dict[str, Array] | None:
    """How each node is turned against its parent when its rotation is zero. None if the file has a bind pose."""
    elements = _objects(path)
    if any(element.props[2] in (b"BindPose", b"Cluster") for element in elements if len(element.props) > 2):
        return None
    return {_name(element): _orient(element) for element in elements if element.id == b"Model"}


def _orient(model: Any) -> Array:
    rows = (row.props for table in model.elems if table.id == b"Properties70" for row in table.elems)
    values = {row[0]: row[4:] for row in rows}
    if not values.get(b"RotationActive", [0])[0]:
        return quat.IDENTITY
    angles = (np.radians(values.get(name, [0.0, 0, 0])) for name in (b"PreRotation", b"PostRotation"))
    before, after = (quat.about_axes("ZYX", radians) for radians in angles)
    return quat.product(before, quat.inverse(after))
