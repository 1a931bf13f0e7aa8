"""The Character panel: what moves, with which bones, and how it is keyed. And the Import and Export panel."""

from typing import Any

import bpy

from kineme_backend.core.errors import KinemeError

from ..scene.selection import active_character, armatures
from .common import CharacterPanel, Sidebar, editable_list, main_button, paragraph, progress_bars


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
        else:
            self.switches(context.scene.kineme, armature)
        if reason := newer_data(armature):
            paragraph(self.layout, reason, alert=True)
        elif layer := find_layer(armature):
            row = self.layout.row(align=True)
            first, last = map(layer.stretched, (layer.start_frame, layer.end_frame))
            row.label(text=f"Layer: {first:.0f} to {last:.0f}", icon="NLA")
            row.operator("kineme.mute_layer", text="", icon="HIDE_ON" if layer.muted else "HIDE_OFF")
            row.operator("kineme.refresh", text="", icon="FILE_REFRESH")
            row.operator("kineme.remove_layer", text="", icon="TRASH")

    def switches(self, views: Any, armature: bpy.types.Object) -> None:
        from ..scene.face import describe_face
        from ..scene.moved import is_shipped

        column = self.layout.column(align=True)
        row = column.row(align=True)
        for name in "eyes", "body", *["expression"] * is_shipped(armature):
            row.prop(views, name, toggle=True)
        amount = column.row(align=True)
        amount.active = views.body
        amount.prop(views, "body_amount")
        found = describe_face(armature)
        needs = {"eye bones": ("Eyes",), "lids or blink shapes": ("Lids", "Blinks")} if views.eyes else {}
        needs |= {"spine": ("Spine",)} if views.body else {}
        if lacks := [part for part, rows in needs.items() if not any(found[row] for row in rows)]:
            paragraph(self.layout, f"This rig has no {' and no '.join(lacks)}. If it does, choose them under Bones.")


class Detail(CharacterPanel):
    bl_parent_id = "KINEME_PT_character"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012 - Blender wants a set


class KINEME_PT_chain(Detail, bpy.types.Panel):
    bl_label = "Bones"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.armature import neck_chain
        from ..scene.face import describe_face

        try:
            chain, face = neck_chain(armature), describe_face(armature)
        except KinemeError:
            paragraph(self.layout, "No neck was found.")
        else:
            neck = {"Head": [chain.head], "Neck": chain.necks[::-1], "Chest": [chain.chest or "none"]}
            spine = face.pop("Spine")
            column = self.layout.column(align=True)
            for part, names in ({"Rig": [chain.family]} | face | neck | {"Spine": spine}).items():
                for index, name in enumerate(names or ["none"]):
                    row = column.split(factor=0.25)
                    left = row.row()
                    left.alignment, left.active = "RIGHT", False
                    left.label(text="" if index else part)
                    row.label(text=name, translate=False)
        row = self.layout.row(align=True)
        row.operator("kineme.set_chain", text="Neck…", icon="BONE_DATA")
        row.operator("kineme.set_face", text="Eyes…", icon="HIDE_OFF")


class KINEME_UL_looks(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str
    ) -> None:
        row = layout.split(factor=0.25)
        row.label(text=str(item.frame))
        row.label(text=item.target.name if item.target else "Ahead", translate=False)

    def filter_items(self, _context: Any, data: Any, name: str) -> tuple[list[int], list[int]]:
        frames = [(place, look.frame) for place, look in enumerate(getattr(data, name))]
        return [], bpy.types.UI_UL_list.sort_items_helper(frames, lambda pair: pair[1])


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
        self.layout.label(text="Looks that change over time:")
        if look := editable_list(self.layout, settings, "looks", "KINEME_UL_looks", "kineme.add_look"):
            column = self.column(align=True)
            for name in ("frame", "target", "amount"):
                column.prop(look, name)
        self.column().prop(settings, "look_chest")
        self.layout.operator("kineme.refresh", icon="FILE_REFRESH")


class KINEME_PT_files(CharacterPanel, bpy.types.Panel):
    bl_label = "Import and Export"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        row = self.layout.row(align=True)
        row.operator("kineme.import_motion", text="Motion", icon="IMPORT")
        row.operator("kineme.import_motion", text="Video", icon="FILE_MOVIE").video = True
        row.operator("kineme.export_motion", text="Export", icon="EXPORT")
        progress_bars(self.layout, "Tracking")


CLASSES = (KINEME_PT_character, KINEME_PT_chain, KINEME_UL_looks, KINEME_PT_keying, KINEME_PT_files)
