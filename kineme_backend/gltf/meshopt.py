"""Buffer views that meshoptimizer compressed, as far as clips and skins need: the attribute codec and two filters.

The format is that of KHR_meshopt_compression, whose version 0 is EXT_meshopt_compression.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..core.arrays import Array
from .document import Json

EXTENSIONS = ("EXT_meshopt_compression", "KHR_meshopt_compression")
GROUP = 16
"""Deltas are packed in groups of this many, each with its own number of bits for one delta."""
BITS = {None: (0, 2, 4, 8), 0: (0, 1, 2, 4), 1: (1, 2, 4, 8)}
"""What a group's two header bits mean under each control mode. Version 0 has no control modes."""
ALL_ZERO, LITERAL = 2, 3


def compression(view: Json) -> Json | None:
    extensions = view.get("extensions", {})
    return next((extensions[name] for name in EXTENSIONS if name in extensions), None)


def decode(stream: bytes, settings: Json) -> bytes:
    """The bytes of a buffer view whose extension holds these settings."""
    count, stride, version = settings["count"], settings["byteStride"], stream[0] - 0xA0
    if settings["mode"] != "ATTRIBUTES" or version not in (0, 1) or stride not in range(4, 257, 4):
        raise ValueError("its animation is compressed in an unknown way")
    deltas = _deltas(stream, count, stride, version)
    tail = np.frombuffer(stream[-stride - version * stride // 4 :], np.uint8)
    modes = tail[stride:].tolist() or [0] * (stride // 4)
    words = zip(np.hsplit(deltas, len(modes)), tail[:stride].reshape(-1, 4), modes, strict=True)
    elements = np.hstack([_accumulate(*word) for word in words])
    filters: dict[str, Callable[[Array], Array]] = {
        "NONE": np.asarray,
        "QUATERNION": _quaternions,
        "EXPONENTIAL": _floats,
    }
    return bytes(filters[settings.get("filter", "NONE")](elements).tobytes())


def _deltas(stream: bytes, count: int, stride: int, version: int) -> Array:
    """(count, stride) bytes. They are stored in blocks of elements, and in a block byte by byte."""
    columns, place = [bytearray() for _ in range(stride)], 1
    most = min(8192 // stride // GROUP * GROUP, 256)
    for start in range(0, count, most):
        size = min(most, count - start)
        controls = _pairs_of_bits(stream, place, stride) if version else [None] * stride
        place += version * stride // 4
        for column, control in zip(columns, controls, strict=True):
            if control == ALL_ZERO:
                column += bytes(size)
            elif control == LITERAL:
                column += stream[place : place + size]
                place += size
            else:
                place = _read_groups(stream, place, size, BITS[control], column)
    return np.stack([np.frombuffer(column, np.uint8, count) for column in columns], axis=1)


def _pairs_of_bits(stream: bytes, place: int, count: int) -> list[int]:
    return [stream[place + index // 4] >> index % 4 * 2 & 3 for index in range(count)]


def _read_groups(stream: bytes, place: int, size: int, widths: tuple[int, ...], column: bytearray) -> int:
    """Add a block's deltas for one byte to `column`, and return where the stream goes on."""
    headers = _pairs_of_bits(stream, place, -(-size // GROUP))
    place += -(-len(headers) // 4)
    for bits in (widths[header] for header in headers):
        packed = stream[place : place + bits * GROUP // 8]
        place += len(packed)
        group = bytearray().join(map(_unpacked(bits).__getitem__, packed)) if bits else bytearray(GROUP)
        # A delta with all its bits set did not fit, and follows as a whole byte.
        index = -1
        while 0 < bits < 8 and (index := group.find(2**bits - 1, index + 1)) >= 0:
            group[index] = stream[place]
            place += 1
        column += group
    return place


@cache
def _unpacked(bits: int) -> list[bytes]:
    """The deltas in each possible byte. Single bits start at its low end, and wider deltas at its high end."""
    shifts = range(8) if bits == 1 else range(8 - bits, -1, -bits)
    return [bytes(byte >> shift & 2**bits - 1 for shift in shifts) for byte in range(256)]


def _accumulate(deltas: Array, baseline: Array, mode: int) -> Array:
    """(n, 4) bytes from their deltas, which are differences of 8 or 16 bits, or else 32 bits rotated and XORed."""
    kind = np.dtype(("<u1", "<u2", "<u4")[mode & 15])
    steps, first = np.ascontiguousarray(deltas).view(kind), baseline.view(kind)
    if kind.itemsize == 4:
        rotation = mode >> 4
        values = first ^ np.bitwise_xor.accumulate(steps >> rotation | steps << (32 - rotation) % 32)
    else:
        values = first + np.cumsum(np.where(steps & 1, ~(steps >> 1), steps >> 1), axis=0, dtype=kind)
    return np.asarray(values.astype(kind).view(np.uint8))


def _quaternions(elements: Array) -> Array:
    """Three components are stored, then their scale, whose last two bits say which one was left out as the largest."""
    stored = elements.view("<i2").astype(int)
    small = stored[:, :3] / (stored[:, 3:] | 3) / np.sqrt(2)
    rotated = np.c_[np.sqrt(np.maximum(1 - (small**2).sum(axis=1), 0)), small]
    components = np.take_along_axis(rotated, (np.arange(4) - (stored[:, 3:] & 3)) % 4, axis=1)
    return np.asarray(np.round(components * 32767), "<i2")


def _floats(elements: Array) -> Array:
    """Eight bits of exponent above 24 of mantissa, both signed."""
    stored = elements.view("<i4")
    return np.asarray(np.ldexp(stored << 8 >> 8, stored >> 24), "<f4")
