"""The Dialogue section, and the list in the dialog that sets up a conversation."""

from typing import Any

import bpy

from ..scene.selection import active_character, partners, speaking_characters
from ..scene.sound import SPOKEN, all_strips, belongs_to, heard_frames, is_heard, lineage, speaker_of, strips_attribute
from .common import GenerateDetail, paragraph

MOST_BUTTONS = 3
"""Speakers side by side in a row. More go into a menu."""


class KINEME_UL_speakers(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str) -> None:
        row = layout.split(factor=0.35)
        row.label(text=item.name, icon="SOUND", translate=False)
        choices = row.row(align=True)
        choices.emboss = "NORMAL"
        few = len(speaking_characters(context)) <= MOST_BUTTONS
        choices.prop(item, "speaker_menu", **{"expand": True} if few else {"text": ""})


class KINEME_UL_lines(bpy.types.UIList):
    def draw_item(self, context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str) -> None:
        armature, speaker = active_character(context), speaker_of(item)
        assert armature
        own = belongs_to(item, armature, armature.kineme.sound_strip, armature.kineme.sound_channel)
        box = layout.row()
        # It is unticked where it was given: at the meta strip, the channel or the name.
        box.enabled = not own or item.kineme_speaker == armature
        icon = "CHECKBOX_HLT" if own else "CHECKBOX_DEHLT"
        box.operator("kineme.toggle_line", text="", icon=icon, emboss=False).strip = item.name
        row = layout.row()
        row.active = is_heard(item) and (own or not speaker)
        row.label(text=item.name, icon="SEQ_STRIP_META" if item.type == "META" else "NONE", translate=False)
        if speaker and not own:
            right = row.row()
            right.alignment = "RIGHT"
            right.label(text=speaker.name, translate=False)

    def filter_items(self, _context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        strips, wanted = list(getattr(data, name)), self.filter_name.casefold()
        shown = [self.bitflag_filter_item * (one.type in SPOKEN and wanted in one.name.casefold()) for one in strips]
        times = [(place, (heard_frames(strip)[0], len(lineage(strip)))) for place, strip in enumerate(strips)]
        return shown, bpy.types.UI_UL_list.sort_items_helper(times, lambda pair: pair[1])


class KINEME_PT_dialogue(GenerateDetail, bpy.types.Panel):
    bl_label = "Dialogue"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        settings, scene, others = armature.kineme, context.scene, partners(armature, context.scene)
        if others:
            row = self.layout.row()
            row.label(text=f"With {', '.join(other.name for other in others)}", icon="COMMUNITY", translate=False)
            row.operator("kineme.leave_conversation", text="", icon="X")
        column = self.column()
        column.prop(settings, "dialogue")
        if settings.dialogue == "NONE":
            return
        if settings.dialogue == "FILE":
            column.prop(settings, "audio")
        else:
            self.lines(scene, settings)
        column = self.column()
        column.prop(settings, "accents")
        if settings.listening or not others:
            column.prop(settings, "listening")
        self.layout.operator("kineme.accents_to_notes", icon="KEYTYPE_KEYFRAME_VEC")
        if settings.dialogue == "FILE":
            paragraph(self.layout, "To hear this file too, add it in the Video Sequencer.")

    def lines(self, scene: bpy.types.Scene, settings: Any) -> None:
        editor, strips = scene.sequence_editor, [strip for strip in all_strips(scene) if strip.type in SPOKEN]
        if not strips:
            paragraph(self.layout, "Add the lines in the Video Sequencer, with Add > Sound.")
            return
        self.layout.template_list(
            "KINEME_UL_lines", "", editor, strips_attribute(), scene.kineme, "lines_index", rows=min(len(strips), 5)
        )
        column = self.column()
        column.prop(settings, "sound_channel")
        if settings.sound_strip:
            column.prop_search(settings, "sound_strip", editor, strips_attribute(), icon="SOUND")
        given = any(strip.kineme_speaker == settings.id_data for strip in strips)
        if not (given or settings.sound_strip or settings.sound_channel or partners(settings.id_data, scene)):
            paragraph(self.layout, "With none ticked, it has all that are nobody else's.")


CLASSES = (KINEME_UL_speakers, KINEME_UL_lines, KINEME_PT_dialogue)
