"""Which character is meant by a part of a marker's or a strip's name."""

from collections.abc import Sequence

from kineme_backend.retarget import skeleton

COMMON = {"armature", "rig", "character", "char", "kineme", "root", "skeleton", "the"}
"""Words of an armature's name that do not say who it is."""


def words(text: str) -> list[str]:
    return skeleton.words(text.replace(":", " ").replace("|", " "))


def called(name: str, characters: Sequence[str]) -> str | None:
    """The character of this name, in any case, or else the only one with these words in its name, as in `RIG-Ann`."""
    name, wanted = name.strip(), set(words(name))
    exact = [one for one in characters if one == name] or [o for o in characters if o.casefold() == name.casefold()]
    found = exact or [one for one in characters if wanted and wanted <= set(words(one))]
    return found[0] if len(found) == 1 else None


def mentioned(text: str, characters: Sequence[str]) -> str | None:
    """The character whom a text such as `ann_line_02` names. Of several, the first, as in `Ann to Bob`."""
    said, named = words(text), {one: words(one) for one in characters}
    found = []
    for character, whole in named.items():
        shared = {word for other in characters if other != character for word in named[other]}
        phrases = [whole, *([word] for word in set(whole) - shared - COMMON if not word.isdecimal())]
        found += [
            (place, -len(phrase), character)
            for phrase in filter(None, phrases)
            for place in range(len(said))
            if said[place : place + len(phrase)] == phrase
        ]
    return min(found)[2] if found else None
