"""Fitted dataclasses to plain JSON values and arrays, and back with every type and shape checked.

A stored class is a dataclass with fixed keys, whose fields are numbers, text, `Literal`s, arrays, other stored
classes, or tuples, dicts and unions of those. `__post_init__` may check more, by raising `ValueError`.
"""

from dataclasses import is_dataclass
from sys import float_info
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from .keys import KINDS, key_of, keyed_fields

KIND = "$kind"


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        plain = {key: to_plain(getattr(value, field.name)) for key, field in keyed_fields(value).items()}
        return {KIND: KINDS[type(value)]} | plain
    if isinstance(value, dict):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [to_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_plain(hint: Any, value: Any, name: str, sizes: dict[str, int] | None = None) -> Any:
    """Build a value of the type `hint`, or raise `ValueError` with the name of what does not fit."""
    sizes = {} if sizes is None else sizes
    origin, args = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if value is None and type(None) in args:
            return None
        chosen = next((arg for arg in args if KINDS.get(arg) == _kind(value)), args[0])
        return from_plain(chosen, value, name, sizes)
    if origin is Annotated and key_of(hint).shape and isinstance(value, np.ndarray):
        return _checked_array(value, key_of(hint).shape.split(), name, sizes)
    if origin is Annotated:
        return from_plain(args[0], value, name, sizes)
    if KINDS.get(hint) == _kind(value) and set(value) == {KIND, *(keyed := keyed_fields(hint))}:
        own: dict[str, int] = {}
        return hint(**{f.name: from_plain(f.type, value[key], f"{name}.{key}", own) for key, f in keyed.items()})
    if origin is dict and isinstance(value, dict):
        return {key: from_plain(args[1], item, f"{name}.{key}", sizes) for key, item in value.items()}
    if origin is tuple and isinstance(value, list):
        items = args[:1] * len(value) if args[-1] is ... else args
        if len(items) == len(value):
            return tuple(from_plain(arg, item, name, sizes) for arg, item in zip(items, value, strict=True))
    if origin is Literal and isinstance(value, str | int) and value in args:
        return value
    if hint is float and isinstance(value, int | float) and abs(value) <= float_info.max:
        return float(value)
    if hint in (int, str, bool) and type(value) is hint:
        return value
    raise ValueError(f"{name} is not what this version stores there")


def _kind(value: Any) -> str:
    return str(value.get(KIND)) if isinstance(value, dict) else ""


def _checked_array(array: Any, shape: list[str], name: str, sizes: dict[str, int]) -> Any:
    fits = array.ndim == len(shape) and all(
        size == (int(axis) if axis.isdigit() else sizes.setdefault(axis, size))
        for axis, size in zip(shape, array.shape, strict=True)
    )
    if not fits:
        raise ValueError(f"{name} has the wrong shape, {array.shape}")
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise ValueError(f"{name} holds something other than finite numbers")
    return array
