"""Short, tight curls that fade at the sides, and a close beard. Places on the head are as in `hair`."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from kineme_backend.core.arrays import Array

from .hair import CENTRE, direction, over_skull
from .makehuman import Human
from .part import Part, linear, mix, ramp, unit

DARK, LIGHT = linear("17110f"), linear("382a24")
HAIRLINE = [
    (0, 36),
    (24, 35),
    (42, 32),
    (50, 20),
    (59, 8),
    (66, -4),
    (78, -4),
    (84, 3),
    (100, 3),
    (116, -10),
    (135, -26),
    (180, -33),
]
CURLS = 1500


def _hairline(around: Array) -> Array:
    return np.interp(abs(around), *np.transpose(HAIRLINE))


def with_beard(head: Part, human: Human) -> Part:
    """And dark where the hair fades into the skin."""
    x, y, z = unit(head.points - CENTRE).T
    above = np.degrees(np.arcsin(z)) - _hairline(np.degrees(np.arctan2(x, -y)))
    masked = KDTree(human.points[human.group("body")]).query(head.points)[1]
    ear, lips = human.mask("ears")[masked], human.points[human.mask("lips") > 0.5]
    scalp = ramp(above, -5, 3) * (1 - ear)

    x, y, z = (abs(head.points) * [1, 0, 0] + head.points * [0, 1, 1] - [0, 0, lips[:, 2].mean()]).T
    # The moustache's edge is drawn from the front, and the cheek's from the side.
    moustache, cheek = (
        np.interp(x, [0, 18, 30, 38], [18, 17, 9, 3]),
        np.interp(y, [0, 20, 36, 46, 52], [0, 7, 22, 48, 100]),
    )
    edge = np.maximum(moustache, cheek)
    under_jaw = -56 + 0.5 * (y - 25).clip(0) + 0.006 * (y - 25).clip(0) ** 2
    beard = ramp(z - edge, 4 + 0.1 * edge, -4 - 0.1 * edge) * ramp(z - under_jaw, -8, 6) * ramp(y, 76, 66) * (1 - ear)
    beard *= ramp((x / (lips[:, 0].max() + 1)) ** 2 + ((z + 0.5) / (0.5 * np.ptp(lips[:, 2]))) ** 2, 0.7, 1.15)
    beard *= 1 - 0.6 * np.exp(-(((x - 16) / 11) ** 2) - ((z + 17) / 7) ** 2)
    beard = np.where(x > 45, head.blurred(beard[:, None], 3)[:, 0], beard)
    beard *= np.random.default_rng(6).uniform(0.86, 0.93, len(beard))
    cover = np.maximum(0.93 * scalp, beard)
    materials = np.where(cover[head.quads].min(axis=1) > 0.7, "Scalp", head.materials)
    return replace(head, colours=mix(head.colours, DARK, cover), materials=materials)


def hair(human: Human, head: Part) -> Part:
    random, around = np.random.default_rng(5), np.linspace(-180, 180, 132, endpoint=False)
    lowest = gaussian_filter1d(_hairline(around), 0.7, mode="wrap")
    up = lowest + (90 - lowest) * np.linspace(1, 0, 36)[:, None] ** 1.2
    directions = direction(np.stack(np.broadcast_arrays(around, up), axis=-1))
    curl = ramp(KDTree(unit(random.normal(size=(2 * CURLS, 3)))).query(directions)[0], 0.06, 0)
    thickness = 6 + 8 * ramp(up, 0, 40) + 8 * ramp(up, 40, 90)
    rounding = np.sqrt(1 - (1 - ((up - lowest) / 11).clip(0, 1)) ** 2)
    points = over_skull(head)(directions, (thickness + 2 * curl) * rounding - 1.5)
    return Part.grid(points, mix(DARK, LIGHT, curl * rounding), human.rigid("head"), "Curls", closed=True)
