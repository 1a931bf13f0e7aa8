"""Changes to properties that are taken back if the work that follows them is refused."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

Change = Callable[..., None]
"""Sets properties of its first argument."""


@contextmanager
def all_or_nothing() -> Iterator[Change]:
    """What is changed through the function that this gives is put back if the block fails."""
    with ExitStack() as undoing:

        def change(owner: Any, **values: Any) -> None:
            for name, value in values.items():
                old = getattr(owner, name)
                if owner.is_property_set(name):
                    undoing.callback(setattr, owner, name, copied(old))
                else:
                    undoing.callback(owner.property_unset, name)
                setattr(owner, name, value)

        yield change
        undoing.pop_all()


def copied(value: Any) -> Any:
    """A property's value that outlasts a change. A vector is only a view of Blender's data."""
    return tuple(value) if hasattr(value, "__len__") and not isinstance(value, str) else value
