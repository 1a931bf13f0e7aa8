"""Turning characters toward each other, as far as a conversation needs."""

from collections.abc import Iterator, Sequence
from math import copysign, radians
from typing import Any

import bpy
from mathutils import Matrix, Vector

from kineme_backend.progress import log

from . import curves, stack
from .armature import read_neck
from .moved import is_shipped

OPEN_DEG = 35
"""Actors stand this far from facing each other, so that their bodies stay open to a camera in front of them."""


def is_as_added(armature: bpy.types.Object) -> bool:
    """Whether it is a shipped character that nobody has turned."""
    unturned = armature.matrix_basis.to_quaternion().angle < 1e-4
    return is_shipped(armature) and unturned and not _is_held(armature)


def _is_held(armature: bpy.types.Object) -> bool:
    """Whether anything but its own rotation decides which way it faces."""
    data = armature.animation_data
    keyed = {*stack.keyed_by(stack.live_strips(data)), *curves.playing(data)} if data else ()
    paths = [path for path, _ in keyed] + [driver.data_path for driver in (data.drivers if data else ())]
    return bool(armature.parent or armature.constraints or any(path.startswith("rotation_") for path in paths))


def turned_toward(cast: Sequence[bpy.types.Object]) -> Iterator[tuple[bpy.types.Object, dict[str, Any]]]:
    """Each character that faces too far from the others, and the property of its rotation with a better value."""
    bpy.context.view_layer.update()
    for armature in cast:
        ahead = (armature.matrix_world.to_3x3() @ Vector(read_neck(armature).axes[:, 2])).xy
        ways = [(other.matrix_world.translation - armature.matrix_world.translation).xy for other in cast]
        toward = sum((way.normalized() for way in ways), Vector((0, 0)))
        # One who stands between two others is best left facing ahead.
        middle = toward.angle_signed(ahead, 0) if toward.length > 0.5 else 0
        if abs(middle) <= radians(OPEN_DEG + 1):
            continue
        if _is_held(armature):
            log.warning("%s is not turned, since it has a parent, a constraint or keys on its rotation", armature.name)
            continue
        turn = Matrix.Rotation(middle - copysign(radians(OPEN_DEG), middle), 3, "Z").to_quaternion()
        yield armature, _rotation(armature, turn)


def _rotation(item: bpy.types.Object, turn: Any) -> dict[str, Any]:
    turned = turn @ item.matrix_basis.to_quaternion()
    if item.rotation_mode == "QUATERNION":
        return {"rotation_quaternion": turned}
    if item.rotation_mode == "AXIS_ANGLE":
        return {"rotation_axis_angle": (turned.angle, *turned.axis)}
    return {"rotation_euler": turned.to_euler(item.rotation_mode, item.rotation_euler)}
