"""The `kineme` command. Each module holds one thin `command`, and imports what is heavy only when it runs."""

import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from ..core.errors import KinemeError
from .options import with_flags
from .terminal import expand_wildcards, reporting, use_utf8

COMMANDS = {
    "generate": ".generate",
    "revise": ".revise",
    "style": ".style",
    "render": ".render",
    "gallery": ".gallery",
    "apply": ".apply",
    "convert": ".convert",
    "info": ".info",
    "analyze": ".analyze",
    "train": ".train",
    "evaluate": ".evaluate",
    "predict": ".predict",
    "study": ".study",
    "iemocap": ".iemocap",
    "track": ".track",
    "detect": ".detect",
    "train-detector": ".train_detector",
    "evaluate-detector": ".evaluate_detector",
    "batch": ".batch",
}
"""Each command's module."""
ONLY_PRINT = ("predict", "iemocap", "evaluate-detector")
HELP = """Head motion: read it, label it, generate it, and put it on a character.

Example: kineme generate --emotion joy --seconds 10 -o joy.csv
"""


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kineme {version('kineme')}")
        raise typer.Exit


def _before_any_command(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    pass


def build_app(first_word: str) -> typer.Typer:
    """The app with the command that is about to run, or else with only a list of them all, which is much quicker."""
    app = typer.Typer(rich_markup_mode=None, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help=HELP)(_before_any_command)
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        command = import_module(COMMANDS[name], __name__).command
        run = with_flags(command, writes=name not in ONLY_PRINT) if name == first_word else lambda: None
        app.command(name, help=command.__doc__)(run)
    return app


def main(args: list[str] | None = None) -> None:
    args = (sys.argv[1:] if args is None else args) or ["--help"]
    args = expand_wildcards(args) if sys.platform == "win32" else args
    use_utf8()
    # Unwinding lets unfinished outputs remove their scratch files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with reporting():
            status = build_app(args[0])(args, prog_name="kineme", standalone_mode=False)
        sys.stdout.flush()
        sys.exit(status)
    except typer.TyperException as error:
        command = f"kineme {args[0]}" if args[0] in COMMANDS else "kineme"
        _fail(f"{' '.join(error.format_message().split())} (see `{command} --help`)", 2)
    except (KinemeError, OSError) as error:
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    print(f"kineme: {message}", file=sys.stderr)
    sys.exit(status)
