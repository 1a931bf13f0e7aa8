"""The Generate panel."""

from typing import Any

import bpy

from ..scene.selection import armatures, selected_characters
from .common import CharacterPanel, GenerateDetail, editable_list, main_button, paragraph
from .dialogue import CLASSES as DIALOGUE


class KINEME_PT_generate(CharacterPanel, bpy.types.Panel):
    bl_label = "Generate"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        settings, column = armature.kineme, self.column()
        column.prop(context.scene.kineme, "emotion_menu")
        column.prop(settings, "intensity")
        row = column.row(align=True)
        row.prop(settings, "seed")
        row.operator("kineme.generate", text="", icon="FILE_REFRESH").seed = (settings.seed + 1) % 2**31
        column.prop(settings, "custom_range")
        if settings.custom_range:
            frames = self.column(align=True)
            frames.prop(settings, "frame_start")
            frames.prop(settings, "frame_end")
        count = len(selected_characters(context))
        row = main_button(
            self.layout, "kineme.generate", f"Generate {count} Characters" if count > 1 else "Generate", "PLAY"
        )
        if count > 1:
            row.operator("kineme.copy_settings", text="", icon="COPYDOWN")
        if len(armatures(context.scene)) > 1:
            self.layout.operator("kineme.conversation", text="Conversation…", icon="COMMUNITY")


def _own(armature: bpy.types.Object, example: str) -> str:
    return f'"{armature.name}: {example}" is for this character alone.'


class KINEME_UL_cues(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str
    ) -> None:
        layout.label(text=item.emotion.capitalize())
        layout.label(text=f"{item.frame_start} to {item.frame_end}")


class KINEME_PT_emotions(GenerateDetail, bpy.types.Panel):
    bl_label = "Blends and Changes"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        settings, column = armature.kineme, self.column()
        column.prop(context.scene.kineme, "blend_menu")
        if settings.blend_with:
            column.prop(settings, "blend")
        column.prop(settings, "timeline")
        if settings.timeline != "NONE":
            column.prop(settings, "transition")
        if settings.timeline == "FILE":
            column.prop(settings, "timeline_file")
        elif settings.timeline == "MARKERS":
            paragraph(
                self.layout,
                "Name markers like joy, joy+fear or sad@2.5. Each holds until the next. " + _own(armature, "joy"),
            )
        elif settings.timeline == "LIST":
            cue = editable_list(self.layout, settings, "cues", "KINEME_UL_cues", "kineme.add_cue")
            if cue:
                column = self.column(align=True)
                column.prop(context.scene.kineme, "cue_menu")
                for name in ("intensity", "frame_start", "frame_end"):
                    column.prop(cue, name)


class KINEME_PT_manner(GenerateDetail, bpy.types.Panel):
    bl_label = "Manner"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        amounts = self.column(align=True)
        for index, text in enumerate(("Amount Pitch", "Yaw", "Roll")):
            amounts.prop(armature.kineme, "amount", index=index, text=text, slider=True)
        column = self.column()
        for name in ("tempo", "stillness", "loop", "table"):
            column.prop(armature.kineme, name)


class KINEME_UL_gestures(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str
    ) -> None:
        layout.label(text=item.kind.replace("-", " ").title() + f" x{item.repeats}" * (item.repeats > 1))
        layout.label(text=f"at {item.frame}")


class KINEME_PT_gestures(GenerateDetail, bpy.types.Panel):
    bl_label = "Gestures"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        settings = armature.kineme
        if gesture := editable_list(self.layout, settings, "gestures", "KINEME_UL_gestures", "kineme.add_gesture"):
            column = self.column(align=True)
            for name in ("kind", "frame", "size", "repeats"):
                column.prop(gesture, name)
            paragraph(self.layout, "Press Generate to see a change.")
        self.column().prop(settings, "marker_gestures")
        if settings.marker_gestures:
            paragraph(
                self.layout,
                "Name markers like nod, shake x3, tilt left or turn right size=1.5. " + _own(armature, "nod"),
            )


class KINEME_PT_redo(GenerateDetail, bpy.types.Panel):
    bl_label = "Redo a Range"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        frames = self.column(align=True)
        frames.prop(armature.kineme, "redo_start")
        frames.prop(armature.kineme, "redo_end")
        self.layout.operator("kineme.redo_range", text="Redo These Frames", icon="LOOP_BACK")


CLASSES = (
    KINEME_PT_generate,
    KINEME_UL_cues,
    KINEME_PT_emotions,
    KINEME_PT_manner,
    *DIALOGUE,
    KINEME_UL_gestures,
    KINEME_PT_gestures,
    KINEME_PT_redo,
)
