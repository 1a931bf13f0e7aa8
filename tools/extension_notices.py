"""The page in the extension's zip that names the licence of everything in it."""

from email.message import Message
from pathlib import Path

from packaging.utils import parse_wheel_filename

from .extension_wheels import wheel_metadata

NOTICES = "NOTICES.md"


def notices(wheels: list[Path]) -> str:
    """`extension_notices.md` names what no wheel's metadata does, and ends with the head of the wheels' table."""
    rows = []
    for wheel in wheels:
        name, version, _, _ = parse_wheel_filename(wheel.name)
        rows.append(f"| {name} | {version} | {_licence(wheel_metadata(wheel))} |\n")
    return Path(__file__).with_suffix(".md").read_text(encoding="utf-8") + "".join(sorted(rows))


def _licence(metadata: Message) -> str:
    """Wheels state it in one of three ways. The oldest may hold the licence's whole text."""
    classified = [line.split(" :: ")[-1] for line in metadata.get_all("Classifier", []) if line.startswith("License")]
    first_line = str(metadata.get("License", "")).partition("\n")[0]
    return metadata.get("License-Expression") or ", ".join(classified) or first_line or "See its licence file"
