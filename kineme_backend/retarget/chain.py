"""Which bones form the neck: by rig family, then by the words in their names, then by the skeleton's shape."""

from dataclasses import dataclass
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ..core.errors import KinemeError
from .skeleton import Skeleton, words


@dataclass(frozen=True)
class Chain:
    """`necks` run from the chest to the head. `chest` is None where the neck is the root."""

    chest: str | None
    necks: tuple[str, ...]
    head: str
    eyes: tuple[str, ...] = ()
    family: str = ""

    @property
    def bones(self) -> tuple[str, ...]:
        return (*self.necks, self.head)


class Family(NamedTuple):
    """A control rig has a `mark`, a bone that only it has, because its controls are not each other's parents."""

    name: str
    chest: str
    necks: tuple[str, ...]
    head: str
    mark: str = ""


FAMILIES = (
    Family("Rigify", "chest", ("neck",), "head", mark="MCH-ROT-head"),
    Family("Auto-Rig Pro", "c_spine_02.x", ("c_neck.x",), "c_head.x", mark="c_head.x"),
    Family("MakeHuman", "spine01", ("neck01", "neck02", "neck03"), "head"),
    Family("Unreal", "spine_03", ("neck_01", "neck_02"), "head"),
    Family("Unreal", "spine_05", ("neck_01", "neck_02"), "head"),
    Family("Mixamo", "Spine2", ("Neck",), "Head"),
    Family("MotionBuilder", "Spine1", ("Neck", "Neck1"), "Head"),
    Family("VRoid", "J_Bip_C_UpperChest", ("J_Bip_C_Neck",), "J_Bip_C_Head"),
    Family("Daz Genesis", "chestUpper", ("neckLower", "neckUpper"), "head"),
    Family("Character Creator", "CC_Base_Spine02", ("CC_Base_NeckTwist01", "CC_Base_NeckTwist02"), "CC_Base_Head"),
    Family("Rigify metarig", "spine.003", ("spine.004", "spine.005"), "spine.006"),
    Family("Rigify deform bones", "DEF-spine.003", ("DEF-spine.004", "DEF-spine.005"), "DEF-spine.006"),
)
HEAD = {"head", "skull", "kopf", "tete", "tête", "cabeza", "testa", "頭"}
NECK = {"neck", "hals", "cou", "cuello", "collo", "cervical", "nacken", "nuque", "kubi", "首", "脖子", "颈"}
TRUNK = {"chest", "spine", "torso", "thorax", "body", "hips", "pelvis", "root", "hip", "waist", "abdomen", "上半身"}
END = {"end", "top", "nub", "tip", "site"}
HELPER = {"mch", "org", "ik", "target", "aim", "pole", "offset", "fix", "ref", "tweak"}
SIDES = {"l": 1, "left": 1, "r": -1, "right": -1}
BELOW_SHOULDERS = 0.12
"""Of an arm's length. A bone that starts further than this below the shoulders belongs to the trunk."""
EYE_EXTRAS = {*SIDES, "adj", "face", "facial", "def", "jnt", "joint", "bone", "ball"}


def find_chain(skeleton: Skeleton, head: str | None = None, chest: str | None = None) -> Chain:
    """The neck of a humanoid. `head` and `chest` name those bones where the guess is wrong."""
    chosen_head, chosen_chest = (_index(skeleton, name) if name else None for name in (head, chest))
    for family in FAMILIES:
        joints = _match(skeleton, family)
        if joints and chosen_head in (None, joints[-1]) and chosen_chest in (None, joints[0]):
            return _chain(skeleton, joints[0], joints[1:], family.name)
    top, how = chosen_head, "chosen"
    if top is None:
        top, how = _head_by_name(skeleton), "by name"
    if top is None:
        top, how = _head_by_shape(skeleton, chosen_chest), "by shape"
    if top is None:
        raise KinemeError(f"{skeleton.name}: found no head among its bones; name the head bone (--head)")
    above = skeleton.ancestors(top)
    if chosen_chest is None:
        count = _count_necks(skeleton, top)
    elif chosen_chest in above:
        count, how = above.index(chosen_chest), "chosen"
    else:
        raise KinemeError(f"{skeleton.name}: {skeleton.names[top]!r} is not below {chest!r}; choose another chest")
    return _chain(skeleton, above[count] if count < len(above) else None, [*above[:count][::-1], top], how)


def _index(skeleton: Skeleton, name: str) -> int:
    if name not in skeleton.names:
        close = get_close_matches(name, skeleton.names, cutoff=0.4) or skeleton.names[:5]
        raise KinemeError(f"{skeleton.name}: has no bone named {name!r}; it has {', '.join(map(repr, close))}")
    return skeleton.names.index(name)


def _chain(skeleton: Skeleton, chest: int | None, joints: list[int], family: str) -> Chain:
    names, head = skeleton.names, joints[-1]
    extras = EYE_EXTRAS | set(skeleton.words[head])
    eyes = [names[joint] for joint in skeleton.branch(head) if set(skeleton.words[joint]) - extras == {"eye"}]
    necks = tuple(names[joint] for joint in joints[:-1])
    return Chain(None if chest is None else names[chest], necks, names[head], tuple(sorted(eyes[:2])), family)


def _match(skeleton: Skeleton, family: Family) -> list[int] | None:
    """The family's chest, necks and head, if this skeleton is one of it."""
    chest, *necks, head = (
        next((joint for joint, own in enumerate(skeleton.words) if own == wanted), -1)
        for wanted in map(words, (family.chest, *family.necks, family.head))
    )
    joints = [chest, *(neck for neck in necks if neck >= 0), head]
    if min(chest, necks[0], head) < 0:
        return None
    if family.mark:
        return joints if family.mark in skeleton.names else None
    linked = [skeleton.parents[joint] for joint in joints[1:]] == joints[:-1]
    return joints if linked and not any(map(skeleton.carries_limbs, joints[1:-1])) else None


def _named(skeleton: Skeleton, joint: int, wanted: set[str]) -> bool:
    return not wanted.isdisjoint(skeleton.words[joint])


def _head_by_name(skeleton: Skeleton) -> int | None:
    def unlikeliness(joint: int) -> tuple[bool, int, int]:
        above = skeleton.ancestors(joint)
        return not any(_named(skeleton, other, NECK) for other in above), len(skeleton.words[joint]), len(above)

    plain = [joint for joint in range(len(skeleton.names)) if not _named(skeleton, joint, END | HELPER)]
    if heads := [joint for joint in plain if _named(skeleton, joint, HEAD)]:
        return min(heads, key=unlikeliness)
    necks = [joint for joint in plain if _named(skeleton, joint, NECK) and not _named(skeleton, joint, set(SIDES))]
    if not necks:
        return None
    last = max(necks, key=lambda joint: len(skeleton.ancestors(joint)))
    return max(_central_children(skeleton, last), key=lambda joint: len(skeleton.branch(joint)), default=last)


def _central_children(skeleton: Skeleton, joint: int) -> list[int]:
    limbs = {child for limbs in skeleton.limbs for child in limbs.pair}
    return [child for child in skeleton.children[joint] if child not in limbs and not _named(skeleton, child, END)]


def _head_by_shape(skeleton: Skeleton, chest: int | None) -> int | None:
    """Climb from between the arms for as long as the bones go on upward without forking."""
    if chest is None and not skeleton.limbs:
        return None
    chest, heads = skeleton.limbs[-1].joint if chest is None else chest, skeleton.heads
    trunk = skeleton.ancestors(chest)[:3]
    ahead = [joint for child in _central_children(skeleton, chest) for joint in skeleton.branch(child)]
    if not ahead:
        return None
    up = heads[chest] - heads[trunk[-1]] if trunk else heads[ahead].mean(axis=0) - heads[chest]
    up = up / (np.linalg.norm(up) or 1)
    path = [chest]
    while (below := _central_children(skeleton, path[-1])) and (len(path) < 3 or len(skeleton.children[path[-1]]) == 1):
        joint = max(below, key=lambda child: (heads[skeleton.branch(child)] @ up).max())
        step = heads[joint] - heads[path[-1]]
        if len(path) >= 3 and step @ up <= 0.3 * np.linalg.norm(step):
            break
        path.append(joint)
    # A longer path is the whole spine, over a pair of legs and with no arms to mark the chest.
    return path[-1] if len(path) <= 6 and _is_midway(skeleton, path[-1]) else None


def _is_midway(skeleton: Skeleton, joint: int) -> bool:
    """Between the two of each pair of limbs. A control rig has spare limbs, which could else pass for a neck."""
    pairs = ([skeleton.heads[skeleton.branch(limb)].mean(axis=0) for limb in limbs.pair] for limbs in skeleton.limbs)
    return all(abs((skeleton.heads[joint] - (a + b) / 2) @ (a - b)) <= 0.25 * (a - b) @ (a - b) for a, b in pairs)


def _mentions(skeleton: Skeleton, joint: int, wanted: set[str]) -> bool:
    """Also within a longer word, as in `lowerneck`. That would be rash for a bone that need not carry the head."""
    long = [word for word in wanted if len(word) > 3 or not word.isascii()]
    return _named(skeleton, joint, wanted) or any(part in word for word in skeleton.words[joint] for part in long)


def _count_necks(skeleton: Skeleton, head: int) -> int:
    """How many of the head's ancestors are neck."""
    above = skeleton.ancestors(head)
    # Some rigs call every bone up to the head a spine.
    trunk_words = TRUNK - set(skeleton.words[head])

    def is_trunk(joint: int, words: set[str]) -> bool:
        return _mentions(skeleton, joint, words) and not _mentions(skeleton, joint, NECK | HEAD)

    near = takewhile(lambda joint: not is_trunk(joint, trunk_words), above)
    if necks := [count for count, joint in enumerate(near, 1) if _mentions(skeleton, joint, NECK)]:
        return necks[-1]
    if len(skeleton.limbs) == 2 and skeleton.limbs[1].joint in above:
        between = above[: above.index(skeleton.limbs[1].joint)]
    elif len(above) < 2 or is_trunk(above[0], trunk_words):
        between = []
    else:
        # With one pair of limbs, those may be the legs.
        between = above[: next((count for count, joint in enumerate(above[:4]) if skeleton.carries_limbs(joint)), 1)]
    trunk = [is_trunk(j, trunk_words - {"spine"}) or _is_below_shoulders(skeleton, j, head) for j in between]
    return [*trunk, True].index(True)


def _is_below_shoulders(skeleton: Skeleton, joint: int, head: int) -> bool:
    """The arms need not hang from the chest: some rigs hang them from the hips."""
    if not skeleton.limbs:
        return False
    arms, heads = skeleton.limbs[-1], skeleton.heads
    up = heads[head] - heads[arms.joint]
    depth = (heads[list(arms.pair)].mean(axis=0) - heads[joint]) @ up
    return bool(depth > BELOW_SHOULDERS * arms.reach * np.linalg.norm(up))
