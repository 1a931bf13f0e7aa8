"""Characters who talk to each other."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, IntProperty, StringProperty

from kineme_backend.core.errors import KinemeError

from ..controls import switch, text
from ..menus import speaker_menu
from ..scene.selection import armatures, named_character, speaking_characters
from ..ui.viewport import look_at_heads, play_from
from .base import CharacterOperator, Operator

DIALOG_WIDTH, MOST_ROWS = 520, 10


class Member(bpy.types.PropertyGroup):
    """Its name is an armature's."""

    joins: switch("Joins", "Whether this character takes part", True)


class Line(bpy.types.PropertyGroup):
    """Its name is a sound strip's."""

    speaker: text("Speaker", "The name of the character who says it. If empty, nobody does")
    speaker_menu: speaker_menu()


class Conversation(Operator, bpy.types.Operator):
    """Make the characters talk to each other: each speaks its own strips, and listens to and looks at the others"""

    bl_idname = "kineme.conversation"
    bl_label = "Set Up Conversation"
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    # The dialog's lists. A script selects the characters, and sets a strip's `kineme_speaker`.
    characters: CollectionProperty(type=Member, options={"HIDDEN", "SKIP_SAVE"})
    lines: CollectionProperty(type=Line, options={"HIDDEN", "SKIP_SAVE"})
    lines_index: IntProperty(
        description="Click a character's name to give it this line", default=-1, options={"HIDDEN"}
    )
    swap: BoolProperty(name="Swap", description="Give each character's lines to the next one", options={"SKIP_SAVE"})
    turn: switch(
        "Turn Toward Each Other", "Rotate the characters where they stand, but leave them a little open to the front"
    )
    fit_scene: switch("Lengthen Scene", "Move the scene's last frame out past the last line", True)
    replace_looks: switch("Replace Edited Looks", "Also make new looks for a character whose list you have edited")

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("A conversation takes two characters or more")
        return len(armatures(context.scene)) > 1

    def cast(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        names = dict.fromkeys(member.name for member in self.characters if member.joins)
        return [named_character(context, name) for name in names]

    def _guess(self, context: bpy.types.Context) -> None:
        from ..conversing import guess

        if not self.characters:
            for armature in speaking_characters(context):
                self.characters.add().name = armature.name
        if not self.lines:
            for name, speaker in guess(context.scene, self.cast(context)).items():
                line = self.lines.add()
                line.name, line.speaker = name, speaker

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> set[str]:
        from ..scene.facing import is_as_added

        with self.reporting():
            self.start_afresh()
            self._guess(context)
            if not self.lines:
                raise KinemeError("the scene has no lines: add them in the Video Sequencer, with Add > Sound")
            self.default(turn=all(map(is_as_added, self.cast(context))))
            return set(context.window_manager.invoke_props_dialog(self, width=DIALOG_WIDTH, confirm_text="Generate"))
        return {"CANCELLED"}

    def check(self, context: bpy.types.Context) -> bool:
        """Swap is a switch that springs back, since a dialog's button cannot change the dialog."""
        if self.swap:
            names = [member.name for member in self.characters if member.joins]
            following = dict(zip(names, names[1:] + names[:1], strict=True))
            for line in self.lines:
                line.speaker = following.get(line.speaker, line.speaker)
            self.swap = False
        return True

    def draw(self, context: bpy.types.Context) -> None:
        from ..conversing import has_own_looks

        layout, found = self.layout, [context.scene.objects.get(member.name) for member in self.characters]
        if len(self.characters) > 2:
            members = layout.grid_flow(row_major=True, columns=3)
            for member in self.characters:
                members.prop(member, "joins", text=member.name, translate=False)
        row = layout.split(factor=0.75)
        row.label(text="Who says which line?")
        row.prop(self, "swap", toggle=True, icon="ARROW_LEFTRIGHT")
        rows = min(len(self.lines), MOST_ROWS)
        layout.template_list(
            "KINEME_UL_speakers", "", self.properties, "lines", self.properties, "lines_index", rows=rows
        )
        for name in "turn", "fit_scene", *["replace_looks"] * any(map(has_own_looks, filter(None, found))):
            layout.prop(self, name)

    def run(self, context: bpy.types.Context) -> None:
        from ..conversing import set_up

        self._guess(context)
        self.check(context)
        lines = {line.name: line.speaker for line in self.lines}
        cast, scene = self.cast(context), context.scene
        set_up(scene, cast, lines, turn=self.turn, fit_scene=self.fit_scene, replace_looks=self.replace_looks)
        if self.just_pressed:
            look_at_heads(context, cast, from_front=False)
            play_from(context, scene.frame_start)


class LeaveConversation(CharacterOperator, bpy.types.Operator):
    """From its next take on, the character no longer hears the others or looks at them, and they do not hear it"""

    bl_idname = "kineme.leave_conversation"
    bl_label = "Leave Conversation"
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    @classmethod
    def refusal(cls, armature: bpy.types.Object) -> str | None:
        return None if armature.kineme.conversation else f"{armature.name} is in no conversation"

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..conversing import leave

        leave(armature, context.scene)


class ToggleLine(CharacterOperator, bpy.types.Operator):
    """Give this strip to the character, or take it away. A meta strip stands for all the sounds in it"""

    bl_idname = "kineme.toggle_line"
    bl_label = "Give or Take Line"
    bl_options: Any = {"UNDO"}  # noqa: RUF012 - Blender wants a set

    strip: StringProperty(name="Strip", description="The name of a sound strip or a meta strip", options={"SKIP_SAVE"})

    def act(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.sound import find_strip

        strip = find_strip(context.scene, self.strip)
        strip.kineme_speaker = None if strip.kineme_speaker == armature else armature


CLASSES = (Member, Line, Conversation, LeaveConversation, ToggleLine)
