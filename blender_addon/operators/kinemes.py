"""Play one kineme, a composed sequence, or a take's own sequence."""

from collections.abc import Sequence

import bpy

from kineme_backend.errors import KinemeError

from ..controls import Picking, Sampling, frame, names, number
from ..menus import kineme_menu
from ..models import find_kineme, scene_model
from ..scene.cast import find_stand_in
from ..ui.viewport import look_at_heads, play_from
from .base import CharacterOperator, KeyingOperator


class Playing(KeyingOperator):
    frame_start: frame("Start", "The frame at which it begins")
    size: number("Size", "Scales the movement", 1, 0, 3)

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("frame_start", "size")

    def play(self, armature: bpy.types.Object, ids: Sequence[int], *, aside: bool, hop: int | None = None) -> None:
        from kineme_backend.analysis import Analysis

        from ..composing import compose
        from ..performing import layer_settings, put_labelled
        from ..scene.stand_in import stand_in

        context, scene = bpy.context, bpy.context.scene
        self.default(frame_start=scene.frame_start)
        motion, spans = compose(scene_model(scene).codebook, ids, self.size, hop)
        first_time = aside and not find_stand_in(armature)
        performer = stand_in(armature, scene) if aside else armature
        put_labelled(performer, scene, motion, Analysis(kinemes=spans), layer_settings(self, self.frame_start))
        if self.just_pressed:
            if first_time:
                look_at_heads(context, [armature, performer], from_front=False)
            play_from(context, self.frame_start)


class PlayKineme(Picking, Playing, bpy.types.Operator):
    """Play this kineme. On a stand-in, if the character has Kineme motion that would be lost"""

    bl_idname = "kineme.play_kineme"
    bl_label = "Play Kineme"

    kineme_menu: kineme_menu()

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("kineme_menu", "frame_start", "size")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.layer import find_layer

        self.fetch(context.scene.kineme, names(Picking))
        busy = find_layer(armature) is not None and not armature.kineme.auditioning
        self.play(armature, [find_kineme(scene_model(context.scene), self.kineme)], aside=busy)
        armature.kineme.auditioning = not busy
        self.keep(context.scene.kineme, names(Picking))


class PlaySequence(Playing, bpy.types.Operator):
    """Key the sequence onto the character, in place of its Kineme layer"""

    bl_idname = "kineme.play_sequence"
    bl_label = "Play Sequence"

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        return super().refusal(armature) if armature.kineme.sequence else "Add kinemes to the sequence first"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        model = scene_model(context.scene)
        self.play(armature, [find_kineme(model, item.kineme) for item in armature.kineme.sequence], aside=False)


class Replay(Sampling, Playing, bpy.types.Operator):
    """Find the kinemes in the character's head motion, and play just those on a stand-in beside it"""

    bl_idname = "kineme.replay"
    bl_label = "Replay as Kinemes"

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("source", "size")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..composing import kinemes_in
        from ..takes import animated_frames, character_take, require_movement

        self.frame_start, last = animated_frames(armature, context.scene, self.source)
        motion = character_take(armature, context.scene, self.source, self.frame_start, last)
        require_movement(motion, armature)
        codebook = scene_model(context.scene).codebook
        if not (ids := kinemes_in(motion, codebook)):
            raise KinemeError(f"{armature.name}'s motion is shorter than one kineme")
        self.play(armature, ids, aside=True, hop=codebook.settings.hop)


class RemoveStandIn(CharacterOperator, bpy.types.Operator):
    """Remove the stand-in beside the character"""

    bl_idname = "kineme.remove_stand_in"
    bl_label = "Remove Stand-in"

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        return None if find_stand_in(armature) else f"{armature.name} has no stand-in"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.stand_in import remove_stand_in

        remove_stand_in(armature)


CLASSES = (PlayKineme, PlaySequence, Replay, RemoveStandIn)
