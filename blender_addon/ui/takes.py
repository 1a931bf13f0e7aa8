"""The Takes and Notes panels."""

import json
from typing import Any

import bpy

from ..controls import NOTE_KINDS
from ..scene.selection import active_character
from .common import CharacterPanel, paragraph

ICONS = {kind: icon for kind, _, _, icon, _ in NOTE_KINDS}
AXES = ("Pitch", "Yaw", "Roll")


class KINEME_UL_takes(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str
    ) -> None:
        layout.prop(item, "name", text="", emboss=False, icon="ACTION" if item.action else "ERROR")
        if count := len(item.notes):
            right = layout.row()
            right.alignment = "RIGHT"
            right.label(text=f"{count} note{'s' * (count > 1)}")


class WithTakes(CharacterPanel):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = active_character(context)
        return bool(armature and armature.kineme.takes)


class KINEME_PT_takes(WithTakes, bpy.types.Panel):
    bl_label = "Takes"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.obstacles import obstacle

        row = self.layout.row()
        listed = row.column()
        listed.enabled = not obstacle(armature)
        listed.template_list(
            "KINEME_UL_takes", "", armature.kineme, "takes", context.scene.kineme, "take_index", rows=2
        )
        buttons = row.column(align=True)
        buttons.operator("kineme.switch_take", text="", icon="ARROW_LEFTRIGHT")
        buttons.operator("kineme.remove_take", text="", icon="REMOVE")


class KINEME_PT_origin(WithTakes, bpy.types.Panel):
    bl_label = "Made With"
    bl_parent_id = "KINEME_PT_takes"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012 - Blender wants a set

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        if take := armature.kineme.take:
            paragraph(self.layout, f"Kineme {take.version}" + f", model: {take.model}" * bool(take.model))
            if take.direction:
                paragraph(self.layout, _summary(json.loads(take.direction)))


def _summary(direction: dict[str, Any]) -> str:
    """The emotion, the intensity and the seed, and whatever else is not at its default."""
    from kineme_backend.synthesis.direction import Direction

    usual, parts = json.loads(json.dumps(vars(Direction()))), []
    for name, value in direction.items():
        changed = value != usual.get(name) and (value or usual.get(name)) and name not in ("seconds", "fps")
        if changed or name in ("emotion", "intensity", "seed"):
            items = value if isinstance(value, list) else [value]
            if isinstance(items[0], dict):
                items = [bpy.path.basename(item["path"]) for item in items] if name == "audio" else [len(items)]
            shown = " ".join(f"{item:.3g}" if isinstance(item, float) else str(item) for item in items)
            parts.append(name if value is True else f"{name.removesuffix('_s')}: {shown}")
    return ", ".join(parts)


def title(note: Any) -> str:
    if note.kind == "SCALE":
        factors = note.factors[:] if len(set(note.factors)) > 1 else note.factors[:1]
        return "Scale " + " ".join(f"{factor:.2g}" for factor in factors)
    if note.kind == "GESTURE":
        return str(note.gesture.replace("-", " ").title() + f" x{note.repeats}" * (note.repeats > 1))
    return f"{note.kind.title()} {({'REDO': note.emotion, 'KINEME': note.kineme}).get(note.kind, '')}".strip()


class KINEME_UL_notes(bpy.types.UIList):
    def draw_item(
        self, _context: Any, layout: Any, _data: Any, item: Any, _icon: int, _owner: Any, _index: str
    ) -> None:
        row = layout.row()
        row.active, row.alert = not item.mute, bool(item.problem)
        row.label(text=title(item), icon="ERROR" if item.problem else ICONS[item.kind])
        frames = row.row()
        frames.alignment = "RIGHT"
        first, last = item.frame_start, item.frame_end
        frames.label(text=f"{first}\N{EN DASH}{last}" if first < last else str(first))
        layout.prop(item, "mute", text="", icon="HIDE_ON" if item.mute else "HIDE_OFF", emboss=False)


class KINEME_MT_notes(bpy.types.Menu):
    bl_label = "More"
    bl_description = "Take notes from markers, accents or a file, or write them to a file"

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.operator("kineme.notes_from_markers", icon="MARKER_HLT")
        self.layout.operator("kineme.accents_to_notes", icon=ICONS["HIT"])
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("kineme.import_notes", text="Import Notes…", icon="IMPORT")
        self.layout.operator("kineme.export_notes", text="Export Notes…", icon="EXPORT")


class KINEME_PT_notes(WithTakes, bpy.types.Panel):
    bl_label = "Notes"

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        from ..scene.obstacles import obstacle

        if not (take := armature.kineme.take):
            paragraph(self.layout, "Choose a take to give notes on it.")
            return
        reason, row = obstacle(armature), self.layout.row()
        listed = row.column()
        listed.enabled = not reason
        listed.template_list(
            "KINEME_UL_notes", "", take, "notes", take, "notes_index", rows=6 if len(take.notes) > 1 else 3
        )
        buttons = row.column(align=True)
        buttons.operator_menu_enum("kineme.add_note", "kind", text="", icon="ADD")
        buttons.operator("kineme.remove_note", text="", icon="REMOVE")
        buttons.menu("KINEME_MT_notes", text="", icon="DOWNARROW_HLT")
        if len(take.notes) > 1:
            buttons.separator()
            for by, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
                buttons.operator("kineme.move_note", text="", icon=icon).by = by
        if reason:
            paragraph(self.layout, reason)
        elif 0 <= take.notes_index < len(take.notes):
            self.fields(context, take.notes[take.notes_index])

    def fields(self, context: bpy.types.Context, note: Any) -> None:
        frames, lasts = self.column(align=True), note.kind in ("SCALE", "HOLD", "POSE", "REDO")
        frames.prop(note, "frame_start", text="Start" if lasts else "Frame")
        if lasts:
            frames.prop(note, "frame_end")
        column, menus = self.column(align=True), context.scene.kineme
        if note.kind == "SCALE":
            column.prop(note, "scale")
        if note.kind in ("SCALE", "POSE"):
            for index, axis in enumerate(AXES):
                column.prop(note, "factors" if note.kind == "SCALE" else "pose", index=index, text=axis)
        if note.kind == "POSE":
            self.layout.operator("kineme.use_pose", icon="EYEDROPPER")
        elif note.kind == "GESTURE":
            column.prop(note, "gesture")
            column.prop(note, "repeats")
        elif note.kind == "KINEME":
            column.prop(menus, "note_kineme_menu")
        elif note.kind == "REDO":
            column.prop(menus, "note_emotion_menu")
            column.prop(note, "intensity")
            column.prop(note, "seed")
        if note.kind in ("HIT", "GESTURE", "KINEME"):
            column.prop(note, "size")
        if note.problem:
            paragraph(self.layout, f"Left out: {note.problem}", alert=True)


CLASSES = (KINEME_UL_takes, KINEME_PT_takes, KINEME_PT_origin, KINEME_UL_notes, KINEME_MT_notes, KINEME_PT_notes)
