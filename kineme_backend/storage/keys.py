"""The fixed keys under which classes and fields are stored, so that they can be renamed and old files still open.

    @stored("Hmm")
    @dataclass(frozen=True)
    class Hmm:
        transitions: Annotated[Array, Key("transitions", "states states")]

A released key never changes. To add, drop or reinterpret one, write a migration.
"""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T", bound=type)
KINDS: dict[type, str] = {}
"""The key of each stored class that has been imported."""


class Key(NamedTuple):
    """An array also declares its shape, as in `"kinemes bases 3"`: a name stands for one size throughout its class."""

    text: str
    shape: str = ""


def stored(kind: str) -> Callable[[T], T]:
    def register(cls: T) -> T:
        KINDS[cls] = kind
        return cls

    return register


def key_of(hint: Any) -> Key:
    (key,) = (note for note in hint.__metadata__ if isinstance(note, Key))
    return key


def keyed_fields(cls: Any) -> dict[str, Any]:
    """Each of a stored class's fields, by its key."""
    return {key_of(field.type).text: field for field in fields(cls)}
