"""From the content of a model file of any released format to that of the present one.

To change what is stored, append a function that rewrites the old content, and add fixtures with `tools.fixtures`.
"""

from collections.abc import Callable
from typing import Any

from ..core.errors import KinemeError
from ..core.files import PathLike
from .format_2 import to_format_2

Content = dict[str, Any]
MIGRATIONS: list[Callable[[Content], Content]] = [to_format_2]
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
