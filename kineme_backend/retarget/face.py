"""The eyes, the lids and the face shapes: which they are by their names, and how the bones among them move."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ..core import rotations as quat
from ..core.arrays import Array
from ..motion import EXPRESSION_SHAPES
from .chain import HELPER, SIDES
from .gaze import pointing
from .skeleton import words
from .timing import smoothstep

LIDS = {
    "MakeHuman": (("orbicularis03.L", "orbicularis03.R"), ("orbicularis04.L", "orbicularis04.R")),
    "Rigify": (("lid.T.L.002", "lid.T.R.002"), ("lid.B.L.002", "lid.B.R.002")),
}
"""The upper and the lower lids of the rigs whose names do not lead to them."""
LID = {"lid", "lids", "eyelid", "eyelids", "blink", "eyeblink"}
UPPER, LOWER = {"upper", "up", "top", "t"}, {"lower", "low", "bottom", "bot", "b", "down"}
BLINKS = (
    r"eye ?blink (left|right|l|r)",
    r"(eyes? )?blink",
    r"(eyes? )?(blink (left|right|l|r)|(left|right|l|r) blink)",
    r"eyes? closed?( (left|right|l|r))?",
    "まばたき",
)
"""How the names of blink shapes end, as words: ARKit's, and then those of other sets. A mesh may have several sets."""
MOUTH = {"jaw", "mouth", "lip", "lips", "viseme", "visemes", "vi", "tongue", "mth", "oris"}
OPENING_DEG = (20, 40, 100)
"""The least, the usual and the greatest angle between open lids, seen from the centre of the eyeball."""
CLOSING, FOLLOWING = (-0.88, 0.17), (0.6, 0.25)
"""For the upper and the lower lid: its share of that angle in a blink, and its share of the eye's pitch."""
CLOSING_S, SHUT_S, OPENING_S = 0.075, 0.05, 0.175
"""The lids stay shut for longer than a frame at 24 fps, so that some frame shows it."""
AT_REST = 0.004
"""Keys that stay this near to a channel's default do nothing. Exporters set such keys on every bone and shape."""
CENTRED = 0.1
"""Of the distance between the eyes. A bone that starts this near to an eyeball's centre turns about it."""


@dataclass(frozen=True, eq=False)
class FaceBone:
    """An eye, a lid, or the control of one. All is in the subject's axes.

    axes: (3, 3) whose columns are the bone's own at rest.
    lever: (3,) from the eyeball's centre to a bone that is moved around it. None for a bone that turns.
    closing_deg, following: a lid's pitch in a full blink, and otherwise as a share of the eye's.
    """

    name: str
    axes: Array
    lever: Array | None = None
    closing_deg: float = 0.0
    following: float = 0.0

    def swung(self, angles: Array) -> Array:
        """For (n, 3) degrees about the eyeball's centre: (n, 4) rotations or (n, 3) offsets, in the bone's own axes."""
        turn = quat.from_angles(angles)
        if self.lever is None:
            return quat.seen_from(quat.from_matrix(self.axes), turn)
        return np.asarray((quat.to_matrix(turn) @ self.lever - self.lever) @ np.linalg.inv(self.axes).T)

    def degrees_moved(self, offsets: Array) -> Array:
        """(n,) for the (n, 3) offsets of a bone that is moved."""
        assert self.lever is not None
        return np.asarray(np.degrees(np.linalg.norm(offsets @ self.axes.T, axis=1) / np.linalg.norm(self.lever)))

    def lid_angles(self, eyes: Array, blink: Array) -> Array:
        return np.outer(blink * self.closing_deg + (1 - blink) * self.following * eyes[:, 0], (1, 0, 0))


def lid_closure(since_s: Array, opening_s: Array | float = OPENING_S) -> Array:
    """From 0 for open lids to 1, this long after a blink began."""
    left = 1 - np.clip((since_s - CLOSING_S - SHUT_S) / opening_s, 0, 1)
    # The lid rises quickly at first, and creeps over the last part.
    return np.asarray(smoothstep(since_s / CLOSING_S) * left**3 * (4 - 3 * left))


@lru_cache(64)
def find_lids(names: tuple[str, ...]) -> tuple[str, ...]:
    """Of a rig's bones. Where a lid has several, its middle one has the plainest name."""
    for tops, bottoms in LIDS.values():
        if set(tops) <= set(names):
            return (*tops, *(name for name in bottoms if name in names))
    named = {name: own for name in names if LID & (own := set(words(name))) and not own & (HELPER | {"end"})}
    upper, lower = ([name for name in named if is_lower(name) == level] for level in (False, True))
    upper = [name for name in upper if named[name] & UPPER] or upper
    return (*_plainest(upper), *_plainest(lower)) if upper else ()


def _plainest(names: Sequence[str]) -> list[str]:
    lengths = {name: len([word for word in words(name) if word not in SIDES]) for name in names}
    return [name for name in names if lengths[name] == min(lengths.values())]


def is_lower(lid: str) -> bool:
    return any(lid in lower for _, lower in LIDS.values()) or not LOWER.isdisjoint(words(lid))


def rig_lids(
    lids: Mapping[str, Array],
    tips: Mapping[str, Array],
    centres: Sequence[Array],
    blinks: bool,
    followers: Collection[str] = (),
) -> list[FaceBone]:
    """`lids` has each one's (3, 4) axes and place, and `tips` its far end if known. `centres` are the eyeballs'.

    Without `blinks` the lids only follow the eyes, because shapes close them. `followers` do that by themselves.
    """
    apart = float(np.linalg.norm(centres[0] - centres[-1])) if len(centres) else 0.0
    bones, heights, sides = [], {}, {}
    for name, matrix in lids.items():
        place = matrix[:, 3]
        sides[name] = int(np.argmin([np.linalg.norm(place - centre) for centre in centres])) if apart else 0
        lever = place - centres[sides[name]] if apart else np.zeros(3)
        slides = bool(apart) and lever[2] > CENTRED * apart
        edge = lever if slides else tips.get(name, place) - place
        heights[sides[name], is_lower(name)] = pointing(edge[None])[0, 0] if edge[2] > 0 else np.nan
        following = FOLLOWING[is_lower(name)] * (name not in followers)
        bones.append(FaceBone(name, matrix[:, :3], lever if slides else None, following=following))
    if not blinks:
        return [bone for bone in bones if bone.following]

    def closing_deg(name: str) -> float:
        opening = heights.get((sides[name], False), np.nan) - heights.get((sides[name], True), np.nan)
        opening = opening if OPENING_DEG[0] <= opening <= OPENING_DEG[2] else OPENING_DEG[1]
        alone = (sides[name], True) not in heights
        return float(opening * (CLOSING[0] - CLOSING[1] if alone else CLOSING[is_lower(name)]))

    return [replace(bone, closing_deg=closing_deg(bone.name)) for bone in bones]


@lru_cache(16)
def find_blinks(names: tuple[str, ...]) -> tuple[str, ...]:
    """Of a mesh's shapes, the one set that closes both eyes."""
    spelt = {name: " ".join(words(name)) for name in names}
    for ending in BLINKS:
        found = [name for name, text in spelt.items() if re.search(rf"(^| )({ending})$", text)]
        # A shape for both eyes and a shape for each would close them twice.
        whole = [name for name in found if SIDES.keys().isdisjoint(words(name))]
        if found:
            return tuple(whole[:1] or found)
    return ()


def expression_column(name: str) -> int | None:
    """Which of a take's `expression` weights a shape with this ARKit name shows."""
    shape = name.removesuffix("Left").removesuffix("Right")
    return EXPRESSION_SHAPES.index(shape) if shape in EXPRESSION_SHAPES else None


def moves_mouth(name: str) -> bool:
    """Of a shape or a bone."""
    return not MOUTH.isdisjoint(words(name))
