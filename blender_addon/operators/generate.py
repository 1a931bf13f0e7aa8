"""Generate motion, or redo some frames of it."""

from random import randrange

import bpy

from kineme_backend.core.errors import KinemeError

from ..controls import Directing, Feeling, Stretch, names
from ..menus import blend_menu, emotion_menu
from ..scene.clock import to_seconds
from ..ui.viewport import play_from
from .base import KeyingOperator, OnLayer

DIRECTIONS = names(Feeling, Directing)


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
        # Naming a file is enough to use it.
        self.default(timeline="FILE" if self.timeline_file else "NONE")
        self.default(dialogue="FILE" if self.audio else "SCENE" if self.sound_strip else "NONE")
        return super().run(context)

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("emotion_menu", "intensity", "seed", "frame_start", "frame_end")
        blend = ["blend"] if self.blend_with else []
        self.section("More", "blend_menu", *blend, "tempo", "stillness", "neck_share")


class Generate(Directed, bpy.types.Operator):
    """Generate head motion as a new take, in a layer over the character's animation. Earlier takes are kept"""

    bl_idname = "kineme.generate"
    bl_label = "Generate Head Motion"

    def prepare(self, armature: bpy.types.Object) -> None:
        if armature.kineme.custom_range:
            self.fetch(armature.kineme, names(Stretch))

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from kineme_backend.api.generation import generate

        from ..directing import direction_from
        from ..models import scene_model
        from ..performing import layer_settings, put_take

        scene, panel = context.scene, armature.kineme
        self.default(frame_start=scene.frame_start, frame_end=scene.frame_end)
        direction = direction_from(self, scene, armature, self.frame_start, self.frame_end)
        performance = generate(direction, scene_model(scene))
        name = f"{' and '.join(filter(None, (self.emotion, self.blend_with))).capitalize()}, seed {self.seed}"
        settings = layer_settings(self, self.frame_start)
        put_take(armature, scene, performance.motion, settings, name, performance, direction)
        if self.by_hand:
            self.keep(panel, DIRECTIONS)
            if panel.custom_range or (self.frame_start, self.frame_end) != (scene.frame_start, scene.frame_end):
                panel.custom_range = True
                self.keep(panel, names(Stretch))
        if self.just_pressed:
            play_from(context, None if self.frame_start <= scene.frame_current < self.frame_end else self.frame_start)


class RedoRange(OnLayer, Directed, bpy.types.Operator):
    """Add a note that makes these frames anew with the settings above, joined smoothly to the rest"""

    bl_idname = "kineme.redo_range"
    bl_label = "Redo Range"

    def prepare(self, armature: bpy.types.Object) -> None:
        self.default(frame_start=armature.kineme.redo_start, frame_end=armature.kineme.redo_end, seed=randrange(10_000))

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..directing import direction_from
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
        direction = direction_from(self, context.scene, armature, begins, ends)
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


CLASSES = (Generate, RedoRange)
