"""The container of a `.kineme` file: a zip of one JSON document and the `.npy` arrays that it names."""

import io
import json
import zlib
from math import prod
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from ..core.errors import KinemeError
from ..core.files import PathLike, reading
from ..outputs.writing import whole_file
from .migrations import check_version, format_version, migrated

MAX_UNPACKED_BYTES = 1 << 30
DOCUMENT = "model.json"
ARRAY = "$array"
_DAMAGE = (
    BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    TypeError,
    AttributeError,
    ValueError,
    RuntimeError,
    SyntaxError,
    TokenError,
)


def write_archive(content: dict[str, Any], path: PathLike) -> None:
    """Write JSON values and arrays. The same content gives the same bytes."""
    with whole_file(path) as scratch, ZipFile(scratch, "w") as archive:

        def store(array: Any) -> dict[str, str]:
            name, data = f"{len(archive.namelist())}.npy", io.BytesIO()
            np.save(data, array, allow_pickle=False)
            archive.writestr(ZipInfo(name), data.getvalue(), ZIP_DEFLATED)
            return {ARRAY: name}

        document = json.dumps({"format_version": format_version()} | content, default=store, indent=1)
        archive.writestr(ZipInfo(DOCUMENT), document, ZIP_DEFLATED)


def read_archive(path: PathLike) -> dict[str, Any]:
    with reading(path) as file:
        try:
            with ZipFile(file) as archive:
                return _unpack(archive, path)
        except _DAMAGE as error:
            raise KinemeError(f"{path}: not a Kineme model, or damaged or cut short; get or train it again") from error


def _unpack(archive: ZipFile, path: PathLike) -> dict[str, Any]:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise KinemeError(f"{path}: unpacks to more than the limit for a model, {MAX_UNPACKED_BYTES >> 20} MiB")
    document = archive.read(DOCUMENT)
    check_version(json.loads(document)["format_version"], path)
    # Each array is named once, so a small file cannot unpack one entry many times over.
    unread = {entry.filename: entry for entry in archive.infolist()}

    def load(node: dict[str, Any]) -> Any:
        return _read_array(archive.read(unread.pop(node[ARRAY]))) if ARRAY in node else node

    return migrated(json.loads(document, object_hook=load))


def _read_array(data: bytes) -> Any:
    header = io.BytesIO(data)
    np.lib.format.read_magic(header)
    shape, _, dtype = np.lib.format.read_array_header_1_0(header)
    if prod(shape) * dtype.itemsize > len(data):
        raise ValueError("an array claims more values than it holds")
    return np.load(io.BytesIO(data), allow_pickle=False)
