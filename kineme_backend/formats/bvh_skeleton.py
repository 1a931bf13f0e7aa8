"""A BVH file's skeleton: its joints, its neck, and which way its subject stands."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..core.arrays import Array
from ..core.errors import KinemeError
from ..progress import log
from ..retarget.axes import body_axes, front
from ..retarget.chain import Chain, find_chain
from ..retarget.skeleton import Skeleton
from .axes import direction, direction_name, subject_axes
from .limits import MAX_JOINTS, MAX_NESTING
from .options import ReadOptions
from .tables.cells import to_number
from .tables.rows import Rows, next_line

_BRACE = re.compile("(?<!\N{REPLACEMENT CHARACTER})[{}]")
"""In a name that is not UTF-8, a letter's second byte can look like a brace."""
_KEYWORD = re.compile(r"(?<![^\s{}])(root|joint|end(?:\s*site)?|offset|channels)(?![^\s{}])|[{}]", re.IGNORECASE)
_CHANNEL = re.compile("[xyz](rotation|position|scale)")


@dataclass(eq=False)
class Joint:
    """`channels` gives the column of each channel, such as `zrotation`, in the file's order."""

    name: str
    parent: "Joint | None" = field(repr=False)
    offset: Array = field(default_factory=lambda: np.zeros(3))
    channels: dict[str, int] = field(default_factory=dict)

    @property
    def rotations(self) -> dict[str, int]:
        """The column of each axis that it turns about, from the outermost in."""
        return {name[0].upper(): column for name, column in self.channels.items() if name.endswith("rotation")}


def read_hierarchy(rows: Rows, names: list[str]) -> list[Joint]:
    """The joints, parents first. `names` gains a name for each channel."""
    joints: list[Joint] = []
    open_joints: list[Joint] = []
    while (line := next_line(rows.file)).strip().lower() != "motion":
        rows.line += 1
        if not line or rows.line > 20 * MAX_JOINTS:
            raise rows.fail(rows.line, "the skeleton is not followed by MOTION; the file is cut short or has no take")
        start = 0
        while found := _KEYWORD.search(line, start):
            keyword = found[0].lower()
            # A joint's name may itself be a keyword, such as `ROOT root`.
            stop = _BRACE if keyword in ("root", "joint") else _KEYWORD
            start = following.start() if (following := stop.search(line, found.end())) else len(line)
            rest = line[found.end() : start].strip()
            if keyword in ("root", "joint") or keyword.startswith("end"):
                parent = open_joints[-1] if open_joints else None
                joints.append(Joint(f"{parent and parent.name}_end" if keyword.startswith("end") else rest, parent))
            elif keyword == "{" and joints and joints[-1] not in open_joints:
                open_joints.append(joints[-1])
            elif keyword == "{" or not open_joints:
                raise rows.fail(rows.line, f"{found[0]} belongs to no joint; check the skeleton's braces")
            elif keyword == "}":
                open_joints.pop()
            else:
                _describe(open_joints[-1], keyword, rest.lower().split(), rows, names)
            if len(joints) > MAX_JOINTS or len(open_joints) > MAX_NESTING:
                raise rows.fail(rows.line, f"past the limit of {MAX_JOINTS:,} joints, nested {MAX_NESTING} deep")
    rows.line += 1
    if open_joints or not names:
        raise rows.fail(rows.line, "the skeleton before MOTION is incomplete; check its braces and CHANNELS")
    return joints


def _describe(joint: Joint, keyword: str, words: list[str], rows: Rows, names: list[str]) -> None:
    if keyword == "offset":
        joint.offset = np.array([lenient_number(word) for word in words])
        if len(words) != 3 or not (np.abs(joint.offset) < 1e12).all():
            raise rows.fail(rows.line, "OFFSET needs three numbers")
        return
    channels = words[1:]
    if joint.channels or words[:1] != [str(len(set(channels)))] or len(set(channels)) < len(channels):
        raise rows.fail(rows.line, "CHANNELS needs a count and that many different channels, once for each joint")
    for channel in channels:
        if not _CHANNEL.fullmatch(channel):
            raise rows.fail(rows.line, f"{channel[:40]!r} is no channel; they are named like Xrotation and Yposition")
        joint.channels[channel] = len(names)
        names.append(f"{joint.name} {channel.capitalize()}")


def lenient_number(word: str) -> float:
    try:
        return to_number(word.replace(",", "."))
    except ValueError:
        return np.nan


def find_neck(joints: list[Joint], options: ReadOptions, name: str) -> tuple[list[Joint], Array]:
    """The joints after the chest up to the head, and the subject's left, up and forward as rows of (3, 3)."""
    index = {joint: number for number, joint in enumerate(joints)}
    parents = tuple(index[joint.parent] if joint.parent else -1 for joint in joints)
    heads = np.zeros((len(joints), 3))
    for number, parent in enumerate(parents):
        if parent >= 0:
            heads[number] = heads[parent] + joints[number].offset
    skeleton = Skeleton(_distinct([joint.name for joint in joints]), parents, heads, name)
    roots = [root for root, parent in enumerate(parents) if parent < 0 and len(skeleton.branch(root)) > 2]
    if len(roots) > 1 and not options.head:
        raise KinemeError(f"{name}: holds {len(roots)} skeletons; name the head of one with --source-head")
    turning = [skeleton.names[number] for joint, number in index.items() if joint.rotations]
    try:
        chain = find_chain(skeleton, options.head or (turning[0] if len(turning) == 1 else None), options.chest)
    except KinemeError as error:
        raise KinemeError(str(error).replace("(--head)", "with --source-head")) from None
    # A lone pair of limbs on the root may be the legs, and the joints above them the whole spine.
    armless = [parents[limbs.joint] for limbs in skeleton.limbs] == [-1]
    if armless and chain.family == "by shape" and not options.chest and len(chain.bones) > 2:
        raise KinemeError(f"{name}: neither names nor arms show where its neck begins; give --source-chest")
    head = skeleton.names.index(chain.head)
    line = [head, *skeleton.ancestors(head)]
    neck = [joints[joint] for joint in line[: len(chain.bones)]][::-1]
    # The root's children count only where there is little else: they may stand in a world with other axes.
    base = line[min(len(neck) + 3, len(line) - 2)] if len(line) > len(neck) + 2 else line[-1]
    crown = next((joint for joint in skeleton.children[head] if not joints[joint].channels), head)
    up = direction(options.up or _up(heads[head] - heads[base], heads[crown] - heads[head], joints[line[-1]], name))
    height = abs((heads[crown] - heads[base]) @ up)
    forward = direction(options.forward) if options.forward else _facing(skeleton, chain, line, up, height)
    return neck, subject_axes(up, forward, name)


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Some files repeat a name, and names that are not UTF-8 can come to look alike."""
    seen: Counter[str] = Counter()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return tuple(result)


def _up(body: Array, tip: Array, root: Joint, name: str) -> str:
    """`body` runs up to the head joint, and `tip` on to its end site, which is the crown or else the nose."""
    along_body, along_tip = (direction_name(part).lower() if part.any() else None for part in (body, tip))
    if along_body == "+y" or (along_body == "+z" and along_tip != "+y"):
        return along_body
    if along_body:
        return direction_name(body + tip).lower()
    if along_tip in (None, "+y"):
        return "+y"
    # A lone head is held at about its owner's height.
    if root.offset.any() and (held := direction_name(root.offset).lower()) in ("+y", "+z"):
        return held
    raise KinemeError(f"{name}: its head's end site could be the crown or the nose; give --source-up, such as y or z")


def _facing(skeleton: Skeleton, chain: Chain, line: list[int], up: Array, height: float) -> Array | None:
    """By the left and right joints nearest the chest, or else by the skeleton's shape.

    Where each joint has its own axes, as when X runs along the bone, only those nearest the chest share the neck's.
    """
    chest = line[min(len(chain.bones), len(line) - 1)]
    for left, right in skeleton.sided_pairs([*skeleton.branch(chest), *skeleton.branch(line[-1])]):
        forward = np.cross(skeleton.heads[left] - skeleton.heads[right], up)
        if (length := np.linalg.norm(forward)) > 0.05 * height:
            # Bodies are a little uneven, but a rest pose can also stand at any angle.
            nearest = direction(direction_name(forward).lower())
            return nearest if nearest @ forward > length * np.cos(np.radians(15)) else np.asarray(forward / length)
    if not skeleton.limbs:
        return None
    usual = subject_axes(up, None if up[1] > 0 or up[2] > 0 else np.roll(up, 1), skeleton.name)
    forward = np.cross(body_axes(skeleton, chain, usual.T)[:, 0], up)
    if (length := np.linalg.norm(forward)) <= 0.5:
        return None
    if not front(skeleton, chain, forward):
        _check_assumed_facing(skeleton, line[0], chest, forward)
    return np.asarray(forward / length)


def _check_assumed_facing(skeleton: Skeleton, head: int, chest: int, forward: Array) -> None:
    """With no sides, toes or face to go by, the format's usual facing is taken, unless the neck leans against it."""
    rise, unsure = skeleton.heads[head] - skeleton.heads[chest], "neither names nor feet show which way it faces"
    if rise @ forward < -0.02 * np.linalg.norm(rise):
        raise KinemeError(f"{skeleton.name}: {unsure}; give --source-forward, such as -z")
    log.warning("%s: %s; if it is not %s, give --source-forward", skeleton.name, unsure, direction_name(forward))
