"""A jumper or a shirt, trousers and shoes, cut from the tights that MakeHuman provides for making clothes."""

from dataclasses import replace

import numpy as np
from mathutils.bvhtree import BVHTree
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from kineme_backend.core.arrays import Array

from .designs import Design
from .makehuman import Human
from .part import Part, linear, ramp, unit

PORTRAIT_MM = -240
"""Above this the jumper is seen from close by."""


def highest_rim(part: Part) -> Array:
    return max(part.rims(), key=lambda rim: part.points[rim, 2].mean())


def _band(part: Part, rim: Array, width: float, thickness: float) -> Part:
    """A rounded hem over an opening, which moves as the cloth under it does."""

    def around(values: Array) -> Array:
        return gaussian_filter1d(values[rim], 0.8, axis=0, mode="wrap")

    path, outward = around(part.points), unit(around(part.normals))
    onward = unit(np.cross(outward, np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0)))
    turn = np.linspace(0, 2 * np.pi, 9)[:, None, None]
    points = path + width * (np.cos(turn) + 0.6) * onward + thickness * (0.3 + np.sin(turn)) * outward
    weights = part.weights[KDTree(part.points).query(points, 4)[1]].mean(axis=2)
    return Part.grid(points, 0.8 * part.colours[0], weights, "Jumper", closed=True)


def _with_even_rims(part: Part) -> Part:
    """The rows of quads that were cut along have corners, which a garment's openings do not."""
    points = part.points.copy()
    for rim in part.rims():
        middle, smooth = points[rim].mean(axis=0), gaussian_filter1d(points[rim], len(rim) / 22, axis=0, mode="wrap")
        points[rim] = middle + 1.04 * (smooth - middle)
    return replace(part, points=points)


def _clear_of(part: Part, skin: Part, gap_mm: float) -> Part:
    """Lifted wherever smoothing has sunk it into the skin."""
    surface = BVHTree.FromPolygons(skin.points.tolist(), skin.quads.tolist())
    nearest = np.array([surface.find_nearest(point)[:2] for point in part.points.tolist()])
    short = (gap_mm - ((part.points - nearest[:, 0]) * nearest[:, 1]).sum(axis=1, keepdims=True)).clip(0)
    return replace(part, points=part.points + part.blurred(short * nearest[:, 1], 12))


def _levelled(part: Part, side: Array) -> Part:
    """With a level seam between some quads and the rest, and the rows beside it eased to follow."""
    seam = np.isin(np.arange(len(part.points)), np.intersect1d(part.quads[side], part.quads[~side]))
    points = part.points.copy()
    points[seam, 2] = points[seam, 2].mean()
    return replace(part, points=part.points + part.blurred(points - part.points, 6, 0.5 * ~seam))


def clothes(human: Human, skin: Part, design: Design) -> tuple[Part, Part]:
    """The jumper without its hems, and what is worn below it."""
    suit = human.part("helper-tights", linear(design.colours["top"]), "Jumper")
    for _ in range(design.neck_rows):
        suit = suit.only(~np.isin(suit.quads, highest_rim(suit)).any(axis=1))
    suit = _with_even_rims(suit)
    # Cloth bridges the body's hollows and hangs loose, except at its openings.
    loose = ramp(KDTree(suit.points[np.concatenate(suit.rims())]).query(suit.points)[0], 0, 70)
    points = suit.blurred(suit.points, 8, 0.8 * loose**0.3)
    suit = replace(suit, points=points + replace(suit, points=points).normals * (1 + 6 * loose)[:, None])

    waist, ankle = human.joint("joint-pelvis")[2] + 90, human.joint("joint-l-ankle")[2] + 10
    height, arms = suit.centres[:, 2], abs(suit.centres[:, 0]) > 250
    above = (height > waist) | (arms & (height > waist - 200))
    suit = _levelled(_levelled(suit, above), height > ankle)
    jumper = suit.only(above).subdivided(lambda a, b: (a[:, 2] > PORTRAIT_MM) & (b[:, 2] > PORTRAIT_MM))
    for _ in range(3):
        jumper = _clear_of(jumper, skin, 3)
    trousers = suit.only(~above & (height > ankle)).painted(linear(design.colours["trousers"]), "Trousers")
    shoes = suit.only(height <= ankle).painted(linear(design.colours["shoes"]), "Shoes")
    return jumper, Part.joined([trousers, shoes])


def hemmed(jumper: Part) -> Part:
    return Part.joined([jumper, *(_band(jumper, rim, 6, 2.6) for rim in jumper.rims())])


def lined(jumper: Part) -> Part:
    """Hemmed, and with an inside where one can look past the neck."""
    lining = jumper.only(KDTree(jumper.points[highest_rim(jumper)]).query(jumper.centres)[0] < 100)
    lining = replace(lining, points=lining.points - 0.5 * lining.normals, quads=lining.quads[:, ::-1])
    return Part.joined([hemmed(jumper), lining])


def uncovered(skin: Part, jumper: Part) -> tuple[Part, Part]:
    """The head and the hands, each reaching a little way under the jumper."""
    rims = [jumper.points[rim] for rim in jumper.rims()]
    cuff = max(rim[:, 0].mean() for rim in rims)
    collar, centres = jumper.points[highest_rim(jumper)], skin.centres
    distance, nearest = KDTree(collar).query(centres)
    inward = unit(collar.mean(axis=0) + np.array([0, -30, 90]) - collar)[nearest]
    inside = ((centres - collar[nearest]) * inward).sum(axis=1) > 0.5 * distance
    head = (distance < 22) | inside | (centres[:, 2] > np.where(centres[:, 1] < 40, -135, -110))
    return skin.only(head & (centres[:, 2] > collar[:, 2].min() - 22)), skin.only(abs(centres[:, 0]) > cuff - 55)
