"""The Kinemes, Analyse and Learn panels."""

from typing import Any

import bpy

from kineme_backend.core.errors import KinemeError

from ..models import scene_model
from ..scene.selection import find_stand_in
from .common import CharacterPanel, Sidebar, editable_list, main_button, paragraph, progress_bars

CLOSED = {"DEFAULT_CLOSED"}
BARS = 4


class KINEME_UL_sequence(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str
    ) -> None:
        from .thumbnails import icons

        try:
            layout.label(text=item.kineme, icon_value=icons(scene_model(bpy.context.scene).codebook)[item.kineme])
        except (KinemeError, KeyError):
            layout.label(text=f"{item.kineme} (not in this model)", icon="ERROR")
        time = layout.row()
        time.alignment = "RIGHT"
        time.label(text=f"{item.time:.4g} s")


class KINEME_PT_kinemes(CharacterPanel, bpy.types.Panel):
    bl_label = "Kinemes"
    bl_options = CLOSED

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        settings, layout = armature.kineme, self.layout
        browser = layout.column(align=True)
        browser.template_icon_view(context.scene.kineme, "kineme_menu", show_labels=True, scale=6, scale_popup=6.5)
        row = browser.row(align=True)
        row.prop(context.scene.kineme, "kineme_menu", text="")
        row.operator("kineme.play_kineme", text="", icon="PLAY")
        layout.label(text="Sequence")
        if item := editable_list(layout, settings, "sequence", "KINEME_UL_sequence", "kineme.add_kineme", ordered=True):
            column = self.column(align=True)
            column.prop(item, "time")
            column.prop(item, "size")
        layout.operator("kineme.play_sequence", icon="PLAY")
        layout.separator()
        layout.operator("kineme.replay", text="Replay Take as Kinemes", icon="COMMUNITY")
        if find_stand_in(armature):
            layout.operator("kineme.remove_stand_in", icon="TRASH")


class KINEME_PT_analyse(CharacterPanel, bpy.types.Panel):
    bl_label = "Analyse"
    bl_options = CLOSED

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from kineme_backend.emotion.calibration import UNCERTAIN

        from ..scene.labels import read_labels

        layout, labels = self.layout, read_labels(armature)
        main_button(layout, "kineme.analyze", "Analyse", "VIEWZOOM").operator("kineme.clear_labels", text="", icon="X")
        if labels and labels.emotion:
            column = layout.column(align=True)
            column.label(text=f"Whole take: {labels.emotion}")
            ranked = sorted(labels.probabilities.items(), key=lambda pair: -pair[1])
            for name, share in ranked[:BARS] if labels.emotion != UNCERTAIN else ():
                column.progress(factor=share, text=f"{name} {share:.0%}")
            if labels.energies:
                layout.progress(factor=labels.energy, text=f"Energy {labels.energy:.2f}")
        elif labels:
            paragraph(layout, "No emotion has been recognised yet. That takes Analyse, and a few seconds of motion.")
        column = self.column(heading="Show Labels In", align=True)
        column.prop(context.scene.kineme, "show_overlay")
        column.prop(context.scene.kineme, "show_in_renders")
        row = layout.row(align=True)
        row.operator("kineme.add_markers", icon="MARKER_HLT")
        row.operator("kineme.remove_markers", text="", icon="X")


class KINEME_PT_learn(Sidebar, bpy.types.Panel):
    bl_label = "Learn"
    bl_options = CLOSED

    def draw(self, context: bpy.types.Context) -> None:
        settings, layout, column = context.scene.kineme, self.layout, self.column()
        column.prop(settings, "model_menu")
        column.prop(settings, "model", placeholder="Shipped")
        try:
            scene_model(context.scene)
        except KinemeError as error:
            paragraph(layout, str(error), alert=True)


class KINEME_PT_style(CharacterPanel, bpy.types.Panel):
    bl_label = "Your Own Style"
    bl_parent_id = "KINEME_PT_learn"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        settings, column = context.scene.kineme, self.column()
        motion = column.row()
        motion.active = not settings.take_file
        motion.prop(settings, "source")
        column.prop(settings, "take_file")
        column.prop(settings, "style_name")
        self.layout.operator("kineme.learn_style", icon="BRUSH_DATA")
        progress_bars(self.layout, "Learning the style")


class KINEME_PT_train(Sidebar, bpy.types.Panel):
    bl_label = "New Model"
    bl_parent_id = "KINEME_PT_learn"

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = context.scene.kineme, self.column()
        column.prop(settings, "corpus", placeholder="Folder or CSV")
        column.prop(settings, "emotions", placeholder="All")
        column.prop(settings, "model_name")
        self.layout.operator("kineme.train", icon="SYSTEM")
        progress_bars(self.layout, "Training")


CLASSES = (KINEME_UL_sequence, KINEME_PT_kinemes, KINEME_PT_analyse, KINEME_PT_learn, KINEME_PT_style, KINEME_PT_train)
