"""Generate motion, or redo some frames of it."""

from random import randrange
from typing import Any

import bpy

from kineme_backend.core.errors import KinemeError

from ..controls import DIRECTIONS, SPEECH, Directing, Feeling, Keying, Stretch, names
from ..menus import blend_menu, emotion_menu
from ..scene.clock import to_seconds
from ..scene.selection import active_character, partners, selected_characters
from ..ui.viewport import play_from
from .base import CharacterOperator, KeyingOperator, OnLayer


class Directed(Feeling, Directing, Stretch, KeyingOperator):
    """The button takes its controls from the panel. A script gets the defaults, whatever the panel shows."""

    emotion_menu: emotion_menu()
    blend_menu: blend_menu()

    def prepare(self, armature: bpy.types.Object) -> None:
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        with self.reporting():
            self.start_afresh()
            armature = self.armature(context)
            self.prepare(armature)
            self.fetch(armature.kineme, DIRECTIONS)
            return self.execute(context)
        return {"CANCELLED"}

    def run(self, context: bpy.types.Context) -> set[str] | None:
        self.use_what_is_named()
        if partners(armature := self.armature(context), context.scene):
            self.fetch(armature.kineme, (*SPEECH, "seed"))
        self.default(timeline="NONE", dialogue="NONE")
        return super().run(context)

    def use_what_is_named(self) -> None:
        """Naming a file or a strip is enough to use it."""
        if self.timeline_file:
            self.default(timeline="FILE")
        if self.audio or self.sound_strip or self.sound_channel:
            self.default(dialogue="FILE" if self.audio else "SCENE")

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("emotion_menu", "intensity", "seed", "frame_start", "frame_end")
        blend = ["blend"] if self.blend_with else []
        self.section("More", "blend_menu", *blend, "tempo", "stillness", "neck_share")


class Generate(Directed, bpy.types.Operator):
    """Generate head motion as a new take, over the animation of each selected character. Old takes are kept"""

    bl_idname = "kineme.generate"
    bl_label = "Generate Head Motion"

    def crowd(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        """The selected characters, if there are several and none is named."""
        found = [] if self.character else selected_characters(context)
        return found if len(found) > 1 else []

    def armature(self, context: bpy.types.Context) -> bpy.types.Object:
        """Among several it is not named, so that the redo panel acts on them all again."""
        if crowd := self.crowd(context):
            return active_character(context) or crowd[0]
        return super().armature(context)

    def prepare(self, armature: bpy.types.Object) -> None:
        if armature.kineme.custom_range:
            self.fetch(armature.kineme, names(Stretch))

    def run(self, context: bpy.types.Context) -> set[str] | None:
        if not (crowd := self.crowd(context)):
            return super().run(context)
        shown = self.armature(context)
        if self.by_hand:
            super().run(context)
        else:
            self.run_for(crowd, context.scene)
        context.scene.kineme.last_character = shown.name
        return None

    def run_for(self, crowd: list[bpy.types.Object], scene: bpy.types.Scene) -> None:
        """A script's arguments hold for them all."""
        from ..crowds import by_script
        from ..generating import generate_takes

        self.use_what_is_named()
        given = {name: getattr(self, name) for name in (*DIRECTIONS, *names(Keying, Stretch)) if self.given(name)}
        generate_takes(requests := by_script(crowd, scene, given), scene)
        for request in requests:
            for name in given.keys() & names(Keying):
                setattr(request.armature.kineme, name, getattr(request.controls, name))

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..crowds import by_hand
        from ..generating import Request, generate_takes

        scene, panel, crowd = context.scene, armature.kineme, self.crowd(context)
        self.default(frame_start=scene.frame_start, frame_end=scene.frame_end)
        requests = by_hand(crowd, scene, armature, self) if crowd else [Request(armature, self)]
        generate_takes(requests, scene)
        if self.by_hand:
            for request in requests:
                request.armature.kineme.seed = request.controls.seed
            self.keep(panel, DIRECTIONS)
            if panel.custom_range or (self.frame_start, self.frame_end) != (scene.frame_start, scene.frame_end):
                panel.custom_range = True
                self.keep(panel, names(Stretch))
        if self.just_pressed:
            play_from(context, None if self.frame_start <= scene.frame_current < self.frame_end else self.frame_start)


class CopySettings(CharacterOperator, bpy.types.Operator):
    """Give the other selected characters this one's settings, except for their seeds, lines, lists and targets"""

    bl_idname = "kineme.copy_settings"
    bl_label = "Copy Settings to Selected"
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..crowds import copy_settings

        copy_settings(armature, selected_characters(context))
        self.say("Press Generate to see the new settings")


class RedoRange(OnLayer, Directed, bpy.types.Operator):
    """Add a note that makes these frames anew with the settings above, joined smoothly to the rest"""

    bl_idname = "kineme.redo_range"
    bl_label = "Redo Range"

    def prepare(self, armature: bpy.types.Object) -> None:
        self.default(frame_start=armature.kineme.redo_start, frame_end=armature.kineme.redo_end, seed=randrange(10_000))

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..generating import Request, role_of
        from ..noting import add_notes
        from ..performing import is_keyed_as, refresh
        from ..revising import direction_text
        from ..scene.layer import find_layer
        from ..scene.takes import listed_take

        listed_take(armature, context.scene)
        layer, panel = find_layer(armature), armature.kineme
        assert layer
        self.default(frame_start=panel.redo_start, frame_end=panel.redo_end)
        begins, ends = (round(layer.stretched(frame)) for frame in (layer.start_frame, layer.end_frame))
        first, last = max(self.frame_start, begins), min(self.frame_end, ends)
        if last <= first:
            raise KinemeError(f"choose a first and a later last frame within the Kineme layer, {begins} to {ends}")
        direction = role_of(Request(armature, self), context.scene, begins, ends).direction
        # A script that gives changes of emotion, and no emotion, means those.
        named = self.given("emotion") or self.given("blend_with") or not direction.timeline
        note = {"kind": "REDO", "start": layer.time_at(first), "end": layer.time_at(last), "seed": self.seed}
        note |= {"emotion": direction.emotion, "intensity": self.intensity} if named else {}
        stretch = to_seconds(layer.frame_at(1), context.scene, layer.frame_at(0))
        add_notes(armature, context.scene, [note | {"direction": direction_text(direction, round(stretch, 6))}])
        if not is_keyed_as(armature, self):
            refresh(armature, context.scene, self)
        if self.by_hand:
            panel.redo_start, panel.redo_end = self.frame_start, self.frame_end
        if self.just_pressed:
            play_from(context, first)


CLASSES = (Generate, CopySettings, RedoRange)
