"""Every operator's properties, as Blender has registered them."""

from collections.abc import Iterator
from typing import Any

import bpy
import kineme_blender

from . import markdown
from .markdown import code, table

INTRODUCTION = """This page lists every operator in `bpy.ops.kineme` with its arguments. The name in bold is the one
that Blender shows. [Scripting](../animators.md#scripting) explains how to call them."""
NO_LIMIT = 1e6
KINDS = {"BOOLEAN": "True, False", "STRING": "text", "INT": "a whole number", "FLOAT": "a number"}


def page() -> str:
    kineme_blender.register()
    try:
        names = sorted(dir(bpy.ops.kineme))
        sections = [part for name in names for part in _section(name, getattr(bpy.ops.kineme, name).get_rna_type())]
    finally:
        kineme_blender.unregister()
    return markdown.page("Operator reference", INTRODUCTION, [markdown.links(names), *sections])


def _section(name: str, operator: Any) -> Iterator[str]:
    yield f"## {name}"
    yield f"**{operator.name}.** {operator.description}."
    # A menu only sets the argument of the same label.
    fields = [f for f in operator.properties if f.description and not f.identifier.endswith(("rna_type", "_menu"))]
    rows = ([code(f.identifier), f"**{f.name}.** {f.description}.", _values(f), _default(f)] for f in fields)
    yield table(["Argument", "Meaning", "Values", "Default"], rows)


def _values(field: Any) -> str:
    if field.type == "ENUM":
        items = (code(i.identifier) + f" ({i.description})" * bool(i.description) for i in field.enum_items)
        return "a set of " * field.is_enum_flag + ", ".join(items)
    if field.type not in ("INT", "FLOAT") or field.hard_min <= -NO_LIMIT:
        return KINDS.get(field.type, "")
    return f"from {field.hard_min:g} " + ("up" if field.hard_max >= NO_LIMIT else f"to {field.hard_max:g}")


def _default(field: Any) -> str:
    if field.type == "ENUM" and field.is_enum_flag:
        return ", ".join(map(code, sorted(field.default_flag)))
    if field.type == "FLOAT":
        return ", ".join(f"{value:g}" for value in (field.default_array if field.is_array else [field.default]))
    return code(field.default) if field.type in ("ENUM", "STRING") else str(getattr(field, "default", ""))
