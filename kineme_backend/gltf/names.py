"""A name for everything that a user can choose, since glTF lets names be missing or repeated."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from ..core.errors import KinemeError


def unique(names: Iterable[str]) -> list[str]:
    """Repeats are numbered as Blender's importer numbers them: `Head`, `Head.001`."""
    found: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in names:
        free = name
        while free in found:
            repeats[name] = repeats.get(name, 0) + 1
            free = f"{name}.{repeats[name]:03}"
        found[free] = None
    return list(found)


def not_found(kind: str, name: str, known: Sequence[str]) -> KinemeError:
    shown = known if len(known) <= 10 else get_close_matches(name, known, 10, cutoff=0)
    listed = ", ".join(map(repr, shown)) or "none"
    more = f" and {len(known) - len(shown)} more" if len(shown) < len(known) else ""
    return KinemeError(f"has no {kind} named {name!r}; it has {listed}{more}")
