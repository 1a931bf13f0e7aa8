"""What a glTF file's URIs lead to. Files come from strangers, so only those in the file's own folder tree are read."""

import os
import re
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from ..core.errors import KinemeError
from ..core.files import reading

_NOT_RELATIVE = re.compile(r"[a-z][a-z\d+.-]*:|/", re.IGNORECASE)


def is_data(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def as_data(content: bytes, media_type: str = "application/octet-stream") -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def named_file(uri: str, folder: Path) -> Path | None:
    """The file that a relative URI names, or an absolute path into the folder. No other host is ever asked."""
    name = "" if is_data(uri) else unquote(uri).replace("\\", "/")
    if name and (not _NOT_RELATIVE.match(name) or Path(name).is_relative_to(folder.absolute())):
        return folder / name
    return None


def content(uri: str, folder: Path) -> bytes | None:
    """None if the URI leads out of the folder tree, be it by a link."""
    if is_data(uri):
        return b64decode(unquote(uri.partition(",")[2]))
    file = named_file(uri, folder)
    if file is None or not Path(os.path.realpath(file)).is_relative_to(folder.resolve()):
        return None
    with reading(file):
        if not file.is_file():
            raise KinemeError(f"needs the file {unquote(uri)!r}, which is missing; put it beside this one")
        return file.read_bytes()


def moved(uri: str, folder: Path, new_folder: Path) -> str:
    """The URI that leads from `new_folder` to the same place."""
    if _NOT_RELATIVE.match(uri) or not (file := named_file(uri, folder.resolve())):
        return uri
    # On Windows, no relative path leads to another drive.
    with suppress(ValueError):
        return quote(Path(os.path.relpath(file, new_folder.resolve())).as_posix())
    return file.as_uri()
