"""Every command's arguments and flags, and the shot list's columns."""

from collections.abc import Iterable, Iterator
from typing import Any

from typer.main import get_command

from kineme_backend import Pool, ReadOptions, RigChoice
from kineme_backend.api import shot_list
from kineme_backend.cli import COMMANDS, build_app
from kineme_backend.core.options import options_of

from . import markdown
from .markdown import code, table

INTRODUCTION = """This page lists every command of `kineme` with its options. `kineme COMMAND --help` prints the same,
and `kineme --version` prints the version. [The manual](../../README.md#manual) explains how to use them."""
SHARED = {
    "Options for reading motion": {option.flag for option in options_of(ReadOptions)},
    "Options for your own character": {option.flag for option in options_of(RigChoice)},
    "Options for batches": {option.flag for option in options_of(Pool)},
}
"""The groups of flags that are listed once, for all the commands that have them."""


def page() -> str:
    apps: dict[str, Any] = {name: get_command(build_app(name)) for name in COMMANDS}
    commands = {name: app.commands[name] for name, app in apps.items()}
    parts = [part for name, command in commands.items() for part in _section(name, command)]
    for heading, flags in SHARED.items():
        parts += [f"## {heading}", _table(p for p in commands["render"].params if p.opts[0] in flags)]
    return markdown.page("Command reference", INTRODUCTION, [markdown.links(commands), *parts, *_columns()])


def _section(name: str, command: Any) -> Iterator[str]:
    description, _, example = command.help.partition("Example: ")
    groups = [heading for heading, flags in SHARED.items() if flags <= {p.opts[0] for p in command.params}]
    yield f"## {name}"
    yield description.strip()
    yield f"Example: {code(example.strip())}"
    yield _table(p for p in command.params if not any(p.opts[0] in SHARED[heading] for heading in groups))
    if groups:
        yield f"It also takes the {' and the '.join(f'[{g.lower()}](#{markdown.anchor(g)})' for g in groups)}."


def _table(parameters: Iterable[Any]) -> str:
    return table(["Argument or option", "Meaning"], ([code(_spelling(p)), _meaning(p)] for p in parameters))


def _spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.name.upper() + "..." * (parameter.nargs == -1))
    flags = ", ".join(parameter.opts + parameter.secondary_opts)
    return flags if parameter.is_flag or not parameter.metavar else f"{flags} {parameter.metavar}"


def _meaning(parameter: Any) -> str:
    has_default = parameter.show_default and parameter.default not in (None, False, "", (), [])
    note = " [required]" if parameter.required else f" [default: {parameter.default}]" if has_default else ""
    return f"{parameter.help or ''}{note}".replace("[", "(").replace("]", ")")


def _columns() -> Iterator[str]:
    yield "## Shot list columns"
    files = ", ".join(map(code, ("output", *shot_list.FILES)))
    yield f"Beside the columns that name files ({files}), a [shot list](../batch.md#shot-lists) can have these."
    options = {option.name: option for group in reversed(shot_list.OPTIONS.values()) for option in group}
    rows = ([code(name), o.help, markdown.accepted(o), o.shown_default] for name, o in sorted(options.items()))
    yield table(["Column", "Meaning", "Values", "Default"], rows)
