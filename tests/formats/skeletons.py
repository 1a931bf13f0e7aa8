"""BVH files whose right answer is known, written with plain matrices."""

import numpy as np
from scipy.spatial.transform import Rotation

USUAL = {"hips": "Hips", "chest": "Chest", "necks": ("Neck",), "head": "Head", "sides": ("Left{}", "Right{}")}


def head_matrices(angles):
    """Ry(yaw) Rx(-pitch) Rz(roll), from the definition."""
    pitch, yaw, roll = np.radians(angles).T[:, :, None]
    x, y, z = np.eye(3)
    return (
        Rotation.from_rotvec(yaw * y) * Rotation.from_rotvec(-pitch * x) * Rotation.from_rotvec(roll * z)
    ).as_matrix()


def bvh(angles, orders=("ZXY",), axes=None, six=(), step_s=1 / 30, seed=0, first=None, neck_length=8, **names):
    """A body whose head has these angles against its chest, shared at random among the neck's joints.

    axes: the subject's left, up and forward as rows, in the file's axes. six: further joints with six channels.
    first: a number for every channel of one more frame at the start.
    """
    names, axes, random = USUAL | names, np.eye(3) if axes is None else axes, np.random.default_rng(seed)
    count, lines, columns = len(angles), ["HIERARCHY"], []

    def wander():
        turn = random.uniform(-0.3, 0.3, 3) + 0.1 * np.sin(np.arange(count)[:, None] / 9 + random.uniform(0, 6, 3))
        return Rotation.from_rotvec(turn).as_matrix()

    necks, rest = {name: wander() for name in names["necks"]}, head_matrices(angles)
    for turn in necks.values():
        rest = turn.transpose(0, 2, 1) @ rest
    turns = necks | {names["head"]: rest}

    def chain(joints, tip):
        (name, offset), *others = joints
        return name, offset, [chain(others, tip) if others else (None, tip, [])]

    def limb(side, x, parts, tip):
        return chain([(side.format(name), (x * a, b, 0)) for name, a, b in parts], (x * tip[0], *tip[1:]))

    sides = list(zip(names["sides"], (1, -1), strict=True))
    arms = [limb(*side, [("Shoulder", 4, 10), ("Arm", 12, 0), ("Hand", 50, 0)], (10, 0, 0)) for side in sides]
    legs = [limb(*side, [("Thigh", 9, 0), ("Shin", 0, -42), ("Foot", 0, -42)], (0, -6, 15)) for side in sides]
    neck = chain([*((name, (0, neck_length, 0.5)) for name in names["necks"]), (names["head"], (0, 8, 1))], (0, 18, 0))
    spine = ("Waist", (0, 10, 0), [(names["chest"], (0, 20, 0), [arms[0], neck, arms[1]])])

    def emit(name, offset, children, keyword="JOINT"):
        lines.extend([f"{keyword} {name}" if name else "End Site", "{", "OFFSET {:g} {:g} {:g}".format(*offset @ axes)])
        if name:
            order, moves = orders[len(lines) % len(orders)], keyword == "ROOT" or name in six
            channels = [f"{axis}position" for axis in "XYZ" * moves] + [f"{axis}rotation" for axis in order]
            lines.append(f"CHANNELS {len(channels)} {' '.join(channels)}")
            columns.extend([np.tile(offset @ axes, (count, 1))] * moves)
            turn = turns[name] if name in turns else wander()
            columns.append(Rotation.from_matrix(axes.T @ turn @ axes).as_euler(order, degrees=True))
        for child in children:
            emit(*child)
        lines.append("}")

    emit(names["hips"], (0, 0, 0), [*legs, spine], "ROOT")
    values = np.hstack(columns)
    if first is not None:
        values = np.vstack([np.full(values.shape[1], first), values])
    rows = (" ".join(f"{value:.5f}" for value in row) for row in values)
    return "\n".join([*lines, "MOTION", f"Frames: {len(values)}", f"Frame Time: {step_s:.8f}", *rows]) + "\n"
