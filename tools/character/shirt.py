"""A collar, a placket and buttons, which make a shirt of the jumper."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial import KDTree

from kineme_backend.core.arrays import Array

from .clothes import highest_rim, lined
from .face import depths
from .part import Part, linear, ramp, unit

BUTTON = linear("f0e6d2")
BUTTONS_APART_MM = 78


def _sewn(points: Array, colours: Array, cloth: Part, closed: bool = False) -> Part:
    weights = cloth.weights[KDTree(cloth.points).query(points, 4)[1]].mean(axis=2)
    return Part.grid(points, colours, weights, "Jumper", closed)


def _collar(cloth: Part) -> Part:
    """It stands up from the neckline and folds down again, to two points beside an opening at the front."""
    rim = cloth.points[highest_rim(cloth)]
    middle = (rim.min(axis=0) + rim.max(axis=0)) / 2
    around = np.arctan2(rim[:, 0], middle[1] - rim[:, 1]) % (2 * np.pi)
    turn = np.linspace(0.06, 2 * np.pi - 0.06, 49)
    front = ramp(abs(turn - np.pi), 1.7, np.pi)

    def neckline(angles: Array) -> Array:
        return np.stack([np.interp(angles, around, values, period=2 * np.pi) for values in rim.T], axis=-1)

    foot, up = neckline(turn), np.array([0, 0, 1])
    out, height = unit((foot - middle) * [1, 1, 0]), (19 - 13 * front**2)[:, None]
    fold = foot + height * up - 0.12 * height * out
    # The fall lies on the cloth, and spreads away from the opening.
    spread = neckline(turn - 0.42 * front**2 * np.sign(turn - np.pi))
    aim = spread + unit((spread - middle) * [1, 1, 0]) * 17 - np.outer(8 + 34 * front**2, up)
    tree, normals = KDTree(cloth.points), cloth.normals
    near = tree.query(aim, 6)[1]
    normal = unit(normals[near].mean(axis=1))
    edge = aim + normal * (5 - ((aim - cloth.points[near].mean(axis=1)) * normal).sum(axis=1, keepdims=True))
    rows = [foot - 4 * up, fold - 1.5 * out - up, fold + up + out, fold + 4.5 * out - up]
    rows += [(rows[-1] + edge) / 2 + 2 * normal, edge, edge - 1.5 * normal, foot]
    return _sewn(np.array(rows), 1.12 * cloth.colours[0], cloth)


def _front(cloth: Part) -> list[Part]:
    top, bottom = cloth.points[highest_rim(cloth), 2].min() - 3, cloth.points[:, 2].min() + 14
    z = np.linspace(top, bottom, 30)
    depth = make_interp_spline(z[::-1], depths(cloth, np.array(0.1), z)[::-1], k=1)
    x, lift = np.array([[-14, -13, -11, 11, 13, 14], [-2, 1.6, 2, 2, 1.6, -2]])
    placket = np.stack(np.broadcast_arrays(x, depth(z)[:, None] - lift, z[:, None]), axis=-1)
    parts = [_sewn(placket, cloth.colours[0] * np.where(lift < 0, 0.55, 1.05)[:, None], cloth)]
    turn = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    radius, raised = np.array([[0, 4, 5, 5], [4, 4.2, 3.6, 1]])[..., None]
    for height in np.arange(top - 22, bottom, -BUTTONS_APART_MM):
        z = height + radius * np.sin(turn)
        button = _sewn(np.stack([radius * np.cos(turn), depth(z) - raised, z], axis=-1), BUTTON, cloth, closed=True)
        parts.append(replace(button, materials=np.full(len(button.quads), "Buttons")))
    return parts


def shirt(cloth: Part) -> Part:
    return Part.joined([lined(cloth), _collar(cloth), *_front(cloth)])
