"""What the operators share: the character, reasons for being greyed out, and reports."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import StringProperty

from kineme_backend import progress
from kineme_backend.core.errors import KinemeError

from ..controls import RENAMED, Keying, Sampling, Stretch, names
from ..scene.migration import upgrade_character
from ..scene.selection import active_character, armatures, named_character
from ..ui.viewport import redraw

if TYPE_CHECKING:
    from kineme_backend.motion import HeadMotion

OPTION = re.compile(r"(?<!\S)--([a-z][a-z-]*)")


def in_sidebar(context: bpy.types.Context) -> bool:
    return context.region is not None and context.region.type == "UI"


class Operator:
    """Runs `run`, and turns the backend's errors and notes into Blender's reports."""

    bl_options: Any = {"REGISTER", "UNDO"}  # noqa: RUF012 - Blender reads it, and wants a set
    options: Any
    properties: Any
    layout: Any
    report: Any

    if TYPE_CHECKING:
        # Blender makes an attribute of each property, and most of those come from the backend's options.
        def __getattr__(self, name: str) -> Any: ...

    def run(self, context: bpy.types.Context) -> set[str] | None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        with self.reporting():
            return self.run(context) or {"FINISHED"}
        return {"CANCELLED"}

    @contextmanager
    def reporting(self) -> Iterator[None]:
        handler = logging.Handler(logging.INFO)
        handler.emit = lambda record: self.say(record.getMessage(), record.levelname)  # type: ignore[method-assign]
        level = progress.log.level
        progress.log.addHandler(handler)
        progress.log.setLevel(logging.INFO)
        try:
            yield
        except KinemeError as error:
            self.say(str(error), "ERROR")
        finally:
            progress.log.removeHandler(handler)
            progress.log.setLevel(level)
            redraw()

    def say(self, message: str, level: str = "INFO") -> None:
        self.report({level}, OPTION.sub(lambda found: self._field_for(found[1]) or found[0], message))

    def _field_for(self, option: str) -> str | None:
        """The backend's messages name the command line's options, which here are fields."""
        field = self.properties.bl_rna.properties.get(RENAMED.get(name := option.replace("-", "_"), name))
        return field and f"[{field.name}]"

    @property
    def by_hand(self) -> bool:
        """Whether a person pressed a button or changed the redo panel, as opposed to a script."""
        return bool(self.options.is_invoke or self.options.is_repeat)

    @property
    def just_pressed(self) -> bool:
        return bool(self.options.is_invoke and not self.options.is_repeat and not bpy.app.background)

    def given(self, name: str) -> bool:
        """Values that Blender merely remembers from the last call do not count."""
        return bool(self.properties.is_property_set(name))

    def default(self, **values: Any) -> None:
        """Set the properties that the caller did not give."""
        for name, value in values.items():
            if not self.given(name):
                setattr(self, name, value)

    def fetch(self, settings: Any, wanted: Iterable[str]) -> None:
        self.default(**{name: getattr(settings, name) for name in wanted})

    def start_afresh(self) -> None:
        """Drop the remembered values: the last file's units or face would silently misread the next."""
        for name in self.properties.bl_rna.properties.keys():  # noqa: SIM118 - not a dict
            if name != "rna_type" and not self.given(name):
                self.properties.property_unset(name)

    def fields(self, *wanted: str, layout: Any = None) -> None:
        layout = layout or self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in wanted:
            layout.prop(self, name)

    def section(self, title: str, *wanted: str, closed: bool = True) -> None:
        header, body = self.layout.panel(f"kineme_{title}", default_closed=closed)
        header.label(text=title)
        if body:
            self.fields(*wanted, layout=body)

    def keep(self, settings: Any, wanted: Iterable[str]) -> None:
        for name in wanted:
            setattr(settings, name, getattr(self, name))


class CharacterOperator(Operator):
    """Runs `act` on one character."""

    character: StringProperty(
        name="Character", description="The armature's name; by default the active one", options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        """Why this cannot be done to the character now."""
        return None

    @classmethod
    def _any_refusal(cls, armature: bpy.types.Object) -> str | None:
        from ..scene.labels import newer_data

        return newer_data(armature) or cls.refusal(armature)

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> set[str] | None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        # A button is about the active character, but a script may name any.
        candidates = [active_character(context)] if in_sidebar(context) else armatures(context.scene)
        reason = "Add a character in the sidebar's Kineme tab, or select an armature"
        for armature in filter(None, candidates):
            if not (refusal := cls._any_refusal(armature)):
                return True
            reason = refusal
        cls.poll_message_set(reason)  # type: ignore[attr-defined]
        return False

    def armature(self, context: bpy.types.Context) -> bpy.types.Object:
        armature = named_character(context, self.character)
        if reason := self._any_refusal(armature):
            raise KinemeError(reason)
        self.character = armature.name
        upgrade_character(armature, context.scene)
        return armature

    def run(self, context: bpy.types.Context) -> set[str] | None:
        armature = self.armature(context)
        result = self.act(context, armature)
        context.scene.kineme.last_character = self.character
        return result


class OnLayer(CharacterOperator):
    """Needs a Kineme layer."""

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        from ..scene.layer import find_layer

        missing = f"{armature.name} has no Kineme layer: generate or import motion first"
        return super().refusal(armature) if find_layer(armature) else missing


class KeyingOperator(Keying, CharacterOperator):
    """Writes the Kineme layer. Keying options that are not given are the character's, and those given become so."""

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        from ..scene.obstacles import obstacle

        return obstacle(armature)

    def run(self, context: bpy.types.Context) -> set[str] | None:
        from ..performing import keying_of

        armature = self.armature(context)
        self.default(**keying_of(armature))
        result = super().run(context)
        self.keep(armature.kineme, filter(self.given, names(Keying)))
        return result


class Sampled(Sampling, Stretch, CharacterOperator):
    """Works on the motion that a character has. Without frames given, on all of it."""

    def take(self, context: bpy.types.Context, armature: bpy.types.Object) -> "HeadMotion":
        from ..takes import animated_frames, character_take, require_movement

        if not (self.given("frame_start") and self.given("frame_end")):
            first, last = animated_frames(armature, context.scene, self.source)
            self.default(frame_start=first, frame_end=last)
        motion = character_take(armature, context.scene, self.source, self.frame_start, self.frame_end)
        require_movement(motion, armature)
        return motion
