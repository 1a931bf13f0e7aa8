"""A jumper, trousers and shoes, cut from the tights that MakeHuman provides for making clothes."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from kineme_backend.arrays import Array

from .makehuman import Human
from .part import Part, linear, ramp, unit

JUMPER, TROUSERS, SHOES = map(linear, ("2f8686", "30384a", "e6e0d6"))
NECK_ROWS = 5
"""The tights reach the jaw. Without this many rows of quads they have a crew neck."""


def _highest_rim(part: Part) -> Array:
    return max(part.rims(), key=lambda rim: part.points[rim, 2].mean())


def _band(part: Part, rim: Array, width: float, thickness: float, colour: Array) -> Part:
    """A rounded hem over an opening, which moves as the cloth under it does."""

    def around(values: Array) -> Array:
        return gaussian_filter1d(np.repeat(values[rim], 4, axis=0), 2.2, axis=0, mode="wrap")

    path, outward = around(part.points), unit(around(part.normals))
    onward = unit(np.cross(outward, np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)))
    turn = np.linspace(0, 2 * np.pi, 9)[:, None, None]
    points = path + width * (np.cos(turn) + 0.5) * onward + thickness * (0.3 - np.sin(turn)) * outward
    weights = part.weights[KDTree(part.points).query(points, 4)[1]].mean(axis=2)
    ribs = 1 - 0.12 * (np.arange(len(path))[:, None] % 2)
    return Part.grid(points, colour * ribs, weights, "Jumper", closed=True)


def clothes(human: Human) -> tuple[Part, Part]:
    """The jumper, and what is worn below it."""
    suit = human.part("helper-tights", JUMPER, "Jumper")
    for _ in range(NECK_ROWS):
        suit = suit.only(~np.isin(suit.quads, _highest_rim(suit)).any(axis=1))
    # Cloth bridges the body's hollows and hangs loose, except at its openings.
    loose = ramp(KDTree(suit.points[np.concatenate(suit.rims())]).query(suit.points)[0], 0, 70)
    points = suit.blurred(suit.points, 8, 0.7 * loose)
    suit = replace(suit, points=points + replace(suit, points=points).normals * (1 + 7 * loose)[:, None])

    waist, ankle = human.joint("joint-pelvis")[2] + 60, human.joint("joint-l-ankle")[2] + 10
    height, arms = suit.centres[:, 2], abs(suit.centres[:, 0]) > 250
    jumper = suit.only((height > waist) | (arms & (height > waist - 200)))
    bands = [_band(jumper, rim, 7, 3.2, 0.85 * JUMPER) for rim in jumper.rims()]
    trousers = suit.only((height <= waist) & (height > ankle)).painted(TROUSERS, "Trousers")
    return Part.joined([jumper, *bands]), Part.joined([trousers, suit.only(height <= ankle).painted(SHOES, "Shoes")])


def uncovered(skin: Part, jumper: Part) -> tuple[Part, Part]:
    """The head and the hands, each reaching a little way under the jumper."""
    rims = [jumper.points[rim] for rim in jumper.rims()]
    collar = max(rims, key=lambda rim: rim[:, 2].mean())
    cuff = max(rims, key=lambda rim: rim[:, 0].mean()).mean(axis=0)
    x, y, z = skin.centres.T
    neckline = np.polyval(np.polyfit(collar[:, 1], collar[:, 2], 1), y.clip(collar[:, 1].min()))
    head = (z > neckline - 16) & (
        (z > -110) | (KDTree(collar[:, :2]).query(np.c_[x, y])[0] < 16) | _inside(collar, x, y)
    )
    return skin.only(head), skin.only(abs(x) > cuff[0] - 35)


def _inside(collar: Array, x: Array, y: Array) -> Array:
    middle, half = (collar.max(axis=0) + collar.min(axis=0)) / 2, np.ptp(collar, axis=0) / 2
    return np.hypot(x / half[0], (y - middle[1]) / half[1]) < 1
