"""From the content of a model file of any released format to that of the present one.

To change what is stored, append a function that rewrites the old content, and add fixtures with `tools.fixtures`.
"""

from collections.abc import Callable
from typing import Any

from ..core.errors import KinemeError
from ..core.files import PathLike

Content = dict[str, Any]


def _to_format_2(content: Content) -> Content:
    for settings in _of_kind(content, "CodebookSettings"):
        settings["repetition_weights"] = [0.0, 0.0, 0.0]
    return content


def _of_kind(value: Any, kind: str) -> list[Content]:
    """Every stored object of one kind, at any depth."""
    own = [value] if isinstance(value, dict) and value.get("$kind") == kind else []
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return own + [found for item in inner for found in _of_kind(item, kind)]


MIGRATIONS: list[Callable[[Content], Content]] = [_to_format_2]
"""The first leads from format 1 to format 2, and so on. Each works on plain values, by their keys."""


def format_version() -> int:
    return 1 + len(MIGRATIONS)


def check_version(version: int, path: PathLike) -> None:
    if version > format_version():
        raise KinemeError(f"{path}: made by a newer Kineme (format {version}, not {format_version()}); upgrade Kineme")


def migrated(content: Content) -> Content:
    for migration in MIGRATIONS[max(content["format_version"], 1) - 1 :]:
        content = migration(content)
    return content | {"format_version": format_version()}
