from pathlib import Path

from . import api, commands, operators

FOLDER = Path(__file__).parents[2] / "docs" / "reference"

for name, module in {"api.md": api, "commands.md": commands, "operators.md": operators}.items():
    (FOLDER / name).write_text(module.page(), encoding="utf-8", newline="\n")
