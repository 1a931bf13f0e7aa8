"""A skeleton at rest, as plain names, parents and positions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..core.arrays import Array

TARGET = {"ik", "pole", "target"}
"""Words for the bones that steer a limb, and are none."""
_SIDE = re.compile(r".*?(left|right|\b[lr]\b)|([lr])")
"""Names in one letter case, such as `LEFTARM` and `lfemur`, do not fall into words."""


def words(name: str) -> list[str]:
    """`"mixamorig1:LeftEye_end"` gives left, eye and end."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", re.split("[:|]", name)[-1])]


class Limbs(NamedTuple):
    """Two children of one joint that have the same shape, as arms and legs do."""

    reach: float
    joint: int
    pair: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Skeleton:
    """parents: each joint's parent, or -1. heads: (n, 3) rest positions in any axes and unit. name: for messages."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    heads: Array
    name: str = "the skeleton"

    @cached_property
    def words(self) -> list[list[str]]:
        return [words(name) for name in self.names]

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(joint)
        return children

    def ancestors(self, joint: int) -> list[int]:
        """From the parent to the root."""
        found = []
        while (joint := self.parents[joint]) >= 0:
            found.append(joint)
        return found

    def branch(self, joint: int) -> list[int]:
        """The joint and all below it, parents first."""
        found = [joint]
        for member in found:
            found += self.children[member]
        return found

    def sided_pairs(self, joints: Iterable[int]) -> list[tuple[int, int]]:
        """Each left and right joint among these whose names differ only in the side."""
        sides: dict[str, dict[str, int]] = {}
        for joint in joints:
            if found := _SIDE.match(text := " ".join(self.words[joint])):
                start, end = found.span(found.lastindex or 0)
                sides.setdefault(text[:start] + text[end:], {})[text[start]] = joint
        return [(pair["l"], pair["r"]) for pair in sides.values() if len(pair) == 2]

    @cached_property
    def limbs(self) -> list[Limbs]:
        """The two longest pairs of limbs, where there are any: the legs, then the arms."""
        reach, size = np.zeros(len(self.names)), np.ones(len(self.names))
        steps = np.linalg.norm(self.heads - self.heads[list(self.parents)], axis=1)
        order = [joint for root, parent in enumerate(self.parents) if parent < 0 for joint in self.branch(root)]
        ranked: list[tuple[tuple[bool, bool], Limbs]] = []
        for joint in reversed(order):
            below = sorted(self.children[joint], key=lambda child: -reach[child])
            reach[joint] = steps[joint] + (reach[below[0]] if below else 0)
            size[joint] += size[below].sum()
            below = [child for child in below if TARGET.isdisjoint(self.words[child])][:6]
            # Some rigs hang the arms and the legs from one joint.
            for first in True, False:
                pairs = (pair for pair in combinations(below, 2) if reach[pair[1]] > 0.85 * reach[pair[0]])
                if pair := min(pairs, key=lambda pair: size[pair[0]] != size[pair[1]], default=None):
                    below = [child for child in below if child not in pair]
                    # A pair of lone bones is more often two targets, far from the body, than two hands.
                    if (jointed := bool(size[pair[0]] > 1)) or first:
                        ranked.append(((jointed, first), Limbs(reach[pair[0]], joint, pair)))
        # Eyes, ears and fingers come in pairs too.
        least = 0.2 * np.ptp(self.heads, axis=0).max()
        longest = [limbs for _, limbs in sorted(ranked, reverse=True) if limbs.reach > least][:2]
        return sorted(longest, key=lambda limbs: (len(self.ancestors(limbs.joint)), steps[limbs.pair[0]]))

    def carries_limbs(self, joint: int) -> bool:
        return any(limbs.joint == joint for limbs in self.limbs)
