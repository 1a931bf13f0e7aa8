"""Play one kineme, a composed sequence, or a take's own sequence."""

from typing import TYPE_CHECKING

import bpy

from kineme_backend.core.errors import KinemeError
from kineme_backend.synthesis.notes.kinds import MAX_SIZE

from ..controls import Picking, Sampling, frame, names, number
from ..menus import kineme_menu
from ..models import find_kineme, scene_model
from ..scene.clock import frame_rate
from ..scene.selection import find_stand_in
from ..ui.viewport import look_at_heads, play_from
from .base import CharacterOperator, KeyingOperator

if TYPE_CHECKING:
    from kineme_backend.motion import HeadMotion
    from kineme_backend.spans import Span

QUIET = 0.2
"""The size of the generated motion under a sequence: enough to stay alive, and too little to hide a kineme."""


class Playing(KeyingOperator):
    frame_start: frame("Start", "The frame at which it begins")
    size: number("Size", "Scales the movement", 1, 0, 3)

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("frame_start", "size")

    def play(self, armature: bpy.types.Object, motion: "HeadMotion", spans: "list[Span]", *, aside: bool) -> None:
        """Only to look at: it does not become a take."""
        from kineme_backend.api.analysis import Analysis

        from ..performing import layer_settings, put_motion
        from ..scene.stand_in import stand_in

        context, scene = bpy.context, bpy.context.scene
        self.default(frame_start=scene.frame_start)
        first_time = aside and not find_stand_in(armature)
        performer = stand_in(armature, scene) if aside else armature
        put_motion(performer, scene, motion, layer_settings(self, self.frame_start, armature), Analysis(kinemes=spans))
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
        from kineme_backend.motion import HeadMotion
        from kineme_backend.spans import Span

        from ..scene.layer import find_layer

        self.fetch(context.scene.kineme, names(Picking))
        model = scene_model(context.scene)
        kineme, codebook = find_kineme(model, self.kineme), model.codebook
        motion = HeadMotion.at_rate(self.size * codebook.waveforms[kineme], codebook.settings.rate_hz)
        span = Span(0, len(motion) / motion.rate_hz, codebook.names[kineme], extra={"kineme": kineme})
        busy = find_layer(armature) is not None and not armature.kineme.auditioning
        self.play(armature, motion, [span], aside=busy)
        armature.kineme.auditioning = not busy
        self.keep(context.scene.kineme, names(Picking))


class PlaySequence(Playing, bpy.types.Operator):
    """Perform the sequence as a new take, each kineme at its time and size"""

    bl_idname = "kineme.play_sequence"
    bl_label = "Play Sequence"

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        return super().refusal(armature) if armature.kineme.sequence else "Add kinemes to the sequence first"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from kineme_backend.api.generation import perform
        from kineme_backend.synthesis.direction import Direction, KinemeCue

        from ..performing import layer_settings, put_take

        scene, model = context.scene, scene_model(context.scene)
        self.default(frame_start=scene.frame_start)
        cues = tuple(
            KinemeCue(find_kineme(model, item.kineme), item.time, min(item.size * self.size, MAX_SIZE))
            for item in armature.kineme.sequence
        )
        direction = Direction(amount=(QUIET * self.size,) * 3, fps=frame_rate(scene), sequence=cues)
        performance, settings = perform(cues, direction, model), layer_settings(self, self.frame_start, armature)
        put_take(armature, scene, performance.motion, settings, "Sequence", performance, direction)
        if self.just_pressed:
            play_from(context, self.frame_start)


class Replay(Sampling, Playing, bpy.types.Operator):
    """Find the kinemes in the character's head motion, and play just those on a stand-in beside it"""

    bl_idname = "kineme.replay"
    bl_label = "Replay as Kinemes"

    def draw(self, context: bpy.types.Context) -> None:
        self.fields("source", "size")

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from kineme_backend.api.generation import perform
        from kineme_backend.synthesis.direction import Direction

        from ..takes import animated_frames, character_take, kinemes_in, require_movement

        self.frame_start, last = animated_frames(armature, context.scene, self.source)
        motion = character_take(armature, context.scene, self.source, self.frame_start, last)
        require_movement(motion, armature)
        if not (ids := kinemes_in(motion, scene_model(context.scene).codebook)):
            raise KinemeError(f"{armature.name}'s motion is shorter than one kineme")
        performance = perform(ids, Direction(amount=(self.size,) * 3), scene_model(context.scene))
        self.play(armature, performance.motion, performance.kinemes, aside=True)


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
