"""Drop-down menus over what a model holds.

Blender saves a menu's choice as a number, which would mean something else under another model. So each choice is
kept as text, which is also what scripts set, and its menu is only a view of that text.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty

from kineme_backend.errors import KinemeError

from .models import saved_models, scene_model

Choice = tuple[str, str, int | str]
"""The text that is stored, the name that is shown, and the icon."""


def menu_for(attribute: str, choices: Callable[[bpy.types.Scene], list[Choice]], name: str, description: str) -> Any:
    # Blender does not copy the strings of a menu's items, so they have to be kept alive here.
    alive: dict[tuple[Any, ...], tuple[Any, ...]] = {}

    def offered(owner: Any) -> list[Choice]:
        try:
            found = choices(bpy.context.scene)
        except KinemeError:
            found = []
        text = getattr(owner, attribute)
        return [*found, (text, Path(text).stem, "NONE")] if text and all(text != c[0] for c in found) else found

    def items(owner: Any, _context: bpy.types.Context) -> list[tuple[Any, ...]]:
        made = ((str(number), shown, "", icon, number) for number, (_, shown, icon) in enumerate(offered(owner)))
        return [alive.setdefault(item, item) for item in made]

    def get(owner: Any) -> int:
        return next((n for n, choice in enumerate(offered(owner)) if choice[0] == getattr(owner, attribute)), 0)

    def choose(owner: Any, number: int) -> None:
        setattr(owner, attribute, offered(owner)[number][0])

    return EnumProperty(name=name, description=description, items=items, get=get, set=choose, options={"SKIP_SAVE"})


def emotions(scene: bpy.types.Scene) -> list[Choice]:
    from kineme_backend.synthesis.generation import emotions_of

    return [(name, name.capitalize(), "NONE") for name in emotions_of(scene_model(scene))]


def emotions_or_none(scene: bpy.types.Scene) -> list[Choice]:
    return [("", "Nothing", "NONE"), *emotions(scene)]


def kinemes(scene: bpy.types.Scene) -> list[Choice]:
    from .ui.thumbnails import icons

    codebook = scene_model(scene).codebook
    return list(zip(codebook.names, codebook.names, icons(codebook), strict=True))


def models(_scene: bpy.types.Scene) -> list[Choice]:
    return [("", "Shipped Model", "NONE"), *((str(path), path.stem, "NONE") for path in saved_models())]
