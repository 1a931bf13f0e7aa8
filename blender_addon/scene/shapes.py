"""The blinks and the expression, which are keys on the meshes' shapes and so cannot be in the armature's action.

The layer's record points to a second action, which has a record of its own keys. Each mesh plays it in a strip that
follows the layer's. The animator's active action plays over that strip, and so do the tracks that they add.
"""

from collections.abc import Callable, Mapping
from typing import Any

import bpy
import numpy as np

from kineme_backend.core.arrays import Array

from . import curves, stack
from .face import shape_path, shape_sets
from .key_writing import all_polish, same_values, stored_keys, write_all, write_changes
from .own_keys import Part
from .record import write, write_keyed

UNKEYED = "kineme_unkeyed"
"""On a mesh's shape keys while our strip plays: the value that each had before, and how the active action mixed."""
MIXING = ("blend_in", "blend_out", "use_reverse", "extrapolation")


def shape_action(layer_action: Any) -> Any:
    return layer_action[stack.LAYER].get("shapes")


def keyed_shapes(layer_action: Any) -> set[str]:
    action = shape_action(layer_action)
    return {path for path, _ in curves.curves_of(action)} if action else set()


def _part(name: str, weights: Array, first: int, armature_sets: list[Any]) -> Part:
    """A shape that the animator has set without a key, such as heavy lids, starts from that value."""
    owner = next(shapes for shapes in armature_sets if name in shapes.key_blocks)
    base = owner.get(UNKEYED, {}).get("values", {}).get(name, owner.key_blocks[name].value)
    values = (base + (1 - base) * weights).astype(np.float32)[:, None]
    if len(values) < 3:
        return Part(((shape_path(name), 0),), first, values, values)
    steps = np.diff(values[:, 0].astype(float), prepend=values[0], append=values[-1])
    before, after = steps[:-1], steps[1:]
    rows = np.union1d(np.flatnonzero((before != 0) | (after != 0)), [0, len(values) - 1])
    # The harmonic mean keeps the curve from overshooting between two frames.
    slopes = np.divide(2 * before * after, before + after, out=np.zeros(len(values)), where=before * after > 0)
    keys = np.column_stack([rows, values[rows], slopes[rows]])
    return Part(((shape_path(name), 0),), first, values, values, keys, keys)


def _own_action(armature: Any, layer_action: Any, sets: list[Any]) -> Any:
    """One that no copy of the character shares."""
    if action := shape_action(layer_action):
        strips = [strip for shapes in sets for _, strip in stack.marked(shapes, stack.SHAPES) if strip.action == action]
        action = action.copy() if action.library or action.users > 1 + len(strips) + action.use_fake_user else action
    else:
        action = curves.new_action(f"Kineme {armature.name} face", sets[0])
        action[stack.SHAPES] = {}
    write(layer_action[stack.LAYER], shapes=action)
    return action


def key_shapes(
    armature: Any,
    layer_action: Any,
    weights: Mapping[str, Array],
    first: int,
    retime: Callable[..., Any] = lambda frames: frames,
    *,
    keep_edits: bool = True,
) -> None:
    """Key each shape's (n,) weights from the action's frame `first`, in place of all the earlier keys."""
    if not (sets := shape_sets(armature)) or not (weights or shape_action(layer_action)):
        return
    action, new = _own_action(armature, layer_action, sets), [_part(*own, first, sets) for own in weights.items()]
    old, polished = stored_keys(action, action[stack.SHAPES])
    if not (keep_edits and same_values(old, new)):
        polished, exact = all_polish(action, old, polished) if keep_edits else {}, _exact(new)
        write_keyed(action[stack.SHAPES], new, write_all(action, {}, old, new, polished, exact, retime))


def revise_shapes(armature: Any, layer_action: Any, before: Mapping[str, Array], after: Mapping[str, Array]) -> None:
    """Key some of the shapes anew, only on the frames on which their weights differ."""
    changed = {name: after[name] != weights for name, weights in before.items() if (after[name] != weights).any()}
    if not (changed and shape_action(layer_action)):
        return
    sets = shape_sets(armature)
    action = _own_action(armature, layer_action, sets)
    old, polished = stored_keys(action, action[stack.SHAPES])
    names = {shape_path(name): name for name in changed}
    new = [_part(n, after[n], part.first, sets) if (n := names.get(part.channels[0][0])) else part for part in old]
    write_keyed(action[stack.SHAPES], new, write_changes(action, old, new, polished, _exact(new)))


def _exact(parts: list[Part]) -> Array:
    return np.zeros(len(parts[0].solved) if parts else 0)


def show_shapes(armature: Any, layer_strip: Any) -> None:
    """Make the meshes play the shapes of the layer that this strip plays, in step with it. None stops them."""
    action, keyed = (shape_action(layer_strip.action), keyed_shapes(layer_strip.action)) if layer_strip else (None, ())
    for shapes in shape_sets(armature):
        names = [name for name in shapes.key_blocks.keys() if keyed and shape_path(name) in keyed]  # noqa: SIM118
        playing = [strip for _, strip in stack.marked(shapes, stack.SHAPES)]
        if [strip.action for strip in playing] != [action] or set(names) != set(
            shapes.get(UNKEYED, {}).get("values", ())
        ):
            _take_off(shapes)
            playing = [_put_on(shapes, action, names)] if names else []
        for strip in playing:
            _keep_in_step(strip, layer_strip)


def discard_unused() -> None:
    """The actions of shapes whose takes are gone."""
    bpy.data.batch_remove([action for action in bpy.data.actions if not action.users and stack.SHAPES in action])


def _put_on(shapes: Any, action: Any, names: list[str]) -> Any:
    data = shapes.animation_data or shapes.animation_data_create()
    theirs = stack.live_strips(data)
    values = {name: shapes.key_blocks[name].value for name in names}
    shapes[UNKEYED] = {"values": values, "blend": data.action_blend_type}
    # An importer's level keys on every shape would hide ours.
    if any((shape_path(name), 0) in curves.playing(data) for name in names) and stack.can_combine(data, theirs):
        data.action_blend_type = "COMBINE"
    data.use_tweak_mode, data.use_nla = False, data.use_nla or not theirs
    strip = stack.add_strip(data, stack.NAME, action)
    strip.blend_type = "REPLACE"
    return strip


def _take_off(shapes: Any) -> None:
    for track, strip in stack.marked(shapes, stack.SHAPES):
        shapes.animation_data.use_tweak_mode = False
        stack.remove_strip(shapes.animation_data, track, strip)
    if before := shapes.get(UNKEYED):
        for name, value in before["values"].items():
            if name in shapes.key_blocks:
                shapes.key_blocks[name].value = value
        if shapes.animation_data:
            shapes.animation_data.action_blend_type = before["blend"]
        del shapes[UNKEYED]


def _keep_in_step(strip: Any, leader: Any) -> None:
    """Nothing is set unless it differs, since each change calls this again."""
    if not np.allclose([*stack.timing_of(strip).values()], [*stack.timing_of(leader).values()], 0, 1e-3):
        stack.set_timing(strip, stack.timing_of(leader))
    for name in MIXING:
        if getattr(strip, name) != getattr(leader, name):
            setattr(strip, name, getattr(leader, name))
