"""What the panels share."""

from textwrap import wrap
from typing import Any

import bpy

from ..child import running
from ..controls import LISTS
from ..scene.selection import active_character

LETTER_POINTS = 6.2


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Kineme"
    layout: Any

    def column(self, **options: Any) -> Any:
        """A column with each name to the left of its field."""
        column = self.layout.column(**options)
        column.use_property_split, column.use_property_decorate = True, False
        return column


class CharacterPanel(Sidebar):
    """Shown where there is a character. `fill` gets its armature."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return active_character(context) is not None

    def draw(self, context: bpy.types.Context) -> None:
        self.fill(context, active_character(context))

    def fill(self, context: bpy.types.Context, armature: bpy.types.Object) -> None:
        raise NotImplementedError


class GenerateDetail(CharacterPanel):
    bl_parent_id = "KINEME_PT_generate"
    bl_options = {"DEFAULT_CLOSED"}  # noqa: RUF012 - Blender wants a set


def paragraph(layout: Any, text: str, *, alert: bool = False) -> None:
    """A few lines of help, or of an error, wrapped to the sidebar."""
    points = bpy.context.region.width / bpy.context.preferences.system.ui_scale - 50
    column = layout.column(align=True)
    column.scale_y, column.alert = 0.8, alert
    for line in wrap(text, max(int(points / LETTER_POINTS), 12)):
        column.label(text=line)


def main_button(layout: Any, operator: str, text: str, icon: str) -> Any:
    """Returns the button's row, for a small one beside it."""
    row = layout.row(align=True)
    row.scale_y = 1.4
    row.operator(operator, text=text, icon=icon)
    return row


def editable_list(layout: Any, settings: Any, items: str, view: str, add: str, *, ordered: bool = False) -> Any:
    """One of the character's lists with its buttons. Returns the highlighted item, if any."""
    listed, index = getattr(settings, items), getattr(settings, LISTS[items])
    row = layout.row()
    row.template_list(view, "", settings, items, settings, LISTS[items], rows=4 if ordered else 2)
    buttons = row.column(align=True)
    buttons.operator(add, text="", icon="ADD")
    if listed:
        buttons.operator("kineme.remove_item", text="", icon="REMOVE").items = items
    if ordered and len(listed) > 1:
        buttons.separator()
        for by, icon in ((-1, "TRIA_UP"), (1, "TRIA_DOWN")):
            move = buttons.operator("kineme.move_item", text="", icon=icon)
            move.items, move.by = items, by
    return listed[index] if 0 <= index < len(listed) else None


def progress_bars(layout: Any, title: str) -> None:
    for child in running:
        if child.title == title:
            row = layout.row(align=True)
            share = "…" if child.share is None else f" {child.share:.0%}"
            row.progress(factor=child.share or 0, text=child.task[:1].upper() + child.task[1:] + share)
            row.operator("kineme.stop", text="", icon="X")
            paragraph(layout, "You can go on working. Esc stops it.")
