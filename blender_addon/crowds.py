"""Which settings each of several selected characters is generated with."""

from collections.abc import Mapping, Sequence
from typing import Any

import bpy

from .controls import DIRECTIONS, SPEECH, Stretch, names
from .generating import Request, panel_controls
from .performing import keying_of
from .scene.cast import SEEDS, different_seeds

FRAMES = names(Stretch)
SHARED = [name for name in DIRECTIONS if name not in (*SPEECH, "seed")]
OWN_KEYING = ("look_at", "look_amount", "body")


def is_directed(armature: bpy.types.Object) -> bool:
    """Whether its Generate panel has been given any setting but a seed."""
    return any(armature.kineme.is_property_set(name) for name in DIRECTIONS if name != "seed")


def by_hand(
    crowd: Sequence[bpy.types.Object], scene: bpy.types.Scene, shown: bpy.types.Object, controls: Any
) -> list[Request]:
    """`controls` are those of the character that the panels show. The others follow them unless they have their own.

    They follow its dialogue only as listeners. A change of its seed changes everybody's by as much.
    """
    followed = {name: getattr(controls, name) for name in (*SHARED, *SPEECH * controls.listening)}
    frames = {name: getattr(controls, name) for name in FRAMES}
    step, requests = controls.seed - shown.kineme.seed, []
    for armature, seed in zip(crowd, different_seeds(crowd, scene), strict=True):
        changes = ({} if is_directed(armature) else followed) | ({} if armature.kineme.custom_range else frames)
        own = panel_controls(armature, scene, **changes, seed=(seed + step) % SEEDS)
        requests.append(Request(armature, controls if armature == shown else own))
    return requests


def by_script(crowd: Sequence[bpy.types.Object], scene: bpy.types.Scene, given: Mapping[str, Any]) -> list[Request]:
    """What is `given` holds for all, and each has its panel's settings for the rest. Seeds count up from one given."""
    crowd = sorted(crowd, key=lambda armature: armature.name)
    counted = [(given["seed"] + place) % SEEDS for place in range(len(crowd))] if "seed" in given else None
    requests = []
    for armature, seed in zip(crowd, counted or different_seeds(crowd, scene), strict=True):
        # All may be told to look at one of them.
        changes = {name: value for name, value in given.items() if (name, value) != ("look_at", armature.name)}
        requests.append(Request(armature, panel_controls(armature, scene, **changes | {"seed": seed})))
    return requests


def copy_settings(source: bpy.types.Object, crowd: Sequence[bpy.types.Object]) -> None:
    """All but each one's seed, lines, lists and targets."""
    values = {name: getattr(source.kineme, name) for name in (*SHARED, *FRAMES, "custom_range")}
    values |= {name: value for name, value in keying_of(source).items() if name not in OWN_KEYING}
    if source.kineme.is_property_set("body"):
        values["body"] = source.kineme.body
    for armature in (one for one in crowd if one != source and not one.library):
        for name, value in values.items():
            setattr(armature.kineme, name, value)
