"""The `kineme` command. Each module holds one thin `command`, and imports what is heavy only when it runs."""

import signal
import sys
from importlib import import_module

import typer

from ..errors import KinemeError
from .options import with_force
from .terminal import expand_wildcards, reporting, use_utf8

COMMANDS = (
    "generate",
    "style",
    "render",
    "gallery",
    "apply",
    "convert",
    "info",
    "analyze",
    "train",
    "evaluate",
    "iemocap",
    "track",
    "detect",
    "train-detector",
    "evaluate-detector",
    "batch",
)
ONLY_PRINT = ("iemocap", "evaluate-detector")
HELP = """Head motion: read it, label it, generate it, and put it on a character.

Example: kineme generate --emotion joy --seconds 10 -o joy.csv
"""


def build_app(first_word: str) -> typer.Typer:
    """The app with every command, or only with the one that is about to run."""
    app = typer.Typer(rich_markup_mode=None, add_completion=False, pretty_exceptions_enable=False)
    app.callback(help=HELP)(lambda: None)
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        command = import_module(f".{name.replace('-', '_')}", __name__).command
        app.command(name)(command if name in ONLY_PRINT else with_force(command))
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
