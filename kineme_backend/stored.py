"""Fitted dataclasses to plain JSON values and arrays, and back with every type and shape checked.

A stored class is a dataclass whose fields are numbers, text, `Literal`s, arrays, other stored classes, or tuples,
dicts and unions of those. An array declares its shape, as in `Annotated[Array, "kinemes bases 3"]`: a name stands for
one size throughout its class. `__post_init__` may check more, by raising `ValueError`.
"""

from dataclasses import fields, is_dataclass
from sys import float_info
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

T = TypeVar("T")
KIND = "$kind"


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        return {KIND: type(value).__name__} | {f.name: to_plain(getattr(value, f.name)) for f in fields(value)}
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
        kind = _kind(value)
        chosen = next((arg for arg in args if is_dataclass(arg) and getattr(arg, "__name__", "") == kind), args[0])
        return from_plain(chosen, value, name, sizes)
    if origin is Annotated and isinstance(value, np.ndarray):
        return _checked_array(value, args[1].split(), name, sizes)
    if isinstance(hint, type) and is_dataclass(hint) and isinstance(value, dict):
        names = {f.name for f in fields(hint)}
        if _kind(value) == hint.__name__ and set(value) == names | {KIND}:
            hints, own = get_type_hints(hint, include_extras=True), dict[str, int]()
            return hint(**{key: from_plain(hints[key], value[key], f"{name}.{key}", own) for key in sorted(names)})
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
