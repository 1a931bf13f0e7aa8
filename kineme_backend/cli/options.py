"""The commands' flags, from the options that the settings classes declare."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from ..core.options import Option, Settings, options_of

Command = Callable[..., None]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write; for several results, their folder.")]
ModelOutput = Annotated[Path, typer.Option("--output", "-o", help="The .kineme file to write.")]
Format = Annotated[str | None, typer.Option("--format", help="The suffix of the results that go into a folder.")]
ModelFile = Annotated[Path | None, typer.Option("--model", help="A .kineme file.  [default: the shipped one]")]
Heard = Annotated[list[Path] | None, typer.Option(help="Somebody else's lines, to listen to. Give it once a file.")]
PrintJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of text, one object a line.")]
Credit = Annotated[str, typer.Option(help="Whose data this is, to be kept in the model.")]
Force = Annotated[bool, typer.Option("--force", help="Keep no backups, and make edited outputs again.")]
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


class Flags(NamedTuple):
    """Those that stand for one parameter of a command. `build` gets their values by their fields' names."""

    options: Sequence[Option]
    build: Callable[..., Any]


def flags_of(settings: type, **defaults: Any) -> Flags:
    return Flags([replace(o, default=defaults.get(o.field, o.default)) for o in options_of(settings)], settings)


def with_flags(command: Command, writes: bool) -> Command:
    """The command as typer needs it: each parameter that is a settings class, or has `Flags`, becomes its flags."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Flags] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        note = getattr(parameter.annotation, "__metadata__", [parameter.annotation])[0]
        note = flags_of(note) if isinstance(note, type) and issubclass(note, Settings) else note
        if isinstance(note, Flags):
            groups[name] = note
        parameters += map(_flag, note.options) if name in groups else [parameter.replace(kind=_KEYWORD)]
    parameters += [inspect.Parameter("force", _KEYWORD, default=False, annotation=Force)] * writes

    @wraps(command)
    def run(force: bool = False, **values: Any) -> None:
        from ..outputs.writing import forcing

        built = {
            name: build(**{option.field: _value(option, values.pop(option.name)) for option in options})
            for name, (options, build) in groups.items()
        }
        with forcing(force):
            command(**values, **built)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _flag(option: Option) -> inspect.Parameter:
    """typer converts plain values. The others reach `Option.read` as text. None stands for a flag that is left out."""
    kind = str if option.parse or option.separator else option.kind
    negated = f"/--no-{option.flag[2:]}" if kind is bool and option.default is not False else ""
    default = option.shown_default if option.default is not False else ""
    notes = "; ".join(filter(None, [option.range, default and f"default: {default}"]))
    flag = typer.Option(
        option.flag + negated,
        help=option.help + f"  [{notes}]" * bool(notes),
        metavar=option.shown_form or None,
        show_default=False,
    )
    hint: Any = Annotated[kind | None, flag]
    return inspect.Parameter(option.name, _KEYWORD, default=None, annotation=hint)


def _value(option: Option, given: Any) -> Any:
    return option.default if given is None else option.read(given) if isinstance(given, str) else given
