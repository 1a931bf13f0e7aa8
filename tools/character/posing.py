"""From MakeHuman's pose, with the arms held out, to a rest pose of someone who stands at ease."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from kineme_backend.core.arrays import Array

from .makehuman import Human
from .part import Part, unit

TURNS = {"clavicle": (0, 3, 0), "shoulder01": (0, 9, 0)}
"""Degrees about X, Y and Z, for the left side."""
AIMS = {
    "upperarm01": ("lowerarm01", (0.19, 0.07, -1)),
    "lowerarm01": ("wrist", (0.13, -0.24, -1)),
    "wrist": ("finger3-1", (-0.02, -0.2, -1)),
    "upperleg01": ("foot", (0.012, -0.01, -1)),
}
"""For each bone, a joint further down the limb and the direction in which it comes to lie."""
PALM = (-1, 0.3, 0)
"""The way that the left palm faces: toward the thigh, and a little to the back."""
CURLS = {2: (5, 10, 4), 3: (8, 13, 5), 4: (11, 16, 6), 5: (14, 18, 6)}
"""Degrees at each finger's three joints."""
GATHERED = 0.9
"""How much of the fingers' spread is taken away."""


def _between(start: Array, end: Array) -> Rotation:
    return Rotation.align_vectors([unit(np.asarray(end, float))], [unit(start)])[0]


def _left_side(human: Human) -> dict[str, Rotation]:
    """The whole turn, from the old rest pose to the new, of each bone that does not just follow its parent."""

    def joint(name: str) -> Array:
        return human.bone_end(f"{name}.L", "head")

    turns = {name: Rotation.from_rotvec(degrees, degrees=True) for name, degrees in TURNS.items()}
    limb = Rotation.identity()
    for name, (end, direction) in AIMS.items():
        limb = Rotation.identity() if name == "upperleg01" else limb
        turns[name] = limb = _between(limb.apply(joint(end) - joint(name)), np.array(direction)) * limb
    turns["foot"] = Rotation.from_euler("z", 7, degrees=True)

    along, knuckles = unit(joint("finger3-1") - joint("wrist")), unit(joint("finger5-1") - joint("finger2-1"))
    palm = unit(np.cross(along, knuckles))
    palm *= -np.sign(palm[0])
    hand = Rotation.align_vectors([AIMS["wrist"][1], PALM], [along, palm], [np.inf, 1])[0]
    # The forearm shares the hand's twist, so that the wrist keeps its width.
    forearm = unit(np.array(AIMS["lowerarm01"][1]))
    twist = (hand * turns["wrist"].inv()).as_rotvec() @ forearm
    turns |= {"wrist": hand, "lowerarm02": Rotation.from_rotvec(0.6 * twist * forearm) * turns["lowerarm01"]}

    middle = unit(joint("finger3-2") - joint("finger3-1"))
    for finger, curls in CURLS.items():
        spread = _between(joint(f"finger{finger}-2") - joint(f"finger{finger}-1"), middle).as_rotvec() @ palm
        gathered = Rotation.from_rotvec(GATHERED * spread * palm)
        for number, degrees in enumerate(np.cumsum(curls), 1):
            curled = Rotation.from_rotvec(degrees * unit(np.cross(along, palm)), degrees=True)
            turns[f"finger{finger}-{number}"] = hand * curled * gathered
    thumb = _between(joint("finger1-3") - joint("finger1-2"), middle).as_rotvec()
    return turns | {f"finger1-{n}": hand * Rotation.from_rotvec(share * thumb) for n, share in ((1, 0.25), (2, 0.55))}


def at_ease(human: Human) -> dict[str, Array]:
    """Each bone's (4, 4) move from the old rest pose to the new."""
    turns, moves = _left_side(human), dict[str, Array]()

    def move(bone: str) -> Array:
        if bone not in moves:
            parent, (name, _, side) = human.bones[bone]["parent"], bone.partition(".")
            moves[bone] = move(parent).copy() if parent else np.identity(4)
            if name in turns:
                head = human.bone_end(bone, "head")
                place = moves[bone][:3] @ [*head, 1]
                turn = Rotation.from_rotvec(turns[name].as_rotvec() * ([1, 1, 1] if side == "L" else [1, -1, -1]))
                moves[bone][:3] = np.c_[turn.as_matrix(), place - turn.apply(head)]
        return moves[bone]

    return {bone: move(bone) for bone in human.bones}


def posed(part: Part, moves: dict[str, Array]) -> Part:
    weights = part.weights / part.weights.sum(axis=1, keepdims=True)
    matrices = np.tensordot(weights, np.array(list(moves.values()))[:, :3], 1)
    return replace(part, points=(matrices[..., :3] @ part.points[..., None])[..., 0] + matrices[..., 3])
