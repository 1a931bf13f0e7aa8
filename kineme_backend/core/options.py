"""Options, each declared once on a field of a settings class:

    tempo: Annotated[float, Option("2 plays the same movements twice as fast.", 0.25, 4)] = 1.0

The check of its value, the command's flag, the operator's property and tooltip, the shot list's column and the
reference pages all come from that line.
"""

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, MISSING, dataclass, fields, replace
from functools import cache
from math import inf
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from .errors import KinemeError

FRAME_RATES = (0.01, 10_000)
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_EXPECTED = {float: "a number", int: "a whole number", bool: "yes or no"}


@dataclass(frozen=True)
class Option:
    """`help` is one or more sentences. A number, or each of a tuple's, must lie from `low` to `high`.

    name, label: in commands, operators and shot lists, and in the panel; by default as the field is called.
    automatic: what a default of None leads to.
    form: how its text is written, where that is not plain. A tuple's items have `separator` between them.
    parse: makes the value from its text, where the field's type does not say how.
    slider_end: where the panel's slider stops, if larger values are rare.
    field, kind, default, count: taken from the field. `kind` is that of a tuple's items, and `count` their number.
    """

    help: str
    low: float = -inf
    high: float = inf
    _: KW_ONLY
    unit: str = ""
    choices: tuple[str, ...] = ()
    name: str = ""
    label: str = ""
    automatic: str = ""
    form: str = ""
    separator: str = ""
    parse: Callable[[str], Any] | None = None
    slider_end: float | None = None
    field: str = ""
    kind: type = str
    default: Any = None
    count: int | None = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def check(self, value: Any) -> None:
        if value is None and self.default is None:
            return
        if self.count and len(value) != self.count:
            raise KinemeError(f"{self.flag} needs {self.count} numbers, not {len(value)}")
        for item in value if self.separator else [value]:
            if self.choices:
                check_choice(self.flag, item, self.choices)
            elif self.kind in (int, float):
                check_range(self.flag, item, self.low, self.high, whole=self.kind is int)

    def read(self, text: str, number: Callable[[str], float] = float) -> Any:
        """The value that a command line or a table's cell spells. One item stands for all of a tuple's."""
        with suppress(ValueError, KeyError):
            if self.parse:
                return self.parse(text.strip())
            if not self.separator:
                return self._item(text, number)
            items = tuple(self._item(part.strip(), number) for part in text.lower().split(self.separator) if text)
            return items * self.count if self.count and len(items) == 1 else items
        wanted = f"written like {self.shown_default}" if self.count else self.shown_form or _EXPECTED[self.kind]
        raise KinemeError(f"{self.name} must be {wanted}, not {text[:40]!r}")

    def _item(self, text: str, number: Callable[[str], float]) -> Any:
        if self.kind is bool:
            return _ANSWERS[text.lower()]
        if self.kind is int and not text.isdecimal() and number(text).is_integer():
            return int(number(text))
        return number(text) if self.kind is float else self.kind(text)

    @property
    def range(self) -> str:
        return f"{_range(self.low, self.high)} {self.unit}".strip()

    @property
    def shown_form(self) -> str:
        if self.separator:
            return self.separator.join(self.choices or ["N"] * (self.count or 2)) + "..." * (self.count is None)
        return self.form or "|".join(self.choices)

    @property
    def shown_default(self) -> str:
        if self.kind is bool and self.default is not None:
            return "on" if self.default else "off"
        items = [] if self.default in (None, {}) else self.default if self.separator else [self.default]
        return self.automatic or self.separator.join(f"{item:g}" if self.kind is float else str(item) for item in items)


SEED = Option("The same seed gives the same result.", 0, 2**32 - 1)


class Settings:
    """The base of a frozen dataclass with options, which are checked whenever one is made."""

    def __post_init__(self) -> None:
        settings: type = type(self)
        for option in options_of(settings):
            option.check(getattr(self, option.field))


@cache
def options_of(settings: Any, *, without: tuple[str, ...] = ()) -> tuple[Option, ...]:
    """Those of a settings class in their order, less the named fields."""
    found = []
    for field in fields(settings):
        for option in getattr(field.type, "__metadata__", ()):
            if isinstance(option, Option) and field.name not in without:
                default = field.default_factory() if field.default_factory is not MISSING else field.default
                option = replace(option, name=option.name or field.name, field=field.name, default=default)
                found.append(_with_type(option, get_args(field.type)[0]))
    return tuple(found)


def _with_type(option: Option, hint: Any) -> Option:
    origin, args = get_origin(hint), [arg for arg in get_args(hint) if arg is not NoneType]
    if origin in (Union, UnionType):
        return _with_type(option, Path if os.PathLike[str] in args else args[0])
    if origin is Literal:
        return replace(option, choices=tuple(args))
    if origin is tuple:
        return replace(_with_type(option, args[0]), count=None if ... in args else len(args))
    return replace(option, kind=hint if isinstance(hint, type) else Mapping)


def check_range(name: str, value: Any, low: float, high: float = inf, *, whole: bool = False) -> None:
    is_number = isinstance(value, Integral if whole else Real)
    if not is_number or not low <= value <= high:
        wanted = f"{_EXPECTED[int if whole else float]} {_range(low, high)}".strip()
        raise KinemeError(f"{name} must be {wanted}, not {value}")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if value not in choices:
        raise KinemeError(f"{name} takes {', '.join(choices)}, not {value!r}")


def check_suffix(path: str | os.PathLike[str], suffixes: Collection[str], what: str) -> str:
    """The path's suffix in lower case, which must be one in which `what` can be stored."""
    if (suffix := Path(path).suffix.lower()) not in map(str.lower, suffixes):
        raise KinemeError(f"{path}: for {what}, end the name in one of {', '.join(suffixes)}")
    return suffix


def _range(low: float, high: float) -> str:
    return "" if low == -inf else f"from {low:.10g} up" if high == inf else f"from {low:.10g} to {high:.10g}"
