"""A glTF file's accessors as arrays."""

from dataclasses import dataclass, field

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from . import meshopt
from .document import Document, Json

FLOAT = 5126
COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
MAX_NUMBERS = 100_000_000
"""In one clip. A few bytes of a file can ask for any number of zeros or of cycles."""


def check_size(numbers: float) -> None:
    if numbers > MAX_NUMBERS:
        raise KinemeError(f"a clip would hold more than the limit of {MAX_NUMBERS:,} numbers; use a shorter one")


@dataclass(eq=False)
class Accessors:
    """Reads each accessor, and decompresses each buffer view, once."""

    document: Document
    _arrays: dict[int, Array] = field(default_factory=dict)
    _views: dict[int, bytes | memoryview] = field(default_factory=dict)
    _numbers: int = 0

    def __getitem__(self, index: int) -> Array:
        """(count, width) floats."""
        if index not in self._arrays:
            self._arrays[index] = self._read(self.document.item("accessors", index))
        return self._arrays[index]

    def _read(self, accessor: Json) -> Array:
        kind, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        self._numbers += max(accessor["count"], 0) * width
        check_size(self._numbers)
        values = np.zeros((accessor["count"], width))
        if "bufferView" in accessor:
            values[:] = self._elements(accessor, kind, values.shape)
        if sparse := accessor.get("sparse"):
            indices, count = sparse["indices"], sparse["count"]
            rows = self._elements(indices, np.dtype(COMPONENTS[indices["componentType"]]), (count, 1))
            values[rows[:, 0]] = self._elements(sparse["values"], kind, (count, width))
        return np.maximum(values / np.iinfo(kind).max, -1) if accessor.get("normalized") else values

    def _elements(self, place: Json, kind: np.dtype, shape: tuple[int, ...]) -> Array:
        index, start, size = place["bufferView"], place.get("byteOffset", 0), shape[1] * kind.itemsize
        view = self.document.item("bufferViews", index)
        if index not in self._views:
            if packed := meshopt.compression(view):
                check_size(packed["count"] * packed["byteStride"] / 4)
                self._views[index] = meshopt.decode(bytes(self.document.span(packed)), packed)
            else:
                self._views[index] = self.document.span(view)
        stride = view.get("byteStride") or size
        if start < 0 or stride < size or start + (shape[0] - 1) * stride + size > len(self._views[index]):
            raise ValueError(f"an accessor reaches past bufferViews[{index}]")
        return np.ndarray(shape, kind, self._views[index], start, (stride, kind.itemsize))
