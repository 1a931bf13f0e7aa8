"""Drop-down menus over what a model or a scene holds.

Blender saves a menu's choice as a number, which would mean something else under another model. So each choice is
kept as text, which is also what scripts set, and its menu is only a view of that text.
"""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import EnumProperty

from kineme_backend.core.errors import KinemeError

from .models import saved_models, scene_model
from .scene.selection import speaking_characters

Choice = tuple[str, str, int | str]
"""The text that is stored, the name that is shown, and the icon."""
Holder = Callable[[Any], Any]
"""From the menu's owner to what holds the text, if anything does."""


def _itself(owner: Any) -> Any:
    return owner


def _menu(attribute: str, holder: Holder, choices: Callable[[], list[Choice]], name: str, description: str) -> Any:
    # Blender does not copy the strings of a menu's items, so they have to be kept alive here.
    alive: dict[tuple[Any, ...], tuple[Any, ...]] = {}

    def offered(owner: Any) -> tuple[list[Choice], int]:
        """The choices, among them the stored text, and its number."""
        try:
            found = choices()
        except KinemeError:
            found = []
        text, texts = getattr(holder(owner), attribute, ""), [choice[0] for choice in found]
        if text in texts or not text:
            return found, texts.index(text) if text else 0
        return [*found, (text, bpy.path.basename(text), "NONE")], len(found)

    def items(owner: Any, _context: bpy.types.Context) -> list[tuple[Any, ...]]:
        made = ((str(number), shown, "", icon, number) for number, (_, shown, icon) in enumerate(offered(owner)[0]))
        return [alive.setdefault(item, item) for item in made]

    def get(owner: Any) -> int:
        return offered(owner)[1]

    def choose(owner: Any, number: int) -> None:
        setattr(holder(owner), attribute, offered(owner)[0][number][0])

    return EnumProperty(name=name, description=description, items=items, get=get, set=choose, options={"SKIP_SAVE"})


def _emotions() -> list[Choice]:
    from kineme_backend.api.generation import emotions_of

    return [(name, name.capitalize(), "NONE") for name in emotions_of(scene_model(bpy.context.scene))]


def emotion_menu(holder: Holder = _itself) -> Any:
    return _menu("emotion", holder, _emotions, "Emotion", "What the head motion expresses")


def blend_menu(holder: Holder = _itself) -> Any:
    nothing: Choice = ("", "Nothing", "NONE")
    return _menu("blend_with", holder, lambda: [nothing, *_emotions()], "Blend With", "A second emotion to mix in")


def redo_menu(holder: Holder) -> Any:
    kept: Choice = ("", "As the Take", "NONE")
    return _menu("emotion", holder, lambda: [kept, *_emotions()], "Emotion", "What the new motion expresses")


def kineme_menu(holder: Holder = _itself) -> Any:
    def kinemes() -> list[Choice]:
        from .ui.thumbnails import icons

        return [(name, name, icon) for name, icon in icons(scene_model(bpy.context.scene).codebook).items()]

    return _menu("kineme", holder, kinemes, "Kineme", "One of the model's units of head motion")


def speaker_menu() -> Any:
    def speakers() -> list[Choice]:
        return [("", "Nobody", "NONE"), *((one.name, one.name, "NONE") for one in speaking_characters(bpy.context))]

    return _menu("speaker", _itself, speakers, "Speaker", "The character who says this line")


def model_menu() -> Any:
    def models() -> list[Choice]:
        return [("", "Shipped Model", "NONE"), *((str(path), path.stem, "NONE") for path in saved_models())]

    return _menu("model", _itself, models, "Model", "The model or style that generates and analyses")
