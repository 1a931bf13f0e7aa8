"""The Character panel: whose head, which bones, and how the layer is keyed. And the Import and Export panel."""

import bpy

from kineme_backend.core.errors import KinemeError

from ..scene.selection import active_character, armatures
from .common import CharacterPanel, Sidebar, main_button, paragraph, progress_bars


class KINEME_PT_character(Sidebar, bpy.types.Panel):
    bl_label = "Character"

    def draw(self, context: bpy.types.Context) -> None:
        if (armature := active_character(context)) is None:
            main_button(self.layout, "kineme.add_character", "Add Character", "OUTLINER_OB_ARMATURE")
            which = "one of the scene's armatures" if armatures(context.scene) else "your own character's armature"
            paragraph(self.layout, f"Or select {which}.")
            return
        from ..scene.armature import neck_chain
        from ..scene.labels import newer_data
        from ..scene.layer import find_layer

        row = self.layout.row()
        row.label(text=armature.name, icon="OUTLINER_OB_ARMATURE")
        row.operator("kineme.add_character", text="", icon="ADD")
        try:
            neck_chain(armature)
        except KinemeError as error:
            paragraph(self.layout, str(error), alert=True)
            self.layout.operator("kineme.set_chain", text="Choose the Bones", icon="BONE_DATA")
        if reason := newer_data(armature):
            paragraph(self.layout, reason, alert=True)
        elif layer := find_layer(armature):
            row = self.layout.row(align=True)
            first, last = map(layer.stretched, (layer.start_frame, layer.end_frame))
            row.label(text=f"Layer: {first:.0f} to {last:.0f}", icon="NLA")
            row.operator("kineme.mute_layer", text="", icon="HIDE_ON" if layer.muted else "HIDE_OFF")
            row.operator("kineme.refresh", text="", icon="FILE_REFRESH")
            row.operator("kineme.remove_layer", text="", icon="TRASH")


class Detail(CharacterPanel):
    bl_parent_id = "KINEME_PT_character"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012 - Blender wants a set


class KINEME_PT_chain(Detail, bpy.types.Panel):
    bl_label = "Neck Chain"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.armature import neck_chain

        try:
            chain = neck_chain(armature)
        except KinemeError:
            paragraph(self.layout, "None was found.")
        else:
            column = self.layout.column(align=True)
            parts = {"Rig": [chain.family], "Eyes": chain.eyes, "Head": [chain.head], "Neck": chain.necks[::-1]}
            for part, bones in (parts | {"Chest": [chain.chest or "none"]}).items():
                for index, bone in enumerate(bones):
                    row = column.split(factor=0.25)
                    left = row.row()
                    left.alignment, left.active = "RIGHT", False
                    left.label(text="" if index else part)
                    row.label(text=bone, translate=False)
        self.layout.operator("kineme.set_chain", text="Correct…", icon="BONE_DATA")


class KINEME_PT_keying(Detail, bpy.types.Panel):
    bl_label = "Keys and Attention"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        settings, column = armature.kineme, self.column()
        column.prop(settings, "neck_share")
        column.prop(settings, "tolerance")
        if settings.look_at and not settings.look_target:
            # The name of an object that has gone.
            column.prop_search(settings, "look_at", context.scene, "objects")
        else:
            column.prop(settings, "look_target")
        if settings.look_at:
            column.prop(settings, "look_amount")
        column.prop(settings, "eyes")
        self.layout.operator("kineme.refresh", icon="FILE_REFRESH")


class KINEME_PT_files(CharacterPanel, bpy.types.Panel):
    bl_label = "Import and Export"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        row = self.layout.row(align=True)
        row.operator("kineme.import_motion", text="Motion", icon="IMPORT")
        row.operator("kineme.import_motion", text="Video", icon="FILE_MOVIE").video = True
        row.operator("kineme.export_motion", text="Export", icon="EXPORT")
        progress_bars(self.layout, "Tracking")


CLASSES = (KINEME_PT_character, KINEME_PT_chain, KINEME_PT_keying, KINEME_PT_files)
