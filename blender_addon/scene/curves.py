"""Actions and their F-curves, in bulk. This is the one file that knows about action slots, which came with 4.4."""

from typing import Any

import bpy
import numpy as np

from kineme_backend.core.arrays import Array

HAS_SLOTS = bpy.app.version >= (4, 4)
Channel = tuple[str, int]
"""A data path and an index."""


def _bag(action: Any, slot: Any) -> Any:
    """What holds the F-curves and groups of an action, or None."""
    if action is None or not HAS_SLOTS:
        return action
    return action.layers[0].strips[0].channelbag(slot) if slot and action.layers and action.layers[0].strips else None


def slot_of(player: Any) -> Any:
    return player.action_slot if HAS_SLOTS else None


def playing(player: Any) -> dict[Channel, Any]:
    """The F-curves that have an effect, in the action of an NLA strip or of an object's animation data."""
    bag = _bag(player.action, slot_of(player))
    return {
        (curve.data_path, curve.array_index): curve
        for curve in (bag.fcurves if bag else ())
        if not (curve.mute or curve.is_empty or (curve.group and curve.group.mute))
    }


def curves_of(action: Any) -> dict[Channel, Any]:
    """All the F-curves of the first slot, also those that are muted or empty."""
    bag = _bag(action, _first_slot(action))
    return {(curve.data_path, curve.array_index): curve for curve in (bag.fcurves if bag else ())}


def remove_curve(action: Any, channel: Channel) -> None:
    bag = _bag(action, _first_slot(action))
    if curve := bag.fcurves.find(channel[0], index=channel[1]):
        bag.fcurves.remove(curve)


def new_action(name: str, owner: Any) -> Any:
    action = bpy.data.actions.new(name)
    if HAS_SLOTS:
        slot = action.slots.new(owner.id_type, owner.name)
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbags.new(slot)
    return action


def _first_slot(action: Any) -> Any:
    return action.slots[0] if HAS_SLOTS and action and action.slots else None


def assign(player: Any, action: Any, slot: Any = None) -> None:
    """Play an action, by default its first slot."""
    player.action = action
    if slot := slot or _first_slot(action):
        player.action_slot = slot


def discard(action: Any) -> None:
    """Delete an action unless something else, such as a copy of the character, still uses it."""
    if not action.users:
        bpy.data.actions.remove(action)


def new_curve(action: Any, channel: Channel, group: str = "", slot: Any = None) -> Any:
    """An empty F-curve, in place of any that the channel had."""
    bag = _bag(action, slot or _first_slot(action))
    if old := bag.fcurves.find(channel[0], index=channel[1]):
        group = old.group.name if old.group else group
        bag.fcurves.remove(old)
    curve = bag.fcurves.new(channel[0], index=channel[1])
    # As Blender colours the curves that it makes: X red, Y green, Z blue, and W yellow.
    curve.color_mode = "AUTO_YRGB" if channel[0].endswith(("quaternion", "axis_angle")) else "AUTO_RGB"
    if group:
        curve.group = bag.groups.get(group) or bag.groups.new(group)
    return curve


def _code(name: str, choice: str) -> int:
    return int(bpy.types.Keyframe.bl_rna.properties[name].enum_items[choice].value)


def set_keys(curve: Any, frames: Array, values: Array, slopes: Array | None = None) -> None:
    """Fill an empty F-curve with linear keys, or with Bezier keys that have these slopes."""
    keys, points = curve.keyframe_points, np.stack([frames, values], axis=1, dtype=np.float32)

    def set_all(name: str, choice: str) -> None:
        keys.foreach_set(name, np.full(len(keys), _code(name, choice), np.uint8))

    keys.add(len(frames))
    keys.foreach_set("co", points.ravel())
    if slopes is None:
        set_all("interpolation", "LINEAR")
    else:
        thirds = np.pad(np.diff(frames) / 3, 1, mode="edge")
        for side, reach in ("left", -thirds[:-1]), ("right", thirds[1:]):
            set_all(f"handle_{side}_type", "ALIGNED")
            keys.foreach_set(f"handle_{side}", (points + np.c_[reach, reach * slopes]).astype(np.float32).ravel())
    keys.handles_recalc()


def key_points(curve: Any) -> Array:
    """(m, 2) frames and values."""
    points = np.empty(2 * len(curve.keyframe_points), np.float32)
    curve.keyframe_points.foreach_get("co", points)
    return points.reshape(-1, 2)


def evaluate(curve: Any, frames: Array) -> Array:
    """(n,) values, or (1,) of a single key. Frames that have a key, as all of a baked take's do, are read in bulk."""
    if len(curve.keyframe_points) == 1 and not curve.modifiers and curve.extrapolation == "CONSTANT":
        frames = frames[:1]
    values, missing, points = np.empty(len(frames)), np.ones(len(frames), bool), key_points(curve)
    if len(points) and not curve.modifiers:
        held = np.clip(frames, points[0, 0], points[-1, 0]) if curve.extrapolation == "CONSTANT" else frames
        rows = np.minimum(np.searchsorted(points[:, 0], held - 1e-4), len(points) - 1)
        values[:], missing = points[rows, 1], np.abs(points[rows, 0] - held) > 1e-4
    values[missing] = list(map(curve.evaluate, frames[missing].tolist()))
    return values


def stretch(action: Any, factor: float) -> None:
    """Scale the frames of an action's linear keys."""
    bag = _bag(action, _first_slot(action))
    for curve in bag.fcurves if bag and factor != 1 else ():
        curve.keyframe_points.foreach_set("co", (key_points(curve) * np.array([factor, 1], np.float32)).ravel())
        curve.update()
